//! Reading an outcome into a Rust type.

use serde::de::{DeserializeOwned, Error, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::Value;

use crate::error::CallError;
use crate::invoke::Outcome;
use crate::reply::Content;

pub fn decode<T: DeserializeOwned>(tool: &'static str, outcome: &Outcome) -> Result<T, CallError> {
    let from_text = |text: &str| T::deserialize(Value::from(text));
    let whole = |source, body| CallError::Reply { tool, path: ".".to_owned(), source, body };
    match &outcome.content {
        Content::Json(json) => from_json(tool, json).or_else(|error| {
            outcome.verbatim.as_deref().and_then(|text| from_text(text).ok()).ok_or(error)
        }),
        // Text in quotes is that text, and not a JSON string.
        Content::Text(text) if text.starts_with('"') => {
            from_text(text).or_else(|_| from_json(tool, text))
        }
        Content::Text(text) => {
            from_json(tool, text).or_else(|error| from_text(text).or(Err(error)))
        }
        Content::Empty => from_json(tool, "null").or_else(|error| from_text("").or(Err(error))),
        binary => T::deserialize(Undecodable).map_err(|source| whole(source, binary.summary(0))),
    }
}

pub fn from_json<T: DeserializeOwned>(tool: &'static str, json: &str) -> Result<T, CallError> {
    serde_json::from_str(json).map_err(|source| {
        // Tracking the path is slow, so it is left to a second pass.
        let tracked =
            serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(json));
        let path = tracked.err().map_or_else(|| ".".to_owned(), |error| error.path().to_string());
        CallError::Reply { tool, path, source, body: json.to_owned() }
    })
}

/// A reply that can only be ignored.
struct Undecodable;

impl<'de> Deserializer<'de> for Undecodable {
    type Error = serde_json::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(Self::Error::custom("it is binary, so it needs `Client::download`"))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier
    }
}
