//! rmcp's client, the built server and the running toolbox, over each transport and protocol.

use std::os::fd::OwnedFd;

use axum::http::HeaderValue;
use http_body_util::BodyExt;
use rmcp::service::ClientLifecycleMode::Initialize;
use serde_json::{Value, json};
use tokio::net::UnixStream;
use tower::ServiceExt;

use crate::support::*;

const SHA256_OF_ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// Every operation that needs no confirmation.
async fn tour(client: &Session) {
    let tools = client.0.list_all_tools().await.unwrap();
    assert_eq!(tools.len(), 18 + 2, "with `list_toolsets` and `reveal_secret`");

    assert_eq!(client.json("hash_text", json!({"text": "abc"})).await["digest"], SHA256_OF_ABC);
    for encoding in ["base64", "base64url", "hex", "percent"] {
        let encoded =
            client.json("encode_text", json!({"text": "é?/", "encoding": encoding})).await;
        let back =
            client.json("decode_text", json!({"text": encoded["text"], "encoding": encoding}));
        assert!(encoded["text"] != "é?/" && back.await["text"] == "é?/");
    }
    assert_eq!(
        client.json("generate_uuids", json!({"count": 3})).await.as_array().unwrap().len(),
        3
    );
    let wrong =
        client.call("hash_text", json!({"text": "", "algorithm": "md5"})).await.unwrap_err();
    assert!(wrong.contains("algorithm") && wrong.contains("sha512"), "{wrong}");

    for content in ["one", "two"] {
        let paste = json!({"content": content, "title": "A title", "language": "rust"});
        assert!(client.call("create_paste", paste).await.unwrap().contains("/v1/pastes/"));
    }
    assert!(client.call("list_pastes", json!({"limit": 1})).await.unwrap().contains("after"));
    assert_eq!(client.json("list_pastes", json!({"after": 1})).await[0]["content"], "two");
    client.json("update_paste", json!({"id": 1, "title": null, "labels": ["a"]})).await;
    assert_eq!(
        client.json("get_paste", json!({"id": 1})).await,
        json!({"id": 1, "content": "one", "title": null, "language": "rust", "labels": ["a"]})
    );
    assert_eq!(client.call("get_paste_text", json!({"id": 2})).await.unwrap(), "two");
    assert!(client.call("get_paste", json!({"id": 9})).await.unwrap_err().contains("the id 9"));

    client
        .json("upload_file", json!({"file": "YWJj", "file_filename": "abc.txt", "note": "A"}))
        .await;
    let file = client.json("list_files", json!({})).await[0].take();
    assert_eq!(json!([file["name"], file["note"], file["size"]]), json!(["abc.txt", "A", 3]));
    assert!(client.call("download_file", json!({"id": 1})).await.is_ok());

    client.json("start_job", json!({"task": {"kind": "hash_file", "fileId": 1}})).await;
    client.json("start_job", json!({"task": {"kind": "sleep", "seconds": 600}})).await;
    let digest =
        async || client.json("get_job", json!({"id": 1})).await["result"].get("digest").cloned();
    assert_eq!(eventually("the job", digest).await, SHA256_OF_ABC);
    assert_eq!(client.json("list_jobs", json!({"status": "running"})).await[0]["id"], 2);
}

/// The rest, each of which asks the user first.
async fn tidy_up(client: &Session) {
    client.call("delete_paste", json!({"id": 1})).await.unwrap();
    client.call("delete_file", json!({"id": 1})).await.unwrap();
    assert_eq!(client.json("cancel_job", json!({"id": 2})).await["status"], "cancelled");
    assert!(client.call("get_paste", json!({"id": 1})).await.is_err());
    let questions = client.0.service().0.lock().unwrap().clone();
    assert!(questions[0].contains("DELETE http://127.0.0.1:") && !questions[0].contains(KEY));
}

