//! Conversions between JSON and the generated types.
//!
//! A value that converts comes back as it went in: undeclared fields, absent against null and
//! every digit of a number. Constraints such as bounds and patterns are the validator's business.
//!
//! These traits stand in for serde's derives, which take six times as long to compile.

mod fields;
mod macros;
mod values;

use std::fmt;

pub use serde_json::Value;

#[doc(hidden)]
pub use fields::{Reader, choose, deserialize, no_branch, serialize, write_object};
pub use values::{Binary, Integer, Map, Nullable, Number};

/// A type that can be read from JSON.
pub trait FromJson: Sized {
    /// Reads `value`, or says where it doesn't fit.
    fn from_json(value: &Value) -> Result<Self, Mismatch>;
}

/// A type that can be written as JSON.
pub trait ToJson {
    /// The value as JSON.
    fn to_json(&self) -> Value;
}

/// A value that may be left out: anything that is [`ToJson`], or an `Option` of it.
pub trait Argument {
    /// The value as JSON, unless it is absent.
    fn given(&self) -> Option<Value>;
}

impl<T: ToJson> Argument for T {
    fn given(&self) -> Option<Value> {
        Some(self.to_json())
    }
}

impl<T: ToJson> Argument for Option<T> {
    #[expect(clippy::manual_map, reason = "each field's type would instantiate `as_ref` and `map`")]
    fn given(&self) -> Option<Value> {
        match self {
            Some(value) => Some(value.to_json()),
            None => None,
        }
    }
}

/// Where a JSON value doesn't fit its type, and what would.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Mismatch(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    /// From the value outwards.
    steps: Vec<String>,
    expected: String,
}

impl Mismatch {
    #[cold]
    fn expected(expected: impl Into<String>) -> Self {
        Self(Box::new(Details { steps: Vec::new(), expected: expected.into() }))
    }

    #[cold]
    fn inside(mut self, step: &dyn fmt::Display) -> Self {
        self.0.steps.push(step.to_string());
        self
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path: Vec<&str> = self.0.steps.iter().rev().map(String::as_str).collect();
        if path.is_empty() {
            write!(f, "expected {}", self.0.expected)
        } else {
            write!(f, "`{}`: expected {}", path.join("."), self.0.expected)
        }
    }
}
