//! Turns an OpenAPI description into a typed Rust MCP server, and refuses to guess.
//!
//! The `toolmill` command is a thin layer over this library, which a build script or an xtask can
//! call as well:
//!
//! ```no_run
//! # fn main() -> Result<(), toolmill::Error> {
//! let project = toolmill::Project::open("spec/toolmill.toml")?;
//! project.generate()?.write()?;
//! # Ok(())
//! # }
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod check;
#[cfg(feature = "cli")]
pub mod cli;
mod config;
#[cfg(feature = "cli")]
pub mod diff;
mod emit;
mod error;
mod exclusions;
mod files;
#[cfg(feature = "cli")]
mod init;
mod limits;
mod load;
mod lower;
mod model;
mod naming;
#[cfg(feature = "cli")]
mod program;
mod project;
mod prose;
mod refusal;
#[cfg(feature = "cli")]
mod report;
mod schema;
#[cfg(feature = "cli")]
mod sync;
#[cfg(feature = "cli")]
mod tokens;
mod types;
mod vendor;
#[cfg(feature = "cli")]
mod words;

pub use config::Decision;
pub use error::Error;
pub use files::{Change, ChangeKind};
pub use project::{Generated, Project};
pub use refusal::{Code, Refusals};
