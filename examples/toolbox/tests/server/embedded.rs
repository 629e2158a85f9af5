//! The toolbox serving itself over MCP.

use axum::Router;
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tower::ServiceExt;

use crate::support::*;

async fn call(app: &Router, key: &str, tool: &str, arguments: Value) -> Result<String, String> {
    let request = bare_call("http://localhost/mcp", key, tool, arguments);
    let body = app.clone().oneshot(request).await.unwrap().into_body();
    bare_result(&body.collect().await.unwrap().to_bytes())
}

/// This runtime has no I/O driver, so that opening a socket would panic.
#[test]
fn the_hosts_own_middleware_judges_the_callers_key_with_no_socket_between() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    runtime.block_on(async {
        let app = toolbox::app(Some(KEY.to_owned())).unwrap();
        let refusal =
            call(&app, "wrong-key", "create_paste", json!({"content": "no"})).await.unwrap_err();
        assert!(refusal.contains("401") && refusal.contains("wrong or missing key"), "{refusal}");
        call(&app, KEY, "create_paste", json!({"content": "yes"})).await.unwrap();
        assert_eq!(call(&app, KEY, "get_paste_text", json!({"id": 1})).await.unwrap(), "yes");
    });
}

#[tokio::test]
async fn the_hand_written_tool_waits_for_a_job_as_its_caller() {
    let url = toolbox().await.replace("/v1", "/mcp");
    let client = Session::over_http(&url, KEY, newest()).await;
    for task in [
        json!({"kind": "count_primes", "below": 100}),
        json!({"kind": "sleep", "seconds": 0.3}),
        json!({"kind": "hash_file", "fileId": 9}),
        json!({"kind": "sleep", "seconds": 600}),
    ] {
        client.json("start_job", json!({"task": task})).await;
    }
    assert_eq!(client.json("wait_for_job", json!({"id": 1})).await["result"]["primes"], 25);
    assert_eq!(client.json("wait_for_job", json!({"id": 2})).await["status"], "succeeded");
    assert_eq!(client.json("wait_for_job", json!({"id": 3})).await["status"], "failed");
    let impatient = client.call("wait_for_job", json!({"id": 4, "seconds": 1})).await;
    assert!(impatient.unwrap_err().contains("running"));

    let stranger = Session::over_http(&url, "wrong-key", newest()).await;
    assert!(stranger.call("wait_for_job", json!({"id": 1})).await.unwrap_err().contains("401"));
}
