//! The engine's process: its confinement, its limits, progress and cancellation.

use rmcp::model::{CallToolRequest, CallToolRequestParams, ClientRequest};
use rmcp::service::PeerRequestOptions;

use super::*;

#[tokio::test]
async fn a_runaway_script_is_stopped_at_a_limit() {
    let pastes = Pastes::default();
    let runner = Runner::start(&pastes, &[]).await;
    let cases = [
        ("const all = []; for (;;) all.push(new Uint8Array(1e8))", "512 MB of memory"),
        ("const down = () => down() + 1; down()", "call stack"),
        ("await Promise.all(Array.from({length: 5001}, () => sleep(9999)))", "5000 calls"),
        ("const line = 'x'.repeat(1e7); for (;;) console.log(line)", "64 MB of arguments"),
        // QuickJS's own interrupt can't end this one.
        ("for (;;) new Promise(() => { for (;;) api.get_paste({id: 1}) })", "stopped at its limit"),
    ];
    for (script, limit) in cases {
        assert_contains(&runner.read(script).await.unwrap_err(), limit);
    }
    assert_eq!(runner.read("return 1").await.unwrap(), "1");
    assert!(pastes.store().requests.is_empty());
}

/// Returns the folders in /proc of the server's living children.
#[cfg(target_os = "linux")]
fn engines(server: &Process) -> Vec<std::path::PathBuf> {
    let parent = format!("PPid:\t{}\n", server.child.id().unwrap());
    let is_child = |folder: &std::path::PathBuf| {
        let status = std::fs::read_to_string(folder.join("status")).unwrap_or_default();
        status.contains(&parent) && !status.contains("zombie")
    };
    std::fs::read_dir("/proc")
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(is_child)
        .collect()
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_engine_is_confined_and_ends_when_its_call_is_cancelled() {
    let pastes = Pastes::default();
    let runner = Runner::start(&pastes, &[]).await;
    assert!(engines(&runner.server).is_empty(), "no engine is started before the first script");
    let arguments = json!({"script": format!("await api.get_paste({{id: {STUCK}}})")});
    let call = CallToolRequestParams::new("run_read_script")
        .with_arguments(serde_json::from_value(arguments).unwrap());
    let request = ClientRequest::CallToolRequest(CallToolRequest::new(call));
    let call = runner
        .session
        .0
        .send_cancellable_request(request, PeerRequestOptions::no_options())
        .await
        .unwrap();
    eventually("the call", async || pastes.store().requests.pop()).await;

    let is_confined = |engine: &std::path::PathBuf| {
        std::fs::read_to_string(engine.join("status")).unwrap().contains("Seccomp:\t2")
    };
    let both = async || {
        Some(engines(&runner.server)).filter(|all| all.len() == 2 && all.iter().all(is_confined))
    };
    for engine in eventually("an engine and a spare", both).await {
        assert_eq!(std::fs::read(engine.join("environ")).unwrap(), b"");
        assert_eq!(std::fs::read_dir(engine.join("fd")).unwrap().count(), 3);
    }
    call.cancel(None).await.unwrap();
    eventually("the engine to end", async || (engines(&runner.server).len() == 1).then_some(()))
        .await;
}

#[tokio::test]
async fn a_long_script_reports_progress() {
    let pastes = Pastes::numbered(1);
    let (_server, url) = replica(&pastes.serve().await).await;
    let mut call =
        script_call("run_read_script", "await api.get_paste({id: 1}); await sleep(1500)");
    call["_meta"]["progressToken"] = json!("token");
    let stream = post(&url, &call).await;
    assert!(
        stream.contains("notifications/progress") && stream.contains("calls finished"),
        "{stream}"
    );
}
