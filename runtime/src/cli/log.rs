//! The log on stderr, which never blocks the server.
//!
//! A line is written at once if stderr has room. Otherwise it is queued for a thread, which exists
//! only while there is a queue. Lines that don't fit the queue are dropped and counted.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Write};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{mem, thread};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::readiness::can_write_stderr;

const MAX_QUEUED_BYTES: usize = 1 << 20;
/// At exit, a reader that takes no line for this long is given up on.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);
const RETRY_DELAY: Duration = Duration::from_millis(10);

static QUEUE: Mutex<Queue> =
    Mutex::new(Queue { lines: VecDeque::new(), bytes: 0, dropped: 0, has_thread: false });
/// Notified when the thread has written a line, or ends.
static PROGRESS: Condvar = Condvar::new();

struct Queue {
    lines: VecDeque<Vec<u8>>,
    bytes: usize,
    dropped: u64,
    has_thread: bool,
}

/// Installs the subscriber, unless the program has installed one of its own.
pub fn start(level: LevelFilter) {
    // Below errors, these libraries log whole messages and URLs, which hold callers' data.
    let libraries = ["rmcp", "hyper", "rustls"].map(|name| (name, level.min(LevelFilter::ERROR)));
    let targets = Targets::new().with_default(level).with_targets(libraries);
    let lines = tracing_subscriber::fmt::layer().with_writer(|| LineWriter).with_target(false);
    let lines = lines.with_ansi(false).log_internal_errors(false);
    let _ = tracing::subscriber::set_global_default(
        tracing_subscriber::registry().with(lines).with(targets),
    );
}

/// Writes a line to stderr, queues it, or drops it.
pub fn write(mut line: &[u8]) {
    let mut queue = lock();
    if !queue.has_thread && can_write_stderr(line.len()) {
        line = &line[io::stderr().write(line).unwrap_or(0)..];
        if line.is_empty() {
            return;
        }
    }
    if queue.bytes >= MAX_QUEUED_BYTES {
        queue.dropped += 1;
        return;
    }
    queue.bytes += line.len();
    queue.lines.push_back(line.to_owned());
    if !queue.has_thread {
        queue.has_thread = thread::Builder::new().spawn(write_queue).is_ok();
    }
}

/// Waits until the queue is written, for as long as something reads stderr.
pub fn flush() {
    let mut queue = lock();
    while queue.has_thread {
        match PROGRESS.wait_timeout(queue, FLUSH_TIMEOUT) {
            Ok((guard, wait)) if !wait.timed_out() => queue = guard,
            _ => return,
        }
    }
}

fn write_queue() {
    loop {
        let mut queue = lock();
        PROGRESS.notify_all();
        if let Some(line) = queue.lines.pop_front() {
            queue.bytes -= line.len();
            drop(queue);
            write_blocking(&line);
        } else if queue.dropped > 0 {
            let count = mem::take(&mut queue.dropped);
            drop(queue);
            tracing::error!(target: "toolmill", count, "log lines dropped: stderr was not read");
        } else {
            queue.has_thread = false;
            return;
        }
    }
}

fn write_blocking(mut line: &[u8]) {
    while !line.is_empty() {
        match io::stderr().write(line) {
            Ok(written @ 1..) => line = &line[written..],
            // The process that stderr is inherited from may have made it non-blocking.
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                thread::sleep(RETRY_DELAY);
            }
            _ => return,
        }
    }
}

fn lock() -> MutexGuard<'static, Queue> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The subscriber's writer, which is handed one whole line at a time.
struct LineWriter;

impl Write for LineWriter {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        write(line);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
