//! The response headers that a model needs.

use http::HeaderMap;

use super::note::Note;
use crate::catalogue::{Definition, is_secret_name};
use crate::secrets::Hider;
use crate::text::clip;

/// The headers that matter whether or not the spec declares them, as they are usually spelt.
const USEFUL: &[&str] = &[
    "Azure-AsyncOperation",
    "Content-Range",
    "ETag",
    "Location",
    "Operation-Location",
    "Retry-After",
    "X-Continuation-Token",
    "X-Next-Cursor",
    "X-Next-Page",
    "X-Total",
    "X-Total-Count",
];

/// Headers that specs declare, but that are meant for browsers or are dealt with already.
const USELESS_PREFIXES: &[&str] =
    &["access-control-", "content-encoding", "content-length", "content-type", "link"];

/// The ends of the names of headers that hold a credential, beside those of secret fields.
const SECRET_SUFFIXES: &[&str] =
    &["authorization", "cookie", "-jwt", "session-id", "subject-token"];

const MAX_VALUE_BYTES: usize = 2_000;

/// Returns a note for each header that is useful or declared, with any credential sealed.
pub fn notes(headers: &HeaderMap, definition: &Definition, hider: &mut Hider<'_>) -> Vec<Note> {
    // For these methods the headers are the reply.
    let wants_all = matches!(definition.request.method.as_str(), "HEAD" | "OPTIONS");
    let mut notes = Vec::new();
    for (name, value) in headers.iter().filter(|(_, value)| !value.is_empty()) {
        let name = name.as_str();
        let declared = definition.reply.headers.iter().map(String::as_str);
        let spelling =
            USEFUL.iter().copied().chain(declared).find(|known| known.eq_ignore_ascii_case(name));
        let is_useless = || USELESS_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        let spelling = match spelling {
            Some(spelling) if wants_all || !is_useless() => spelling,
            None if wants_all && name != "set-cookie" => name,
            _ => continue,
        };
        let value = String::from_utf8_lossy(value.as_bytes());
        let value = if is_secret_name(name) || SECRET_SUFFIXES.iter().any(|end| name.ends_with(end))
        {
            hider.seal_text(spelling, &value)
        } else {
            clip(&value, MAX_VALUE_BYTES).into_owned()
        };
        notes.push(Note::Header { name: spelling.to_owned(), value });
    }
    notes
}

/// Returns whether a note would lead a model to the next page.
pub fn points_to_next_page(note: &Note, definition: &Definition) -> bool {
    let Note::Header { name, .. } = note else { return false };
    let style = definition.paging.as_ref().map(|paging| &paging.style);
    name.starts_with("X-Next-")
        || name == "X-Continuation-Token"
        || matches!(style, Some(crate::catalogue::PagingStyle::Header { header }) if header.eq_ignore_ascii_case(name))
}
