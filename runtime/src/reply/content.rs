//! What a response's body holds, and whether it tells of success.

use bytes::Bytes;
use http::StatusCode;
use http::header::CONTENT_TYPE;

use super::{LONGEST_ERROR, MARK, Source, fit, hint, json, redact};
use crate::catalogue::Envelope;
use crate::client::CallError;
use crate::text::clip;

/// The formats that models can look at.
const IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

pub enum Content {
    Empty,
    /// Valid, and without whitespace.
    Json(String),
    Text(String),
    Image(&'static str, Bytes),
    /// A media type and a size.
    Binary(String, usize),
}

/// A successful reply, out of its envelope.
pub struct Opened {
    pub content: Content,
    /// The envelope's other fields, which may hold a cursor or a warning.
    pub beside: Option<String>,
}

impl Source<'_> {
    pub fn open(
        &self,
        response: &http::Response<Bytes>,
        redacted: bool,
    ) -> Result<Opened, CallError> {
        let replies = &self.backend.catalogue.replies;
        let secrets = if redacted { replies.redacted_paths(self.definition) } else { Vec::new() };
        let content = Content::of(response).redacted(&secrets);
        let unwrapped = match (&replies.envelope, &content) {
            (Some(envelope), Content::Json(json)) => unwrap(envelope, json),
            _ => Unwrapped::Whole,
        };
        let status = response.status();
        let is_fine = status.is_success() || status == StatusCode::NOT_MODIFIED;
        match unwrapped {
            Unwrapped::Whole if is_fine => Ok(Opened { content, beside: None }),
            Unwrapped::Data(data, beside) if is_fine => {
                Ok(Opened { content: Content::Json(data), beside })
            }
            _ => Err(self.failure(response, &content)),
        }
    }

    fn failure(&self, response: &http::Response<Bytes>, content: &Content) -> CallError {
        let status = response.status();
        let but = if status.is_success() { ", but reports a failure" } else { "" };
        let mut message = format!("The API answered {status}{but}.");
        let words = content.words(LONGEST_ERROR.min(self.backend.budget / 2));
        for line in
            [words].into_iter().chain(hint::hint(response, self)).filter(|it| !it.is_empty())
        {
            message = format!("{message}\n{line}");
        }
        CallError::Api { status, message }
    }
}

impl Content {
    /// The bytes decide, since many APIs mislabel them.
    fn of(response: &http::Response<Bytes>) -> Self {
        let body = response.body();
        let label = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let label = label.and_then(|it| it.split(';').next()).unwrap_or_default().trim();
        let is_labelled_text = label.starts_with("text/") || label.ends_with("json");
        let text = match str::from_utf8(body) {
            Ok(text) if !text.contains('\0') && label != "application/pdf" => text.into(),
            _ => match infer::get(body).map(|kind| kind.mime_type()) {
                Some(image) if IMAGES.contains(&image) => return Self::Image(image, body.clone()),
                _ if is_labelled_text => String::from_utf8_lossy(body),
                sniffed => return Self::Binary(sniffed.unwrap_or(label).to_owned(), body.len()),
            },
        };
        let text = text.trim_start_matches('\u{feff}');
        // A JSON file that is served as text keeps its layout, for a model that will edit it.
        let keeps_layout = label.starts_with("text/") && text.trim_end().contains('\n');
        match json::compact(text) {
            Some(json) if !keeps_layout || label.ends_with("json") => Self::Json(json),
            _ if text.is_empty() => Self::Empty,
            _ => Self::Text(text.to_owned()),
        }
    }

    fn redacted(self, paths: &[crate::path::Path]) -> Self {
        match self {
            _ if paths.is_empty() => self,
            Self::Json(json) => Self::Json(redact::redact(&json, paths)),
            Self::Text(text) => match json::compact(&text) {
                Some(json) => match redact::redact(&json, paths) {
                    redacted if redacted == json => Self::Text(text),
                    redacted => Self::Json(redacted),
                },
                None if redact::may_hold(&text, paths) => Self::Text(format!(
                    "{MARK}redacted: the reply names a secret field, but is not valid JSON]"
                )),
                None => Self::Text(text),
            },
            _ => self,
        }
    }

    /// The content, or a description of it, in at most `bytes`.
    pub fn words(&self, bytes: usize) -> String {
        let binary = |media_type: &str, size| {
            let media_type = if media_type.is_empty() { "unknown type" } else { media_type };
            format!("Binary content ({}, {size} bytes), which is not shown.", clip(media_type, 100))
        };
        match self {
            Self::Empty => String::new(),
            Self::Json(json) => fit::fit(json, bytes).json,
            Self::Text(text) => clip(text.trim(), bytes).into_owned(),
            Self::Image(media_type, image) => binary(media_type, image.len()),
            Self::Binary(media_type, size) => binary(media_type, *size),
        }
    }
}

enum Unwrapped {
    Whole,
    Data(String, Option<String>),
    Failure,
}

fn unwrap(envelope: &Envelope, reply: &str) -> Unwrapped {
    let (mut success, mut data, mut others) = (None, None, Vec::new());
    for (key, value) in json::fields(reply) {
        match json::name(key) {
            name if name == envelope.success.as_str() => success = Some(value),
            name if envelope.data.as_ref().is_some_and(|data| data.as_str() == name) => {
                data = Some(value)
            }
            _ if matches!(value, "null" | "[]" | "{}" | "\"\"") => {}
            _ => others.push((key, value)),
        }
    }
    match (success, data) {
        (Some("false"), _) => Unwrapped::Failure,
        (Some(_), Some(data)) => {
            Unwrapped::Data(data.to_owned(), (!others.is_empty()).then(|| json::object(others)))
        }
        _ => Unwrapped::Whole,
    }
}
