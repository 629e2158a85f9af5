//! Which HTTP requests may call tools, and as whom. Nothing here needs an executor.

#[cfg(feature = "network")]
mod oauth;

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_TYPE, HOST, ORIGIN, WWW_AUTHENTICATE};
use http::request::Parts;
use http::uri::Authority;
use http::{HeaderMap, HeaderValue, Response, StatusCode};
use serde_json::{Value, json};

#[cfg(feature = "network")]
pub use oauth::OAuth;

use crate::upstream::{
    Caller, Connection, Forwarded, Key, Secret, SetupError, ShareKey, mark_if_credential,
};

/// How callers over HTTP authenticate.
#[derive(Clone, Debug)]
pub struct Access(Way);

#[derive(Clone, Debug)]
enum Way {
    ForwardKeys,
    SharedSecret(Secret),
    #[cfg(feature = "network")]
    OAuth(Arc<oauth::Verifier>),
    Open,
}

impl Access {
    /// Each caller's own API key, from `X-API-Key` or `Authorization: Bearer`, goes to the API for
    /// that call alone, and the API judges it. The server may hold no credential of its own.
    pub fn forward_keys() -> Self {
        Self(Way::ForwardKeys)
    }

    /// Callers send this secret, in either of those headers, and then use the server's credential.
    pub fn shared_secret(secret: impl Into<String>) -> Self {
        Self(Way::SharedSecret(Secret::new(secret)))
    }

    /// Whoever can connect uses the server's credential. Something in front must keep others out.
    pub fn open() -> Self {
        Self(Way::Open)
    }
}

type Hook = dyn Fn(&Parts, &mut Forwarded) + Send + Sync;

/// The checks on an HTTP request before it reaches any tool: its host, its origin and its caller.
#[derive(Clone)]
#[must_use]
pub struct Gate {
    way: Way,
    hosts: Vec<String>,
    origins: Vec<String>,
    hook: Option<Arc<Hook>>,
}

impl Gate {
    /// The names of this machine, for a server that only it can reach.
    pub const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

    /// Admits requests whose `Host` is one of `hosts`. A name with no port allows any port, and
    /// `*` allows any host.
    pub fn new(access: Access, hosts: impl IntoIterator<Item: Into<String>>) -> Self {
        let hosts = hosts.into_iter().map(Into::into).collect();
        Self { way: access.0, hosts, origins: Vec::new(), hook: None }
    }

    /// Lets web pages from these origins (`https://app.example.com`) call the server. By default
    /// only the server's own origin may, and clients that aren't browsers.
    pub fn origins(self, origins: impl IntoIterator<Item: Into<String>>) -> Self {
        let origins = origins.into_iter().map(|it| it.into().trim_end_matches('/').to_owned());
        Self { origins: origins.collect(), ..self }
    }

    /// Runs `hook` on each admitted request, to copy what the API should know about its caller,
    /// such as a tenant's header or the peer's address.
    pub fn forward(self, hook: impl Fn(&Parts, &mut Forwarded) + Send + Sync + 'static) -> Self {
        Self { hook: Some(Arc::new(hook)), ..self }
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
        let connections: Vec<_> = connections.into_iter().collect();
        let origins: Vec<_> = connections.iter().map(|it| it.remote_origin()).collect();
        match &self.way {
            Way::ForwardKeys if connections.iter().any(|it| it.holds_credential()) => {
                Err(SetupError::UnguardedCredential)
            }
            Way::ForwardKeys if origins.iter().any(|origin| *origin != origins[0]) => {
                Err(SetupError::SeveralHosts)
            }
            Way::SharedSecret(secret) if secret.expose().len() < 16 => {
                Err(SetupError::invalid("the shared secret", "must have at least 16 characters"))
            }
            _ => Ok(()),
        }
    }

    /// Who sent the request, or the response that turns it away.
    pub async fn admit(&self, request: &Parts) -> Result<Caller, Box<Response<Bytes>>> {
        self.check_address(request)?;
        let mut caller = self.authenticate(&request.headers).await?;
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

    /// Under OAuth, the document to serve to anyone at `/.well-known/oauth-protected-resource`.
    pub fn resource_metadata(&self) -> Option<Value> {
        match &self.way {
            #[cfg(feature = "network")]
            Way::OAuth(verifier) => Some(verifier.resource_metadata()),
            _ => None,
        }
    }

    /// Keeps out web pages that reach the server under a name of their own, or from another site.
    pub(crate) fn check_address(&self, request: &Parts) -> Result<(), Box<Response<Bytes>>> {
        let host = match request.headers.get(HOST) {
            Some(host) => Authority::try_from(host.as_bytes()).ok(),
            None => request.uri.authority().cloned(),
        };
        let Some(host) = host else {
            return Err(refusal(StatusCode::BAD_REQUEST, "The request names no host.", None));
        };
        let names = ["*", host.host(), host.as_str()];
        if !self.hosts.iter().any(|it| names.iter().any(|name| it.eq_ignore_ascii_case(name))) {
            let message = format!("The host {host} is not allowed here (--allowed-hosts).");
            return Err(refusal(StatusCode::FORBIDDEN, &message, None));
        }
        let Some(origin) = request.headers.get(ORIGIN) else { return Ok(()) };
        let origin = origin.to_str().unwrap_or_default();
        // Where any host will do, a page could name its own and so pass for the server's.
        let is_own = origin.split_once("://").is_some_and(|(_, authority)| host == authority)
            && !self.hosts.iter().any(|it| it == "*");
        if is_own || self.origins.iter().any(|it| it.eq_ignore_ascii_case(origin)) {
            return Ok(());
        }
        let message = format!("The origin {origin} is not allowed here (--allowed-origins).");
        Err(refusal(StatusCode::FORBIDDEN, &message, None))
    }

    async fn authenticate(&self, headers: &HeaderMap) -> Result<Caller, Box<Response<Bytes>>> {
        let mut keys = api_key(headers).into_iter().chain(bearer(headers));
        match &self.way {
            Way::Open => Ok(Caller::default()),
            Way::ForwardKeys => Ok(keys
                .next()
                .map_or(Caller { key: Key::Missing, ..Caller::default() }, Caller::with_key)),
            // Comparing digests takes a time that says nothing about the secret.
            Way::SharedSecret(secret)
                if keys.any(|it| Secret::new(it).digest() == secret.digest()) =>
            {
                Ok(Caller::default())
            }
            Way::SharedSecret(_) => {
                let message = "Send the server's secret, in X-API-Key or as Authorization: Bearer.";
                Err(refusal(StatusCode::UNAUTHORIZED, message, Some("Bearer")))
            }
            #[cfg(feature = "network")]
            Way::OAuth(verifier) => Box::pin(verifier.verify(bearer(headers))).await,
        }
    }
}

impl fmt::Debug for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gate")
            .field("access", &self.way)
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

fn api_key(headers: &HeaderMap) -> Option<&str> {
    headers.get("x-api-key")?.to_str().ok().filter(|key| !key.is_empty())
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    Some(token.trim()).filter(|token| scheme.eq_ignore_ascii_case("bearer") && !token.is_empty())
}

/// A JSON-RPC error with no id, which clients show to their user.
fn refusal(status: StatusCode, message: &str, challenge: Option<&str>) -> Box<Response<Bytes>> {
    let body = json!({"jsonrpc": "2.0", "error": {"code": -32600, "message": message}});
    let mut response = Response::new(body.to_string().into());
    *response.status_mut() = status;
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.extend(challenge.and_then(|it| Some((WWW_AUTHENTICATE, it.parse().ok()?))));
    Box::new(response)
}
