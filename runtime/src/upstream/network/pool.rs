//! Keeps connections open between calls, for less long than the server does.
//!
//! A write on a connection that the server is just closing has an unknown outcome. hyper itself
//! retries only a request of which it has written nothing.

use std::error::Error as _;
use std::iter::successors;
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use bytes::Bytes;
use futures_util::TryStreamExt;
use http::{HeaderMap, Request, Response};
use http_body::Frame;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Either, Full, StreamBody};
use hyper::body::Incoming;
use hyper_util::client::legacy::{self, Client};
use hyper_util::rt::{TokioExecutor, TokioTimer};

use super::connector::Connector;
use crate::upstream::Error;
use crate::upstream::error::root_cause;

/// Under the minute after which many load balancers drop an idle connection without a word.
const MAX_IDLE: Duration = Duration::from_secs(30);
/// How long before the server's own timeout an idle connection is given up, at most.
const IDLE_MARGIN: Duration = Duration::from_secs(1);
/// How much of an HTTP/1 reply is read at once, which also limits its headers. Every reply that
/// waits for memory holds two such buffers.
const READ_BUFFER: usize = 128 << 10;
/// How much of an HTTP/2 reply may arrive before it is read.
const STREAM_WINDOW: u32 = 512 << 10;
/// Room for every stream's window, so that replies which wait for memory can't stall the others.
const CONNECTION_WINDOW: u32 = 1 << 30;
/// Calls share one HTTP/2 connection, so a dead one must be found out.
const PING_INTERVAL: Duration = Duration::from_secs(20);

type RequestBody = Either<Full<Bytes>, UnsyncBoxBody<Bytes, std::io::Error>>;

pub(super) struct Pool {
    connector: Connector,
    current: RwLock<Current>,
}

struct Current {
    client: Client<Connector, RequestBody>,
    max_idle: Duration,
}

impl Pool {
    pub(super) fn new(connector: Connector) -> Self {
        Self { current: Current::new(&connector, MAX_IDLE).into(), connector }
    }

    pub(super) async fn send(
        &self,
        mut request: Request<Full<Bytes>>,
    ) -> Result<Response<Incoming>, Error> {
        self.connector.proxies.authorize(&mut request);
        let streamed = request.extensions_mut().remove::<crate::upstream::StreamedBody>();
        let request = request.map(|whole| match streamed {
            Some(body) => {
                Either::Right(StreamBody::new(body.open().map_ok(Frame::data)).boxed_unsync())
            }
            None => Either::Left(whole),
        });
        let authority = request.uri().authority().cloned();
        let sending =
            self.current.read().unwrap_or_else(PoisonError::into_inner).client.request(request);
        let response = sending.await.map_err(|error| match authority {
            Some(host) if was_not_delivered(&error) => {
                Error::Connect { host: host.to_string(), cause: root_cause(&error) }
            }
            _ => Error::Broken { cause: root_cause(&error) },
        })?;
        if let Some(timeout) = keep_alive_timeout(response.headers()) {
            self.limit_idle_time(timeout - IDLE_MARGIN.min(timeout / 2));
        }
        Ok(response)
    }

    /// Replaces the client, since hyper can't change the idle time of one that is built.
    fn limit_idle_time(&self, max_idle: Duration) {
        let mut current = self.current.write().unwrap_or_else(PoisonError::into_inner);
        if max_idle < current.max_idle {
            *current = Current::new(&self.connector, max_idle);
        }
    }
}

impl Current {
    fn new(connector: &Connector, max_idle: Duration) -> Self {
        let client = Client::builder(TokioExecutor::new())
            .timer(TokioTimer::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(max_idle)
            .pool_max_idle_per_host(if max_idle.is_zero() { 0 } else { usize::MAX })
            .http1_max_buf_size(READ_BUFFER)
            .http2_initial_stream_window_size(STREAM_WINDOW)
            .http2_initial_connection_window_size(CONNECTION_WINDOW)
            .http2_keep_alive_interval(PING_INTERVAL)
            .build(connector.clone());
        Self { client, max_idle }
    }
}

/// Returns the time in `Keep-Alive: timeout=5, max=100`.
fn keep_alive_timeout(headers: &HeaderMap) -> Option<Duration> {
    let parameters = headers.get("keep-alive")?.to_str().ok()?.split(',');
    let (_, seconds) = parameters
        .filter_map(|parameter| parameter.split_once('='))
        .find(|(name, _)| name.trim().eq_ignore_ascii_case("timeout"))?;
    seconds.trim().parse().ok().map(Duration::from_secs)
}

/// Returns whether the server can't have acted on the request: there was no connection, or HTTP/2
/// turned the request away unread (RFC 9113, section 8.7).
fn was_not_delivered(error: &legacy::Error) -> bool {
    let was_refused = |error: &h2::Error| match error.reason() {
        Some(h2::Reason::REFUSED_STREAM) => error.is_remote() && error.is_reset(),
        Some(h2::Reason::NO_ERROR) => error.is_remote() && error.is_go_away(),
        _ => false,
    };
    let mut causes = successors(error.source(), |&cause| cause.source());
    error.is_connect() || causes.any(|cause| cause.downcast_ref().is_some_and(was_refused))
}
