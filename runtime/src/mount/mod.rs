//! A server as a tower service: stateless Streamable HTTP, to mount in any router.
//!
//! ```no_run
//! # fn host(server: toolmill_runtime::Builder, api: axum::Router) -> Result<(), tower::BoxError> {
//! use toolmill_runtime::gate::{Access, Gate};
//! use toolmill_runtime::upstream::Upstream;
//!
//! let server = server.upstream(Upstream::in_process(api.clone())).build()?;
//! let mcp = server.mount(Gate::new(Access::forward_keys(), ["api.example.com"]))?;
//! let app = api.nest_service("/mcp", mcp);
//! # Ok(()) }
//! ```

mod body;

use std::convert::Infallible;
use std::fmt::{self, Display};
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_REQUEST_HEADERS, ALLOW, CACHE_CONTROL,
    CONTENT_TYPE, ORIGIN, RETRY_AFTER, VARY, WWW_AUTHENTICATE,
};
use http::request::Parts;
use http::{HeaderName, HeaderValue, Method, Request, StatusCode};
use http_body::Body;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use rmcp::model::{ErrorData, JsonRpcError};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use self::body::{BodyError, BodyReader, Buffered};
use crate::Server;
use crate::advice::either;
use crate::gate::Gate;
use crate::upstream::SetupError;

/// Where clients look for a server's OAuth metadata. The server's own path may follow it.
pub const OAUTH_METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

pub(crate) type Response = http::Response<BoxBody<Bytes, Infallible>>;

impl Server {
    /// Returns the server as a tower service, open to the requests that `gate` admits.
    pub fn mount(&self, gate: Gate) -> Result<Mount, SetupError> {
        gate.check(self.connections())?;
        if self.has_folder() {
            let problem = "can't be served over HTTP, where all callers would share it";
            let setting = format!("the folder for files ({})", either("--files", "Builder::files"));
            return Err(SetupError::invalid(setting, problem));
        }
        // The gate checks hosts and origins, for the manifest as well.
        let mut config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .disable_allowed_hosts()
            .disable_allowed_origins();
        // `BodyReader` has applied the limit by the time that rmcp sees a body.
        config.max_request_body_bytes = usize::MAX;
        let server = self.clone();
        let sessions = Arc::new(NeverSessionManager::default());
        let mcp = StreamableHttpService::new(move || Ok(server.clone()), sessions, config);
        Ok(Mount(Arc::new(Endpoint {
            server: self.clone(),
            gate,
            bodies: BodyReader::default(),
            mcp,
            manifest: OnceLock::new(),
        })))
    }
}

/// A tower service that speaks MCP wherever it is mounted, and serves the manifest at
/// `tools.json` below that. Under OAuth, route [`OAUTH_METADATA_PATH`] and every path below it
/// here too.
///
/// A request's body must keep up 4 KiB a second, and gets 408 once it is 15 seconds behind. See
/// [`Mount::max_request_bytes`] for the limits on size.
#[derive(Clone)]
pub struct Mount(Arc<Endpoint>);

#[derive(Clone)]
struct Endpoint {
    server: Server,
    gate: Gate,
    bodies: BodyReader,
    mcp: StreamableHttpService<Server, NeverSessionManager>,
    manifest: OnceLock<Bytes>,
}

impl Mount {
    /// Sets the size of the largest request. The default is 4 MiB, and a larger one gets 413.
    ///
    /// The requests that are arriving or being answered may hold 16 times as much together, and at
    /// least 64 MiB. Past that, a request of more than 64 KiB gets 503.
    #[must_use]
    pub fn max_request_bytes(mut self, bytes: usize) -> Self {
        Arc::make_mut(&mut self.0).bodies = BodyReader::new(bytes);
        self
    }

    /// Answers 503 to every request whose body is still arriving, so that none delays a shutdown.
    #[cfg(feature = "cli")]
    pub(crate) fn stop_reading_bodies(&self) {
        self.0.bodies.stop();
    }