#[tokio::test]
async fn over_stdio() {
    for mode in [Initialize, newest()] {
        let mut command = program();
        command.args(["--base-url", &toolbox().await]).env("TOOLBOX_API_KEY", KEY);
        let (mut server, client) = Session::over_pipes(&mut command, mode).await;
        tour(&client).await;
        tidy_up(&client).await;
        client.0.cancel().await.unwrap();
        assert!(server.child.wait().await.unwrap().success());
    }
}

#[tokio::test]
async fn over_the_sockets_that_node_hands_over() {
    let [(input, its_input), (output, its_output)] = [(); 2].map(|()| UnixStream::pair().unwrap());
    let [its_input, its_output] =
        [its_input, its_output].map(|end| OwnedFd::from(end.into_std().unwrap()));
    let mut command = program();
    command.args(["--base-url", &toolbox().await]).env("TOOLBOX_API_KEY", KEY);
    let _server = Process::start(command.stdin(its_input).stdout(its_output));
    tour(&Session::over((output, input), Initialize).await).await;
}

#[tokio::test]
async fn over_http_with_the_callers_key() {
    for (mode, threads) in [(Initialize, "1"), (newest(), "4")] {
        let flags = ["--base-url", &toolbox().await, "--threads", threads];
        let (server, url) = Process::listening(program().args(flags), "0").await;
        let client = Session::over_http(&url, KEY, mode.clone()).await;
        tour(&client).await;
        if mode == Initialize {
            let refusal = client.call("delete_paste", json!({"id": 1})).await.unwrap_err();
            assert!(refusal.contains("--destructive allow"), "{refusal}");
        } else {
            tidy_up(&client).await;
        }
        let stranger = Session::over_http(&url, "wrong", mode).await;
        assert!(stranger.call("list_files", json!({})).await.unwrap_err().contains("401"));

        client.call("get_paste", json!({"id": "limit"})).await.unwrap_err();
        let log = server.log();
        assert!(log.contains(r#"tool="get_paste" error="arguments""#), "{log}");
        let line = log.lines().find(|line| line.contains("list_pastes")).unwrap();
        assert!(line.contains(r#"call caller="key:"#) && line.ends_with(" retries=0"), "{line}");
        assert!(line.contains(r#"method="GET" path="/v1/pastes" status=200 ms="#), "{line}");
        assert!(!log.contains(KEY) && !log.contains("limit") && !log.contains("A title"));

        for (path, expected) in [("/healthz", 200), ("/mcp/tools.json", 200), ("/other", 404)] {
            let reply = http_client().get(url.replace("/mcp", path)).send().await.unwrap();
            assert_eq!(reply.status(), expected);
        }
    }
}

#[tokio::test]
async fn with_no_key_it_starts_and_names_the_variable() {
    let mut command = program();
    let (_server, client) =
        Session::over_pipes(command.args(["--base-url", &toolbox().await]), newest()).await;
    assert!(client.call("list_files", json!({})).await.unwrap_err().contains("TOOLBOX_API_KEY"));
}

#[tokio::test]
async fn gemini_cli_alone_gets_structured_content_and_any_replica_knows_it() {
    let post = async |session: Option<&HeaderValue>, body: Option<Value>| {
        let mut request = bare_call("http://localhost/mcp", KEY, "list_files", json!({}));
        if let Some(body) = body {
            *request.body_mut() = body.to_string();
        }
        if let Some(session) = session {
            request.headers_mut().insert("mcp-session-id", session.clone());
        }
        toolbox::app(None).unwrap().oneshot(request).await.unwrap()
    };
    for (name, expected) in [("gemini-cli-mcp-client", json!({})), ("another", json!(null))] {
        let client = json!({"name": name, "version": "1"});
        let params =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        let initialize =
            json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params});
        let opened = post(None, Some(initialize)).await;
        let called = post(opened.headers().get("mcp-session-id"), None).await;
        let body = called.into_body().collect().await.unwrap().to_bytes();
        let result = &serde_json::from_slice::<Value>(&body).unwrap()["result"];
        assert_eq!(
            (&result["content"][0]["text"], &result["structuredContent"]),
            (&json!("[]"), &expected)
        );
    }
}
