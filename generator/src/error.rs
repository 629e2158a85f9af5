//! Why the generator stopped.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::Refusals;

/// Why the generator stopped.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The spec or the config needs a decision or a repair.
    #[error(transparent)]
    Refused(#[from] Refusals),
    /// A file could not be read or written.
    #[error("can't {action} {}: {source}", path.display())]
    Io {
        /// What was tried, such as `read`.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// Writing would destroy something that the generator didn't make.
    #[error("{} {why}", path.display())]
    InTheWay {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it, and what to do.
        why: &'static str,
    },
    /// A committed catalogue is missing, damaged or of a later format.
    #[error("can't compare with {}: {why}", path.display())]
    Catalogue {
        /// The file.
        path: PathBuf,
        /// What is wrong with it, and what to do.
        why: String,
    },
    /// Another program, such as `git`, could not be run or failed.
    #[error("`{command}` {why}")]
    Program {
        /// The program and its first argument.
        command: String,
        /// How it failed.
        why: String,
    },
    /// No spec that can be trusted came from the source.
    #[error("{0}")]
    Source(String),
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }
}

/// The same as `Display`, since this is what a build script's `main` prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
