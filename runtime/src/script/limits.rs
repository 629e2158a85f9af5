//! The limits on one script. docs/scripts.md lists them.

use std::time::Duration;

const MB: usize = 1 << 20;

/// CPU time in the engine. Waiting for the API takes none.
pub const CPU: Duration = Duration::from_secs(5);
/// Time from start to end, for the rehearsal and for the run.
pub const TIME: Duration = Duration::from_secs(300);
/// The JavaScript heap.
pub const HEAP: usize = 512 * MB;
/// The JavaScript stack.
pub const STACK: usize = 4 * MB;
/// Calls and sleeps together. Each page of a list is a call.
pub const CALLS: usize = 5_000;
/// Calls in flight. Further ones wait their turn.
pub const CONCURRENT_CALLS: usize = 8;
/// Scripts that one server runs at once. Further ones wait their turn.
pub const CONCURRENT_SCRIPTS: usize = 8;
/// Those of one caller over HTTP, so that others are still served.
pub const CONCURRENT_SCRIPTS_OF_CALLER: usize = 4;
/// The bytes of all replies.
pub const REPLY_BYTES: usize = 512 * MB;
/// The bytes of all arguments, logs and the returned value.
pub const OUTPUT_BYTES: usize = 64 * MB;

/// A limit that a script exceeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Exceeded {
    #[error("{} s of CPU time. Look for a loop that never ends", CPU.as_secs())]
    Cpu,
    #[error("{} s", TIME.as_secs())]
    Time,
    #[error("{} MB of memory. `api.TOOL.items` reads a list without keeping it", HEAP / MB)]
    Heap,
    #[error("{CALLS} calls and sleeps")]
    Calls,
    #[error("{} MB of replies", REPLY_BYTES / MB)]
    ReplyBytes,
    #[error("{} MB of arguments, logs and returned data", OUTPUT_BYTES / MB)]
    OutputBytes,
}
