//! A request as text, for someone to read before it is sent.

use bytes::Bytes;
use http::Request;

use super::secret::MASK;

/// Returns `request` as text. Sensitive headers are masked, and a body that isn't text is described.
pub(super) fn render(request: &Request<Bytes>) -> String {
    let mut text = format!("{} {}", request.method(), request.uri());
    for (name, value) in request.headers() {
        let shown = String::from_utf8_lossy(value.as_bytes());
        let shown = match (value.is_sensitive(), shown.split_once(' ')) {
            (false, _) => shown.to_string(),
            (true, Some((scheme @ ("Basic" | "Bearer"), _))) => format!("{scheme} {MASK}"),
            (true, _) => MASK.to_owned(),
        };
        text += &format!("\n{name}: {shown}");
    }
    let is_printable = |body: &&str| body.chars().all(|c| !c.is_control() || c.is_whitespace());
    match str::from_utf8(request.body()).ok().filter(is_printable) {
        Some("") => text,
        Some(body) => format!("{text}\n\n{body}"),
        None => format!("{text}\n\n({} bytes that are not text)", request.body().len()),
    }
}
