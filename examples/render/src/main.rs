//! `render-mcp --help` lists the flags.

fn main() -> std::process::ExitCode {
    render_mcp::runtime::cli::run(render_mcp::server())
}