    pub(crate) async fn respond<B>(&self, request: Request<B>) -> Response
    where
        B: Body<Data: Send, Error: Display> + Send + 'static,
    {
        let (head, body) = request.into_parts();
        if let Err(refusal) = self.0.gate.check_address(&head) {
            return refusal.map(full_body);
        }
        let origin = head.headers.get(ORIGIN).cloned();
        let mut response = match head.method {
            Method::OPTIONS if origin.is_some() => preflight(&head),
            _ => self.route(head, body).await,
        };
        if let Some(origin) = origin {
            let headers = response.headers_mut();
            headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin);
            headers.insert(ACCESS_CONTROL_EXPOSE_HEADERS, WWW_AUTHENTICATE.into());
            headers.append(VARY, ORIGIN.into());
        }
        response
    }

    async fn route<B>(&self, mut head: Parts, body: B) -> Response
    where
        B: Body<Data: Send, Error: Display> + Send + 'static,
    {
        let Endpoint { server, gate, bodies, mcp, manifest } = &*self.0;
        if head.uri.path().starts_with(OAUTH_METADATA_PATH) {
            return match gate.resource_metadata() {
                Some(metadata) => serve_json(&head, metadata.to_string().into()),
                None => text(StatusCode::NOT_FOUND, "This server doesn't use OAuth.\n"),
            };
        }
        let caller = match gate.admit(&head).await {
            Ok(caller) => caller,
            Err(refusal) => return refusal.map(full_body),
        };
        if head.uri.path().ends_with("/tools.json") {
            let write = || Bytes::from(server.manifest_for(&caller).to_string());
            if !server.varies_by_caller() {
                return serve_json(&head, manifest.get_or_init(write).clone());
            }
            let mut response = serve_json(&head, write());
            response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("private"));
            return response;
        }
        // The reservation outlives the bytes, since the call holds their contents in other forms.
        let Buffered { bytes, reservation: _reservation } = match bodies.read(body).await {
            Ok(buffered) => buffered,
            Err(error) => return refuse_body(&error),
        };
        head.extensions.insert(caller.clone());
        let header = Server::response_header_for(&bytes);
        let mut response = mcp.handle(Request::from_parts(head, Full::new(bytes))).await;
        response.headers_mut().extend(header);
        gate.scope_challenge(&caller).map_or(response, |refusal| refusal.map(full_body))
    }
}

impl<B> tower::Service<Request<B>> for Mount
where
    B: Body<Data: Send, Error: Display> + Send + 'static,
{
    type Response = Response;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let mount = self.clone();
        Box::pin(async move { Ok(mount.respond(request).await) })
    }
}

impl fmt::Debug for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mount").field(&self.0.server).field(&self.0.gate).finish()
    }
}

/// Returns a JSON-RPC error with no id, which clients show to their user.
fn refuse_body(error: &BodyError) -> Response {
    let status = error.status();
    tracing::info!(target: "toolmill", status = status.as_u16(), %error, "request refused");
    let error = ErrorData::invalid_request(format!("{error} No tool was called."), None);
    let json = serde_json::json!(JsonRpcError::new(None, error)).to_string();
    let mut response = reply(status, CONTENT_TYPE, "application/json", json);
    if status == StatusCode::SERVICE_UNAVAILABLE {
        response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"));
    }
    response
}

/// Answers a CORS preflight request, whose origin the gate has already allowed.
fn preflight(request: &Parts) -> Response {
    let mut response = reply(StatusCode::NO_CONTENT, ACCESS_CONTROL_ALLOW_METHODS, "GET, POST", "");
    if let Some(asked) = request.headers.get(ACCESS_CONTROL_REQUEST_HEADERS) {
        response.headers_mut().insert(ACCESS_CONTROL_ALLOW_HEADERS, asked.clone());
    }
    response
}

fn serve_json(request: &Parts, json: Bytes) -> Response {
    match request.method {
        Method::GET | Method::HEAD => reply(StatusCode::OK, CONTENT_TYPE, "application/json", json),
        _ => reply(StatusCode::METHOD_NOT_ALLOWED, ALLOW, "GET, HEAD", ""),
    }
}

pub(crate) fn text(status: StatusCode, text: &'static str) -> Response {
    reply(status, CONTENT_TYPE, "text/plain; charset=utf-8", text)
}

fn reply(
    status: StatusCode,
    header: HeaderName,
    value: &'static str,
    body: impl Into<Bytes>,
) -> Response {
    let mut response = Response::new(full_body(body.into()));
    *response.status_mut() = status;
    response.headers_mut().insert(header, HeaderValue::from_static(value));
    response
}

fn full_body(body: Bytes) -> BoxBody<Bytes, Infallible> {
    Full::new(body).boxed()
}
