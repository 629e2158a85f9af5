//! Memory for replies, bodies that are read as they come, and callers' shares.

use std::convert::Infallible;
use std::io::Write;
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::routing::{any, get};
use bytes::Bytes;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use futures_util::future::{join_all, pending};
use futures_util::{FutureExt, StreamExt, stream};
use toolmill_runtime::gate::{Access, Gate};
use toolmill_runtime::upstream::{Caller, Connection, Error, Upstream};

use crate::support::*;

const LIMIT: usize = 6400;

/// An API with replies of the largest size, with and without a length, and a small one.
fn large_replies() -> Connection {
    let chunked = async || {
        let chunks = stream::repeat(Ok::<_, Infallible>(Bytes::from_static(&[b'a'; 64])));
        Body::from_stream(
            chunks.take(LIMIT / 64).then(|chunk| tokio::task::yield_now().map(|()| chunk)),
        )
    };
    let api = Router::new()
        .route("/sized", any(async || "a".repeat(LIMIT)))
        .route("/chunked", any(chunked))
        .route("/small", get(async || "fine"));
    connect(Upstream::in_process(api).max_reply_bytes(LIMIT))
}

#[tokio::test(start_paused = true)]
async fn large_replies_wait_for_memory_and_all_arrive() {
    let connection = large_replies();
    let held = std::cell::Cell::new(0);
    let calls = ["GET /sized", "GET /chunked"].iter().cycle().take(256).map(async |line| {
        let reply = send(&connection, line).await.unwrap();
        held.set(held.get() + reply.body().len());
        tokio::time::sleep(Duration::from_millis(1)).await;
        held.replace(held.get() - LIMIT)
    });
    assert_eq!(join_all(calls).await.into_iter().max(), Some(8 * LIMIT));
}

#[tokio::test(start_paused = true)]
async fn while_memory_is_full_small_replies_pass_and_large_ones_are_refused() {
    let connection = large_replies();
    let held = join_all((0..8).map(|_| send(&connection, "GET /sized"))).await;
    assert_eq!(send(&connection, "GET /small").await.unwrap().body(), "fine");
    let full = Error::OutOfMemory { status: status(200) };
    assert_eq!(send(&connection, "GET /chunked").await.unwrap_err(), full);
    assert_eq!(send(&connection, "POST /sized").await.unwrap_err(), Error::TookEffect(full.into()));
    drop(held);
    assert_eq!(send(&connection, "GET /sized").await.unwrap().body().len(), LIMIT);
}

#[tokio::test(start_paused = true)]
async fn an_open_body_yields_what_has_come_and_holds_its_place_until_it_is_dropped() {
    let events = async || {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(b"data: 1\n\n").and_then(|()| gzip.flush()).unwrap();
        let first = stream::iter([Ok::<_, Infallible>(gzip.get_ref().clone())]);
        ([("content-encoding", "gzip")], Body::from_stream(first.chain(stream::pending())))
    };
    let connection = connect(Upstream::in_process(Router::new().fallback(events)).max_in_flight(1));
    let (definition, request) = operation("GET /");
    let open = async || {
        connection
            .exchange(&definition, request.clone(), &Caller::default(), &mut 0, &|_, _| true)
            .await
    };
    let toolmill_runtime::upstream::Payload::Stream(mut body) = open().await.unwrap().into_body()
    else {
        panic!()
    };
    assert_eq!(body.chunk().await.unwrap().unwrap(), "data: 1\n\n");
    assert_eq!(open().await.unwrap_err(), Error::Busy(1));
    assert!(matches!(body.chunk().await, Err(Error::Timeout(_))));
    drop(body);
    assert!(open().await.is_ok());
}

#[tokio::test]
async fn a_compressed_body_is_read_whole_or_refused() {
    let text = (0..40_000).map(|number| format!("{number},")).collect::<String>();
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    let gzip = gzip.finish().unwrap();
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
    zlib.write_all(text.as_bytes()).unwrap();
    let zlib = zlib.finish().unwrap();
    for (encoding, body, expected) in [
        ("gzip", gzip.clone(), Some(text.clone())),
        ("gzip", gzip.repeat(2), Some(text.repeat(2))),
        ("gzip", Vec::new(), Some(String::new())),
        ("deflate", [&zlib[..], b"\r\n"].concat(), Some(text.clone())),
        ("utf-8", text.clone().into(), Some(text.clone())),
        ("gzip", gzip[..gzip.len() - 4].to_vec(), None),
        ("deflate", zlib[..zlib.len() / 2].to_vec(), None),
        ("br", gzip.clone(), None),
    ] {
        let api = Router::new().fallback(async move || ([("content-encoding", encoding)], body));
        match send(&connect(Upstream::in_process(api)), "GET /").await {
            Ok(reply) => assert!(expected.is_some_and(|text| text == *reply.body()), "{encoding}"),
            Err(error) => assert!(expected.is_none() && matches!(error, Error::Undecodable { .. })),
        }
    }
}

#[tokio::test]
async fn one_callers_slow_calls_leave_places_for_the_others() {
    let api = Router::new().route("/slow", get(pending::<()>)).fallback(async || "fine");
    let connection = connect(Upstream::in_process(api));
    let gate = Gate::new(Access::forward_keys(), ["*"]);
    let caller = async |peer: &str, header: &str, value: &str| {
        let request = http::Request::get("http://localhost").header(header, value);
        let request = request.extension(peer.parse::<SocketAddr>().unwrap()).body(()).unwrap();
        gate.admit(&request.into_parts().0).await.unwrap()
    };
    let call = async |caller: &Caller, line| {
        let (definition, request) = operation(line);
        connection.fetch(&definition, request, caller, &mut 0).await
    };
    for (header, [greedy, same, other]) in [
        ("x-api-key", [("127.0.0.1:1", "a"), ("127.0.0.2:1", "a"), ("127.0.0.1:1", "b")]),
        ("x-nothing", [("127.0.0.1:1", "a"), ("127.0.0.1:2", "b"), ("127.0.0.2:1", "a")]),
        ("x-forwarded-for", [("[::1]:1", "a,b"), ("[::1]:1", "c,b"), ("[::1]:1", "a,c")]),
    ] {
        let greedy = caller(greedy.0, header, greedy.1).await;
        let mut slow: Vec<_> = (0..256).map(|_| Box::pin(call(&greedy, "GET /slow"))).collect();
        slow.retain_mut(|call| call.now_or_never().is_none());
        assert_eq!(slow.len(), 192);
        let refused = call(&caller(same.0, header, same.1).await, "GET /").await;
        assert_eq!(refused.unwrap_err(), Error::OverShare(192));
        let served = call(&caller(other.0, header, other.1).await, "GET /").await;
        assert_eq!(served.unwrap().body(), "fine");
    }
}
