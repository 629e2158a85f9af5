//! The four hand-written tools, across pages and where they fail.

use serde_json::{Value, json};

use crate::stand_in::{BILLING, Render, assert_holds};

async fn find(render: &Render, name: &str) -> Result<Value, String> {
    Ok(render.call("render_find_service", json!({"name": name})).await?.parse().unwrap())
}

#[tokio::test]
async fn a_service_is_found_on_the_last_page_by_a_loose_name() {
    let render = Render::new();
    let service = find(&render, "Billing API").await.unwrap();
    assert_eq!([&service["id"], &service["suspended"]], [BILLING, "not_suspended"]);
    // Only an empty page shows that the list has ended.
    assert_eq!(render.calls("list-services").len(), 4);

    assert_eq!(find(&render, "worker").await.unwrap()["name"], "billing-worker");
    assert_eq!(find(&render, "shop-1").await.unwrap()["id"], "srv-1");
}

#[tokio::test]
async fn an_id_needs_no_list_and_a_name_may_look_like_one() {
    let render = Render::new();
    assert_eq!(find(&render, BILLING).await.unwrap()["name"], "billing-api");
    assert!(render.calls("list-services").is_empty());
    assert_eq!(find(&render, "srv-proxy").await.unwrap()["id"], "srv-204");
}

#[tokio::test]
async fn an_unclear_name_gets_candidates_with_their_ids() {
    let render = Render::new();
    assert_holds(
        &find(&render, "biling-api").await.unwrap_err(),
        "The nearest: `billing-api` (web_service, srv-200)",
    );
    assert_eq!(
        find(&render, "web").await.unwrap_err(),
        "`web` could mean any of 2: `web` (web_service, srv-202), `web` (web_service, srv-203)."
    );
    assert_holds(&find(&render, "zzz").await.unwrap_err(), "Nothing is named like `zzz`");
    assert_holds(&find(&render.forbidding("list-services"), "web").await.unwrap_err(), "403");
}

async fn wait(render: &Render, arguments: Value) -> Result<String, String> {
    render.call("render_wait_for_deploy", arguments).await
}

#[tokio::test]
async fn the_latest_deploy_is_waited_for() {
    let render = Render::new().deploying(&["build_in_progress", "live"]);
    let deploy = wait(&render, json!({"service": "billing api"})).await.unwrap();
    assert_eq!(deploy, r#"{"id":"dep-1","status":"live"}"#);
    assert_eq!(render.calls("retrieve-deploy").len(), 2);
}

#[tokio::test]
async fn waiting_fails_with_the_deploy_or_at_the_deadline() {
    let render = Render::new().deploying(&["build_failed"]);
    let failure = wait(&render, json!({"service": BILLING})).await.unwrap_err();
    assert_holds(&failure, "Deploy dep-1 of billing-api ended as build_failed");

    let render = Render::new().deploying(&["a_status_of_the_future"]);
    let late = wait(&render, json!({"service": BILLING, "seconds": 1})).await.unwrap_err();
    assert_holds(&late, "Still not finished after 1s (last status: a_status_of_the_future)");
}

#[tokio::test]
async fn there_may_be_nothing_to_wait_for() {
    let render = Render::new();
    let none = wait(&render, json!({"service": "srv-1"})).await;
    assert_eq!(none.unwrap_err(), "shop-1 has no deploys.");
    let unknown = wait(&render, json!({"service": BILLING, "deployId": "dep-9"})).await;
    assert_holds(&unknown.unwrap_err(), "404");
}

/// The heading, and the lines without their times.
async fn logs(render: &Render, arguments: Value) -> (String, Vec<String>) {
    let text = render.call("render_recent_logs", arguments).await.unwrap();
    let mut lines = text.lines();
    let heading = lines.next().unwrap().to_owned();
    (heading, lines.map(|line| line.split_once(' ').unwrap().1.to_owned()).collect())
}

#[tokio::test]
async fn logs_are_read_across_pages_and_no_further_than_asked() {
    let render = Render::new();
    let (heading, lines) = logs(&render, json!({"service": BILLING, "lines": 150})).await;
    assert_holds(&heading, "the newest 150 lines, and there are more");
    assert_eq!(lines.len(), 150);
    assert_eq!(lines[99..102], ["info line 99", "error line 100", "info line 101"]);
    assert_eq!(render.calls("list-logs").len(), 2);

    let (heading, lines) = logs(&render, json!({"service": BILLING, "lines": 1000})).await;
    assert_holds(&heading, "all 250 lines");
    assert_eq!(lines[249], "info line 249");
}

#[tokio::test]
async fn logs_are_filtered() {
    let render = Render::new();
    let filters =
        json!({"service": BILLING, "minutes": 20, "level": "error", "type": "app", "text": "a, b"});
    assert_eq!(logs(&render, filters).await.1, ["error line 0", "error line 100"]);
    let asked = &render.calls("list-logs")[0].parameters;
    assert_eq!([&asked["type"], &asked["text"]], [&json!(["app"]), &json!(["a, b"])]);
}

#[tokio::test]
async fn no_logs_are_not_mistaken_for_a_failure_or_the_reverse() {
    let (render, arguments) = (Render::new(), json!({"service": "srv-1"}));
    let (heading, _) = logs(&render, arguments.clone()).await;
    assert_eq!(heading, "shop-1 (srv-1), last 60 minutes: no lines.");

    let failure = render.forbidding("list-logs").call("render_recent_logs", arguments).await;
    assert_holds(&failure.unwrap_err(), "not for this key");
}

#[tokio::test]
async fn status_joins_the_service_its_deploy_and_its_errors() {
    let status =
        Render::new().call("render_service_status", json!({"service": "billing-api"})).await;
    let status: Value = status.unwrap().parse().unwrap();
    assert_eq!(status["service"]["id"], BILLING);
    assert_eq!(status["latestDeploy"], json!({"id": "dep-1", "status": "live"}));
    assert_eq!(status["recentErrors"].as_array().unwrap().len(), 3);
    assert_holds(status["recentErrors"][2].as_str().unwrap(), "error line 200");
}

#[tokio::test]
async fn status_says_which_part_it_could_not_read() {
    let (tool, arguments) = ("render_service_status", json!({"service": BILLING}));
    let render = Render::new().forbidding("list-deploys");
    let status = render.call_with(|server| server.toolsets(["services"]), tool, arguments).await;
    let status: Value = status.unwrap().parse().unwrap();

    assert_eq!(status["service"]["name"], "billing-api");
    assert_holds(status["latestDeploy"]["unavailable"].as_str().unwrap(), "403");
    assert_holds(status["recentErrors"]["unavailable"].as_str().unwrap(), "Builder::toolsets");
    assert!(render.calls("list-logs").is_empty());
    assert_holds(&render.call(tool, json!({"service": "srv-999"})).await.unwrap_err(), "srv-999");
}
