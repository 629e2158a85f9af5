//! Servers for Render's spec over Streamable HTTP.

use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::Response;
use xshell::cmd;

use super::api::{self, Api, MARK};
use super::meter::Process;
use super::peers::{self, Contender};
use super::session::{self, PROTOCOL};
use super::stdio::{CALLS, WARM_UP};
use super::table::{self, Figure::Seconds, Goal::Ahead};
use super::workshop::Workshop;

const IN_FLIGHT: usize = 16;

pub fn race(workshop: &Workshop) -> Result<()> {
    let (shell, api) = (workshop.shell, Api::plain(&api::service())?);
    let (ours, theirs) =
        (workshop.server("render.json")?, peers::program(workshop, peers::RMCP_OPENAPI)?);
    let spec: Value = serde_json::from_str(&shell.read_file(workshop.spec("render.json")?)?)?;
    let simplified = workshop.folder.join("simplified.json");
    shell.write_file(&simplified, peers::simplified(&spec)?.to_string())?;

    let free = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let (url, address, port) = (&api.url, free.to_string(), free.port().to_string());
    let ours = cmd!(shell, "{ours} --base-url {url} --expose list --http {address}");
    let theirs = cmd!(shell, "{theirs} {simplified} --base-url {url} --port {port} --stateful");
    let relay = workshop.example("relay")?;
    let contenders = [
        Contender::new("Toolmill", ours),
        Contender::new("rmcp-openapi", theirs),
        Contender::new("the relay", cmd!(shell, "{relay} {url} {address}")),
    ];
    let cpu = workshop.race(&contenders, |contender| Ok([lap(contender, &address, &api)?]))?;
    let [ours, theirs, floor] = [0, 1, 2].map(|at| (contenders[at].name, Seconds(cpu[at][0])));
    table::compared("Render: CPU a call, HTTP with 16 in flight", ours.1, theirs, Some(Ahead(5.0)));
    table::floor("The relay: CPU a call, HTTP with 16 in flight", floor.1, theirs);
    Ok(())
}

fn lap(contender: &Contender, address: &str, api: &Api) -> Result<f64> {
    let mut process =
        Process::start(contender.command().stdout(Stdio::null()).stderr(Stdio::null()))?;
    while TcpStream::connect(address).is_err() {
        ensure!(process.0.try_wait()?.is_none(), "{} has exited", contender.name);
        thread::sleep(Duration::from_millis(10));
    }
    let client = Client::connect(address)?;
    let tools = session::tool_names(&client.request("tools/list", &json!({}))?)?;
    let call = session::retrieve_service(&tools)?;
    client.call(WARM_UP, &call)?;
    let before = process.cpu()?;
    api.expecting(CALLS, || client.call(CALLS, &call))?;
    Ok((process.cpu()? - before) / CALLS as f64)
}

struct Client {
    agent: Agent,
    url: String,
    session: Option<String>,
    last_id: AtomicUsize,
}

impl Client {
    fn connect(address: &str) -> Result<Self> {
        let config = Agent::config_builder().proxy(None).max_idle_connections(IN_FLIGHT);
        let agent = config.max_idle_connections_per_host(IN_FLIGHT).build().into();
        let url = format!("http://{address}/mcp");
        let mut client = Self { agent, url, session: None, last_id: AtomicUsize::new(1) };
        let response = client.post(&session::request(0, "initialize", &session::greeting()))?;
        let id = response.headers().get("mcp-session-id").map(|id| id.to_str()).transpose()?;
        client.session = id.map(str::to_owned);
        client.post(&session::initialized())?;
        Ok(client)
    }

    fn call(&self, count: usize, call: &Value) -> Result<()> {
        let started = AtomicUsize::new(0);
        let work = || -> Result<()> {
            while started.fetch_add(1, Relaxed) < count {
                session::check(&self.request("tools/call", call)?, MARK)?;
            }
            Ok(())
        };
        thread::scope(|scope| {
            let callers: Vec<_> = (0..IN_FLIGHT).map(|_| scope.spawn(work)).collect();
            callers.into_iter().try_for_each(|caller| caller.join().expect("a caller has panicked"))
        })
    }

    fn request(&self, method: &str, params: &Value) -> Result<Value> {
        let request = session::request(self.last_id.fetch_add(1, Relaxed), method, params);
        let body = self.post(&request)?.into_body();
        // The reply is JSON, or the last event of a stream.
        let mut lines = body.lines().map(|line| line.trim_start_matches("data:").trim_start());
        let message = lines.rfind(|line| line.starts_with('{')).unwrap_or_default();
        session::result_in(message)?.context("a reply without a result")
    }

    fn post(&self, message: &Value) -> Result<Response<String>> {
        let mut request = self
            .agent
            .post(&self.url)
            .content_type("application/json")
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", PROTOCOL);
        if let Some(id) = &self.session {
            request = request.header("mcp-session-id", id);
        }
        let (head, mut body) = request.send(message.to_string())?.into_parts();
        Ok(Response::from_parts(head, body.with_config().read_to_string()?))
    }
}
