//! A write that may have arrived is not sent again, and its error says what is known.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use axum::response::{IntoResponse, Response};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use toolmill_runtime::catalogue::{Effect, Repeat};
use toolmill_runtime::upstream::{Caller, Error, Upstream};

use crate::support::*;

#[tokio::test]
async fn a_write_is_repeated_only_if_it_is_idempotent_or_carries_its_key() {
    let with_key = || Repeat::WithKey("Idempotency-Key".into());
    for (line, repeat, key, requests) in [
        ("GET /chat.post", Repeat::Never, None, 1),
        ("PUT /", Repeat::Never, Some("k"), 1),
        ("POST /", Repeat::Always, None, 3),
        ("POST /", with_key(), Some("k"), 3),
        ("POST /", with_key(), Some(""), 1),
        ("POST /", with_key(), None, 1),
    ] {
        let api = Scripted::start(|_, _| status(504)).await;
        let (mut definition, mut request) = operation(line);
        definition.effect = Effect::Write;
        definition.request.repeat = repeat;
        if let Some(key) = key {
            request.headers_mut().insert("idempotency-key", key.parse().unwrap());
        }
        let connection = connect(api.upstream().clock(hasty().0));
        connection.fetch(&definition, request, &Caller::default(), &mut 0).await.unwrap();
        assert_eq!(api.header("idempotency-key"), vec![key.unwrap_or("-"); requests], "{line}");
    }
}

#[tokio::test]
async fn a_failure_to_connect_after_a_request_arrived_leaves_the_outcome_unknown() {
    let firsts: [(fn() -> Response, _, _); 3] = [
        (|| status(504).into_response(), Repeat::Always, "outcome is unknown"),
        (|| redirect(307, "/next"), Repeat::Never, "outcome is unknown"),
        (|| status(429).into_response(), Repeat::Never, "Nothing was sent"),
    ];
    for (first, repeat, expected) in firsts {
        let requests = Arc::new(AtomicUsize::new(0));
        let client = tower::service_fn(move |_| {
            let refused = Error::Connect { host: "api.invalid".into(), cause: "refused".into() };
            let is_first = requests.fetch_add(1, Relaxed) == 0;
            async move { if is_first { Ok(first()) } else { Err(refused) } }
        });
        let upstream = Upstream::through(client).base_url("http://api.invalid").clock(hasty().0);
        let (mut definition, request) = operation("DELETE /");
        definition.request.repeat = repeat;
        let outcome =
            connect(upstream).fetch(&definition, request, &Caller::default(), &mut 0).await;
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains("could not connect") && error.contains(expected), "{error}");
        assert_ne!(error.contains("unknown"), error.contains("Nothing was sent"), "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_that_times_out_has_an_unknown_outcome() {
    let silent = tower::service_fn(|_| std::future::pending::<Result<Response, Infallible>>());
    let connection = connect(Upstream::in_process(silent));
    let timeout = Error::Timeout(Duration::from_secs(50));
    assert_eq!(send(&connection, "GET /").await.unwrap_err(), timeout);
    assert_eq!(
        send(&connection, "PUT /").await.unwrap_err(),
        Error::OutcomeUnknown(timeout.into())
    );
}

/// Starts an API that answers the first request on each connection, with `header`, and closes the
/// connection when a second has arrived.
async fn one_request_a_connection(header: &'static str) -> (Upstream, Arc<AtomicUsize>) {
    let (listener, address) = listen().await;
    let requests = Arc::<AtomicUsize>::default();
    let count = requests.clone();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let count = count.clone();
            tokio::spawn(async move {
                let reply = format!("HTTP/1.1 204 No Content\r\n{header}\r\n\r\n");
                for reply in [reply.as_str(), ""] {
                    if stream.read(&mut [0; 4096]).await.unwrap() > 0 {
                        count.fetch_add(1, Relaxed);
                        stream.write_all(reply.as_bytes()).await.unwrap();
                    }
                }
            });
        }
    });
    (Upstream::default().base_url(format!("http://{address}")), requests)
}

#[tokio::test]
async fn a_write_that_a_reused_connection_drops_is_not_sent_again() {
    let (upstream, requests) = one_request_a_connection("connection: keep-alive").await;
    let connection = connect(upstream);
    send(&connection, "PUT /").await.unwrap();
    tokio::task::yield_now().await;
    assert!(matches!(send(&connection, "PUT /").await, Err(Error::OutcomeUnknown(_))));
    assert_eq!(requests.load(Relaxed), 2);
}

#[tokio::test]
async fn a_connection_is_not_reused_close_to_its_keep_alive_timeout() {
    for (header, idle) in [("keep-alive: timeout=0", 0), ("Keep-Alive: max=9, Timeout=1", 550)] {
        let connection = connect(one_request_a_connection(header).await.0);
        // The first reply tells the timeout, and the second leaves a connection in the pool.
        for idle in [0, idle, 0] {
            assert_eq!(send(&connection, "POST /").await.unwrap().status(), 204);
            tokio::time::sleep(Duration::from_millis(idle)).await;
        }
    }
}
