//! The server's command line.

fn main() -> std::process::ExitCode {
    generated_server::runtime::cli::run(generated_server::server())
}
