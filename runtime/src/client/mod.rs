//! The typed client: the generated tools as calls in Rust.

mod error;
mod pages;
mod poll;

use std::fmt;

use bytes::Bytes;
use http::{HeaderMap, StatusCode};
use serde::de::DeserializeOwned;

pub use error::CallError;
pub use pages::Pages;
pub(crate) use poll::Progress;
pub use poll::{Patience, Status};

use crate::catalogue::{Effect, Operation, Tool};
use crate::reply::{self, Content};
use crate::server::{self, Entry, Kind, Server};
use crate::typed::Value;
use crate::upstream::Caller;

/// Calls the API with the generated args structs, and the validation, credentials, retries and
/// limits of a model's calls. It is cheap to clone.
///
/// A hand-written tool is given one; [`Server::client`] makes one for the host's own code.
#[derive(Clone)]
pub struct Client {
    server: Server,
    caller: Caller,
    /// The effect of the hand-written tool that holds it, if one does.
    tool: Option<Effect>,
    progress: Option<Progress>,
}

/// A successful response.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reply<T> {
    /// The status, which is 2xx or 304.
    pub status: StatusCode,
    /// The headers.
    pub headers: HeaderMap,
    /// The body.
    pub body: T,
}

impl<T> Reply<T> {
    /// A query parameter of the next page's URL, from the `Link` header.
    pub fn next_page(&self, parameter: &str) -> Option<String> {
        let (_, query) = reply::next_page(&self.headers)?.split_once('?')?;
        let mut pairs = url::form_urlencoded::parse(query.as_bytes());
        pairs.find(|(name, _)| name == parameter).map(|(_, value)| value.into_owned())
    }
}

impl Client {
    pub(crate) fn for_host(server: Server) -> Self {
        Self { server, caller: Caller::default(), tool: None, progress: None }
    }

    pub(crate) fn for_tool(
        server: Server,
        caller: Caller,
        effect: Effect,
        progress: Option<Progress>,
    ) -> Self {
        Self { server, caller, tool: Some(effect), progress }
    }

    /// Runs an operation, and reads its reply into a type of your choice.
    ///
    /// An envelope is taken off first. No content reads as `null`, and text that isn't JSON as a
    /// string. [`serde::de::IgnoredAny`] discards any reply, and files need
    /// [`download`](Self::download).
    pub async fn call<T: DeserializeOwned>(
        &self,
        arguments: &impl Operation,
    ) -> Result<T, CallError> {
        Ok(self.send(arguments).await?.body)
    }

    /// Like [`call`](Self::call), with the status and the headers.
    pub async fn send<T: DeserializeOwned, A: Operation>(
        &self,
        arguments: &A,
    ) -> Result<Reply<T>, CallError> {
        let (response, content) = self.exchange(&A::TOOL, arguments.to_json()).await?;
        let body = match content {
            Content::Json(json) => serde_json::from_str(&json),
            Content::Text(text) => {
                serde_json::from_str(&text).or_else(|_| serde_json::from_value(text.into()))
            }
            Content::Empty => serde_json::from_str("null"),
            binary => serde_json::from_value(binary.words(usize::MAX).into()),
        };
        let body = body.map_err(|source| CallError::Reply { tool: A::TOOL.name, source })?;
        let (parts, _) = response.into_parts();
        Ok(Reply { status: parts.status, headers: parts.headers, body })
    }

    /// Runs an operation whose reply is a file, and returns it as it came, unredacted.
    pub async fn download<A: Operation>(&self, arguments: &A) -> Result<Reply<Bytes>, CallError> {
        let (response, _) = self.exchange(&A::TOOL, arguments.to_json()).await?;
        let (parts, body) = response.into_parts();
        Ok(Reply { status: parts.status, headers: parts.headers, body })
    }

    async fn exchange(
        &self,
        tool: &Tool,
        arguments: Value,
    ) -> Result<(http::Response<Bytes>, Content), CallError> {
        let entry = self.entry(tool)?;
        let arguments = entry.accept(arguments)?;
        let response = entry.send(server::encode(tool, &arguments)?, &self.caller).await?;
        // What a hand-written tool reads may reach the model.
        let opened = entry.source(&self.caller).open(&response, self.tool.is_some())?;
        Ok((response, opened.content))
    }

    fn entry(&self, tool: &Tool) -> Result<&Entry, CallError> {
        let entry = self.server.0.registry.open(tool.name, &self.caller)?;
        if !matches!(entry.kind, Kind::Generated(ours) if ours.definition == tool.definition) {
            let message = format!("This server's `{}` belongs to another API.", tool.name);
            return Err(CallError::UnknownTool(message));
        }
        self.tool.map_or(Ok(()), |effect| entry.stay_within(effect))?;
        Ok(entry)
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("server", &self.server).finish_non_exhaustive()
    }
}
