//! The framing of a multipart body (RFC 7578).

use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Hash)]
pub(super) struct Part {
    pub name: String,
    pub filename: Option<String>,
    pub media_type: Option<&'static str>,
    pub content: Vec<u8>,
}

impl Part {
    pub fn new(name: &str, media_type: Option<&'static str>, content: impl Into<Vec<u8>>) -> Self {
        Self { name: name.to_owned(), filename: None, media_type, content: content.into() }
    }
}

/// The media type with its boundary, and the body.
pub(super) fn encode(media_type: &str, parts: &[Part]) -> (String, Vec<u8>) {
    // No part can hold its own hash, and the same arguments give the same request.
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    let boundary = format!("toolmill-{:016x}", hasher.finish());

    // Fields go before files: APIs that stream an upload want to know about it first.
    let (files, fields): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.filename.is_some());
    let mut body = Vec::new();
    for part in fields.into_iter().chain(files) {
        let name = quoted(&part.name);
        let mut head = format!("--{boundary}\r\nContent-Disposition: form-data; name={name}");
        if let Some(filename) = &part.filename {
            head += &format!("; filename={}", quoted(filename));
        }
        if let Some(media_type) = part.media_type {
            head += &format!("\r\nContent-Type: {media_type}");
        }
        for piece in [head.as_bytes(), b"\r\n\r\n", &part.content, b"\r\n"] {
            body.extend_from_slice(piece);
        }
    }
    body.extend_from_slice(format!("--{boundary}--\r\n").as_bytes());
    (format!("{media_type}; boundary={boundary}"), body)
}

/// Escapes as browsers do, and a backslash too, which some parsers read as an escape.
fn quoted(text: &str) -> String {
    let escapes = [('"', "%22"), ('\\', "%5C"), ('\r', "%0D"), ('\n', "%0A")];
    let escaped = escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(*from, to));
    format!("\"{escaped}\"")
}
