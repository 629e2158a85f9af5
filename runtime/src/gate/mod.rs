//! Which HTTP requests may call tools, and as whom. Nothing here needs an executor.

mod access;
#[cfg(feature = "network")]
mod oauth;

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, HOST, ORIGIN, WWW_AUTHENTICATE};
use http::request::Parts;
use http::uri::Authority;
use http::{HeaderValue, Response, StatusCode};
use serde_json::{Value, json};

pub use access::Access;
#[cfg(feature = "network")]
pub use oauth::OAuth;

use crate::advice::either;
use crate::upstream::{Caller, Connection, Forwarded, SetupError, ShareKey, mark_if_credential};

/// The response that turns a request away.
type Refusal = Box<Response<Bytes>>;

type Hook = dyn Fn(&Parts, &mut Forwarded) + Send + Sync;

type Identify = dyn Fn(&Parts, Caller) -> Option<Caller> + Send + Sync;

/// The checks on an HTTP request before it reaches any tool: its host, its origin and its caller.
///
/// # Examples
///
/// A server that holds the API's credential, for callers who know a shared secret. It tells the API
/// which tenant each call is for:
///
/// ```no_run
/// use toolmill_runtime::gate::{Access, Gate};
///
/// # fn host(server: toolmill_runtime::Server) -> Result<(), tower::BoxError> {
/// let access = Access::shared_secret(std::env::var("MCP_SECRET")?);
/// let gate = Gate::new(access, ["mcp.example.com"])
///     .origins(["https://app.example.com"])
///     .forward(|request, forwarded| {
///         if let Some(tenant) = request.headers.get("x-tenant") {
///             forwarded.headers.insert("x-tenant", tenant.clone());
///         }
///     });
/// let app = axum::Router::<()>::new().nest_service("/mcp", server.mount(gate)?);
/// # Ok(()) }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Gate {
    access: Access,
    hosts: Vec<String>,
    origins: Vec<String>,
    hook: Option<Arc<Hook>>,
    identify: Option<Arc<Identify>>,
}

impl Gate {
    /// The names of this machine, for a server that only it can reach.
    pub const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

    /// Admits requests whose `Host` is one of `hosts`. A name with no port allows any port, and
    /// `*` allows any host.
    pub fn new(access: Access, hosts: impl IntoIterator<Item: Into<String>>) -> Self {
        let hosts = hosts.into_iter().map(Into::into).collect();
        Self { access, hosts, origins: Vec::new(), hook: None, identify: None }
    }

    /// Lets web pages from these origins (`https://app.example.com`) call the server. By default
    /// only the server's own origin may, and clients that aren't browsers.
    pub fn origins(self, origins: impl IntoIterator<Item: Into<String>>) -> Self {
        let origins =
            origins.into_iter().map(|origin| origin.into().trim_end_matches('/').to_owned());
        Self { origins: origins.collect(), ..self }
    }

    /// Runs `hook` on each admitted request, to copy what the API should know about its caller,
    /// such as a tenant's header or the peer's address.
    pub fn forward(self, hook: impl Fn(&Parts, &mut Forwarded) + Send + Sync + 'static) -> Self {
        Self { hook: Some(Arc::new(hook)), ..self }
    }

    /// Names each caller from the host's own authentication, which has usually left its result in
    /// the request's extensions. `identify` gets the caller that [`Access`] found, and returns it
    /// with an id and extensions, or `None` to answer 401.
    ///
    /// ```
    /// use toolmill_runtime::gate::{Access, Gate};
    ///
    /// #[derive(Clone)]
    /// struct User {
    ///     name: String,
    /// }
    ///
    /// let gate = Gate::new(Access::open(), ["api.example.com"]).identify(|request, caller| {
    ///     let user = request.extensions.get::<User>()?;
    ///     Some(caller.with_id(user.name.as_str()).with_extension(user.clone()))
    /// });
    /// ```
    pub fn identify(
        self,
        identify: impl Fn(&Parts, Caller) -> Option<Caller> + Send + Sync + 'static,
    ) -> Self {
        Self { identify: Some(Arc::new(identify)), ..self }
    }

