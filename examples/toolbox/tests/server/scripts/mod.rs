//! Code mode, against a stand-in for the toolbox's pastes.

mod confirmation;
mod hooks;
mod limits;
mod world;
mod writes;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::Router;
use axum::extract::State;
use axum::http::{Method, StatusCode, Uri};
use axum::response::{IntoResponse, Json, Response};
use rmcp::service::ClientLifecycleMode;
use serde_json::{Value, json};

use crate::support::*;

/// The paste whose requests are never answered.
const STUCK: u64 = 666;
/// The paste that has a password.
const LOCKED: u64 = 777;

/// Pastes by id, and the requests so far.
#[derive(Clone, Default)]
struct Pastes(Arc<Mutex<Store>>);

#[derive(Default)]
struct Store {
    titles: BTreeMap<u64, String>,
    last_id: u64,
    requests: Vec<String>,
}

impl Pastes {
    /// Pastes 1 to `count`, of which every third is titled `old`.
    fn numbered(count: u64) -> Self {
        let pastes = Self::default();
        pastes.reset(count);
        pastes
    }

    fn reset(&self, count: u64) {
        let title = |id| if id % 3 == 0 { "old" } else { "new" };
        let titles = (1..=count).map(|id| (id, title(id).to_owned())).collect();
        *self.store() = Store { titles, last_id: count, requests: Vec::new() };
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        self.0.lock().unwrap()
    }

    fn writes(&self) -> Vec<String> {
        self.store().requests.iter().filter(|line| !line.starts_with("GET")).cloned().collect()
    }

    async fn serve(&self) -> String {
        serve(Router::new().fallback(answer).with_state(self.clone())).await
    }
}

async fn answer(State(pastes): State<Pastes>, method: Method, uri: Uri, body: String) -> Response {
    pastes.store().requests.push(format!("{method} {uri} {body}").trim_end().to_owned());
    let id = uri.path().strip_prefix("/pastes/").and_then(|id| id.parse().ok());
    if id == Some(STUCK) {
        std::future::pending::<()>().await;
    }
    let mut store = pastes.store();
    let paste = |(id, title): (&u64, &String)| json!({"id": id, "title": title});
    let parameter =
        |name| uri.query()?.split('&').find_map(|pair| pair.strip_prefix(name)?.parse().ok());
    match (method, id) {
        (Method::GET, None) => {
            let limit = parameter("limit=").unwrap_or(20) as usize;
            let mut rest = store.titles.range(parameter("after=").unwrap_or(0_u64) + 1..);
            let page: Vec<Value> = rest.by_ref().take(limit).map(paste).collect();
            let link = rest.next().map(|_| {
                [(
                    "link",
                    format!(
                        "</pastes?after={}&limit={limit}>; rel=\"next\"",
                        page[limit - 1]["id"]
                    ),
                )]
            });
            (link, Json(page)).into_response()
        }
        (_, None) => {
            store.last_id += 1;
            let id = store.last_id;
            store.titles.insert(id, "new".to_owned());
            (StatusCode::CREATED, Json(json!({"id": id}))).into_response()
        }
        (_, Some(LOCKED)) => Json(json!({"password": "Zk7hunter2Qw9"})).into_response(),
        (_, Some(id)) if !store.titles.contains_key(&id) => StatusCode::NOT_FOUND.into_response(),
        (Method::DELETE, Some(id)) => {
            store.titles.remove(&id);
            StatusCode::NO_CONTENT.into_response()
        }
        (_, Some(id)) => Json(paste((&id, &store.titles[&id]))).into_response(),
    }
}

/// A server in code mode on stdio, with a user who agrees to everything.
struct Runner {
    server: Process,
    session: Session,
}

impl Runner {
    async fn start(pastes: &Pastes, flags: &[&str]) -> Self {
        Self::start_with(pastes, flags, newest()).await
    }

    async fn start_with(pastes: &Pastes, flags: &[&str], mode: ClientLifecycleMode) -> Self {
        let mut command = program();
        command.args(["--base-url", &pastes.serve().await, "--expose", "code"]).args(flags);
        let (server, session) =
            Session::over_pipes(command.env("TOOLBOX_API_KEY", KEY), mode).await;
        Self { server, session }
    }

    async fn read(&self, script: &str) -> Result<String, String> {
        self.session.call("run_read_script", json!({"script": script})).await
    }

    async fn write(&self, script: &str) -> Result<String, String> {
        self.session.call("run_write_script", json!({"script": script})).await
    }

    async fn destroy(&self, script: &str) -> Result<String, String> {
        self.session.call("run_destructive_script", json!({"script": script})).await
    }

    fn questions(&self) -> Vec<String> {
        self.session.0.service().0.lock().unwrap().clone()
    }
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text:?}");
}

/// Starts a server in code mode on HTTP.
async fn replica(api: &str) -> (Process, String) {
    Process::listening(program().args(["--base-url", api, "--expose", "code"]), "0").await
}

/// The parameters of a call under 2026-07-28, from a client that can ask its user.
fn script_call(tool: &str, script: &str) -> Value {
    json!({"name": tool, "arguments": {"script": script}, "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    }})
}

/// Posts such a call, and returns the response's body.
async fn post(url: &str, call: &Value) -> String {
    let mut request = bare_call(url, KEY, "", Value::Null);
    *request.body_mut() =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).to_string();
    let tool = call["name"].as_str().unwrap();
    for (name, value) in
        [("mcp-protocol-version", "2026-07-28"), ("mcp-method", "tools/call"), ("mcp-name", tool)]
    {
        request.headers_mut().insert(name, value.parse().unwrap());
    }
    http_client().execute(request.try_into().unwrap()).await.unwrap().text().await.unwrap()
}
