//! What is off stays off by every route, and a wrong setting stops start-up.

use serde::de::IgnoredAny;
use toolmill_runtime::prelude::*;
use toolmill_runtime::{Builder, Client, Destructive, Expose, HandWritten};

use crate::support::*;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Nothing {}

/// A hand-written tool that deletes a note, whatever effect it claims.
fn deleter(name: &'static str, effect: Effect) -> HandWritten {
    HandWritten::new(name, "jobs", effect, async |client: Client, Nothing {}| {
        client.call::<Value>(&DeleteNote::new("n1")).await
    })
}

/// Tries every way to `delete_note`, and counts the requests that went out.
async fn deletions(settings: impl Fn(Builder) -> Builder) -> usize {
    let stand_in = StandIn::new();
    let builder = stand_in.behind(&NOTES).expose(Expose::Search);
    let tools = [("peek", Effect::Read), ("tidy", Effect::Write), ("wipe", Effect::Destroy)];
    let builder = tools.iter().fold(builder, |it, &(name, effect)| it.tool(deleter(name, effect)));
    let server = settings(builder).build().unwrap();

    let calls = tools.map(|(name, _)| (name, json!({})));
    for (name, arguments) in calls.into_iter().chain([("delete_note", json!({"id": "n1"}))]) {
        call(&server, name, arguments.clone()).await;
        for route in ["call_read_tool", "call_write_tool", "call_destructive_tool"] {
            call(&server, route, json!({"name": name, "arguments": arguments})).await;
        }
    }
    server.client().call::<IgnoredAny>(&DeleteNote::new("n1")).await.ok();
    stand_in.requests().len()
}

#[tokio::test]
async fn no_route_runs_a_tool_that_is_off() {
    // `delete_note` and `wipe`, each directly and by `call_destructive_tool`, and the host's client.
    assert_eq!(deletions(|it| it).await, 5);
    assert_eq!(deletions(|it| it.destructive(Destructive::Confirm)).await, 1);
    assert_eq!(deletions(|it| it.destructive(Destructive::Deny)).await, 0);
    assert_eq!(deletions(|it| it.read_only(true)).await, 0);
    assert_eq!(deletions(|it| it.toolsets(["jobs"])).await, 0);
}

#[tokio::test]
async fn a_tool_that_is_off_is_unlisted_and_names_its_setting() {
    let builder = || StandIn::new().behind(&NOTES);
    let server = builder().toolsets(["jobs"]).build().unwrap();
    assert_eq!(listed_names(&server).await, ["get_job", "list_toolsets", "reveal_secret"]);
    assert_eq!(
        call(&server, "list_notes", json!({})).await.error(),
        "`list_notes` is off. To turn it on, whoever runs this server can add `notes` to \
         `Builder::toolsets`."
    );
    let server = builder().read_only(true).build().unwrap();
    assert_holds(
        call(&server, "create_note", json!({"text": "a"})).await.error(),
        "`Builder::read_only`",
    );
    assert_eq!(
        call(&server, "list_toolsets", json!({})).await.text(),
        "jobs (1 on)\nnotes (1 on, 2 off by Builder::read_only): Short texts."
    );
}

#[tokio::test]
async fn merged_apis_keep_their_own_upstreams_and_limits() {
    let (notes, other) = (StandIn::new(), StandIn::new());
    let api = api_of([json!({"name": "ping", "effect": "read"}), json!({"name": "poke"})], &[]);
    let server = notes.behind(&NOTES).merge(other.behind(api).read_only(true)).build().unwrap();
    for name in ["list_notes", "ping", "poke"] {
        call(&server, name, json!({})).await;
    }
    assert_eq!([notes.requests(), other.requests()], [["GET /notes"], ["POST /echo"]]);

    let narrowed =
        notes.behind(&NOTES).merge(other.behind(api)).toolsets(["other"]).read_only(true);
    assert_eq!(listed_names(&narrowed.build().unwrap()).await, ["ping", "list_toolsets"]);
}

#[test]
fn a_wrong_setting_stops_start_up() {
    let notes = || StandIn::new().behind(&NOTES);
    let clashing = StandIn::new().behind(api_of([json!({"name": "get_job"})], &[]));
    for (builder, expected) in [
        (
            notes().toolsets(["note"]),
            "there is no toolset `note`; the toolsets are `jobs`, `notes`",
        ),
        (notes().merge(clashing), "more than one tool is named `get_job`"),
        (notes().tool(deleter("list_notes", Effect::Read)), "is named `list_notes`"),
        (notes().tool(deleter("search_tools", Effect::Read)), "is named `search_tools`"),
        (notes().tool(deleter("a b", Effect::Read)), "`a b` can't name a tool"),
        (notes().reply_budget(10), "the least is 2000"),
        (notes().confirmation_key("short"), "at least 32 bytes"),
    ] {
        assert_holds(&builder.build().unwrap_err().to_string(), expected);
    }
}
