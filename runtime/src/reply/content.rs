//! What a response's body holds.

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use http::HeaderMap;
use http::header::CONTENT_TYPE;
use serde::de::IgnoredAny;

use super::{fit, fit_text};
use crate::json;
use crate::media::Syntax;
use crate::text::clip;

/// A decoded body.
#[derive(Clone, Debug, Default)]
pub enum Content {
    #[default]
    Empty,
    /// Valid, and without whitespace.
    Json(String),
    Text(String),
    Binary {
        media_type: String,
        bytes: Bytes,
    },
}

impl Content {
    /// Decodes a body by its declared charset. Many APIs mislabel JSON and images, so the bytes
    /// decide whether it is one of those.
    pub fn decode(headers: &HeaderMap, body: &Bytes) -> Self {
        let label = content_type(headers).parse::<mime::Mime>().ok();
        let charset = label.as_ref().and_then(|label| label.get_param(mime::CHARSET));
        let encoding = charset.and_then(|name| Encoding::for_label(name.as_str().as_bytes()));
        let (text, _, is_malformed) = encoding.unwrap_or(UTF_8).decode(body);

        let media_type = label.as_ref().map_or("", mime::Mime::essence_str);
        let syntax = Syntax::of(media_type);
        let is_labelled_text = media_type.starts_with("text/") || syntax != Syntax::Other;
        let has_nul = text.contains('\0');
        if is_malformed || has_nul || media_type == "application/pdf" {
            let sniffed =
                infer::get(body).filter(|kind| kind.matcher_type() != infer::MatcherType::Text);
            if has_nul || !is_labelled_text || sniffed.is_some() {
                let media_type = sniffed.map_or(media_type, |kind| kind.mime_type()).to_owned();
                return Self::Binary { media_type, bytes: body.clone() };
            }
        }
        // A file that is served as text keeps its layout, for a model that will edit it.
        let is_one_object =
            text.trim_start().starts_with(['{', '[']) && !text.trim_end().contains('\n');
        let may_be_json =
            syntax == Syntax::Json || !media_type.starts_with("text/") || is_one_object;
        match may_be_json.then(|| json::compact(&text)).flatten() {
            Some(json) => Self::Json(json),
            None if text.is_empty() => Self::Empty,
            None => Self::Text(text.into_owned()),
        }
    }

    /// Returns whether this is the start of JSON whose end is missing.
    pub fn is_truncated_json(&self) -> bool {
        let Self::Text(text) = self else { return false };
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        text.trim_start().starts_with(['{', '['])
            && values.find_map(Result::err).is_some_and(|error| error.is_eof())
    }

    /// Returns the content as text of at most `bytes`, or a description of it.
    pub fn summary(&self, bytes: usize) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Json(json) => fit(json, bytes).json,
            Self::Text(text) => fit_text(text.trim(), bytes),
            Self::Binary { media_type, bytes } => {
                let media_type = if media_type.is_empty() { "unknown type" } else { media_type };
                let media_type = clip(media_type, 100);
                format!("Binary content ({media_type}, {} bytes), which is not shown.", bytes.len())
            }
        }
    }
}

/// Returns the syntax that a response's `Content-Type` declares.
pub fn syntax_of(headers: &HeaderMap) -> Syntax {
    Syntax::of(content_type(headers))
}

fn content_type(headers: &HeaderMap) -> &str {
    headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
