//! The HTTP server: accepting connections, routing, and graceful shutdown.

use std::convert::Infallible;
use std::iter;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use http::header::CONNECTION;
use http::uri::Authority;
use http::{HeaderValue, Request, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::Failure;
use super::shutdown::{POLL_INTERVAL, Shutdown};
use crate::mount::{Mount, OAUTH_METADATA_PATH, Response, text};

/// Longer than load balancers keep an idle connection, so that they are the ones to close it.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
/// How long open connections still take requests after the signal. Closing one at once would lose
/// a request that is already on its way, and no proxy sends a POST twice.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);
/// The most that hyper buffers for a connection, and so the largest request head.
const MAX_CONNECTION_BUFFER: usize = 64 << 10;

struct Router {
    mount: Mount,
    is_closing: AtomicBool,
    /// Each open connection holds a receiver. A message tells them all to close.
    connections: watch::Sender<()>,
}

pub async fn serve(
    mount: Mount,
    address: &Authority,
    mut shutdown: Shutdown,
) -> Result<(), Failure> {
    let cannot_listen = |error| Failure::Run(format!("can't listen on {address}: {error}"));
    let listener = TcpListener::bind(address.as_str()).await.map_err(cannot_listen)?;
    let url = format!("http://{}/mcp", listener.local_addr().map_err(cannot_listen)?);
    tracing::info!(target: "toolmill", %url, "listening");

    let router = Arc::new(Router {
        mount,
        is_closing: AtomicBool::new(false),
        connections: watch::Sender::new(()),
    });
    loop {
        tokio::select! {
            () = shutdown.signal() => break,
            accepted = listener.accept() => match accepted {
                Ok((stream, peer)) => router.serve_connection(stream, peer),
                // As when file descriptors run out, which passes as calls end.
                Err(error) => {
                    tracing::warn!(target: "toolmill", %error, "can't accept a connection");
                    sleep(ACCEPT_RETRY_DELAY).await;
                }
            },
        }
    }

    // Closing the listener would reset the connections that are waiting in its queue.
    let listener = listener.into_std().map_err(Failure::run)?;
    let waiting: Vec<_> = iter::from_fn(|| listener.accept().ok()).collect();
    drop(listener);
    for (stream, peer) in waiting {
        let stream = stream.set_nonblocking(true).and_then(|()| TcpStream::from_std(stream));
        router.serve_connection(stream.map_err(Failure::run)?, peer);
    }
    router.is_closing.store(true, Relaxed);
    tracing::info!(target: "toolmill", connections = router.connections.receiver_count(), "stopping");
    shutdown.finish(router.drain()).await
}

impl Router {
    fn serve_connection(self: &Arc<Self>, stream: TcpStream, peer: SocketAddr) {
        let router = self.clone();
        let has_had_request = Arc::new(AtomicBool::new(false));
        let on_request = has_had_request.clone();
        let service = service_fn(move |mut request: Request<Incoming>| {
            // The gate tells callers who have no other identity apart by this.
            request.extensions_mut().insert(peer);
            on_request.store(true, Relaxed);
            router.clone().respond(request)
        });
        // This fails only on a connection that has already gone.
        let _ = stream.set_nodelay(true);
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(IDLE_TIMEOUT)
            .max_buf_size(MAX_CONNECTION_BUFFER)
            .serve_connection(TokioIo::new(stream), service);
        let mut close = self.connections.subscribe();
        tokio::spawn(async move {
            let mut connection = pin!(connection);
            tokio::select! {
                _ = connection.as_mut() => return,
                _ = close.changed() => {}
            }
            // hyper would wait for the rest of a connection's first request head.
            if has_had_request.load(Relaxed) {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        });
    }

    async fn respond(self: Arc<Self>, request: Request<Incoming>) -> Result<Response, Infallible> {
        let path = request.uri().path();
        let is_mounted = matches!(path, "/mcp" | "/mcp/" | "/mcp/tools.json")
            || path.starts_with(OAUTH_METADATA_PATH);
        let mut response = match path {
            _ if is_mounted => self.mount.respond(request).await,
            "/healthz" => text(StatusCode::OK, "ok\n"),
            _ => text(StatusCode::NOT_FOUND, "MCP is at /mcp.\n"),
        };
        if self.is_closing.load(Relaxed) {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        Ok(response)
    }

    /// Waits until the calls in flight have been answered and every connection is closed.
    async fn drain(&self) {
        let started = Instant::now();
        while self.connections.receiver_count() > 0 && started.elapsed() < SHUTDOWN_GRACE {
            sleep(POLL_INTERVAL).await;
        }
        self.mount.stop_reading_bodies();
        self.connections.send_replace(());
        self.connections.closed().await;
    }
}
