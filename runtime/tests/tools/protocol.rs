//! The server on the wire, for clients of every age.

use std::convert::Infallible;
use std::future::pending;

use bytes::Bytes;
use http_body_util::Full;
use serde_json::json;
use tokio::sync::{mpsc, oneshot};
use toolmill_runtime::upstream::Upstream;
use toolmill_runtime::{Expose, Server};

use crate::support::*;

#[tokio::test]
async fn the_list_has_a_fixed_order_annotations_and_cache_hints() {
    let server = StandIn::new().behind(&NOTES).build().unwrap();
    let list =
        Session::current(&server, json!({})).request("tools/list", json!({})).await["result"]
            .take();
    assert_eq!((&list["ttlMs"], &list["cacheScope"]), (&json!(300_000), &json!("public")));
    assert_eq!(
        listed_names(&server).await,
        ["get_job", "create_note", "delete_note", "list_notes", "list_toolsets", "reveal_secret"]
    );
    let tools = &list["tools"];
    assert_eq!(tools[0]["title"], "Get a job");
    assert_eq!(tools[2]["annotations"], json!({"destructiveHint": true, "readOnlyHint": false}));
    let has_reply_fields =
        |at: usize| tools[at]["inputSchema"]["properties"]["reply_fields"].is_object();
    assert_eq!([0, 1, 2, 3].map(has_reply_fields), [true, false, false, true]);
}

#[tokio::test]
async fn older_clients_initialize_and_call() {
    let server =
        StandIn::new().behind(notes_with(json!({"instructions": "Be brief."}))).build().unwrap();
    for version in ["2024-11-05", "2025-06-18", "2025-11-25"] {
        let (mut session, greeting) = Session::older(&server, version, json!({})).await;
        assert_eq!(greeting["protocolVersion"], version);
        assert_eq!(greeting["serverInfo"]["name"], "notes");
        assert_holds(greeting["instructions"].as_str().unwrap(), "Be brief.");
        let answer = session.request("tools/call", json!({"name": "list_notes"})).await;
        assert_eq!(answer["result"]["content"][0]["text"], r#"{"id":"n1","text":"hello"}"#);
    }
}

#[tokio::test]
async fn an_unknown_tool_is_a_protocol_error_and_a_wrong_argument_is_not() {
    let server = StandIn::new().behind(&NOTES).build().unwrap();
    let mut session = Session::current(&server, json!({}));
    let unknown = session.request("tools/call", json!({"name": "getJobs"})).await;
    assert_eq!(unknown["error"]["code"], -32602);
    assert_holds(unknown["error"]["message"].as_str().unwrap(), "`get_job`");
    let wrong =
        session.request("tools/call", json!({"name": "get_job", "arguments": {"id": ".."}})).await;
    assert_eq!(wrong["result"]["isError"], true);

    let server = StandIn::new().behind(&NOTES).expose(Expose::Search).build().unwrap();
    let inner = json!({"name": "call_read_tool", "arguments": {"name": "getJobs"}});
    let inner = Session::current(&server, json!({})).request("tools/call", inner).await;
    assert_holds(inner["result"]["content"][0]["text"].as_str().unwrap(), "`get_job`");
}

#[tokio::test]
async fn cancelling_a_call_drops_its_request() {
    let (arrivals, mut arrived) = mpsc::unbounded_channel();
    let never_answers = tower::service_fn(move |_| {
        let (alive, dropped) = oneshot::channel::<()>();
        arrivals.send(dropped).unwrap();
        async move {
            let _alive = alive;
            pending::<Result<http::Response<Full<Bytes>>, Infallible>>().await
        }
    });
    let upstream =
        Upstream::in_process(never_answers).timeout(std::time::Duration::from_secs(3_600));
    let server = Server::builder(&NOTES).upstream(upstream).build().unwrap();
    let (mut session, _) = Session::older(&server, "2025-11-25", json!({})).await;

    session.send(json!({"id": 9, "method": "tools/call", "params": {"name": "list_notes"}})).await;
    let dropped = arrived.recv().await.unwrap();
    session.send(json!({"method": "notifications/cancelled", "params": {"requestId": 9}})).await;
    assert!(tokio::time::timeout(std::time::Duration::from_secs(60), dropped).await.is_ok());
}

#[tokio::test]
async fn the_manifest_and_a_dry_run_send_nothing() {
    let stand_in = StandIn::new();
    let server = stand_in.careful(&NOTES).build().unwrap();
    let tool = &server.manifest()["tools"][2];
    assert_eq!(
        [&tool["name"], &tool["method"], &tool["path"]],
        ["delete_note", "DELETE", "/notes/{id}"]
    );
    assert_holds(
        &server.dry_run("delete_note", object(json!({"id": "a b"}))).unwrap(),
        "/notes/a%20b",
    );
    assert!(stand_in.requests().is_empty());
}
