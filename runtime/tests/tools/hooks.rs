//! Hooks, and the tools that a caller sees.

use std::sync::{Arc, Mutex};

use toolmill_runtime::prelude::*;
use toolmill_runtime::{Builder, Caller, Client, Destructive, Expose, HandWritten, Outcome};

use crate::support::*;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Text {
    text: String,
}

async fn shout(client: Client, Text { text }: Text) -> Result<Value, toolmill_runtime::CallError> {
    let text =
        format!("{}, says {}", text.to_uppercase(), client.caller().id().unwrap_or("nobody"));
    client.call(&CreateNote { text }).await
}

#[tokio::test]
async fn the_first_hook_is_the_outermost_and_one_may_answer_by_itself() {
    let wrap = |name: &'static str| {
        move |call, next: toolmill_runtime::Next| async move {
            Ok(Outcome::text(format!("{name}({})", next.run(call).await?.as_str().unwrap())))
        }
    };
    let stand_in = StandIn::new();
    let builder = stand_in.behind(&NOTES).hook(wrap("a")).hook(wrap("b"));
    let server = builder.hook(async |_, _| Ok(Outcome::text("cached"))).build().unwrap();
    assert_eq!(call(&server, "list_notes", json!({})).await.text(), "a(b(cached))");
    assert!(stand_in.requests().is_empty());
}

#[tokio::test]
async fn validation_and_the_policy_apply_to_changed_arguments() {
    let api = api_of(
        [json!({"name": "apply", "destructiveWhen": [{"argument": "force", "values": [true]}],
                "inputSchema": {"type": "object", "properties": {"force": {"type": "boolean"}}}})],
        &[],
    );
    for (force, refusal) in [(json!(true), "is destructive"), (json!([1]), "`force`")] {
        let stand_in = StandIn::new();
        let builder = stand_in.careful(api).destructive(Destructive::Deny);
        let builder = builder.hook(move |mut call, next| {
            call.arguments_mut().insert("force".to_owned(), force.clone());
            next.run(call)
        });
        assert_holds(call(&builder.build().unwrap(), "apply", json!({})).await.error(), refusal);
        assert!(stand_in.requests().is_empty());
    }

    let report =
        async |call: toolmill_runtime::ToolCall, _| Ok(Outcome::json(&json!(call.effect())));
    let server = StandIn::new().behind(api).hook(report).build().unwrap();
    assert_eq!(call(&server, "apply", json!({"force": "true"})).await.json(), "destroy");

    let builder = StandIn::new().behind(api).authorize(|_, tool| tool.effect != Effect::Destroy);
    let server = builder.build().unwrap();
    call(&server, "apply", json!({"force": false})).await.text();
    assert_holds(call(&server, "apply", json!({"force": true})).await.error(), "may not do");
}

#[tokio::test]
async fn a_hook_changes_the_whole_reply_before_it_is_narrowed_and_cut() {
    let stand_in = StandIn::answering(ok(json!({"name": "x".repeat(90_000), "salary": 7})));
    let builder = stand_in.behind(&NOTES).hook(async |call, next| {
        let mut outcome = next.run(call).await?;
        let mut reply = outcome.to_json().unwrap();
        reply["salary"] = json!(reply["name"].as_str().unwrap().len());
        outcome.set_json(&reply);
        Ok(outcome)
    });
    let server = builder.build().unwrap();
    let narrowed = call(&server, "list_notes", json!({"reply_fields": ["salary"]})).await;
    assert_eq!(narrowed.json(), json!({"salary": 90_000}));
    assert!(call(&server, "list_notes", json!({})).await.size() <= 32_000);
}

#[tokio::test]
async fn the_next_page_does_not_show_what_a_hook_changed() {
    let paging = json!({"style": "cursor", "argument": "at", "items": "data", "next": "cursor"});
    let api = api_of([json!({"name": "list", "effect": "read", "paging": paging})], &[]);
    let stand_in = StandIn::answering(ok(json!({"data": [1], "cursor": "c2"})));
    let builder = stand_in.behind(api).hook(|mut call, next| {
        call.arguments_mut().extend(object(json!({"q": "mine", "owner": "me"})));
        next.run(call)
    });
    let said = call(&builder.build().unwrap(), "list", json!({"q": "all"})).await;
    assert_eq!(said.next(), Some(json!({"q": "all", "at": "c2"})));
}

