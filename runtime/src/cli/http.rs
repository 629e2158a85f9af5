//! Serving over HTTP until a signal, and then until the calls in flight have ended.

use std::convert::Infallible;
use std::io;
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
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{Instant, sleep};

use super::Failure;
use crate::mount::{Mount, OAUTH_METADATA_PATH, Response, text};

/// Longer than load balancers keep an idle connection, so that they are the ones to close it.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
/// How long open connections still take requests after the signal. Closing one at once would lose
/// a request that is already on its way, and no proxy sends a POST twice.
const LAST_ORDERS: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(20);

struct Site {
    mount: Mount,
    is_closing: AtomicBool,
}

pub async fn serve(mount: Mount, address: &Authority) -> Result<(), Failure> {
    let cannot_listen = |error| Failure::Run(format!("can't listen on {address}: {error}"));
    let mut stop = pin!(stop_signal().map_err(Failure::run)?);
    let listener = TcpListener::bind(address.as_str()).await.map_err(cannot_listen)?;
    let url = format!("http://{}/mcp", listener.local_addr().map_err(cannot_listen)?);
    tracing::info!(target: "toolmill", %url, "listening");

    let site = Arc::new(Site { mount, is_closing: AtomicBool::new(false) });
    let connections = GracefulShutdown::new();
    loop {
        tokio::select! {
            () = &mut stop => break,
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => site.attend(stream, &connections),
                // As when file descriptors run out, which passes as calls end.
                Err(error) => {
                    tracing::warn!(target: "toolmill", %error, "can't accept a connection");
                    sleep(5 * TICK).await;
                }
            },
        }
    }

    // Closing the listener would reset the connections that are waiting in its queue.
    let listener = listener.into_std().map_err(Failure::run)?;
    let waiting: Vec<_> = listener.incoming().map_while(Result::ok).collect();
    drop(listener);
    for stream in waiting {
        let stream = stream.set_nonblocking(true).and_then(|()| TcpStream::from_std(stream));
        site.attend(stream.map_err(Failure::run)?, &connections);
    }
    site.is_closing.store(true, Relaxed);
    tracing::info!(target: "toolmill", connections = connections.count(), "stopping");
    let second_signal = stop_signal().map_err(Failure::run)?;
    tokio::select! {
        () = drain(connections) => Ok(()),
        () = second_signal => Err(Failure::run("stopped with calls in flight")),
    }
}

impl Site {
    fn attend(self: &Arc<Self>, stream: TcpStream, connections: &GracefulShutdown) {
        let site = self.clone();
        let service = service_fn(move |request| site.clone().respond(request));
        // This fails only on a connection that has already gone.
        let _ = stream.set_nodelay(true);
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(IDLE_TIMEOUT)
            .serve_connection(TokioIo::new(stream), service);
        tokio::spawn(connections.watch(connection));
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
}

async fn drain(connections: GracefulShutdown) {
    let started = Instant::now();
    while connections.count() > 0 && started.elapsed() < LAST_ORDERS {
        sleep(TICK).await;
    }
    connections.shutdown().await;
}

/// Starts to listen at once, so that no signal falls between here and the first poll.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
