//! The MCP server: what a client is shown, how it is asked, and how an outcome becomes a result.

mod confirm;
mod delegate;
mod delegated_tools;
mod gemini;
mod handler;
mod listing;
mod result;
mod structured;

use std::fmt;
use std::sync::{Arc, OnceLock};

use rmcp::model::{CallToolResult, RequestStateCodec, ServerConfig};
use serde_json::{Map, Value, json};

use self::delegate::Delegate;
use crate::catalogue::{Api, Expose};
use crate::client::Client;
use crate::error::CallError;
use crate::invoke::{BuildError, Builder, Consent, Context, Entry, Invoker, Kind};
use crate::search;
use crate::upstream::{Caller, Connection};

/// An MCP server for one or more APIs: an [`rmcp::ServerHandler`] that is cheap to clone.
#[derive(Clone)]
pub struct Server(Arc<Shared>);

struct Shared {
    invoker: Invoker,
    expose: Expose,
    confirmations: RequestStateCodec,
    version: Version,
    delegate: Delegate,
    /// What the delegate says about itself.
    delegated: ServerConfig,
    /// Made on first use, since it costs more with more tools.
    listing: OnceLock<Vec<rmcp::model::Tool>>,
}

#[derive(Clone)]
struct Version(String);

impl Builder {
    /// Sets the version that clients are told. A generated crate's `server()` gives its own.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.extensions.insert(Version(version.into()));
        self
    }

    /// Checks the settings and makes the server. It reads no definition and opens no connection.
    pub fn build(mut self) -> Result<Server, BuildError> {
        let key = self.confirmation_key.clone().unwrap_or_else(|| confirm::PUBLIC_KEY.into());
        let confirmations =
            RequestStateCodec::try_new(key).map_err(|_| BuildError::ConfirmationKey)?;
        let expose = self.exposure();
        let mut tools = search::tools(expose);
        if expose == Expose::Code {
            tools.extend(self.script_tools().ok_or(BuildError::NoScriptEngine)?);
        }
        let version = self
            .extensions
            .remove()
            .unwrap_or_else(|| Version(env!("CARGO_PKG_VERSION").to_owned()));
        let delegate: Delegate = self.extensions.remove().unwrap_or_default();
        let delegated = delegate.0.info();
        let invoker = self.build_invoker(tools)?;
        Ok(Server(Arc::new(Shared {
            invoker,
            expose,
            confirmations,
            version,
            delegate,
            delegated,
            listing: OnceLock::new(),
        })))
    }

    #[cfg(not(feature = "script"))]
    fn script_tools(&self) -> Option<Vec<Kind>> {
        None
    }
}

impl Server {
    /// Returns the settings for a server of a generated crate's `API`.
    pub fn builder(api: &'static Api) -> Builder {
        Builder::new(api)
    }

    /// Returns a typed client for the host's own code. It reaches the tools that are on, asks for
    /// no confirmation, and sees replies whole: nothing is redacted, sealed or cut.
    pub fn client(&self) -> Client {
        Client::new(self.0.invoker.clone(), Context::for_host())
    }

    /// Answers a call as `tools/call` would for a client that can't ask its user.
    pub async fn call_tool(
        &self,
        name: &str,
        arguments: Map<String, Value>,
        caller: &Caller,
    ) -> CallToolResult {
        let context = Context::for_model(caller.clone(), Consent::Unavailable);
        self.result_of(name, self.0.invoker.invoke(name, arguments, &context).await)
    }

    /// Returns the HTTP request that a call would send, with its credentials masked. No hook runs.
    pub fn dry_run(&self, name: &str, arguments: Map<String, Value>) -> Result<String, CallError> {
        let context = Context::for_model(Caller::default(), Consent::Unavailable);
        let call = self.0.invoker.prepare(name, arguments, &context)?;
        match search::inner_call(&call) {
            Some((name, arguments)) => self.dry_run(name, arguments),
            None => Ok(call.preview()),
        }
    }

    /// Returns every tool that is on, with its method and path, whether or not it is listed.
    pub fn manifest(&self) -> Value {
        Self::manifest_of(self.0.invoker.registry().enabled())
    }

    /// Returns the part of the [`manifest`](Self::manifest) that this caller may use.
    pub fn manifest_for(&self, caller: &Caller) -> Value {
        Self::manifest_of(self.0.invoker.registry().enabled_for(caller))
    }

    fn manifest_of<'a>(entries: impl Iterator<Item = &'a Entry>) -> Value {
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
        json!({ "tools": entries.map(describe).collect::<Value>() })
    }

    /// Returns the connection to each API behind this server.
    pub fn connections(&self) -> impl Iterator<Item = &Connection> {
        self.0.invoker.registry().backends.iter().map(|backend| &backend.connection)
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.0.invoker.registry().main().catalogue.name)
            .field("expose", &self.0.expose)
            .finish_non_exhaustive()
    }
}
