//! The headers that a request gets if it doesn't set them.

use http::header::{ACCEPT_ENCODING, USER_AGENT};
use http::{HeaderMap, HeaderName, HeaderValue};

use super::SetupError;
use crate::catalogue::Catalogue;

pub(super) const DEFAULT_USER_AGENT: HeaderValue =
    HeaderValue::from_static(concat!("toolmill/", env!("CARGO_PKG_VERSION")));

const JSON_FIRST: HeaderValue = HeaderValue::from_static("application/json, */*;q=0.8");

/// Returns the default headers of every request to the API.
pub(super) fn defaults(
    catalogue: &Catalogue,
    is_in_process: bool,
) -> Result<HeaderMap, SetupError> {
    let mut headers = HeaderMap::new();
    headers.insert(USER_AGENT, DEFAULT_USER_AGENT);
    if !is_in_process {
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
    }
    for (name, value) in &catalogue.headers {
        let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value))
        else {
            return Err(SetupError::invalid(format!("the header {name:?}"), "can't be sent"));
        };
        headers.insert(name, value);
    }
    Ok(headers)
}

/// Returns `Accept` for an operation that declares `media_types`: those that are JSON, or failing
/// that all of them. Any other type comes second, since specs often leave out that of errors.
pub(super) fn accept(media_types: &[String]) -> HeaderValue {
    let is_json = |media_type: &&str| {
        let essence = media_type.split(';').next().unwrap_or_default().trim();
        essence.ends_with("/json") || essence.ends_with("+json")
    };
    let declared = || media_types.iter().map(String::as_str).filter(|name| *name != "*/*");
    if declared().next().is_none() || declared().any(|name| name == "application/json") {
        return JSON_FIRST;
    }
    let has_json = declared().any(|name| is_json(&name));
    let preferred: Vec<_> = declared().filter(|name| !has_json || is_json(name)).collect();
    format!("{}, */*;q=0.8", preferred.join(", ")).try_into().unwrap_or(JSON_FIRST)
}
