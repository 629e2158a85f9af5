//! Server-sent events, JSON lines and watches.

use std::convert::Infallible;
use std::time::Duration;

use axum::Router;
use axum::body::Body as ReplyBody;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use toolmill_runtime::Server;
use toolmill_runtime::prelude::*;

use crate::support::*;

fn streaming(
    media_type: &'static str,
    chunks: impl Fn() -> BoxStream<'static, Vec<u8>> + Clone + Send + Sync + 'static,
) -> Server {
    let reply = async move || {
        ([("content-type", media_type)], ReplyBody::from_stream(chunks().map(Ok::<_, Infallible>)))
    };
    in_process(Router::new().fallback(reply))
}

/// Returns a server whose API sends `text` a byte at a time, and then stays silent.
fn endless(media_type: &'static str, text: &'static str) -> Server {
    streaming(media_type, move || {
        stream::iter(text.bytes()).map(|byte| vec![byte]).chain(stream::pending()).boxed()
    })
}

const EVENTS: &str = ": hello\r\n\r\ndata: {\"n\": 1, \"email\": \"hush\"}\r\n\r\nevent: tick\nid: 7\ndata: {\"n\":\ndata: 2}\n\n\
                      data: grüß\n\ndata: never finished";

#[tokio::test(start_paused = true)]
async fn a_quiet_stream_gives_the_events_that_came() {
    let server = endless("text/event-stream", EVENTS);
    assert_eq!(
        call(&server, "fetch", json!({})).await.unwrap(),
        [
            r#"[{"n":1,"email":"[toolmill:redacted]"},{"event":"tick","id":"7","data":{"n":2}},"grüß"]"#,
            "After 3 events the stream went quiet for 3s, and was closed."
        ]
    );
    let narrowed = call(&server, "fetch", json!({"reply_fields": ["n", "typo"]})).await.unwrap();
    assert_eq!(narrowed[0], r#"[{"n":1},{"event":"tick","id":"7","data":{"n":2}},"grüß"]"#);
    assert_holds(&narrowed[1], "nothing at `typo`");
}

#[tokio::test(start_paused = true)]
async fn json_and_text_are_a_stream_when_the_call_watches() {
    let watch = json!({"watch": true});
    let values = endless("application/json", "{\"a\":\n \"}\\\"\"}{\"b\":[]}\n[not json]\n{\"c\"");
    assert_eq!(
        call(&values, "fetch", watch.clone()).await.unwrap()[0],
        r#"[{"a":"}\""},{"b":[]},"[not json]"]"#
    );
    assert_holds(&call(&values, "fetch", json!({})).await.unwrap_err(), "did not answer in full");

    let log = endless("text/plain", "started\n\nlistening\n");
    assert_eq!(call(&log, "fetch", watch.clone()).await.unwrap()[0], "started\n\nlistening\n");
    assert_eq!(call(&endless("application/json", ""), "fetch", watch).await.unwrap()[0], "[]");
}

#[tokio::test]
async fn a_read_stops_at_the_budget_and_a_write_keeps_both_ends() {
    let server = streaming("application/x-ndjson", || {
        let lines = (0..9_000).map(|step| format!("{{\"step\":{step}}}\n"));
        stream::iter(lines.chain(["{\"error\":\"full\"}".to_owned()]))
            .map(String::into_bytes)
            .boxed()
    });
    let read = call(&server, "fetch", json!({})).await.unwrap();
    assert!(read[0].starts_with(r#"[{"step":0},"#) && read.concat().len() <= 32_000);
    assert_holds(&read[1], "filled the budget");

    let write = call(&server, "commit", json!({"files": []})).await.unwrap();
    assert!(
        write[0].ends_with(r#"{"step":8999},{"error":"full"}]"#) && write.concat().len() <= 32_000
    );
    assert_holds(&write[0], " more items]\",");
    assert_eq!(write[1], "After 9001 events the stream ended.");
}

#[tokio::test(start_paused = true)]
async fn rust_gets_each_event_as_it_comes_for_as_long_as_they_come() {
    let server = streaming("text/event-stream", || {
        let tick = async |count| {
            tokio::time::sleep(Duration::from_secs(40)).await;
            format!("event: tick\ndata: {count}\n\n").into_bytes()
        };
        stream::iter(0..).then(tick).boxed()
    });
    let events = server.client().events::<u32, _>(&Fetch::new()).await.unwrap();
    let first: Vec<_> =
        events.take(5).map_ok(|event| (event.name, event.data)).try_collect().await.unwrap();
    assert_eq!(first, Vec::from_iter((0..5).map(|count| (Some("tick".to_owned()), count))));
}
