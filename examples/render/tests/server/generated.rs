//! The generated tools, as toolmill.toml shapes them.

use serde_json::{Value, json};

use crate::stand_in::{Render, assert_holds};

fn cron_job() -> Value {
    json!({
        "type": "cron_job",
        "name": "nightly",
        "repo": "https://example.com/acme/reports",
        "serviceDetails": {
            "runtime": "python",
            "schedule": "0 3 * * *",
            "envSpecificDetails": {"buildCommand": "make", "startCommand": "make report"},
        },
    })
}

#[tokio::test]
async fn a_cron_job_is_created_in_the_default_workspace() {
    let render = Render::new();
    assert_holds(&render.call("render_create_service", cron_job()).await.unwrap(), "crn-1");

    let mut expected = cron_job();
    expected["ownerId"] = json!("tea-1");
    assert_eq!(render.calls("create-service")[0].body, expected);
}

#[tokio::test]
async fn a_cron_job_without_a_schedule_is_refused_locally() {
    let (render, mut job) = (Render::new(), cron_job());
    job["serviceDetails"].as_object_mut().unwrap().remove("schedule");

    let refusal = render.call("render_create_service", job.clone()).await.unwrap_err();
    assert_holds(&refusal, "`serviceDetails.schedule` is required");
    assert!(render.calls("create-service").is_empty());

    job["type"] = json!("background_worker");
    render.call("render_create_service", job).await.unwrap();
}

#[tokio::test]
async fn the_workspace_can_be_given_and_is_asked_for_if_there_is_no_default() {
    let render = Render::new();
    render.call("render_list_services", json!({})).await.unwrap();
    render.call("render_list_services", json!({"ownerId": ["tea-2", "tea-3"]})).await.unwrap();
    let calls = render.calls("list-services");
    assert_eq!(calls[0].parameters, json!({"ownerId": ["tea-1"]}));
    assert_eq!(calls[1].parameters, json!({"ownerId": ["tea-2", "tea-3"]}));

    let unset = |server: render_mcp::runtime::Builder| server.variable("RENDER_WORKSPACE_ID", "");
    let refusal = render.call_with(unset, "render_create_service", cron_job()).await.unwrap_err();
    assert_holds(&refusal, "`ownerId` is required, since RENDER_WORKSPACE_ID is not set");
}

#[tokio::test]
async fn restoring_a_snapshot_needs_confirmation() {
    let arguments = json!({"diskId": "dsk-1", "snapshotKey": "k"});
    let refusal = Render::new().call("render_restore_snapshot", arguments).await.unwrap_err();
    assert_holds(&refusal, "Builder::destructive");
}
