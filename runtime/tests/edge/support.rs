//! A scripted API on loopback, and a server with two tools.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::FutureExt;
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpSocket};
use toolmill_runtime::catalogue::{Catalogue, Definition};
use toolmill_runtime::clock::Clock;
use toolmill_runtime::gate::{Access, Gate};
use toolmill_runtime::mount::Mount;
use toolmill_runtime::prelude::{Api, Effect, Operation, Request, Tool, object};
use toolmill_runtime::upstream::{Caller, Connection, Error, Payload, Upstream};
use toolmill_runtime::{Builder, Server};
use tower::ServiceExt;

pub const SECRET: &str = "planted/secret+0123456789";

pub type Seen = http::Request<Bytes>;

/// An API that answers as its script says, given the request and how many came before it.
#[derive(Clone)]
pub struct Scripted {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Scripted {
    pub async fn start<R: IntoResponse>(
        script: impl Fn(&Seen, usize) -> R + Clone + Send + Sync + 'static,
    ) -> Self {
        let seen = Arc::<Mutex<Vec<Seen>>>::default();
        let log = seen.clone();
        let router = Router::new().fallback(async move |request: axum::extract::Request| {
            let (head, body) = request.into_parts();
            let request = Seen::from_parts(head, to_bytes(body, usize::MAX).await.unwrap());
            let mut log = log.lock().unwrap();
            let response = script(&request, log.len()).into_response();
            log.push(request);
            response
        });
        let (listener, address) = listen().await;
        tokio::spawn(async { axum::serve(listener, router).await });
        Self { url: format!("http://{address}"), seen }
    }

    pub async fn agreeable() -> Self {
        Self::start(|_, _| "fine").await
    }

    pub fn upstream(&self) -> Upstream {
        Upstream::default().base_url(&self.url)
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    /// One header of each request so far, or `-`.
    pub fn header(&self, name: &str) -> Vec<String> {
        let text = |seen: &Seen| {
            seen.headers().get(name).map_or("-", |value| value.to_str().unwrap()).into()
        };
        self.seen().iter().map(text).collect()
    }

    pub fn targets(&self) -> Vec<String> {
        self.seen().iter().map(|seen| format!("{} {}", seen.method(), seen.uri())).collect()
    }
}

pub async fn listen() -> (TcpListener, std::net::SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

/// A clock that notes each pause and skips it, and on which no deadline passes.
pub fn hasty() -> (Clock, Arc<Mutex<Vec<f64>>>) {
    let pauses = Arc::<Mutex<Vec<f64>>>::default();
    let noted = pauses.clone();
    let clock = Clock::new(move |pause| {
        if pause > Duration::from_secs(20) {
            return std::future::pending().boxed();
        }
        noted.lock().unwrap().push(pause.as_secs_f64());
        async {}.boxed()
    });
    (clock, pauses)
}

/// A socket that is bound but not listening, so that its port stays ours and refuses.
pub fn refusing_address() -> (TcpSocket, std::net::SocketAddr) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

pub fn status(code: u16) -> StatusCode {
    StatusCode::from_u16(code).unwrap()
}

pub fn redirect(code: u16, location: &str) -> Response {
    (status(code), [("location", location)]).into_response()
}

pub fn catalogue(credentials: Value) -> Catalogue {
    serde_json::from_value(json!({"name": "demo", "credentials": credentials})).unwrap()
}

/// A connection whose one credential, `key`, is of this scheme and holds [`SECRET`].
pub fn connect_with(upstream: Upstream, mut scheme: Value) -> Connection {
    scheme["env"] = "KEY".into();
    upstream.credential("KEY", SECRET).connect(&catalogue(json!({"key": scheme}))).unwrap()
}

pub fn connect(upstream: Upstream) -> Connection {
    connect_with(upstream, json!({"type": "bearer"}))
}

/// A tool that takes the credential `key`, and its request, from a line such as `GET /things`.
pub fn operation(line: &str) -> (Definition, Seen) {
    let (method, target) = line.split_once(' ').unwrap();
    let effect = if method == "GET" { Effect::Read } else { Effect::Write };
    let mut definition = Definition { name: "try_it".into(), effect, ..Definition::default() };
    definition.request.credentials = vec![vec!["key".into()]];
    (definition, http::Request::builder().method(method).uri(target).body(Bytes::new()).unwrap())
}

pub async fn send(connection: &Connection, line: &str) -> Result<http::Response<Bytes>, Error> {
    let (definition, request) = operation(line);
    connection.fetch(&definition, request, &Caller::default(), &mut 0).await
}

/// [`Connection::exchange`] for a reply that is read whole.
pub trait Fetch {
    async fn fetch(
        &self,
        definition: &Definition,
        request: Seen,
        caller: &Caller,
        retries: &mut u32,
    ) -> Result<http::Response<Bytes>, Error>;
}

impl Fetch for Connection {
    async fn fetch(
        &self,
        definition: &Definition,
        request: Seen,
        caller: &Caller,
        retries: &mut u32,
    ) -> Result<http::Response<Bytes>, Error> {
        let reply = self.exchange(definition, request, caller, retries, &|_, _| false).await?;
        Ok(reply.map(|body| match body {
            Payload::Whole(body) => body,
            Payload::Stream(_) => unreachable!(),
        }))
    }
}

object! { pub struct ReadNote {} }
object! { pub struct WriteNote {} }

impl Operation for ReadNote {
    const TOOL: Tool = Tool {
        name: "read_note",
        effect: Effect::Read,
        toolsets: &["notes"],
        definition: r#"{"name": "read_note", "description": "Read.", "effect": "read",
            "request": {"method": "GET", "path": "/note", "credentials": [["key"]],
                "scopes": {"key": ["read"]}},
            "inputSchema": {"type": "object", "properties": {}}}"#,
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("GET", "/note")
    }
}

impl Operation for WriteNote {
    const TOOL: Tool = Tool {
        name: "write_note",
        effect: Effect::Write,
        toolsets: &["notes"],
        definition: r#"{"name": "write_note", "description": "Write.", "effect": "write",
            "request": {"method": "POST", "path": "/note", "credentials": [["key"]],
                "scopes": {"key": ["read", "write"]}},
            "inputSchema": {"type": "object", "properties": {}}}"#,
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("POST", "/note")
    }
}

static API: Api = Api {
    catalogue: r#"{"name": "notes", "toolsets": {"notes": ""},
            "credentials": {"key": {"type": "header", "name": "X-Notes-Key", "env": "KEY"}}}"#,
    modules: &[&[ReadNote::TOOL, WriteNote::TOOL]],
    schemas: &[],
    shapes: &[],
};

