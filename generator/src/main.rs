//! The `toolmill` command.

fn main() -> std::process::ExitCode {
    toolmill::cli::run(std::env::args_os())
}
