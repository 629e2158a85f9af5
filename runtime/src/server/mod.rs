//! The MCP server: which tools there are, who may run them, and how a call is answered.

mod builder;
mod call;
mod confirm;
mod handler;
mod listing;
mod policy;
mod registry;

use std::fmt;
use std::sync::{Arc, OnceLock};

use rmcp::model::{CallToolResult, RequestStateCodec};
use serde_json::{Value, json};

pub use builder::{BuildError, Builder};
pub(crate) use call::{Route, encode};
pub(crate) use listing::listed;
pub(crate) use registry::{Backend, Entry, Kind, Registry, Toolset};

use crate::catalogue::{Api, Expose};
use crate::client::{CallError, Client};
use crate::clock::Clock;
use crate::search::{Checkers, Index};
use crate::upstream::{Caller, Connection};

/// An MCP server for one or more APIs: an [`rmcp::ServerHandler`] that is cheap to clone.
#[derive(Clone)]
pub struct Server(pub(crate) Arc<Shared>);

/// What costs more with more tools is made on first use.
pub(crate) struct Shared {
    pub registry: Registry,
    pub expose: Expose,
    pub clock: Clock,
    pub index: OnceLock<Index>,
    pub built_in: Checkers,
    confirmations: RequestStateCodec,
    listing: OnceLock<Vec<rmcp::model::Tool>>,
}

impl Server {
    /// Starts on a server for a generated crate's `API`, with the defaults of its toolmill.toml.
    pub fn builder(api: &'static Api) -> Builder {
        Builder::new(api)
    }

    /// A typed client for the host's own code. It reaches the tools that are on, asks for no
    /// confirmation, and sees replies whole: neither redacted nor cut.
    pub fn client(&self) -> Client {
        Client::for_host(self.clone())
    }

    /// Answers a call as `tools/call` would for a client that can't ask its user.
    pub async fn call_tool(
        &self,
        name: &str,
        arguments: serde_json::Map<String, Value>,
        caller: &Caller,
    ) -> CallToolResult {
        match self.route(name, arguments, caller) {
            Ok(Route::Answer(text)) => Ok(crate::reply::text(text)),
            Ok(Route::Call(call)) if call.needs_confirmation() => Err(call.unconfirmable()),
            Ok(Route::Call(call)) => call.run(self, caller, None).await,
            Err(error) => Err(error),
        }
        .unwrap_or_else(CallToolResult::from)
    }

    /// The HTTP request that a call would send, with its credentials masked.
    pub fn dry_run(
        &self,
        name: &str,
        arguments: serde_json::Map<String, Value>,
    ) -> Result<String, CallError> {
        let caller = Caller::default();
        match self.route(name, arguments, &caller)? {
            Route::Call(call) => Ok(call.preview(&caller)),
            Route::Answer(_) => Ok(format!("`{name}` sends no request.")),
        }
    }

    /// Every tool that is on, with its method and path, whether or not it is listed.
    pub fn manifest(&self) -> Value {
        let describe = |entry: &Entry| {
            let definition = entry.definition();
            let wire = matches!(entry.kind, Kind::Generated(_)).then_some(&definition.request);
            json!({
                "name": definition.name,
                "method": wire.map(|wire| &wire.method),
                "path": wire.map(|wire| &wire.path),
                "toolsets": definition.toolsets,
                "title": definition.title,
                "description": definition.description,
                "annotations": definition.annotations,
                "inputSchema": definition.input_schema,
            })
        };
        json!({ "tools": self.0.registry.enabled().map(describe).collect::<Value>() })
    }

    /// The way to each API behind this server.
    pub fn connections(&self) -> impl Iterator<Item = &Connection> {
        self.0.registry.backends.iter().map(|backend| &backend.connection)
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.0.registry.main().catalogue.name)
            .field("expose", &self.0.expose)
            .finish_non_exhaustive()
    }
}