    /// Checks, once, that the gate is sound and fits the server's connections.
    pub fn check<'a>(
        &self,
        connections: impl IntoIterator<Item = &'a Connection>,
    ) -> Result<(), SetupError> {
        if self.hosts.is_empty() {
            return Err(SetupError::invalid("the list of allowed hosts", "is empty"));
        }
        if let Some(host) = self.hosts.iter().find(|host| host.parse::<Authority>().is_err()) {
            let problem = "must be a name or an address, with a port at most";
            return Err(SetupError::invalid(format!("the allowed host {host:?}"), problem));
        }
        let is_origin = |text: &str| {
            text.split_once("://").is_some_and(|(_, host)| host.parse::<Authority>().is_ok())
        };
        if let Some(origin) = self.origins.iter().find(|origin| !is_origin(origin)) {
            let problem = "must be a scheme and a host, such as https://app.example.com";
            return Err(SetupError::invalid(format!("the allowed origin {origin:?}"), problem));
        }
        self.access.check(&Vec::from_iter(connections))
    }

    /// Returns who sent the request, or the response that turns it away.
    ///
    /// Callers with no identity are told apart, for their share of the calls in flight, by a
    /// [`SocketAddr`] in the request's extensions and by the last address of `X-Forwarded-For`.
    pub async fn admit(&self, request: &Parts) -> Result<Caller, Box<Response<Bytes>>> {
        self.check_address(request)?;
        let mut caller = self.access.authenticate(&request.headers).await?;
        if let Some(identify) = &self.identify {
            let message = "The server doesn't know this caller.";
            let unknown = || refusal(StatusCode::UNAUTHORIZED, message, Some("Bearer"));
            caller = identify(request, caller).ok_or_else(unknown)?;
        }
        caller.share = Some(share_key(&caller, request));
        if let Some(Ok(traceparent)) = request.headers.get("traceparent").map(HeaderValue::to_str) {
            caller = caller.with_traceparent(traceparent);
        }
        if let Some(hook) = &self.hook {
            let mut forwarded = Forwarded::default();
            hook(request, &mut forwarded);
            for (name, value) in &mut forwarded.headers {
                mark_if_credential(name, value);
            }
            caller.forwarded = Some(Arc::new(forwarded));
        }
        Ok(caller)
    }

    /// Returns the document for `/.well-known/oauth-protected-resource`, under OAuth. It is public.
    pub fn resource_metadata(&self) -> Option<Value> {
        match &self.access.0 {
            #[cfg(feature = "network")]
            access::Mode::OAuth(verifier) => Some(verifier.resource_metadata()),
            _ => None,
        }
    }

    /// Returns the response that asks for more scope, if `caller` was refused a write for lack of it.
    #[cfg(feature = "mount")]
    pub(crate) fn scope_challenge(&self, caller: &Caller) -> Option<Refusal> {
        caller.read_only.as_ref().filter(|read_only| read_only.was_refused())?;
        match &self.access.0 {
            #[cfg(feature = "network")]
            access::Mode::OAuth(verifier) => {
                Some(verifier.insufficient_scope("The token may only read. Nothing was sent."))
            }
            _ => None,
        }
    }

    /// Keeps out web pages that reach the server under a name of their own, or from another site.
    pub(crate) fn check_address(&self, request: &Parts) -> Result<(), Refusal> {
        let host = match request.headers.get(HOST) {
            Some(host) => Authority::try_from(host.as_bytes()).ok(),
            None => request.uri.authority().cloned(),
        };
        let Some(host) = host else {
            return Err(refusal(StatusCode::BAD_REQUEST, "The request names no host.", None));
        };
        let names = ["*", host.host(), host.as_str()];
        if !self
            .hosts
            .iter()
            .any(|allowed| names.iter().any(|name| allowed.eq_ignore_ascii_case(name)))
        {
            let setting = either("--allowed-hosts", "Gate::new");
            let message = format!("The host {host} is not allowed here ({setting}).");
            return Err(refusal(StatusCode::FORBIDDEN, &message, None));
        }
        let Some(origin) = request.headers.get(ORIGIN) else { return Ok(()) };
        let origin = origin.to_str().unwrap_or_default();
        // Where any host will do, a page could name its own and so pass for the server's.
        let is_own = origin.split_once("://").is_some_and(|(_, authority)| host == authority)
            && !self.hosts.iter().any(|allowed| allowed == "*");
        if is_own || self.origins.iter().any(|allowed| allowed.eq_ignore_ascii_case(origin)) {
            return Ok(());
        }
        let setting = either("--allowed-origins", "Gate::origins");
        let message = format!("The origin {origin} is not allowed here ({setting}).");
        Err(refusal(StatusCode::FORBIDDEN, &message, None))
    }
}

impl fmt::Debug for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gate")
            .field("access", &self.access)
            .field("hosts", &self.hosts)
            .field("origins", &self.origins)
            .finish_non_exhaustive()
    }
}

/// Tells callers apart by their identity or, if they have none, by their address.
fn share_key(caller: &Caller, request: &Parts) -> ShareKey {
    if let Some(id) = caller.id() {
        return ShareKey::of(id);
    }
    let peer = request.extensions.get::<SocketAddr>().map(SocketAddr::ip);
    // The nearest proxy writes the last address, so a caller behind one can't choose it.
    let forwarded_for = request.headers.get_all("x-forwarded-for").iter().next_back();
    let client = forwarded_for.and_then(|list| list.as_bytes().rsplit(|&byte| byte == b',').next());
    ShareKey::of((peer, client))
}

/// Returns a JSON-RPC error with no id, which clients show to their user.
fn refusal(status: StatusCode, message: &str, challenge: Option<&str>) -> Refusal {
    let body = json!({"jsonrpc": "2.0", "error": {"code": -32600, "message": message}});
    let mut response = Response::new(body.to_string().into());
    *response.status_mut() = status;
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    if let Some(Ok(challenge)) = challenge.map(HeaderValue::from_str) {
        headers.insert(WWW_AUTHENTICATE, challenge);
    }
    Box::new(response)
}
