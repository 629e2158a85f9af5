//! Which failures are worth another try, and after how long.

use std::time::{Duration, UNIX_EPOCH};

use bytes::Bytes;
use http::header::RETRY_AFTER;
use http::{Method, Response, StatusCode};

use super::Error;
use crate::catalogue::{Definition, Effect};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// Beyond this the model is better off knowing than waiting.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Whether sending the request twice does no more than sending it once.
pub(super) fn is_repeatable(method: &Method, definition: &Definition) -> bool {
    // Some APIs change things by GET, and then the method promises nothing.
    let keeps_promise = if method.is_safe() || method == "QUERY" {
        definition.effect == Effect::Read
    } else {
        method.is_idempotent()
    };
    keeps_promise && definition.annotations.idempotent_hint != Some(false)
}

/// How long to wait before trying again, or `None` if this outcome stands.
pub(super) fn pause(
    outcome: &Result<Response<Bytes>, Error>,
    is_repeatable: bool,
    retries_so_far: u32,
) -> Option<Duration> {
    let may_pass = match outcome.as_ref().map(Response::status) {
        Ok(StatusCode::TOO_MANY_REQUESTS) | Err(Error::Connect { .. }) => true,
        Ok(StatusCode::NOT_IMPLEMENTED | StatusCode::HTTP_VERSION_NOT_SUPPORTED) => false,
        Ok(status) => is_repeatable && status.is_server_error(),
        Err(error) => is_repeatable && matches!(error, Error::Broken(_)),
    };
    if !may_pass {
        return None;
    }
    let backoff = (FIRST_PAUSE * (1 << retries_so_far.min(8))).min(LONGEST_PAUSE);
    let jitter = backoff.mul_f64(fastrand::Rng::with_seed(now().as_nanos() as u64).f64() / 2.0);
    match outcome.as_ref().ok().and_then(retry_after) {
        Some(asked) => (asked <= LONGEST_PAUSE).then(|| asked + jitter),
        None => Some(backoff - jitter),
    }
}

fn retry_after(reply: &Response<Bytes>) -> Option<Duration> {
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
