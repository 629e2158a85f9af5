//! Hand-written tools. `settings` shows that they can't reach what is off.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use toolmill_runtime::prelude::*;
use toolmill_runtime::{CallError, Client, Expose, HandWritten, Patience, Server, Status};

use crate::support::*;

/// Wait until a job ends.
#[derive(Deserialize, JsonSchema)]
struct WaitForJob {
    /// The job's id.
    id: String,
    seconds: Option<u64>,
}

async fn wait_for_job(client: Client, args: WaitForJob) -> Result<Value, CallError> {
    let patience = Patience::up_to(Duration::from_secs(args.seconds.unwrap_or(60)));
    let status = |job: &Value| match job["state"].as_str() {
        Some(state @ "running") => Status::Pending(state.into()),
        _ => Status::Done,
    };
    client.poll(&GetJob::new(args.id), patience, status).await
}

fn with_waiter(stand_in: &StandIn) -> Server {
    let api = notes_with(json!({"replies": {"redact": ["token"]}}));
    let tool = HandWritten::new("wait_for_job", "jobs", Effect::Read, wait_for_job);
    stand_in.behind(api).tool(tool).expose(Expose::Search).build().unwrap()
}

fn ending_at(last: usize) -> StandIn {
    StandIn::scripted(move |turn| {
        ok(json!({"state": if turn < last { "running" } else { "done" }, "token": "t"}))
    })
}

#[tokio::test]
async fn it_is_listed_found_and_checked_like_any_tool() {
    let server = with_waiter(&ending_at(0));
    let tool = listed(&server).await.remove(0);
    assert_eq!(tool["description"], "Wait until a job ends.");
    assert_eq!(tool["annotations"], json!({"readOnlyHint": true}));
    assert_eq!(tool["inputSchema"]["properties"]["id"]["description"], "The job's id.");
    assert!(tool["inputSchema"].get("$schema").is_none());
    assert!(tool["inputSchema"]["properties"]["seconds"].get("format").is_none());

    let hits = call(&server, "search_tools", json!({"query": "wait"})).await;
    assert_holds(hits.text(), "wait_for_job [read]");
    let slip = call(&server, "wait_for_job", json!({"id": "j", "second": 1})).await;
    assert_holds(slip.error(), "Did you mean `seconds`?");
    let narrow = json!({"id": "j", "seconds": "5", "reply_fields": ["state"]});
    assert_eq!(call(&server, "wait_for_job", narrow).await.text(), r#"{"state":"done"}"#);
}

#[tokio::test]
async fn it_sees_no_secret_that_the_host_may() {
    let server = with_waiter(&ending_at(0));
    assert_eq!(
        call(&server, "wait_for_job", json!({"id": "j"})).await.json()["token"],
        "[toolmill:redacted]"
    );
    assert_eq!(server.client().call::<Value>(&GetJob::new("j")).await.unwrap()["token"], "t");
}

#[tokio::test(start_paused = true)]
async fn polling_reports_progress_and_stops_when_cancelled() {
    let stand_in = ending_at(usize::MAX);
    let mut session = Session::current(&with_waiter(&stand_in), json!({}));
    let call =
        json!({"name": "wait_for_job", "arguments": {"id": "j"}, "_meta": {"progressToken": "p"}});
    let first = session.request("tools/call", call).await["params"].take();
    assert_eq!(first, json!({"progressToken": "p", "progress": 1.0, "message": "running"}));
    assert_eq!(session.receive().await["params"]["progress"], 2.0);

    session.send(json!({"method": "notifications/cancelled", "params": {"requestId": 1}})).await;
    tokio::time::sleep(Duration::from_secs(30)).await;
    assert_eq!(stand_in.requests().len(), 2);
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "mood", rename_all = "lowercase")]
enum Mood {
    Chatty { words: usize },
    Broken,
}

#[tokio::test]
async fn a_union_of_arguments_a_long_answer_and_a_panic_are_handled() {
    let tool = HandWritten::new("talk", "moods", Effect::Read, async |_, mood| match mood {
        Mood::Chatty { words } => Ok("word ".repeat(words)),
        Mood::Broken => panic!("broken"),
    });
    let server = StandIn::new().behind(&NOTES).tool(tool).toolsets(["moods"]).build().unwrap();
    assert!(listed(&server).await[0]["inputSchema"].get("oneOf").is_none());

    assert_holds(
        call(&server, "talk", json!({"mood": "chatty"})).await.error(),
        "`words` is required",
    );
    let long = call(&server, "talk", json!({"mood": "chatty", "words": 50_000})).await;
    assert!(long.text().starts_with("word word") && long.size() <= 32_000);
    assert_holds(
        call(&server, "talk", json!({"mood": "broken"})).await.error(),
        "fault in its own code",
    );
}
