//! A small API in the generated shape, a stand-in that records requests, and a bare MCP client.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use rmcp::ServiceExt;
use rmcp::model::CallToolResult;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use toolmill_runtime::catalogue::Definition;
use toolmill_runtime::prelude::*;
use toolmill_runtime::upstream::{Caller, Upstream};
use toolmill_runtime::{Builder, Destructive, Server};

macro_rules! operation {
    ($type:ident, $name:literal, $effect:ident, $toolset:literal, $definition:literal, $request:expr) => {
        impl Operation for $type {
            const TOOL: Tool = Tool {
                name: $name,
                effect: Effect::$effect,
                toolsets: &[$toolset],
                definition: concat!(
                    r#"{"name": ""#,
                    $name,
                    r#"", "toolsets": [""#,
                    $toolset,
                    r#""],"#,
                    $definition,
                    "}"
                ),
                ..Tool::of::<Self>()
            };

            fn request(&self) -> Request {
                let request: fn(&Self) -> Request = $request;
                request(self)
            }
        }
    };
}

object! { pub struct ListNotes { pub cursor: Option<String>, } }
object! { pub struct CreateNote { #[required] pub text: String, } }
object! { pub struct DeleteNote { #[path] pub id: String, } }
object! { pub struct GetJob { #[path] pub id: String, } }

operation!(
    ListNotes,
    "list_notes",
    Read,
    "notes",
    r#""description": "List notes.", "effect": "read", "annotations": {"readOnlyHint": true},
       "request": {"method": "GET", "path": "/notes", "arguments": {"cursor": {"in": "query"}}},
       "inputSchema": {"type": "object", "properties": {"cursor": {"type": "string"}},
                       "additionalProperties": false}"#,
    |it| Request::new("GET", "/notes").query("cursor", &it.cursor)
);
operation!(
    CreateNote,
    "create_note",
    Write,
    "notes",
    r#""description": "Create a note.", "effect": "write",
       "request": {"method": "POST", "path": "/notes"},
       "inputSchema": {"type": "object", "properties": {"text": {"type": "string", "minLength": 1}},
                       "required": ["text"], "additionalProperties": false}"#,
    |it| Request::new("POST", "/notes").body(Body::json("application/json").required().content(it))
);
operation!(
    DeleteNote,
    "delete_note",
    Destroy,
    "notes",
    r#""description": "Delete a note.", "effect": "destroy", "annotations": {"destructiveHint": true},
       "request": {"method": "DELETE", "path": "/notes/{id}"},
       "inputSchema": {"type": "object", "properties": {"id": {"type": "string"}},
                       "required": ["id"], "additionalProperties": false}"#,
    |it| Request::new("DELETE", "/notes/{id}").path("id", &it.id)
);
operation!(
    GetJob,
    "get_job",
    Read,
    "jobs",
    r#""title": "Get a job", "description": "Get a job.", "effect": "read",
       "request": {"method": "GET", "path": "/jobs/{id}"},
       "inputSchema": {"type": "object", "properties": {"id": {"type": "string"}},
                       "required": ["id"], "additionalProperties": false}"#,
    |it| Request::new("GET", "/jobs/{id}").path("id", &it.id)
);

pub static NOTES: Api = Api {
    catalogue: r#"{"name": "notes", "title": "Notes", "toolsets": {"jobs": "", "notes": "Short texts."}}"#,
    modules: &[&[GetJob::TOOL], &[CreateNote::TOOL, DeleteNote::TOOL, ListNotes::TOOL]],
    schemas: &[],
    shapes: &[],
};

/// [`NOTES`] with other settings in its catalogue.
pub fn notes_with(settings: Value) -> &'static Api {
    let catalogue = overlaid(serde_json::from_str(NOTES.catalogue).unwrap(), settings);
    Box::leak(Box::new(Api { catalogue: catalogue.to_string().leak(), ..NOTES }))
}

object! { pub struct Echo { #[undeclared] pub all: Map<Value>, } }

impl Operation for Echo {
    const TOOL: Tool = Tool::of::<Self>();