pub fn notes(upstream: Upstream) -> Builder {
    Server::builder(&API).upstream(upstream)
}

/// Like [`notes`], with another scheme for the credential `key`.
pub fn notes_with(upstream: Upstream, mut scheme: Value) -> Builder {
    scheme["env"] = "KEY".into();
    let catalogue = json!({"name": "notes", "credentials": {"key": scheme}}).to_string().leak();
    let api = Box::leak(Box::new(Api { catalogue, ..API }));
    Server::builder(api).upstream(upstream)
}

/// Calls `read_note`, and returns the text that a model is shown.
pub async fn shown(server: Builder) -> String {
    let server = server.build().unwrap();
    let mount = server.mount(Gate::new(Access::open(), Gate::LOOPBACK)).unwrap();
    let answer = call(&mount, "read_note", &[]).await;
    answer.json["result"]["content"][0]["text"].as_str().unwrap().to_owned()
}

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub json: Value,
}

impl Answer {
    pub fn text(&self) -> String {
        self.json["result"]["content"].to_string()
    }
}

/// Sends a request such as `GET /mcp/tools.json` to a mounted server.
pub async fn ask(mount: &Mount, line: &str, headers: &[(&str, &str)], body: Value) -> Answer {
    let (method, path) = line.split_once(' ').unwrap();
    let mut request = http::Request::builder().method(method).uri(path);
    let usual = [
        ("host", "localhost:8080"),
        ("content-type", "application/json"),
        ("accept", "application/json, text/event-stream"),
    ];
    for (name, value) in usual.iter().chain(headers) {
        let name: http::HeaderName = name.parse().unwrap();
        request.headers_mut().unwrap().insert(name, value.parse().unwrap());
    }
    let response = mount.clone().oneshot(request.body(body.to_string()).unwrap()).await.unwrap();
    let (head, body) = response.into_parts();
    let body = to_bytes(Body::new(body), usize::MAX).await.unwrap();
    let json = serde_json::from_slice(&body).unwrap_or_default();
    Answer { status: head.status, headers: head.headers, json }
}

pub async fn call(mount: &Mount, tool: &str, headers: &[(&str, &str)]) -> Answer {
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool}});
    ask(mount, "POST /mcp", headers, body).await
}
