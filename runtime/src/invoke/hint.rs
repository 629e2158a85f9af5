//! What to do about a response that is an error.

use http::header::{LOCATION, RETRY_AFTER};
use http::response::Parts;

use super::Call;
use crate::catalogue::Effect;
use crate::error::ApiFailure;
use crate::text::clip;
use crate::upstream::OutcomeUnknown;

const OUTCOME_UNKNOWN: &str = "The outcome is unknown: the API may have made the change. Check \
                               whether it did before you try again.";

pub fn hint(response: &Parts, failure: ApiFailure, call: &Call<'_>) -> Option<String> {
    let header = |name| Some(clip(response.headers.get(name)?.to_str().ok()?, 500));
    let status = response.status.as_u16();
    let is_read = call.effect() == Effect::Read;
    let is_unreadable = matches!(failure, ApiFailure::Truncated | ApiFailure::Html);
    if response.extensions.get::<OutcomeUnknown>().is_some() || (is_unreadable && !is_read) {
        return Some(OUTCOME_UNKNOWN.to_owned());
    }
    // An API with an envelope or a login page reports a missing credential under 200, too.
    let connection = &call.entry.backend.connection;
    if matches!(status, 200 | 401 | 403 | 404)
        && failure != ApiFailure::Truncated
        && let Some(hint) = connection.credential_hint(call.definition(), &call.context.caller)
    {
        return Some(hint);
    }
    if let Some(wait) = header(RETRY_AFTER) {
        return Some(format!("Wait before you try again (Retry-After: {wait})."));
    }
    let hint = match status {
        _ if failure == ApiFailure::Truncated => "Try again, or ask for less at once.",
        _ if failure == ApiFailure::Html => {
            "That is often a login page or a wrong base URL. Tell the user; another try won't help."
        }
        300..400 => {
            return header(LOCATION)
                .map(|to| format!("It points to {to}, which was not followed."));
        }
        400 | 422 => "Change the arguments as the API says; the same call would fail again.",
        401 => "The API didn't accept the credential. Tell the user; another try won't help.",
        403 => "The credential may lack the permission for this, or a quota may be used up.",
        404 | 410 => {
            "Check the ids, with a tool that lists them. The credential may also lack access."
        }
        409 | 412 => "This conflicts with the present state. Read that before you try again.",
        413 => "Send less at once.",
        429 => "Too many calls: wait before you try again.",
        500.. if is_read => "The API itself failed. Try again later.",
        500.. => OUTCOME_UNKNOWN,
        _ => return None,
    };
    Some(hint.to_owned())
}
