//! Code mode: a model writes JavaScript that calls the tools, and reads only what that returns.
//!
//! Each script runs on QuickJS in a child process of its own, which is the server's executable
//! started again. So a program that serves code mode without `cli::run` calls [`init`] first:
//!
//! ```
//! fn main() -> std::io::Result<()> {
//!     toolmill_runtime::script::init();
//!     // Build the server and serve it.
//!     Ok(())
//! }
//! ```

mod calls;
mod engine;
mod limits;
mod process;
mod protocol;
mod rehearsal;
mod report;
mod session;
mod slots;
mod tool;
mod writes;

use std::env;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(feature = "cli")]
pub(crate) use self::engine::CAN_BE_CONFINED;
use crate::invoke::{Builder, Kind};

/// The argument that starts an executable as an engine.
const ENGINE_ARGUMENT: &str = "--toolmill-script-engine";

static HAS_ENTRY_POINT: AtomicBool = AtomicBool::new(false);

/// Lets this executable run scripts. Make it the first line of `main`.
///
/// In a process that a server has started for a script, it runs that script and exits. In any
/// other it returns at once.
pub fn init() {
    if env::args_os().nth(1).is_some_and(|argument| argument == ENGINE_ARGUMENT) {
        std::process::exit(engine::main().into());
    }
    HAS_ENTRY_POINT.store(true, Ordering::Relaxed);
}

impl Builder {
    /// Runs scripts in another executable, whose `main` starts with [`init`] or `cli::run`.
    ///
    /// It is for tests, which have no `main` of their own. Build both with the same runtime.
    pub fn script_engine(mut self, program: impl Into<PathBuf>) -> Self {
        self.script_engine = Some(program.into());
        self
    }

    /// Returns the tools that run scripts, if an executable can be their engine.
    pub(crate) fn script_tools(&self) -> Option<Vec<Kind>> {
        self.script_engine.clone().or_else(own_program).map(tool::tools)
    }
}

/// Returns this executable, if it has called [`init`].
fn own_program() -> Option<PathBuf> {
    // The link stays valid when the file is replaced, as it is by a build or an upgrade.
    let link = Some(PathBuf::from("/proc/self/exe")).filter(|link| link.exists());
    link.or_else(|| env::current_exe().ok()).filter(|_| HAS_ENTRY_POINT.load(Ordering::Relaxed))
}
