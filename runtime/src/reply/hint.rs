//! What to do about a failed call.

use bytes::Bytes;
use http::header::{LOCATION, RETRY_AFTER};

use super::Source;
use crate::catalogue::Effect;
use crate::text::clip;

pub fn hint(response: &http::Response<Bytes>, source: &Source<'_>) -> Option<String> {
    let header = |name| Some(clip(response.headers().get(name)?.to_str().ok()?, 500));
    let status = response.status().as_u16();
    // An API with an envelope reports a missing credential under 200, too.
    if matches!(status, 200 | 401 | 403 | 404)
        && let Some(hint) =
            source.backend.connection.credential_hint(source.definition, source.caller)
    {
        return Some(hint);
    }
    if let Some(wait) = header(RETRY_AFTER) {
        return Some(format!("Wait before you try again (Retry-After: {wait})."));
    }
    let hint = match status {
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
        500.. if source.definition.effect == Effect::Read => {
            "The API itself failed. Try again later."
        }
        500.. => "The API itself failed, and may have made the change. Check before you try again.",
        _ => return None,
    };
    Some(hint.to_owned())
}
