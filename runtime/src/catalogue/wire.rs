//! A tool's HTTP request, as the catalogue records it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::format::is_default;

/// A tool's HTTP request. The handler builds it; the fields from `body` on restate the handler so
/// that two catalogues can be compared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Wire {
    /// The method, in upper case.
    pub method: String,
    /// The path template, as the spec writes it.
    pub path: String,
    /// The operation's own base URL, in place of [`Catalogue::server`](super::Catalogue::server). One that isn't absolute
    /// is resolved against that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// Alternatives in order of preference, each naming the [credentials](super::Catalogue::credentials) that are
    /// sent together. With none, the operation takes no credential.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub credentials: Vec<Vec<String>>,
    /// Whether a write may be sent again after it may have arrived.
    #[serde(skip_serializing_if = "is_default")]
    pub repeat: Repeat,
    /// The body's media type and encodings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// Whether a flattened body is sent even when a call gives none of its fields.
    #[serde(skip_serializing_if = "is_default")]
    pub body_required: bool,
    /// Where each argument goes, such as `query page[size]`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub arguments: BTreeMap<String, String>,
    /// The values that no caller can change, by where they go.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fixed: BTreeMap<String, Value>,
}

/// Whether a write may be sent again after it may have arrived.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Repeat {
    /// It may not.
    #[default]
    Never,
    /// It may, since the config says that it is idempotent.
    Always,
    /// It may if it carries this header, which the spec declares as an idempotency key.
    WithKey(String),
}
