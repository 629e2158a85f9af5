//! What a tool says that it returns: in `describe_tools`, and as structured output.

use serde_json::{Value, json};
use toolmill_runtime::catalogue::Api;
use toolmill_runtime::upstream::Caller;
use toolmill_runtime::{Expose, Server};

use crate::support::{
    Response, Session, StandIn, api_of, assert_holds, call, object, ok, response,
};

/// An API whose replies come in an envelope.
fn api() -> &'static Api {
    let tool = |name: &str, reply: Value| json!({"name": name, "effect": "read", "reply": reply});
    let data = |shape: Value| json!({"shape": {"ok": "boolean", "data": shape}});
    let wide = Value::from_iter((0..400).map(|n| (format!("field_{n}"), "#User")));
    let mut clash = tool("clash", data(json!("#User")));
    clash["inputSchema"] =
        json!({"type": "object", "properties": {"returns": {"type": "boolean"}}});
    let tools = [
        tool("get_user", data(json!("#User"))),
        tool("list_users", data(json!("#User[]"))),
        tool("get_wide", data(wide)),
        tool("get_log", json!({"mediaTypes": ["text/plain"]})),
        clash,
    ];
    Box::leak(Box::new(Api {
        catalogue: r#"{"name": "users", "toolsets": {"other": ""},
                       "replies": {"envelope": {"success": "ok", "data": "data"}}}"#,
        shapes: &[("User", r#"{"id": "integer", "team?": {"name": "string"}}"#)],
        ..*api_of(tools, &[])
    }))
}

async fn describe(name: &str) -> Value {
    let server = StandIn::new().behind(api()).expose(Expose::Search).build().unwrap();
    call(&server, "describe_tools", json!({"names": [name]})).await.json()[0].take()
}

#[tokio::test]
async fn a_description_says_what_comes_out_of_the_envelope() {
    let described = describe("list_users").await;
    assert_eq!(described["returns"], "{id: integer, team?: {name: string}}[]");
    assert_eq!(described["returnsMore"], Value::Null);
    assert_eq!(describe("get_log").await["returns"], "text/plain");
}

#[tokio::test]
async fn every_field_of_a_folded_reply_can_be_reached_by_name() {
    let folded = describe("get_wide").await;
    assert!(folded["returns"].as_str().unwrap().len() < 600, "{folded}");
    assert_eq!(folded["returnsMore"], "describe_tools get_wide.returns[.FIELD]");
    assert_holds(describe("get_wide.returns").await["returns"].as_str().unwrap(), "field_399: ");
    assert_eq!(describe("get_wide.returns.field_399.team").await["returns"], "{name: string}");

    let both = describe("clash.returns").await;
    assert_eq!(both["schema"], json!({"type": "boolean"}));
    assert_eq!(both["returns"], "{id: integer, team?: {name: string}}");
}

async fn output_schema(server: &Server, name: &str) -> Value {
    let list = Session::current(server, json!({})).request("tools/list", json!({})).await;
    let tools = list["result"]["tools"].as_array().unwrap();
    tools.iter().find(|tool| tool["name"] == name).unwrap()["outputSchema"].clone()
}

async fn structured(server: &Server, name: &str) -> Option<Value> {
    server.call_tool(name, object(json!({})), &Caller::default()).await.structured_content
}

fn structured_server(reply: Response) -> Server {
    StandIn::answering(reply)
        .behind(api())
        .structured_output(true)
        .reply_budget(2_000)
        .build()
        .unwrap()
}

#[tokio::test]
async fn structured_output_is_off_by_default() {
    let server = StandIn::new().behind(api()).build().unwrap();
    assert_eq!(output_schema(&server, "get_user").await, Value::Null);
    assert_eq!(structured(&server, "get_user").await, None);
}

#[tokio::test]
async fn every_successful_reply_is_an_object_that_meets_the_output_schema() {
    let data = |data: Value| ok(json!({"ok": true, "data": data}));
    for (reply, expected) in [
        (data(json!({"id": 1})), json!({"id": 1})),
        (
            data(json!([{"id": "wrong", "team": null}])),
            json!({"result": [{"id": "wrong", "team": null}]}),
        ),
        (response(204, &[], ""), json!({"result": null})),
        (response(200, &[("content-type", "text/plain")], "Hello"), json!({"result": "Hello"})),
        (ok("[1e400]"), json!({"result": "[1e400]"})),
    ] {
        let server = structured_server(reply);
        for tool in ["get_user", "list_users"] {
            assert_eq!(structured(&server, tool).await.as_ref(), Some(&expected));
            let schema = output_schema(&server, tool).await;
            assert!(schema["type"] == "object" && jsonschema::is_valid(&schema, &expected));
        }
    }
}

#[tokio::test]
async fn structured_content_holds_no_more_than_the_text_and_keeps_its_notes() {
    let users = vec![json!({"id": 1, "password": "hunter2-hunter2"}); 500];
    let server = structured_server(ok(json!({"ok": true, "data": users})));
    let content = structured(&server, "list_users").await.unwrap();
    assert_holds(content["result"][0]["password"].as_str().unwrap(), "[toolmill:secret:");
    assert_holds(content["toolmill:notes"].as_str().unwrap(), "reply_fields");
    assert!(content.to_string().len() < 2_100);

    let failing = structured_server(response(500, &[], "{}"));
    assert_eq!(structured(&failing, "list_users").await, None);
}
