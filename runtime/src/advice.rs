//! Advice in messages, worded for whoever can act on it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static IS_COMMAND_LINE: AtomicBool = AtomicBool::new(false);

/// Notes that this process is a generated server's command line, and so has its flags.
#[cfg(feature = "cli")]
pub fn use_flags() {
    IS_COMMAND_LINE.store(true, Relaxed);
}

/// Returns the wording that fits this process: the one with flags, or the one with the methods that
/// a host calls.
pub fn either<T>(with_flags: T, with_methods: T) -> T {
    if IS_COMMAND_LINE.load(Relaxed) { with_flags } else { with_methods }
}
