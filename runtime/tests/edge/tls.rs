//! TLS: private CAs, HTTP/2 and client certificates.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use axum::response::IntoResponse;
use bytes::Bytes;
use toolmill_runtime::gate::{Access, Gate};
use toolmill_runtime::upstream::{Error, SetupError, Upstream};

use crate::certificates::Identity;
use crate::support::*;

#[tokio::test]
async fn a_private_ca_is_trusted_only_when_it_is_named() {
    let api = Scripted::agreeable().await;
    let server = Identity::new();
    let url = server.in_front_of(&api.url, None).await;
    let upstream = Upstream::default().base_url(url).retries(0);
    let error = send(&connect(upstream.clone()), "GET /").await.unwrap_err().to_string();
    assert!(error.contains("certificate") && api.seen().is_empty(), "{error}");
    let reply = send(&connect(upstream.ca_file(server.cert_file())), "GET /").await;
    assert_eq!(reply.unwrap().body(), "fine");
}

#[tokio::test]
async fn a_client_certificate_opens_the_api_and_follows_no_redirect() {
    let server = Identity::new();
    let client = Identity::new();
    let other = Scripted::agreeable().await;
    let other_url = server.in_front_of(&other.url, Some(&client)).await;
    let api = Scripted::start(move |seen, _| match seen.uri().path() {
        "/away" => redirect(302, &other_url),
        _ => "fine".into_response(),
    })
    .await;
    let url = server.in_front_of(&api.url, Some(&client)).await;
    let upstream = Upstream::default().base_url(url).ca_file(server.cert_file()).retries(0);
    assert!(send(&connect(upstream.clone()), "GET /").await.is_err() && api.seen().is_empty());

    for upstream in [
        upstream.clone().client_cert(client.cert_file()).client_key(client.key_file()),
        upstream.client_cert(client.combined_file()),
    ] {
        let connection = connect(upstream);
        assert_eq!(send(&connection, "GET /").await.unwrap().body(), "fine");
        assert!(send(&connection, "GET /away").await.is_err() && other.seen().is_empty());
    }
}

#[test]
fn a_client_certificate_needs_its_own_key_and_callers_who_authenticate() {
    let client = Identity::new();
    let stranger = Identity::new();
    let upstream = Upstream::default().base_url("https://localhost");
    let with_cert = upstream.clone().client_cert(client.cert_file());
    for (upstream, expected) in [
        (with_cert.clone(), "holds no PEM private key"),
        (with_cert.clone().client_key(stranger.key_file()), "holds no usable key"),
        (upstream.client_key(client.key_file()), "needs a client certificate"),
    ] {
        let error = notes(upstream).build().unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    let server = notes(with_cert.client_key(client.key_file())).build().unwrap();
    let refused = server.mount(Gate::new(Access::forward_keys(), Gate::LOOPBACK));
    assert!(matches!(refused, Err(SetupError::UnguardedCredential)));
}

/// What an HTTP/2 server does with a request, given how many came before it.
type Script = fn(usize, h2::server::SendResponse<Bytes>) -> Result<(), h2::Reason>;

/// Starts an HTTP/2 server, which sends GOAWAY when its script fails, and counts its requests.
async fn http2_api(script: Script) -> (Upstream, Arc<AtomicUsize>, Identity) {
    let server = Identity::new();
    let acceptor = server.acceptor(None, b"h2");
    let (listener, address) = listen().await;
    let requests = Arc::<AtomicUsize>::default();
    let count = requests.clone();
    let serve = move |stream| {
        let acceptor = acceptor.clone();
        let count = count.clone();
        async move {
            let stream = acceptor.accept(stream).await.ok()?;
            let mut connection = h2::server::handshake(stream).await.ok()?;
            while let Some(Ok((_, reply))) = connection.accept().await {
                if let Err(reason) = script(count.fetch_add(1, Relaxed), reply) {
                    connection.abrupt_shutdown(reason);
                }
            }
            Some(())
        }
    };
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(serve(stream));
        }
    });
    let upstream = Upstream::default().base_url(format!("https://{address}")).clock(hasty().0);
    (upstream.ca_file(server.cert_file()), requests, server)
}

fn answer(mut reply: h2::server::SendResponse<Bytes>, body: Bytes) {
    let head = http::Response::builder().header("content-length", body.len()).body(());
    reply.send_response(head.unwrap(), false).unwrap().send_data(body, true).unwrap();
}

#[tokio::test]
async fn http2_replies_that_wait_for_memory_do_not_stall_the_others() {
    static LARGE: [u8; 600_000] = [b'a'; 600_000];
    let (upstream, _, _server) = http2_api(|_, reply| {
        answer(reply, Bytes::from_static(&LARGE));
        Ok(())
    })
    .await;
    let connection = connect(upstream.max_reply_bytes(LARGE.len()));
    let calls = (0..24).map(|_| async {
        let reply = send(&connection, "GET /").await.unwrap();
        assert_eq!((reply.version(), reply.body().len()), (http::Version::HTTP_2, LARGE.len()));
    });
    futures_util::future::join_all(calls).await;
}

#[tokio::test]
async fn a_write_over_http2_is_sent_again_only_if_it_was_refused_unread() {
    let (upstream, requests, _server) = http2_api(|earlier, mut reply| {
        match earlier {
            0 => reply.send_reset(h2::Reason::REFUSED_STREAM),
            1 => answer(reply, "fine".into()),
            2 => reply.send_reset(h2::Reason::INTERNAL_ERROR),
            _ => {
                // Dropping it would reset the stream ahead of the GOAWAY.
                std::mem::forget(reply);
                return Err(h2::Reason::NO_ERROR);
            }
        }
        Ok(())
    })
    .await;
    let connection = connect(upstream);
    assert_eq!(send(&connection, "POST /").await.unwrap().body(), "fine");
    for sent in [3, 4] {
        assert!(matches!(send(&connection, "POST /").await, Err(Error::OutcomeUnknown(_))));
        assert_eq!(requests.load(Relaxed), sent);
    }
}
