//! What a tool does to the API's data, and which arguments make a call do more.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::path::Path;

/// What a tool does to the API's data, from least to most.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// Changes nothing.
    Read,
    /// Adds something, or changes the fields that it is given.
    Write,
    /// Deletes or replaces something, or does what can't be undone, such as moving money.
    #[default]
    Destroy,
}

/// An argument whose value makes one call destructive, such as `force: true`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    /// The path to the value, starting at the tool's arguments.
    pub argument: Path,
    /// The values that count. If there are none, any value but `null` and `false` does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Value>,
}
