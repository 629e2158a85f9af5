//! Starting the server and the toolbox, and talking to them.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientConfig, ElicitRequestParams, ElicitResult,
    ElicitationCapability, FormElicitationCapability, ProtocolVersion,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RequestContext, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use rmcp::{ClientHandler, ErrorData, RoleClient};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::net::TcpListener;
use tokio::process::{Child, Command};

pub const KEY: &str = "planted-key-0123456789";

/// The server's program, with none of the test's own environment.
pub fn program() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolbox-mcp"));
    command.env_clear().kill_on_drop(true).stdin(Stdio::null());
    command
}

/// Serves a router on loopback, and returns its origin.
pub async fn serve(router: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, router).await });
    origin
}

/// The base URL of a toolbox that wants [`KEY`].
pub async fn toolbox() -> String {
    serve(toolbox::app(Some(KEY.to_owned())).unwrap()).await + "/v1"
}

pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    for _ in 0..3000 {
        if let Some(found) = probe().await {
            return found;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("gave up waiting for {what}")
}

/// A process whose stderr is kept.
pub struct Process {
    pub child: Child,
    log: NamedTempFile,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        Self { child: command.stderr(log.reopen().unwrap()).spawn().unwrap(), log }
    }

    /// Starts a server on HTTP, and returns it with the URL that it announces.
    pub async fn listening(command: &mut Command, address: &str) -> (Self, String) {
        let server = Self::start(command.args(["--http", address]));
        let announced =
            async || Some(server.log().split_once("url=")?.1.split_once('\n')?.0.to_owned());
        let url = eventually("the server to listen", announced).await;
        (server, url)
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub async fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.child.id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
    }

    /// A figure such as `VmRSS` in megabytes, where the system gives it.
    pub fn megabytes(&self, figure: &str) -> Option<f64> {
        let path: PathBuf = ["/proc", &self.child.id()?.to_string(), "status"].iter().collect();
        let status = std::fs::read_to_string(path).ok()?;
        let kilobytes = status.split_once(figure)?.1.split_whitespace().nth(1)?;
        Some(kilobytes.parse::<f64>().ok()? / 1024.0)
    }
}

/// A client whose user agrees to everything, and remembers what they were asked.
#[derive(Clone, Default)]
pub struct User(pub Arc<Mutex<Vec<String>>>);

impl ClientHandler for User {
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default();
        let forms = ElicitationCapability::new().with_form(FormElicitationCapability::new());
        info.capabilities.elicitation = Some(forms);
        info
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        self.0.lock().unwrap().push(json!(request)["message"].as_str().unwrap().to_owned());
        Ok(serde_json::from_value(json!({"action": "accept", "content": {"confirm": true}}))
            .unwrap())
    }
}

pub struct Session(pub RunningService<RoleClient, User>);

pub fn newest() -> ClientLifecycleMode {
    ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] }
}

impl Session {
    pub async fn over<E, A>(
        transport: impl IntoTransport<RoleClient, E, A>,
        mode: ClientLifecycleMode,
    ) -> Self
    where
        E: std::error::Error + Send + Sync + 'static,
    {
        Self(User::default().serve_with_lifecycle(transport, mode).await.unwrap())
    }

    pub async fn over_pipes(command: &mut Command, mode: ClientLifecycleMode) -> (Process, Self) {
        let mut server = Process::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let pipes = (server.child.stdout.take().unwrap(), server.child.stdin.take().unwrap());
        (server, Self::over(pipes, mode).await)
    }

    pub async fn over_http(url: &str, key: &str, mode: ClientLifecycleMode) -> Self {
        let config = StreamableHttpClientTransportConfig::with_uri(url).auth_header(key);
        Self::over(StreamableHttpClientTransport::with_client(http_client(), config), mode).await
    }

    /// The result's blocks of text, a line each: `Err` if it is an error.
    pub async fn call(&self, tool: &'static str, arguments: Value) -> Result<String, String> {
        let arguments = serde_json::from_value(arguments).unwrap();
        let request = CallToolRequestParams::new(tool).with_arguments(arguments);
        text_of(self.0.call_tool(request).await.unwrap())
    }

    /// The JSON reply of a call that must succeed.
    pub async fn json(&self, tool: &'static str, arguments: Value) -> Value {
        let text = self.call(tool, arguments).await.unwrap();
        serde_json::from_str(text.lines().next().unwrap()).unwrap()
    }
}

pub fn text_of(result: CallToolResult) -> Result<String, String> {
    let blocks = result.content.iter().map(|block| block.as_text().unwrap().text.as_str());
    let text = blocks.collect::<Vec<_>>().join("\n");
    if result.is_error == Some(true) { Err(text) } else { Ok(text) }
}

pub fn http_client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

/// A `tools/call` over HTTP, with no handshake before it.
pub fn bare_call(
    url: &str,
    key: &str,
    tool: &str,
    arguments: Value,
) -> axum::http::Request<String> {
    let params = json!({"name": tool, "arguments": arguments});
    axum::http::Request::post(url)
        .header("content-type", "application/json")
        .header("accept", "application/json, text/event-stream")
        .header("x-api-key", key)
        .body(
            json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
                .to_string(),
        )
        .unwrap()
}

pub fn bare_result(body: &[u8]) -> Result<String, String> {
    let result = serde_json::from_slice::<Value>(body).map(|mut message| message["result"].take());
    let result = result.and_then(serde_json::from_value);
    text_of(result.map_err(|_| String::from_utf8_lossy(body))?)
}