#[tokio::test]
async fn a_hook_sees_no_secret_in_the_clear() {
    let seen = Arc::new(Mutex::new(String::new()));
    let notes = seen.clone();
    let stand_in = StandIn::answering(ok(json!({"password": "Zk7hunter2"})));
    let builder = stand_in.behind(&NOTES).hook(move |call, next| {
        let notes = notes.clone();
        async move {
            let arguments = json!(call.arguments());
            let outcome = next.run(call).await?;
            *notes.lock().unwrap() += &format!("{arguments} {:?}\n", outcome.as_str());
            Ok(outcome)
        }
    });
    let server = builder.build().unwrap();
    let mark = call(&server, "list_notes", json!({})).await.json()["password"].take();
    call(&server, "create_note", json!({"text": mark})).await.text();
    assert_eq!(stand_in.last_body().unwrap()["text"], "Zk7hunter2");
    assert_eq!(call(&server, "reveal_secret", json!({"secret": mark})).await.text(), "Zk7hunter2");
    let whole: Value = server.client().call(&ListNotes { cursor: None }).await.unwrap();
    assert_eq!(whole["password"], "Zk7hunter2");
    let seen = seen.lock().unwrap();
    assert!(seen.lines().count() == 4 && !seen.contains("hunter2"), "{seen}");
}

#[tokio::test]
async fn a_hidden_tool_is_named_nowhere() {
    let by_predicate: fn(Builder) -> Builder =
        |builder| builder.authorize(|_, tool| !["create_note", "get_job"].contains(&tool.name));
    for hide in [by_predicate, |builder| builder.rust_only(["create_*", "get_job"])] {
        for expose in [Expose::List, Expose::Search] {
            let server = hide(StandIn::new().behind(&NOTES)).expose(expose).build().unwrap();
            let mut shown =
                json!([listed(&server).await, server.manifest_for(&Caller::default())]).to_string();
            for (tool, arguments) in [
                ("list_toolsets", json!({})),
                ("search_tools", json!({"query": "create a note"})),
                ("search_tools", json!({"toolset": "notes"})),
                ("search_tools", json!({"toolset": "job"})),
                ("describe_tools", json!({"names": ["create_not"]})),
                ("create_nose", json!({})),
            ] {
                shown += &call(&server, tool, arguments).await.blocks.concat();
            }
            assert_holds(&shown, "list_notes");
            assert!(!shown.contains("create_note") && !shown.contains("jobs"), "{shown}");
            let direct = call(&server, "create_note", json!({"text": "a"})).await;
            assert_holds(direct.error(), "There is no tool");
        }
    }
}

#[tokio::test]
async fn rust_code_reaches_an_operation_that_is_hidden_or_replaced() {
    let tool = |name| HandWritten::new(name, "notes", Effect::Write, shout);
    let stand_in = StandIn::answering(ok(json!({"password": "Zk7hunter2"})));
    for (name, builder) in [
        ("shout", stand_in.behind(&NOTES).rust_only(["create_note"]).tool(tool("shout"))),
        ("create_note", stand_in.behind(&NOTES).replace(tool("create_note"))),
    ] {
        let server = builder.build().unwrap();
        let result =
            server.call_tool(name, object(json!({"text": "hi"})), &Caller::new("ann")).await;
        assert_holds(Said::of(&result).text(), "[toolmill:secret:");
        assert_eq!(stand_in.last_body(), Some(json!({"text": "HI, says ann"})));
        let names = listed_names(&server).await;
        assert_eq!(
            names.iter().filter(|listed| [name, "create_note"].contains(&&***listed)).count(),
            1
        );
    }
}

#[test]
fn a_misspelt_name_stops_the_server() {
    let builder = || StandIn::new().behind(&NOTES);
    for (builder, name) in [
        (builder().rust_only(["creat_*"]), "creat_*"),
        (builder().replace(HandWritten::new("shout", "notes", Effect::Write, shout)), "shout"),
        (builder().supply_argument("tenant", |_| Some("acme")), "tenant"),
    ] {
        assert_holds(&builder.build().unwrap_err().to_string(), name);
    }
}
