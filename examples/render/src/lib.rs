//! An MCP server for Render's API: every operation in its spec, and four tools written by hand.

mod generated {
    include!(concat!(env!("OUT_DIR"), "/generated/mod.rs"));
}
mod lookup;
mod tools;

pub use generated::*;
pub use toolmill_runtime as runtime;

/// The server, to set up and build.
pub fn server() -> runtime::Builder {
    runtime::Server::builder(&API)
        .tool(tools::find_service::tool())
        .tool(tools::recent_logs::tool())
        .tool(tools::service_status::tool())
        .tool(tools::wait_for_deploy::tool())
}
