//! The child process: QuickJS, the prelude, and a loop over the server's messages.

mod confine;

use std::io::{self, BufRead, Write};
use std::thread;

use rquickjs::{Context, Ctx, Function, Module, Object, Runtime, Value};

#[cfg(feature = "cli")]
pub use self::confine::IS_SUPPORTED as CAN_BE_CONFINED;
use super::limits;

/// The prelude's modules, each after those that it imports. The last is the entry point.
const PRELUDE: &[(&str, &str)] = &[
    ("prelude/json.js", include_str!("../prelude/json.js")),
    ("prelude/channel.js", include_str!("../prelude/channel.js")),
    ("prelude/errors.js", include_str!("../prelude/errors.js")),
    ("prelude/api.js", include_str!("../prelude/api.js")),
    ("prelude/globals.js", include_str!("../prelude/globals.js")),
    ("prelude/files.js", include_str!("../prelude/files.js")),
    ("prelude/main.js", include_str!("../prelude/main.js")),
];

/// The exit status of an engine whose prelude ran out of memory.
pub const OUT_OF_MEMORY: u8 = 3;

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    JavaScript(#[from] rquickjs::Error),
}

/// Runs one script, and returns the process's exit status.
pub fn main() -> u8 {
    // QuickJS measures its stack, and crashes if the thread's is the smaller one.
    let engine = thread::Builder::new().stack_size(2 * limits::STACK).spawn(serve);
    match engine.map(thread::JoinHandle::join) {
        Ok(Ok(Ok(()))) => 0,
        // The prelude catches all that a script throws, unless there is no memory to do so with.
        Ok(Ok(Err(Error::JavaScript(_)))) => OUT_OF_MEMORY,
        _ => 1,
    }
}

fn serve() -> Result<(), Error> {
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(limits::HEAP);
    runtime.set_max_stack_size(limits::STACK);
    runtime.set_host_promise_rejection_tracker(Some(Box::new(track_rejection)));
    let context = Context::full(&runtime)?;
    let outcome = context.with(|context| {
        let prelude = load_prelude(&context)?;
        let confined = confine::confine()?;
        send(serde_json::json!({"ready": {"confined": confined}}).to_string())?;
        run(&context, &prelude)
    });
    // The process ends next, which frees the heap sooner than QuickJS would.
    std::mem::forget((context, runtime));
    outcome
}

/// Evaluates the prelude, and returns the exports of its entry point.
fn load_prelude<'js>(context: &Ctx<'js>) -> rquickjs::Result<Object<'js>> {
    let send = Function::new(context.clone(), |line| Ok::<_, rquickjs::Error>(send(line)?))?;
    context.globals().set("sendToServer", send)?;
    let mut exports = Object::new(context.clone())?;
    for &(name, source) in PRELUDE {
        let (module, evaluation) = Module::declare(context.clone(), name, source)?.eval()?;
        evaluation.finish::<()>()?;
        exports = module.namespace()?;
    }
    context.globals().remove("sendToServer")?;
    let tracker: Function = exports.get("trackRejection")?;
    context.store_userdata(tracker).map_err(|_| rquickjs::Error::Unknown)?;
    Ok(exports)
}

/// The event loop: each message from the server is followed by all the jobs that it makes ready.
fn run<'js>(context: &Ctx<'js>, prelude: &Object<'js>) -> Result<(), Error> {
    let receive: Function = prelude.get("receive")?;
    let end_turn: Function = prelude.get("endTurn")?;
    for line in io::stdin().lock().lines() {
        let line = line?;
        let has_large_integer = has_large_integer(&line);
        receive.call::<_, ()>((line, has_large_integer))?;
        // A job that throws outside any promise, as one from `queueMicrotask` may.
        if let Err(error) = context.drain_jobs() {
            let fail: Function = prelude.get("fail")?;
            return Ok(fail.call((error.into_value(context)?,))?);
        }
        let is_finished: bool = end_turn.call(())?;
        if is_finished {
            break;
        }
    }
    Ok(())
}

fn track_rejection<'js>(context: Ctx<'js>, promise: Value<'js>, reason: Value<'js>, handled: bool) {
    if let Some(tracker) = context.userdata::<Function>() {
        // It fails only for lack of memory, which the script's next step meets as well.
        tracker.call::<_, ()>((promise, reason, handled)).ok();
    }
}

fn send(mut line: String) -> io::Result<()> {
    line.push('\n');
    io::stdout().write_all(line.as_bytes())
}

/// Whether compact JSON may hold an integer that a double can't, and so needs the slower parser.
fn has_large_integer(json: &str) -> bool {
    /// The digits of 2^53.
    const DIGITS: usize = 16;
    let starts = memchr::memchr3_iter(b':', b',', b'[', json.as_bytes());
    starts.map(|start| &json[start + 1..]).any(|value| {
        let digits = value.strip_prefix('-').unwrap_or(value).as_bytes().get(..DIGITS);
        digits.is_some_and(|digits| digits.iter().all(u8::is_ascii_digit))
    })
}
