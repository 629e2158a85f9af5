//! Which failures are worth another try, and after how long.

use std::time::{Duration, UNIX_EPOCH};

use bytes::Bytes;
use http::header::RETRY_AFTER;
use http::{Request, Response, StatusCode};

use super::Error;
use crate::catalogue::{Definition, Repeat};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// Beyond this the model is better off knowing than waiting.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Returns whether sending the request twice does no more than sending it once.
pub(super) fn is_idempotent(definition: &Definition, request: &Request<Bytes>) -> bool {
    match &definition.request.repeat {
        Repeat::Never => false,
        Repeat::Always => true,
        Repeat::WithKey(header) => request.headers().get(header).is_some_and(|key| !key.is_empty()),
    }
}

/// Returns how long to wait before trying again, or `None` if the failure isn't a passing one.
pub(super) fn pause<B>(
    outcome: Result<&Response<B>, &Error>,
    retries_so_far: u32,
) -> Option<Duration> {
    let is_transient = match outcome.map(Response::status) {
        Ok(StatusCode::NOT_IMPLEMENTED | StatusCode::HTTP_VERSION_NOT_SUPPORTED) => false,
        Ok(status) => status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error(),
        Err(error) => matches!(error, Error::Connect { .. } | Error::Broken { .. }),
    };
    if !is_transient {
        return None;
    }
    let backoff = (FIRST_PAUSE * (1 << retries_so_far.min(8))).min(LONGEST_PAUSE);
    let jitter = backoff.mul_f64(fastrand::Rng::with_seed(now().as_nanos() as u64).f64() / 2.0);
    match outcome.ok().and_then(retry_after) {
        Some(asked) => (asked <= LONGEST_PAUSE).then(|| asked + jitter),
        None => Some(backoff - jitter),
    }
}

fn retry_after<B>(reply: &Response<B>) -> Option<Duration> {
    let text = reply.headers().get(RETRY_AFTER)?.to_str().ok()?;
    if let Ok(seconds) = text.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = httpdate::parse_http_date(text).ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(date.saturating_sub(now()))
}

fn now() -> Duration {
    web_time::UNIX_EPOCH.elapsed().unwrap_or_default()
}
