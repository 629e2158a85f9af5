//! The built server against an API that fails in each way, and echoes its key wherever it can.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::{StreamExt, stream};
use rmcp::model::{CallToolRequest, CallToolRequestParams};
use rmcp::service::{ClientLifecycleMode, PeerRequestOptions};
use serde_json::json;

use crate::support::*;

// The paste's id picks the fault.
const SLOW: usize = 1;
const RESET: usize = 2;
const THROTTLED: usize = 3;
const ENDLESS: usize = 4;
const BOMB: usize = 5;
const MOVED: usize = 6;
const ECHO: usize = 7;

struct Faulty {
    requests: [AtomicUsize; 8],
    /// Held by each slow request until it is dropped.
    waiting: Arc<()>,
    elsewhere: String,
}

async fn fail(
    State(api): State<Arc<Faulty>>,
    Path(fault): Path<usize>,
    sent: HeaderMap,
) -> Response {
    let earlier = api.requests[fault].fetch_add(1, Relaxed);
    let key = sent["authorization"].to_str().unwrap().replace("Bearer ", "");
    match fault {
        SLOW => {
            let _waiting = api.waiting.clone();
            std::future::pending().await
        }
        RESET => {
            let reset = stream::once(async {
                tokio::time::sleep(Duration::from_millis(10)).await;
                Err(io::Error::other("reset"))
            });
            Body::from_stream(stream::iter([Ok(key)]).chain(reset)).into_response()
        }
        THROTTLED if earlier == 0 => {
            (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")]).into_response()
        }
        THROTTLED => "at last".into_response(),
        ENDLESS => {
            let chunks = stream::repeat(Bytes::from(key.repeat(3000)));
            Body::from_stream(chunks.map(io::Result::Ok)).into_response()
        }
        // A gigabyte, as a thousand members of a megabyte each.
        BOMB => {
            let mut member = GzEncoder::new(Vec::new(), Compression::best());
            member.write_all(&vec![0; 1 << 20]).unwrap();
            ([("content-encoding", "gzip")], member.finish().unwrap().repeat(1000)).into_response()
        }
        MOVED => (StatusCode::FOUND, [("location", format!("{}/?key={key}", api.elsewhere))])
            .into_response(),
        _ => (StatusCode::FORBIDDEN, [("location", key.clone())], format!("bad key {key}"))
            .into_response(),
    }
}

async fn start(flags: &[&str]) -> (Arc<Faulty>, Process, Session) {
    let witness = async |request: axum::extract::Request| {
        format!("saw the key: {}", format!("{request:?}").contains(KEY))
    };
    let elsewhere = serve(Router::new().fallback(witness)).await;
    let api = Arc::new(Faulty { requests: Default::default(), waiting: Arc::default(), elsewhere });
    let url = serve(Router::new().route("/pastes/{id}", any(fail)).with_state(api.clone())).await;
    let mut command = program();
    command.args(["--base-url", &url, "--log", "trace"]).args(flags).env("TOOLBOX_API_KEY", KEY);
    let (server, client) = Session::over_pipes(&mut command, ClientLifecycleMode::Initialize).await;
    (api, server, client)
}

#[tokio::test(flavor = "multi_thread")]
async fn each_fault_ends_in_the_right_result_within_bounded_memory() {
    let (api, server, client) = start(&[]).await;
    let mut shown = String::new();
    for (tool, fault, is_ok, expected, requests) in [
        ("get_paste", RESET, false, "connection to the API broke", 3),
        ("update_paste", RESET, false, "outcome is unknown", 1),
        ("update_paste", THROTTLED, true, "at last", 2),
        ("get_paste", ENDLESS, false, "more than 16777216 bytes", 1),
        ("get_paste", BOMB, false, "more than 16777216 bytes", 1),
        ("get_paste", MOVED, true, "saw the key: false", 1),
        ("update_paste", MOVED, false, api.elsewhere.as_str(), 1),
        ("get_paste", ECHO, false, "bad key [toolmill:redacted]", 1),
    ] {
        let result = client.call(tool, json!({"id": fault})).await;
        let (Ok(text) | Err(text)) = &result;
        assert!(result.is_ok() == is_ok && text.contains(expected), "{tool} {fault}: {result:?}");
        assert_eq!(api.requests[fault].swap(0, Relaxed), requests, "{tool} {fault}");
        shown += text;
    }
    let log = server.log();
    assert_eq!(log.matches(" call ").count(), 8);
    assert!(log.contains(r#"error="broken""#) && log.contains("retries=2"), "{log}");
    assert!(!(shown + &log).contains(KEY));
    assert!(server.megabytes("VmHWM").is_none_or(|peak| peak < 120.0));
}

#[tokio::test]
async fn a_slow_api_meets_the_deadline() {
    let (api, _server, client) = start(&["--timeout", "0.3"]).await;
    let read = client.call("get_paste", json!({"id": SLOW})).await.unwrap_err();
    let write = client.call("update_paste", json!({"id": SLOW})).await.unwrap_err();
    assert!(read.contains("within 300ms") && !read.contains("unknown"), "{read}");
    assert!(write.contains("outcome is unknown"), "{write}");
    assert!(api.requests[SLOW].load(Relaxed) <= 2);
}

#[tokio::test]
async fn cancelling_a_call_stops_its_request() {
    let (api, server, client) = start(&[]).await;
    let waiting = |count| (Arc::strong_count(&api.waiting) - 1 == count).then_some(());
    let arguments = serde_json::from_value(json!({"id": SLOW})).unwrap();
    let request =
        CallToolRequest::new(CallToolRequestParams::new("get_paste").with_arguments(arguments));
    let call = client.0.send_cancellable_request(request.into(), PeerRequestOptions::no_options());
    let call = call.await.unwrap();
    eventually("the request to arrive", async || waiting(1)).await;
    call.cancel(None).await.unwrap();
    eventually("the request to be dropped", async || waiting(0)).await;
    eventually("its line", async || server.log().find(r#"error="cancelled""#)).await;
}
