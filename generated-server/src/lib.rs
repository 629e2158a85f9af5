//! An MCP server for the API that spec/ describes. `cargo xtask codegen` writes src/generated/.

#[rustfmt::skip]
mod generated;

pub use generated::*;
pub use toolmill_runtime as runtime;

/// A server for the API, to configure and build.
pub fn server() -> runtime::Builder {
    runtime::Server::builder(&API).version(env!("CARGO_PKG_VERSION"))
}
