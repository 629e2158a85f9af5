//! A small REST service that serves itself over MCP, with no second process and no network hop.

mod api;
mod wait_for_job;

use std::error::Error;

use axum::Router;
use generated_server::runtime::gate::{Access, Gate};
use generated_server::runtime::upstream::Upstream;

/// The REST API at `/v1` and MCP at `/mcp`.
///
/// A tool call is a function call into the same router, so it meets the same check of its
/// caller's key as any other request.
pub fn app(key: Option<String>) -> Result<Router, Box<dyn Error>> {
    let rest = Router::new().nest("/v1", api::router(key));
    let mcp = generated_server::server()
        .upstream(Upstream::in_process(rest.clone()))
        .tool(wait_for_job::tool())
        .build()?
        .mount(Gate::new(Access::forward_keys(), Gate::LOOPBACK))?;
    Ok(rest.nest_service("/mcp", mcp))
}
