//! The help desk as its users reach it.

use std::sync::mpsc::{self, Receiver};

use axum::Router;
use axum::body::to_bytes;
use axum::http::{Request, StatusCode};
use serde_json::{Value, json};
use tower::ServiceExt;

fn start() -> (Router, Receiver<Value>) {
    let (sender, audit) = mpsc::channel();
    (helpdesk::app(move |line| sender.send(line).unwrap()).unwrap(), audit)
}

async fn send(app: &Router, user: &str, mut request: Request<String>) -> (StatusCode, Value) {
    request.headers_mut().insert("authorization", format!("Bearer {user}").parse().unwrap());
    let response = app.clone().oneshot(request).await.unwrap();
    let status = response.status();
    let body = to_bytes(response.into_body(), usize::MAX).await.unwrap();
    (status, serde_json::from_slice(&body).unwrap_or_default())
}

async fn mcp(app: &Router, user: &str, method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    });
    let mut request = Request::post("http://localhost/mcp")
        .header("content-type", "application/json")
        .header("accept", "application/json, text/event-stream")
        .header("mcp-protocol-version", "2026-07-28")
        .header("mcp-method", method)
        .header("x-tenant", "acme");
    if let Some(name) = params["name"].as_str() {
        request = request.header("mcp-name", name);
    }
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    send(app, user, request.body(body.to_string()).unwrap()).await.1
}

/// Calls a tool, says yes to any question, and returns the reply or the protocol's error.
async fn call(app: &Router, user: &str, tool: &str, arguments: Value) -> Value {
    let mut call = json!({"name": tool, "arguments": arguments});
    let mut response = mcp(app, user, "tools/call", call.clone()).await;
    if let Some(state) = response["result"].get("requestState") {
        call["requestState"] = state.clone();
        call["inputResponses"] =
            json!({"confirm": {"action": "accept", "content": {"confirm": true}}});
        response = mcp(app, user, "tools/call", call).await;
    }
    match response["result"]["content"][0]["text"].as_str() {
        Some(text) => text.parse().expect(text),
        None => response["error"].take(),
    }
}

#[tokio::test]
async fn a_role_decides_what_is_listed_and_callable() {
    let (app, _audit) = start();
    let listed = async |user| {
        let response = mcp(&app, user, "tools/list", json!({})).await;
        response["result"]["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["name"].clone())
            .collect::<Value>()
    };
    assert_eq!(listed("acme-viewer").await, json!(["list_tickets"]));
    assert_eq!(
        listed("acme-editor").await,
        json!([
            "merge_duplicates",
            "create_ticket",
            "delete_ticket",
            "list_tickets",
            "reveal_secret"
        ])
    );
    let refused = call(&app, "acme-viewer", "create_ticket", json!({"title": "Mine"})).await;
    assert_eq!(refused["code"], -32602);
    assert_eq!(call(&app, "acme-viewer", "list_tickets", json!({})).await, json!([]));

    let delete = || Request::delete("/tickets/1").body(String::new()).unwrap();
    assert_eq!(send(&app, "acme-viewer", delete()).await.0, StatusCode::FORBIDDEN);
    assert_eq!(send(&app, "stranger", delete()).await.0, StatusCode::UNAUTHORIZED);
}

#[tokio::test]
async fn a_tenant_sees_only_its_own_tickets() {
    let (app, _audit) = start();
    let ticket = call(&app, "acme-editor", "create_ticket", json!({"title": "No mail"})).await;
    assert_eq!(call(&app, "acme-viewer", "list_tickets", json!({})).await, json!([ticket]));
    assert_eq!(call(&app, "globex-editor", "list_tickets", json!({})).await, json!([]));
}

#[tokio::test]
async fn the_calls_of_a_hand_written_tool_are_audited_and_counted() {
    let (app, audit) = start();
    let title = json!({"title": "No mail"});
    for _ in 0..2 {
        call(&app, "acme-editor", "create_ticket", title.clone()).await;
    }
    let merged = call(&app, "acme-editor", "merge_duplicates", title.clone()).await;
    assert_eq!(merged, json!({"id": 1, "title": "No mail", "reports": 2}));
    assert_eq!(
        Vec::from_iter(audit.try_iter().skip(1)),
        [
            json!(["acme-editor", "create_ticket", title, "ok"]),
            json!(["acme-editor", "merge_duplicates", title, "unconfirmed"]),
            json!(["acme-editor", "merge_tickets", {"keep": 1, "duplicate": 2}, "ok"]),
            json!(["acme-editor", "merge_duplicates", title, "ok"]),
        ]
    );
    let (_, metrics) =
        send(&app, "acme-viewer", Request::get("/metrics").body(String::new()).unwrap()).await;
    assert_eq!([&metrics["create_ticket ok"], &metrics["list_tickets ok"]], [2, 1]);
}
