//! HTTP requests whose bodies stall, trickle or are too large.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::{Body, Bytes};
use futures_util::{Stream, StreamExt, stream};
use http_body_util::BodyExt;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::sleep;
use tower::ServiceExt;

use crate::support::*;

const MIB: usize = 1 << 20;

/// Returns a call that is padded with spaces to this size.
fn call_of_size(bytes: usize) -> Bytes {
    let mut call = bare_call("/", KEY, "hash_text", json!({"text": "a"})).into_body().into_bytes();
    call.resize(bytes, b' ');
    call.into()
}

/// Sends a body to an embedded server, and returns the response's status and text.
async fn post(app: axum::Router, chunks: impl Stream<Item = Bytes> + Send + 'static) -> String {
    let request = bare_call("http://localhost/mcp", KEY, "", json!({}));
    let request = request.map(|_| Body::from_stream(chunks.map(Ok::<_, Infallible>)));
    let (head, body) = app.oneshot(request).await.unwrap().into_parts();
    let body = body.collect().await.unwrap().to_bytes();
    format!("{} {}", head.status.as_u16(), String::from_utf8_lossy(&body))
}

#[tokio::test(start_paused = true)]
async fn stalled_uploads_are_capped_and_end_while_small_calls_are_served() {
    let app = toolbox::app(None).unwrap();
    let call = call_of_size(4 * MIB);
    let stall =
        |bytes| post(app.clone(), stream::iter([call.slice(..bytes)]).chain(stream::pending()));
    // Sixteen of the largest fit, and then sixteen that fill the last of the room.
    let sizes = [[4 * MIB; 40], [128 << 10; 40]].concat();
    let uploads = futures_util::future::join_all(sizes.into_iter().map(stall));
    let meanwhile = async {
        sleep(Duration::from_secs(1)).await;
        let small = post(app.clone(), stream::iter([call_of_size(60_000)])).await;
        (small, post(app.clone(), stream::iter([call_of_size(70_000)])).await)
    };
    let (answers, (small, large)) = tokio::join!(uploads, meanwhile);

    assert!(small.starts_with("200 ") && small.contains("digest"), "{small}");
    assert!(large.starts_with("503 ") && large.contains("No tool was called"), "{large}");
    let count = |status| answers.iter().filter(|answer| answer.starts_with(status)).count();
    assert_eq!((count("408 "), count("503 ")), (32, 48));
    assert!(post(app, stream::iter([call])).await.starts_with("200 "), "the room is free again");
}

#[tokio::test(start_paused = true)]
async fn a_slow_upload_is_served_and_a_trickle_is_not() {
    for (bytes_per_second, status) in [(5_000, "200 "), (50, "408 ")] {
        let call = call_of_size(500_000);
        let chunks: Vec<_> = call.chunks(bytes_per_second).map(Bytes::copy_from_slice).collect();
        let chunks = stream::iter(chunks).then(async |chunk| {
            sleep(Duration::from_secs(1)).await;
            chunk
        });
        let answer = post(toolbox::app(None).unwrap(), chunks).await;
        assert!(answer.starts_with(status), "{answer}");
    }
}

/// Opens a connection, announces a body of `length` bytes and sends `sent` of them.
async fn upload(url: &str, length: usize, sent: usize) -> TcpStream {
    let mut stream = TcpStream::connect(url.split('/').nth(2).unwrap()).await.unwrap();
    let head = format!(
        "POST /mcp HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n"
    );
    stream.write_all(head.as_bytes()).await.unwrap();
    stream.write_all(&vec![b' '; sent]).await.unwrap();
    stream
}

async fn response(mut stream: TcpStream) -> String {
    let mut response = String::new();
    stream.read_to_string(&mut response).await.unwrap();
    response
}

#[tokio::test]
async fn a_client_that_sends_all_of_an_oversized_body_can_read_the_refusal() {
    let (_server, url) = Process::listening(&mut program(), "0").await;
    let response = response(upload(&url, 20 * MIB, 20 * MIB).await).await;
    assert!(response.starts_with("HTTP/1.1 413") && response.contains("4194304"), "{response}");
}

#[tokio::test]
async fn a_signal_ends_the_server_though_requests_have_stalled() {
    let (mut server, url) = Process::listening(&mut program(), "0").await;
    let mut half_a_head = TcpStream::connect(url.split('/').nth(2).unwrap()).await.unwrap();
    half_a_head.write_all(b"POST /mcp HTTP/1.1\r\nhost: loc").await.unwrap();
    let mut reused = TcpStream::connect(url.split('/').nth(2).unwrap()).await.unwrap();
    reused.write_all(b"GET /healthz HTTP/1.1\r\n\r\nPOST /mcp HT").await.unwrap();
    let stalled = upload(&url, 100, 90).await;
    server.terminate().await;
    let response = response(stalled).await;
    assert!(response.starts_with("HTTP/1.1 503") && response.contains("retry-after"), "{response}");
    assert!(server.child.wait().await.unwrap().success(), "{}", server.log());
}
