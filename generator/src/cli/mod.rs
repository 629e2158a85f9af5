//! The `toolmill` command, which an xtask can run too.

mod codegen;
mod configs;
mod diff;
mod init;
mod report;
mod sync;
mod ui;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  toolmill init openapi.yaml --out acme-mcp --fix    Make a crate from a spec
  toolmill codegen                                   Regenerate after a change
  toolmill codegen --check                           Fail if the committed code is stale
  toolmill sync                                      Fetch the spec, regenerate, say what changed

Exit status: 0 fine, 1 refused or stale, 2 wrong usage, 3 a breaking or security change.";

/// Turns an OpenAPI description into a typed Rust MCP server, and refuses to guess.
#[derive(Parser)]
#[command(name = "toolmill", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// The generator's commands, for an xtask to flatten into its own.
#[derive(Subcommand)]
#[non_exhaustive]
#[allow(private_interfaces, missing_docs)]
pub enum Command {
    Init(init::Init),
    Codegen(codegen::Codegen),
    Report(report::Report),
    Diff(diff::Diff),
    Sync(sync::Sync),
}

/// What a command comes to: its exit status, or why it stopped.
type Outcome = Result<ExitCode, Box<dyn std::error::Error>>;

/// The exit status for a breaking or security change.
const BREAKING: u8 = 3;

impl Command {
    /// Runs the command, and reports on stderr.
    pub fn run(self) -> ExitCode {
        let outcome = match self {
            Self::Init(command) => command.run(),
            Self::Codegen(command) => command.run(),
            Self::Report(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Sync(command) => command.run(),
        };
        outcome.unwrap_or_else(|error| ui::failure(&*error))
    }
}

/// Runs the command that `arguments` spell, the program's name first.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    Cli::parse_from(arguments).command.run()
}
