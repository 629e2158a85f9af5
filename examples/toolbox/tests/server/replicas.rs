//! Two replicas under load, of which one is stopped and started again.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::Path;
use axum::http::HeaderMap;
use axum::routing::any;
use serde_json::{Value, json};
use tokio::process::Command;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;

use crate::support::*;

/// An API that says whose key came with a request, and counts them.
async fn witness(requests: Arc<AtomicUsize>) -> String {
    let answer = async move |Path(id): Path<usize>, headers: HeaderMap| {
        requests.fetch_add(1, Relaxed);
        let owner = headers["authorization"].to_str().unwrap().rsplit('-').next().unwrap();
        format!("call {id} by {owner}")
    };
    serve(Router::new().route("/pastes/{id}", any(answer))).await
}

async fn replica(api: &str, address: &str) -> (Process, String) {
    Process::listening(program().args(["--base-url", api]), address).await
}

fn address_in(url: &str) -> &str {
    url.split('/').nth(2).unwrap()
}

/// Takes calls until there are none left. Like a load balancer it turns to the next of `urls` if
/// it can't connect, and never sends a call twice.
async fn caller(number: usize, urls: Vec<String>, taken: Arc<AtomicUsize>, calls: usize) {
    let (client, key) = (http_client(), format!("key-of-caller-{number}"));
    for id in
        std::iter::repeat_with(|| taken.fetch_add(1, Relaxed) + 1).take_while(|id| *id <= calls)
    {
        let mut urls = urls.iter().cycle().skip(id % 2).take(2);
        let reply = loop {
            let request = bare_call(urls.next().unwrap(), &key, "get_paste", json!({"id": id}));
            match client.execute(request.try_into().unwrap()).await {
                Err(error) if error.is_connect() => continue,
                reply => break reply.unwrap(),
            }
        };
        let result = bare_result(&reply.bytes().await.unwrap());
        assert_eq!(result, Ok(format!("call {id} by {number}")));
    }
}

/// Returns the steady replica's memory after a fifth of the calls and after all, where it is known.
async fn restart_under_load(calls: usize, callers: usize, with_nginx: bool) -> Option<(f64, f64)> {
    let (requests, taken) = (Arc::<AtomicUsize>::default(), Arc::<AtomicUsize>::default());
    let api = witness(requests.clone()).await;
    let ((steady, first), (mut restarted, second)) =
        (replica(&api, "0").await, replica(&api, "0").await);
    let nginx = if with_nginx { Some(Nginx::start([&first, &second]).await) } else { None };
    let urls = nginx.as_ref().map_or(vec![first, second.clone()], |nginx| vec![nginx.url.clone()]);

    let mut load = JoinSet::new();
    for number in 0..callers {
        load.spawn(caller(number, urls.clone(), taken.clone(), calls));
    }
    let reach = async |count| {
        while taken.load(Relaxed) < count {
            let before = taken.load(Relaxed);
            eventually("more calls", async || (taken.load(Relaxed) != before).then_some(())).await;
        }
    };
    reach(calls / 5).await;
    let early = steady.megabytes("VmRSS");
    restarted.terminate().await;
    assert!(restarted.child.wait().await.unwrap().success());
    let (restarted, _) = replica(&api, address_in(&second)).await;
    load.join_all().await;

    assert_eq!(requests.load(Relaxed), calls, "each call reaches the API once");
    assert!(!with_nginx || restarted.log().contains(" call "), "the replica is used again");
    early.zip(steady.megabytes("VmRSS"))
}

