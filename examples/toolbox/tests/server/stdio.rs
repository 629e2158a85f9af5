//! A stdio client that sends bad lines, stops reading, leaves or sends a signal.

use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::UnixStream;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::support::*;

const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}"#;

/// Returns a call as the TypeScript SDK writes it, with the id last.
fn call(id: usize, tool: &str, arguments: &str) -> String {
    let params = format!(r#"{{"name":"{tool}","arguments":{arguments}}}"#);
    format!(r#"{{"method":"tools/call","params":{params},"jsonrpc":"2.0","id":{id}}}"#)
}

fn write_call(id: usize) -> String {
    call(id, "create_paste", r#"{"content":"a"}"#)
}

fn piped(command: &mut Command) -> &mut Command {
    command.stdin(Stdio::piped()).stdout(Stdio::piped())
}

struct Pipes {
    stdin: ChildStdin,
    stdout: Lines<BufReader<ChildStdout>>,
}

impl Pipes {
    async fn open(child: &mut Child) -> Self {
        let stdout = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut pipes = Self { stdin: child.stdin.take().unwrap(), stdout };
        assert!(pipes.ask(INITIALIZE).await["result"].is_object());
        pipes
    }

    async fn send(&mut self, line: &str) {
        self.stdin.write_all(format!("{line}\n").as_bytes()).await.unwrap();
    }

    async fn read(&mut self) -> Value {
        let line = timeout(Duration::from_secs(60), self.stdout.next_line()).await;
        serde_json::from_str(&line.unwrap().unwrap().unwrap()).unwrap()
    }

    async fn ask(&mut self, line: &str) -> Value {
        self.send(line).await;
        self.read().await
    }
}

/// An API that answers a request only when the test releases it.
struct HeldApi {
    url: String,
    arrived: Arc<Semaphore>,
    released: Arc<Semaphore>,
}

impl HeldApi {
    async fn start() -> Self {
        let [arrived, released] = [(); 2].map(|()| Arc::new(Semaphore::new(0)));
        let signals = (arrived.clone(), released.clone());
        let api = Router::new().fallback(async move || {
            signals.0.add_permits(1);
            signals.1.acquire().await.map(|_| axum::Json(json!({"done": true}))).unwrap()
        });
        Self { url: serve(api).await, arrived, released }
    }

    /// Starts a server, and returns once a write with the id 1 has reached the API.
    async fn with_write_in_flight(&self, flags: &[&str]) -> (Process, Pipes) {
        let mut server =
            Process::start(piped(program().args(["--base-url", &self.url]).args(flags)));
        let mut client = Pipes::open(&mut server.child).await;
        client.send(&write_call(1)).await;
        self.arrived.acquire().await.unwrap().forget();
        (server, client)
    }
}

#[tokio::test]
async fn an_invalid_line_gets_an_error_with_its_id_and_the_session_goes_on() {
    let mut server = Process::start(piped(program().args(["--max-request-bytes", "20000"])));
    let mut client = Pipes::open(&mut server.child).await;
    let with_text = |text: &str| call(5, "hash_text", &format!(r#"{{"text":{text}}}"#));
    for (line, code, id, reason) in [
        (with_text("1e400"), -32700, json!(5), "number out of range"),
        (with_text(r#""\ud83d""#), -32700, json!(5), "escape"),
        (with_text(&("[".repeat(130) + &"]".repeat(130))), -32700, json!(5), "recursion limit"),
        (with_text("NaN"), -32700, json!(5), "expected value"),
        (with_text(&format!("{:?}", "a".repeat(50_000))), -32600, json!(5), "20000 bytes"),
        (r#"{"id":"a","method":"#.to_owned(), -32700, json!("a"), "EOF"),
        (r#"{"jsonrpc":"1.0","id":5,"method":"ping"}"#.to_owned(), -32600, json!(5), "Invalid"),
        ("hello".to_owned(), -32700, json!(null), "expected value"),
        ("[]".to_owned(), -32600, json!(null), "Invalid"),
    ] {
        let answer = client.ask(&line).await;
        assert_eq!((&answer["error"]["code"], &answer["id"]), (&json!(code), &id), "{answer}");
        assert!(answer["error"]["message"].as_str().unwrap().contains(reason), "{answer}");
    }
    // Blank lines and notifications get no answer.
    client.send(" \r\n{\"method\":\"notifications/progress\",\"params\":1e400}").await;
    let ping = client.ask("\u{feff}{\"jsonrpc\":\"2.0\",\"id\":6,\"method\":\"ping\"}\r").await;
    assert_eq!((&ping["id"], &ping["result"]), (&json!(6), &json!({})));
}

#[tokio::test]
async fn an_unread_log_blocks_no_call_and_each_line_is_written_or_counted() {
    // The first overflows the pipe, and the second the queue too.
    for (lines, drops_some) in [(3_000, false), (25_000, true)] {
        let mut child = piped(&mut program()).stderr(Stdio::piped()).spawn().unwrap();
        let mut client = Pipes::open(&mut child).await;
        for _ in 0..lines / 1_000 {
            client.stdin.write_all(&b"?\n".repeat(1_000)).await.unwrap();
            for _ in 0..1_000 {
                client.read().await;
            }
        }
        drop(client.stdin);
        let exit = child.wait_with_output().await.unwrap();
        let log = String::from_utf8(exit.stderr).unwrap();
        let dropped =
            log.split_once("count=").map_or(0, |(_, count)| count.trim().parse().unwrap());
        assert_eq!(log.matches("invalid message").count() + dropped, lines);
        assert!(exit.status.success() && (dropped > 0) == drops_some);
    }
}

#[tokio::test]
async fn requests_are_not_read_while_answers_are_not() {
    let mut server = Process::start(piped(&mut program()));
    let mut client = Pipes::open(&mut server.child).await;
    // The answer repeats the id, so each request adds 200 kB to the backlog.
    let ping = json!({"jsonrpc": "2.0", "method": "ping"});
    let mut sent = 0;
    loop {
        let mut ping = ping.clone();
        ping["id"] = format!("{sent}{}", "a".repeat(200_000)).into();
        if timeout(Duration::from_secs(1), client.send(&ping.to_string())).await.is_err() {
            break;
        }
        sent += 1;
        assert!(sent < 100, "8 MiB of answers stop the reading");
    }
    for _ in 0..sent {
        assert_eq!(client.read().await["result"], json!({}));
    }
}

#[tokio::test]
async fn closing_stdout_ends_the_server_and_no_later_write_is_sent() {
    let api = HeldApi::start().await;
    let (mut server, Pipes { mut stdin, stdout }) = api.with_write_in_flight(&[]).await;
    drop(stdout);
    // The server may have gone already.
    let _ = stdin.write_all((write_call(2) + "\n").as_bytes()).await;
    assert!(server.child.wait().await.unwrap().success());
    assert_eq!(server.log().matches(r#"tool="create_paste""#).count(), 1, "{}", server.log());
    assert_eq!(api.arrived.available_permits(), 0);
}

#[tokio::test]
async fn closing_a_stdout_socket_ends_an_idle_server() {
    let [(mut stdin, its_stdin), (mut stdout, its_stdout)] =
        [(); 2].map(|()| UnixStream::pair().unwrap());
    let [its_stdin, its_stdout] =
        [its_stdin, its_stdout].map(|end| OwnedFd::from(end.into_std().unwrap()));
    let mut server = Process::start(program().stdin(its_stdin).stdout(its_stdout));
    stdin.write_all(format!("{INITIALIZE}\n").as_bytes()).await.unwrap();
    stdout.read_u8().await.unwrap();
    drop(stdout);
    let status = timeout(Duration::from_secs(60), server.child.wait()).await;
    assert!(status.unwrap().unwrap().success());
}

#[tokio::test]
async fn a_signal_lets_a_write_in_flight_end_and_starts_no_other() {
    let api = HeldApi::start().await;
    let (mut server, mut client) = api.with_write_in_flight(&[]).await;
    server.terminate().await;
    eventually("the signal", async || server.log().find("stopping calls=1")).await;
    let refusal = client.ask(&write_call(2)).await;
    assert!(refusal["id"] == 2 && refusal.to_string().contains("Nothing was sent"), "{refusal}");

    api.released.add_permits(1);
    let answer = client.read().await;
    assert!(answer["id"] == 1 && answer["result"].to_string().contains("done"), "{answer}");
    assert!(server.child.wait().await.unwrap().success());
    assert!(server.log().contains("status=200") && api.arrived.available_permits() == 0);
}

#[tokio::test]
async fn a_write_that_outlasts_the_shutdown_timeout_is_logged_on_either_transport() {
    let api = HeldApi::start().await;
    let flags = ["--shutdown-timeout", "0.1"];
    let (over_stdio, _client) = api.with_write_in_flight(&flags).await;

    let mut command = program();
    command.args(["--base-url", &api.url, "--threads", "2"]).args(flags);
    let (over_http, url) = Process::listening(&mut command, "0").await;
    let request = bare_call(&url, KEY, "create_paste", json!({"content": "a"}));
    tokio::spawn(http_client().execute(request.try_into().unwrap()));
    api.arrived.acquire().await.unwrap().forget();

    for mut server in [over_stdio, over_http] {
        server.terminate().await;
        assert_eq!(server.child.wait().await.unwrap().code(), Some(1));
        let log = server.log();
        assert!(
            log.contains(r#"error="cancelled""#) && log.contains("--shutdown-timeout"),
            "{log}"
        );
    }
}
