//! `--destructive confirm`.

use rmcp::ServerHandler;
use rmcp::model::{CallToolResponse, RequestId};
use rmcp::service::{RequestContext, serve_directly};
use serde_json::{Value, json};
use toolmill_runtime::upstream::Caller;
use toolmill_runtime::{Expose, Server};

use crate::support::*;

fn can_ask() -> Value {
    json!({"elicitation": {}})
}

fn yes() -> Value {
    json!({"action": "accept", "content": {"confirm": true}})
}

fn delete(id: &str) -> Value {
    json!({"name": "delete_note", "arguments": {"id": id}})
}

fn answered(call: Value, question: &Value, answer: Value) -> Value {
    overlaid(
        call,
        json!({"requestState": question["requestState"], "inputResponses": {"confirm": answer}}),
    )
}

/// Calls as `caller` would over HTTP.
async fn call_as(caller: &str, server: &Server, call: Value) -> Value {
    let (transport, _other_end) = tokio::io::duplex(64);
    let running = serve_directly(server.clone(), transport, None);
    let mut context = RequestContext::new(RequestId::Number(1), running.peer().clone());
    context.meta = serde_json::from_value(meta(can_ask())).unwrap();
    let request = http::Request::builder().extension(Caller::with_key(caller)).body(()).unwrap();
    context.extensions.insert(request.into_parts().0);
    match ServerHandler::call_tool(server, serde_json::from_value(call).unwrap(), context).await {
        Ok(CallToolResponse::InputRequired(question)) => json!(question),
        Ok(CallToolResponse::Complete(result)) => json!(result),
        Err(error) => json!(error),
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn one_replica_asks_and_another_acts() {
    let stand_in = StandIn::new();
    let replica = || Session::current(&stand_in.careful(&NOTES).build().unwrap(), can_ask());
    let question = replica().request("tools/call", delete("n1")).await["result"].take();
    let message = question["inputRequests"]["confirm"]["params"]["message"].as_str().unwrap();
    assert_holds(message, "DELETE ");
    assert_holds(message, "/notes/n1");
    assert!(stand_in.requests().is_empty());

    let done = replica().request("tools/call", answered(delete("n1"), &question, yes())).await;
    assert_eq!(done["result"]["isError"], false);
    assert_eq!(stand_in.requests(), ["DELETE /notes/n1"]);
}

#[tokio::test]
async fn a_yes_holds_for_one_tool_its_arguments_and_its_caller() {
    let stand_in = StandIn::new();
    let other = api_of([json!({"name": "shred_note", "effect": "destroy"})], &[]);
    let builder = || stand_in.careful(&NOTES).merge(stand_in.careful(other));
    let server = builder().confirmation_key([1; 32]).build().unwrap();
    let stranger = builder().confirmation_key([2; 32]).build().unwrap();
    let question = call_as("ann", &server, delete("n1")).await;
    let shred = overlaid(delete("n1"), json!({"name": "shred_note"}));

    for (caller, server, call) in [
        ("ann", &server, answered(delete("n2"), &question, yes())),
        ("ann", &server, answered(shred, &question, yes())),
        ("bob", &server, answered(delete("n1"), &question, yes())),
        ("ann", &stranger, answered(delete("n1"), &question, yes())),
        ("ann", &server, answered(delete("n1"), &json!({"requestState": "damaged"}), yes())),
    ] {
        assert_eq!(call_as(caller, server, call).await["code"], -32602);
    }
    for half in [
        json!({"inputResponses": {"confirm": yes()}}),
        json!({"requestState": question["requestState"]}),
    ] {
        let result = call_as("ann", &server, overlaid(delete("n1"), half)).await;
        assert_eq!(result["resultType"], "input_required");
    }
    assert!(stand_in.requests().is_empty());
    assert_eq!(
        call_as("ann", &server, answered(delete("n1"), &question, yes())).await["isError"],
        false
    );
}

#[tokio::test]
async fn anything_but_a_plain_yes_is_a_no() {
    let stand_in = StandIn::new();
    let server = stand_in.careful(&NOTES).build().unwrap();
    let question = call_as("ann", &server, delete("n1")).await;
    for (answer, expected) in [
        (json!({"action": "decline", "content": {"confirm": true}}), "did not confirm"),
        (json!({"action": "accept", "content": {"confirm": false}}), "did not confirm"),
        (json!({"action": "cancel"}), "`delete_note` to `Builder::allow`"),
        (json!({"action": "accept"}), "Builder::destructive"),
        (json!("garbled"), "cancelled or couldn't be shown"),
    ] {
        let result = call_as("ann", &server, answered(delete("n1"), &question, answer)).await;
        assert_holds(result["content"][0]["text"].as_str().unwrap(), expected);
    }
    assert!(stand_in.requests().is_empty());
}

#[tokio::test]
async fn an_older_client_is_asked_during_the_call() {
    let stand_in = StandIn::new();
    let server = stand_in.careful(&NOTES).expose(Expose::Search).build().unwrap();
    let (mut session, _) = Session::older(&server, "2025-06-18", can_ask()).await;
    for (answer, is_error) in [(json!({"action": "decline"}), true), (yes(), false)] {
        let indirect = json!({"name": "call_destructive_tool", "arguments": delete("n1")});
        let question = session.request("tools/call", indirect).await;
        assert_eq!(question["method"], "elicitation/create");
        session.send(json!({"id": question["id"], "result": answer})).await;
        assert_eq!(session.receive().await["result"]["isError"], is_error);
    }
    assert_eq!(stand_in.requests(), ["DELETE /notes/n1"]);
}

#[tokio::test]
async fn a_client_that_cant_ask_is_told_the_setting() {
    let stand_in = StandIn::new();
    let server = stand_in.careful(&NOTES).build().unwrap();
    let (mut older, _) = Session::older(&server, "2025-11-25", json!({})).await;
    let result = older.request("tools/call", delete("n1")).await["result"].take();
    assert_holds(result["content"][0]["text"].as_str().unwrap(), "Builder::destructive");
    let links_only = Session::current(&server, json!({"elicitation": {"url": {}}}));
    for mut session in [links_only, Session::current(&server, json!({}))] {
        let error = session.request("tools/call", delete("n1")).await["error"].take();
        assert_eq!(error["code"], -32021);
        assert!(error["data"]["requiredCapabilities"]["elicitation"].is_object());
        assert_holds(error["message"].as_str().unwrap(), "Builder::destructive");
    }
    assert_holds(
        call(&server, "delete_note", json!({"id": "n1"})).await.error(),
        "Builder::destructive",
    );
    assert!(stand_in.requests().is_empty());
}