    fn request(&self) -> Request {
        Request::new("POST", "/echo").body(Body::json("application/json").required().content(self))
    }
}

/// An API of these definitions, in which every tool posts its arguments.
pub fn api_of(
    definitions: impl IntoIterator<Item = Value>,
    schemas: &[(&'static str, Value)],
) -> &'static Api {
    let mut toolsets = Map::new();
    let mut tool = |definition| {
        let usual = json!({
            "effect": "write",
            "toolsets": ["other"],
            "request": {"method": "POST", "path": "/echo"},
            "inputSchema": {"type": "object", "properties": {}},
        });
        let text = overlaid(usual, definition).to_string().leak();
        let Definition { name, effect, toolsets: own, pinned, .. } =
            serde_json::from_str(text).unwrap();
        toolsets.extend(own.iter().map(|name| (name.clone(), "")));
        let own = own.into_iter().map(|name| &*name.leak()).collect::<Vec<_>>().leak();
        Tool { name: name.leak(), effect, toolsets: own, pinned, definition: text, ..Echo::TOOL }
    };
    let tools: Vec<_> = definitions.into_iter().map(&mut tool).collect();
    let schemas = schemas.iter().map(|(name, schema)| (*name, &*schema.to_string().leak()));
    Box::leak(Box::new(Api {
        catalogue: json!({"name": "other", "toolsets": toolsets}).to_string().leak(),
        modules: vec![&*tools.leak()].leak(),
        schemas: schemas.collect::<Vec<_>>().leak(),
        shapes: &[],
    }))
}

pub fn overlaid(mut base: Value, top: Value) -> Value {
    base.as_object_mut().unwrap().extend(object(top));
    base
}

pub fn object(value: Value) -> serde_json::Map<String, Value> {
    serde_json::from_value(value).unwrap()
}

pub type Response = http::Response<Bytes>;

pub fn response(status: u16, headers: &[(&str, &str)], body: impl Into<Bytes>) -> Response {
    let mut response = http::Response::builder().status(status);
    for &(name, value) in headers {
        response = response.header(name, value);
    }
    response.body(body.into()).unwrap()
}

pub fn ok(body: impl ToString) -> Response {
    response(200, &[("content-type", "application/json")], body.to_string())
}

type Script = dyn Fn(usize, &Value) -> Response + Send + Sync;

/// An API that answers as its script says, given how many requests came before, and the JSON body.
#[derive(Clone)]
pub struct StandIn {
    script: Arc<Script>,
    seen: Arc<Mutex<Vec<(String, Bytes)>>>,
}

impl StandIn {
    pub fn scripted(script: impl Fn(usize) -> Response + Send + Sync + 'static) -> Self {
        Self::by_request(move |turn, _| script(turn))
    }

    pub fn by_request(script: impl Fn(usize, &Value) -> Response + Send + Sync + 'static) -> Self {
        Self { script: Arc::new(script), seen: Arc::default() }
    }

    pub fn answering(response: Response) -> Self {
        Self::scripted(move |_| response.clone())
    }

    pub fn new() -> Self {
        Self::answering(ok(r#"{"id":"n1","text":"hello"}"#))
    }

    /// A builder whose destructive setting is the catalogue's.
    pub fn careful(&self, api: &'static Api) -> Builder {
        let this = self.clone();
        let service = tower::service_fn(move |request: http::Request<Full<Bytes>>| {
            let this = this.clone();
            async move {
                let line =
                    format!("{} {}", request.method(), request.uri().path_and_query().unwrap());
                let body = request.into_body().collect().await?.to_bytes();
                let mut seen = this.seen.lock().unwrap();
                let json = serde_json::from_slice(&body).unwrap_or_default();
                seen.push((line, body));
                Ok::<_, Infallible>((this.script)(seen.len() - 1, &json).map(Full::new))
            }
        });
        Server::builder(api).upstream(Upstream::in_process(service).retries(0))
    }

    pub fn behind(&self, api: &'static Api) -> Builder {
        self.careful(api).destructive(Destructive::Allow)
    }

    pub fn requests(&self) -> Vec<String> {
        self.seen.lock().unwrap().iter().map(|(line, _)| line.clone()).collect()
    }

    pub fn last_body(&self) -> Option<Value> {
        Some(serde_json::from_slice(&self.seen.lock().unwrap().last()?.1).unwrap())
    }
}

/// A tool's result, as its text blocks.
#[derive(Debug)]
pub struct Said {
    pub is_error: bool,
    pub blocks: Vec<String>,
}

impl Said {
    pub fn of(result: &CallToolResult) -> Self {
        let blocks = result.content.iter().filter_map(|it| Some(it.as_text()?.text.clone()));
        Self { is_error: result.is_error == Some(true), blocks: blocks.collect() }
    }

    #[track_caller]
    pub fn text(&self) -> &str {
        assert!(!self.is_error, "{self:?}");
        &self.blocks[0]
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(self.text()).unwrap()
    }

    pub fn notes(&self) -> &str {
        self.blocks.get(1).map_or("", String::as_str)
    }

    /// The arguments on the `Next:` line, if there is one.
    pub fn next(&self) -> Option<Value> {
        let line = self.notes().lines().find_map(|line| line.strip_prefix("Next: "))?;
        Some(serde_json::from_str(line).unwrap())
    }

    #[track_caller]
    pub fn error(&self) -> &str {
        assert!(self.is_error, "{self:?}");
        &self.blocks[0]
    }

    pub fn size(&self) -> usize {
        self.blocks.iter().map(String::len).sum()
    }
}

pub async fn call(server: &Server, name: &str, arguments: Value) -> Said {
    Said::of(&server.call_tool(name, object(arguments), &Caller::default()).await)
}

#[track_caller]
pub fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text:?}");
}

/// A client that speaks JSON-RPC by hand, so that a test decides every byte.
pub struct Session {
    stream: BufReader<DuplexStream>,
    /// What protocol 2026-07-28 sends with every request.
    meta: Option<Value>,
    last_id: u32,
}

impl Session {
    fn connect(server: &Server, meta: Option<Value>) -> Self {
        let (ours, theirs) = tokio::io::duplex(1 << 16);
        let server = server.clone();
        tokio::spawn(async move { server.serve(theirs).await.unwrap().waiting().await });
        Self { stream: BufReader::new(ours), meta, last_id: 0 }
    }

    pub fn current(server: &Server, capabilities: Value) -> Self {
        Self::connect(server, Some(meta(capabilities)))
    }

    /// Also returns the result of `initialize`.
    pub async fn older(server: &Server, version: &str, capabilities: Value) -> (Self, Value) {
        let mut session = Self::connect(server, None);
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": client});
        let greeting = session.request("initialize", hello).await["result"].take();
        session.send(json!({"method": "notifications/initialized"})).await;
        (session, greeting)
    }

    pub async fn send(&mut self, message: Value) {
        let line = format!("{}\n", overlaid(message, json!({"jsonrpc": "2.0"})));
        self.stream.write_all(line.as_bytes()).await.unwrap();
    }

    pub async fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.stream.read_line(&mut line).await.unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// Sends a request, and returns the next message, whatever that is.
    pub async fn request(&mut self, method: &str, mut params: Value) -> Value {
        for (key, value) in self.meta.clone().into_iter().flat_map(object) {
            params["_meta"][key] = value;
        }
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params})).await;
        self.receive().await
    }
}

pub fn meta(capabilities: Value) -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": capabilities,
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
    })
}

pub async fn listed(server: &Server) -> Vec<Value> {
    let mut list = Session::current(server, json!({})).request("tools/list", json!({})).await;
    serde_json::from_value(list["result"]["tools"].take()).unwrap()
}

pub async fn listed_names(server: &Server) -> Vec<String> {
    listed(server).await.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
}

/// Returns the question that the user is asked about a call.
pub async fn question_for(server: &Server, name: &str, arguments: Value) -> String {
    let mut session = Session::current(server, json!({"elicitation": {}}));
    let asked = session.request("tools/call", json!({"name": name, "arguments": arguments})).await;
    let message = asked["result"]["inputRequests"]["confirm"]["params"]["message"].as_str();
    message.unwrap_or_else(|| panic!("no question in {asked}")).to_owned()
}

/// Makes a call that needs confirmation, and says yes.
pub async fn call_and_confirm(server: &Server, name: &str, arguments: Value) -> Said {
    let mut session = Session::current(server, json!({"elicitation": {}}));
    let mut call = json!({"name": name, "arguments": arguments});
    call["requestState"] =
        session.request("tools/call", call.clone()).await["result"]["requestState"].take();
    call["inputResponses"] = json!({"confirm": {"action": "accept", "content": {"confirm": true}}});
    Said::of(
        &serde_json::from_value(session.request("tools/call", call).await["result"].take())
            .unwrap(),
    )
}
