//! The help desk over REST and MCP. `toolmill sync` writes src/generated/.

mod auth;
#[rustfmt::skip]
pub mod generated;
mod merge_duplicates;
mod rules;

use std::error::Error;

use axum::routing::get;
use axum::{Json, Router, middleware};
use serde_json::Value;
use toolmill_runtime::Server;
use toolmill_runtime::upstream::Upstream;

/// Returns the whole service. `audit` gets a record of each write that comes through MCP.
pub fn app(audit: impl Fn(Value) + Send + Sync + 'static) -> Result<Router, Box<dyn Error>> {
    let api = helpdesk_api::router();
    let metrics = rules::Metrics::default();
    let server = Server::builder(&generated::API)
        .version(env!("CARGO_PKG_VERSION"))
        .upstream(Upstream::in_process(api.clone()))
        .rust_only(["merge_tickets"])
        .tool(merge_duplicates::tool());
    let mcp = rules::apply(server, metrics.clone(), audit).build()?.mount(rules::gate())?;
    Ok(api
        .layer(middleware::from_fn(auth::guard_rest))
        .nest_service("/mcp", mcp)
        .route("/metrics", get(async move || Json(metrics.lock().await.clone())))
        .layer(middleware::from_fn(auth::authenticate)))
}
