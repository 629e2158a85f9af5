//! This repository's own tasks, and the generator's commands on its own spec.

#[cfg(target_os = "linux")]
mod bench;
mod ci;
mod survey;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use xshell::Shell;

/// This repository's own tasks, and the generator's commands on spec/toolmill.toml.
#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    #[command(flatten)]
    Toolmill(toolmill::cli::Command),
    #[cfg(target_os = "linux")]
    Bench(bench::Bench),
    Ci(ci::Ci),
    Survey(survey::Survey),
}

fn main() -> anyhow::Result<ExitCode> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(""));
    match Task::parse() {
        Task::Toolmill(command) => return Ok(command.run()),
        #[cfg(target_os = "linux")]
        Task::Bench(task) => task.run(&shell)?,
        Task::Ci(task) => task.run(&shell)?,
        Task::Survey(task) => task.run(&shell)?,
    }
    Ok(ExitCode::SUCCESS)
}