#[tokio::test(flavor = "multi_thread")]
async fn no_call_is_lost_and_no_key_crossed() {
    restart_under_load(2_000, 8, false).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs nginx and a release build: run ci/replicas"]
async fn behind_nginx_at_full_size() {
    let started = Instant::now();
    let (early, late) = restart_under_load(100_000, 64, true).await.unwrap();
    println!(
        "100,000 calls from 64 callers in {:.1?}: none lost, no key crossed",
        started.elapsed()
    );
    println!("the steady replica: {early:.1} MB after 20,000 calls, {late:.1} MB after all");
    assert!(late < early + 3.0);
}

#[tokio::test]
async fn a_signal_lets_the_calls_in_flight_end() {
    let (arrived, released) = (Arc::new(Semaphore::new(0)), Arc::new(Semaphore::new(0)));
    let signals = (arrived.clone(), released.clone());
    let api = serve(Router::new().fallback(async move || {
        signals.0.add_permits(1);
        signals.1.acquire().await.map(|_| "done").unwrap()
    }));
    let (mut server, url) = replica(&api.await, "0").await;
    let request = bare_call(&url, KEY, "list_files", json!({})).try_into().unwrap();
    let call = tokio::spawn(http_client().execute(request));
    arrived.acquire().await.unwrap().forget();
    server.terminate().await;
    // Past the moment at which idle connections are closed.
    tokio::time::sleep(Duration::from_millis(1300)).await;
    released.add_permits(1);
    assert_eq!(bare_result(&call.await.unwrap().unwrap().bytes().await.unwrap()).unwrap(), "done");
    assert!(server.child.wait().await.unwrap().success());
}

#[tokio::test]
async fn one_replica_takes_the_confirmation_that_another_asked_for() {
    const SECRET: &str = "what-the-callers-must-send";
    let api = witness(Arc::default()).await;
    let mut params = json!({"name": "delete_paste", "arguments": {"id": 1}, "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    }});
    let ask_new_replica = async |params: &Value, key: &str| {
        let mut command = program();
        command
            .args(["--base-url", &api])
            .env("TOOLBOX_API_KEY", KEY)
            .env("TOOLBOX_MCP_SECRET", SECRET);
        let (_server, url) =
            Process::listening(command.env("TOOLBOX_MCP_CONFIRMATION_KEY", key), "0").await;
        let mut request = bare_call(&url, SECRET, "", Value::Null);
        *request.body_mut() =
            json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
                .to_string();
        for (name, value) in [
            ("mcp-protocol-version", "2026-07-28"),
            ("mcp-method", "tools/call"),
            ("mcp-name", "delete_paste"),
        ] {
            request.headers_mut().insert(name, value.parse().unwrap());
        }
        let reply = http_client().execute(request.try_into().unwrap()).await.unwrap();
        let status = reply.status();
        let message: Value = serde_json::from_slice(&reply.bytes().await.unwrap()).unwrap();
        assert_eq!(status == 400, message["error"]["code"] == -32021, "{message}");
        message
    };
    params["requestState"] = ask_new_replica(&params, "").await["result"]["requestState"].take();
    params["inputResponses"] =
        json!({"confirm": {"action": "accept", "content": {"confirm": true}}});
    assert_eq!(ask_new_replica(&params, "another key").await["error"]["code"], -32602);
    assert_eq!(
        ask_new_replica(&params, "").await["result"]["content"][0]["text"],
        "call 1 by 0123456789"
    );

    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    assert_eq!(ask_new_replica(&params, "").await["error"]["code"], -32021);
}

struct Nginx {
    url: String,
    _process: Process,
    _folder: tempfile::TempDir,
}

impl Nginx {
    async fn start(replicas: [&str; 2]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let [first, second] = replicas.map(address_in);
        let (_, block) = include_str!("../../../../docs/remote.md").split_once("```nginx").unwrap();
        let documented = block.split_once("```").unwrap().0;
        let documented = documented
            .replace("127.0.0.1:8081", first)
            .replace("127.0.0.1:8082", second)
            .replace("server {", &format!("server {{ listen {address};"));
        // Started by root, nginx looks up `user` and its group, though one process never uses them.
        let config = format!(
            "daemon off; master_process off; user root; pid nginx.pid; error_log stderr; events {{}}
            http {{
                access_log off;
                client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
                uwsgi_temp_path .; scgi_temp_path .;
                {documented}
            }}"
        );
        std::fs::write(folder.path().join("nginx.conf"), config).unwrap();
        let mut command = Command::new("nginx");
        command
            .kill_on_drop(true)
            .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
            .arg(folder.path());
        let process = Process::start(&mut command);
        let listening = async || {
            assert!(!process.log().contains("[emerg]"), "{}", process.log());
            tokio::net::TcpStream::connect(address).await.ok()
        };
        eventually("nginx to listen", listening).await;
        Self { url: format!("http://{address}/mcp"), _process: process, _folder: folder }
    }
}
