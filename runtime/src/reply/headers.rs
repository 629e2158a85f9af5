//! The response headers that a model needs.

use bytes::Bytes;
use http::HeaderMap;
use http::header::{LINK, LOCATION, SET_COOKIE};

use super::Notes;

/// Where to follow up on work, and how much there is.
const ABOUT_THE_RESULT: [&str; 4] =
    ["operation-location", "x-total-count", "x-total", "content-range"];
const ABOUT_THE_NEXT_PAGE: [&str; 3] = ["x-next-page", "x-next-cursor", "x-continuation-token"];

pub(super) fn notes(response: &http::Response<Bytes>, method: &str) -> Notes {
    let headers = response.headers();
    let line = |name: &str, value: &http::HeaderValue| {
        (!value.is_empty())
            .then(|| format!("{name}: {}", String::from_utf8_lossy(value.as_bytes())))
    };
    let mut notes = Notes::default();
    // For these methods the headers are the reply.
    let wants_all = matches!(method, "HEAD" | "OPTIONS");
    for (name, value) in headers {
        match name.as_str() {
            _ if name == LOCATION => notes.always.extend(line("Location", value)),
            name if ABOUT_THE_NEXT_PAGE.contains(&name) => notes.if_whole.extend(line(name, value)),
            name if ABOUT_THE_RESULT.contains(&name) || (wants_all && name != SET_COOKIE) => {
                notes.always.extend(line(name, value));
            }
            _ => {}
        }
    }
    notes.if_whole.extend(next_page(headers).map(|url| format!("Next page: {url}")));
    notes
}

/// The target of the `Link` header whose relation is `next`.
pub fn next_page(headers: &HeaderMap) -> Option<&str> {
    let values = headers.get_all(LINK).iter().filter_map(|value| value.to_str().ok());
    // A URL may hold commas, but never `<`.
    values.flat_map(|links| links.split('<')).find_map(|link| {
        let (url, parameters) = link.split_once('>')?;
        let parameters = || parameters.split([';', ',']).filter_map(|it| it.split_once('='));
        let (_, relations) =
            parameters().find(|(name, _)| name.trim().eq_ignore_ascii_case("rel"))?;
        relations
            .split(['"', ' '])
            .any(|relation| relation.eq_ignore_ascii_case("next"))
            .then_some(url)
    })
}
