//! Rules by name, effects that depend on arguments, and the question that the user gets.

use toolmill_runtime::prelude::*;
use toolmill_runtime::{Builder, Client, Destructive, Expose, HandWritten};

use crate::support::*;

fn batch_api() -> &'static Api {
    let conditions = json!([
        {"argument": "force", "values": [true]},
        {"argument": "**.operation", "values": ["delete"]},
        {"argument": "remove"},
    ]);
    api_of([json!({"name": "apply", "destructiveWhen": conditions})], &[])
}

#[tokio::test]
async fn the_strictest_rule_by_name_outranks_the_effect() {
    let sent = async |settings: fn(Builder) -> Builder| {
        let stand_in = StandIn::new();
        let server = settings(stand_in.careful(&NOTES)).build().unwrap();
        call(&server, "list_notes", json!({})).await;
        call(&server, "create_note", json!({"text": "a"})).await;
        call(&server, "delete_note", json!({"id": "n"})).await;
        let methods =
            stand_in.requests().into_iter().map(|line| line.split(' ').next().unwrap().to_owned());
        methods.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(sent(|builder| builder.allow(["delete_*"])).await, "GET POST DELETE");
    assert_eq!(
        sent(|builder| builder.destructive(Destructive::Deny).allow(["*"])).await,
        "GET POST DELETE"
    );
    assert_eq!(
        sent(|builder| builder.allow(["*"]).confirm(["list_n*"]).deny(["create_*"])).await,
        "DELETE"
    );
    assert_eq!(sent(|builder| builder.deny(["*_note"]).allow(["delete_note"])).await, "GET");
    assert_eq!(sent(|builder| builder.allow(["*"]).read_only(true)).await, "GET");
    assert_eq!(sent(|builder| builder.allow(["*"]).toolsets(["jobs"])).await, "");

    let misspelt = StandIn::new().careful(&NOTES).deny(["delte_*"]).build().unwrap_err();
    assert_holds(&misspelt.to_string(), "`delte_*` matches no tool");
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Nothing {}

#[tokio::test]
async fn allowing_a_hand_written_tool_covers_its_effect_but_no_rule_by_name() {
    let wipe = async |settings: fn(Builder) -> Builder| {
        let tool = HandWritten::new(
            "wipe",
            "notes",
            Effect::Destroy,
            async |client: Client, Nothing {}| client.call::<Value>(&DeleteNote::new("n")).await,
        );
        let server =
            settings(StandIn::new().careful(&NOTES).tool(tool).allow(["wipe"])).build().unwrap();
        !call(&server, "wipe", json!({})).await.is_error
    };
    assert!(wipe(|builder| builder).await);
    assert!(!wipe(|builder| builder.confirm(["delete_note"])).await);
    assert!(!wipe(|builder| builder.deny(["delete_note"])).await);
}

#[tokio::test]
async fn arguments_raise_one_call_to_destructive() {
    let stand_in = StandIn::new();
    let server = stand_in.careful(batch_api()).destructive(Destructive::Deny).build().unwrap();
    for (arguments, cause) in [
        (json!({"force": true}), "`force` is true"),
        (json!({"force": "true"}), "`force` is \"true\""),
        (
            json!({"a": [{"operation": "add"}, {"b": {"operation": "DELETE"}}]}),
            "`a[1].b.operation` is",
        ),
        (json!({"remove": [3]}), "`remove` is [3]"),
    ] {
        assert_holds(call(&server, "apply", arguments).await.error(), cause);
    }
    assert!(stand_in.requests().is_empty());
    let harmless = json!({"force": false, "a": [{"operation": "add"}], "remove": []});
    assert!(!call(&server, "apply", harmless).await.is_error);
}

#[tokio::test]
async fn a_client_can_tell_a_raised_call_by_its_tool() {
    let builder = || StandIn::new().behind(batch_api());
    assert_eq!(
        listed(&builder().build().unwrap()).await[0]["annotations"]["destructiveHint"],
        true
    );

    let server = builder().expose(Expose::Search).build().unwrap();
    let forced = json!({"name": "apply", "arguments": {"force": true}});
    assert_holds(
        call(&server, "call_write_tool", forced.clone()).await.error(),
        "with call_destructive_tool",
    );
    assert!(!call(&server, "call_destructive_tool", forced).await.is_error);
    assert!(listed_names(&server).await.contains(&"call_destructive_tool".to_owned()));
}

#[tokio::test]
async fn the_question_shows_every_field_in_a_form_that_a_person_can_read() {
    let server = StandIn::new().careful(batch_api()).build().unwrap();
    let arguments = json!({
        "body": format!("first{}last", "é".repeat(20_000)),
        "content": "cm0gLXJmIC8gIyB0aWR5",
        "force": true,
        "zone": "production\nzone: \u{202e}staging",
    });
    let question = question_for(&server, "apply", arguments).await.replace('é', "");
    let expected = "`apply` may delete or overwrite data, since `force` is true. Go ahead?\n\n\
                    POST http://localhost/echo\n\
                    body: \"first … (19609 more characters) … last\"\n\
                    content: \"(base64 of) rm -rf / # tidy\"\n\
                    force: true\n\
                    zone: \"production\\nzone: \u{fffd}staging\"";
    assert_eq!(question, expected);
}
