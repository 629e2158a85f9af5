//! Retries, deadlines and caps.

use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use axum::body::Body;
use axum::response::IntoResponse;
use flate2::Compression;
use flate2::write::GzEncoder;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use toolmill_runtime::upstream::{Error, Upstream};

use crate::support::*;

#[tokio::test]
async fn only_what_is_safe_to_repeat_is_tried_again() {
    for (line, code, requests) in [
        ("GET /", 503, 3),
        ("PUT /", 504, 1),
        ("DELETE /", 502, 1),
        ("POST /", 429, 3),
        ("POST /", 503, 1),
        ("PATCH /", 500, 1),
        ("GET /", 501, 1),
        ("GET /", 404, 1),
    ] {
        let api = Scripted::start(move |_, _| status(code)).await;
        let reply = send(&connect(api.upstream().clock(hasty().0)), line).await.unwrap();
        assert_eq!((reply.status().as_u16(), api.seen().len()), (code, requests), "{line}");
    }
}

#[tokio::test]
async fn pauses_grow_and_obey_retry_after() {
    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(9));
    let asked = [String::new(), String::new(), "3".into(), date, "3600".into()];
    let api = Scripted::start(move |_, n| (status(429), [("retry-after", asked[n].clone())])).await;
    let (clock, pauses) = hasty();
    let reply = send(&connect(api.upstream().clock(clock).retries(9)), "GET /").await.unwrap();
    assert_eq!(reply.headers()["retry-after"], "3600", "too long a wait is left to the model");
    let pauses = pauses.lock().unwrap();
    let ranges = [0.125..=0.25, 0.25..=0.5, 3.0..=3.5, 3.0..=10.0];
    assert!(
        pauses.len() == 4
            && ranges.iter().zip(&*pauses).all(|(range, pause)| range.contains(pause))
    );
}

#[tokio::test]
async fn a_reply_that_breaks_off_is_asked_for_again_unless_that_could_repeat_a_write() {
    for (line, requests) in [("GET /", 3), ("POST /", 1)] {
        let (listener, address) = listen().await;
        let count = Arc::new(Mutex::new(0));
        let counted = count.clone();
        tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                *counted.lock().unwrap() += 1;
                assert!(stream.read(&mut [0; 4096]).await.unwrap() > 0);
                stream
                    .write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf")
                    .await
                    .unwrap();
            }
        });
        let upstream = Upstream::default().base_url(format!("http://{address}")).clock(hasty().0);
        let error = send(&connect(upstream), line).await.unwrap_err().to_string();
        assert_eq!(*count.lock().unwrap(), requests);
        assert_eq!(error.contains("outcome is unknown"), requests == 1, "{error}");
    }
}

#[tokio::test]
async fn a_write_that_never_left_is_tried_again_and_says_so() {
    let (_socket, address) = refusing_address();
    let (clock, pauses) = hasty();
    let url = format!("http://{address}");
    let error = send(&connect(Upstream::default().base_url(url).clock(clock)), "POST /").await;
    assert!(error.unwrap_err().to_string().ends_with("Nothing was sent."));
    assert_eq!(pauses.lock().unwrap().len(), 2);
}

#[tokio::test]
async fn dropping_a_call_closes_its_connection_and_frees_its_place() {
    let (listener, address) = listen().await;
    let upstream = Upstream::default().base_url(format!("http://{address}")).max_in_flight(1);
    let connection = connect(upstream);
    for _ in 0..2 {
        let mut call = Box::pin(send(&connection, "GET /"));
        let (mut stream, _) = tokio::select! {
            outcome = &mut call => panic!("{outcome:?}"),
            accepted = listener.accept() => accepted.unwrap(),
        };
        tokio::select! {
            outcome = &mut call => panic!("{outcome:?}"),
            readable = stream.readable() => readable.unwrap(),
        }
        assert_eq!(send(&connection, "GET /").await.unwrap_err(), Error::Busy(1));
        drop(call);
        stream.read_to_end(&mut Vec::new()).await.unwrap();
    }
}

#[tokio::test]
async fn a_handshake_that_hangs_meets_the_deadline_for_connecting() {
    let (_listener, address) = listen().await;
    let upstream = Upstream::default().base_url(format!("https://{address}")).retries(0);
    let outcome =
        send(&connect(upstream.connect_timeout(Duration::from_millis(50))), "POST /").await;
    assert!(matches!(&outcome, Err(Error::Connect { cause, .. }) if cause.contains("timed out")));
}

#[tokio::test]
async fn calls_beyond_the_rate_are_refused_and_not_sent() {
    let api = Scripted::agreeable().await;
    let connection = connect(api.upstream().max_calls_per_second(2.try_into().unwrap()));
    let call = || send(&connection, "GET /");
    let (_, _, third) = tokio::join!(call(), call(), call());
    assert_eq!((third.unwrap_err(), api.seen().len()), (Error::TooFast(2), 2));
}

#[tokio::test]
async fn the_cap_counts_decompressed_bytes() {
    let api = Scripted::start(|seen, _| {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(&vec![b'a'; seen.uri().query().unwrap().parse().unwrap()]).unwrap();
        ([("content-encoding", "gzip")], Body::from(gzip.finish().unwrap())).into_response()
    })
    .await;
    let connection = connect(api.upstream().max_reply_bytes(1000));
    assert_eq!(send(&connection, "GET /?1000").await.unwrap().body(), &"a".repeat(1000));
    let too_large = Error::TooLarge { status: status(200), limit: 1000 };
    assert_eq!(send(&connection, "GET /?1001").await.unwrap_err(), too_large);
    let lost_reply = send(&connection, "POST /?1001").await.unwrap_err();
    assert_eq!(lost_reply, Error::TookEffect(too_large.into()));
}
