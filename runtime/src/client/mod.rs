//! The typed client: the generated tools as calls in Rust.

mod decode;
mod pages;
mod poll;
mod streams;
mod typed;

use std::fmt;

use bytes::Bytes;
use http::{HeaderMap, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use pages::Pages;
pub use poll::{Patience, Status};
pub use streams::Event;
pub use typed::Items;

use crate::catalogue::{Api, Operation, Tool};
use crate::error::{ArgumentErrors, CallError, Refusal};
use crate::invoke::{Arguments, Audience, BuildError, Builder, Context, Invoker, Kind, Outcome};
use crate::paging::next_link;
use crate::reply::Content;
use crate::typed::Mismatch;
use crate::upstream::Caller;

/// Calls the API with the generated args structs, and the validation, credentials, retries and
/// limits of a model's calls. It is cheap to clone.
///
/// A hand-written tool is given one. For the host's own code, [`Builder::build_client`] makes one
/// with no MCP server, and `Server::client` one that shares a server's connections.
///
/// ```
/// use toolmill_runtime::catalogue::Operation;
/// use toolmill_runtime::upstream::Upstream;
/// use toolmill_runtime::{Builder, serde_json::Value};
///
/// async fn fetch(builder: Builder, arguments: impl Operation) -> Result<Value, tower::BoxError> {
///     let client = builder.upstream(Upstream::default().credentials_from_env()).build_client()?;
///     Ok(client.call(&arguments).await?)
/// }
/// ```
#[derive(Clone)]
pub struct Client {
    invoker: Invoker,
    context: Context,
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
    /// Returns a query parameter of the next page's URL, from the `Link` header.
    pub fn next_page(&self, parameter: &str) -> Option<String> {
        let (_, query) = next_link(&self.headers)?.split_once('?')?;
        let mut pairs = url::form_urlencoded::parse(query.as_bytes());
        pairs.find(|(name, _)| name == parameter).map(|(_, value)| value.into_owned())
    }
}

impl Builder {
    /// Checks the settings and makes a typed client for the host's own code, with no MCP server.
    ///
    /// It reaches the tools that are on, asks for no confirmation, and sees replies whole.
    pub fn build_client(self) -> Result<Client, BuildError> {
        Ok(Client::new(self.build_invoker(Vec::new())?, Context::for_host()))
    }
}

impl Client {
    /// Returns the settings for a client of a generated crate's `API`.
    pub fn builder(api: &'static Api) -> Builder {
        Builder::new(api)
    }

    pub(crate) fn new(invoker: Invoker, context: Context) -> Self {
        Self { invoker, context: Context { is_from_rust: true, ..context } }
    }

    /// Returns a client whose calls are this caller's: for [`Builder::authorize`], for the values
    /// that the host supplies, for hooks and in the log.
    #[must_use]
    pub fn for_caller(&self, caller: Caller) -> Self {
        Self::new(self.invoker.clone(), Context { caller, ..self.context.clone() })
    }

    /// Returns whose calls it makes. In a hand-written tool, that is who called the tool.
    pub fn caller(&self) -> &Caller {
        &self.context.caller
    }

    /// Runs an operation, and reads its reply into a type of your choice.
    ///
    /// [`run`](Self::run) returns the generated type instead. An envelope is taken off first.
    /// No content reads as `null`, and text as a string.
    /// [`serde::de::IgnoredAny`] discards any reply, and files need [`download`](Self::download).
    pub async fn call<T: DeserializeOwned>(
        &self,
        arguments: &impl Operation,
    ) -> Result<T, CallError> {
        Ok(self.send(arguments).await?.body)
    }

    /// Does what [`call`](Self::call) does, and returns the status and the headers too.
    pub async fn send<T: DeserializeOwned, A: Operation>(
        &self,
        arguments: &A,
    ) -> Result<Reply<T>, CallError> {
        let outcome = self.invoke(arguments, &self.context).await?;
        let body = decode::decode(A::TOOL.name, &outcome)?;
        Ok(Reply { status: outcome.status, headers: outcome.headers, body })
    }

    /// Runs an operation whose reply is a file, and returns its bytes as they came, with nothing
    /// hidden.
    pub async fn download<A: Operation>(&self, arguments: &A) -> Result<Reply<Bytes>, CallError> {
        let context = Context { audience: Audience::Download, ..self.context.clone() };
        let outcome = self.invoke(arguments, &context).await?;
        let body = match outcome.content {
            Content::Binary { bytes, .. } => bytes,
            _ => Bytes::new(),
        };
        Ok(Reply { status: outcome.status, headers: outcome.headers, body })
    }

    async fn invoke<A: Operation>(
        &self,
        arguments: &A,
        context: &Context,
    ) -> Result<Outcome, CallError> {
        self.invoker.invoke(A::TOOL.name, self.arguments_for(arguments)?, context).await
    }

    fn arguments_for<A: Operation>(&self, arguments: &A) -> Result<Arguments, CallError> {
        self.checked(&A::TOOL, arguments.to_json())
    }

    /// Returns the arguments as an object, if this server's tool of that name is `tool`.
    fn checked(
        &self,
        tool: &Tool,
        arguments: Result<Value, Mismatch>,
    ) -> Result<Arguments, CallError> {
        let is_other = |kind: &Kind| !matches!(kind, Kind::Generated(ours) if ours.definition == tool.definition);
        if self.invoker.registry().operation(tool.name).is_some_and(|entry| is_other(&entry.kind)) {
            return Err(CallError::refused(tool.name, Refusal::OtherApi));
        }
        match arguments {
            Ok(Value::Object(arguments)) => Ok(arguments),
            Err(mismatch) => Err(ArgumentErrors::single(tool.name, &mismatch).into()),
            Ok(_) => {
                Err(ArgumentErrors::single(tool.name, &"The arguments must be an object.").into())
            }
        }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Client").field(&self.invoker).finish()
    }
}
