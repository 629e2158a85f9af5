//! Conversions between JSON and the generated types.
//!
//! A value that converts comes back as it went in: undeclared fields, absent against null and
//! every digit of a number. Constraints such as bounds and patterns are left to the validator.
//!
//! These traits stand in for serde's derives, which take six times as long to compile.

mod constructors;
mod containers;
mod conversions;
mod fields;
mod formats;
#[cfg(feature = "json-schema")]
mod json_schema;
mod macros;
mod mismatch;
mod reply_macros;
mod scalars;
mod unions;

pub use serde_json::Value;

pub use containers::{Map, Nullable};
pub use formats::{Date, DateTime, Uuid};
pub use mismatch::Mismatch;
pub use scalars::{Binary, Integer, Number};

use support::{Branches, Fit};

/// What the macros expand to.
#[doc(hidden)]
pub mod support {
    pub use super::fields::*;
    #[cfg(feature = "json-schema")]
    pub use super::json_schema::*;
    pub use super::unions::*;
    pub use super::{FromJson, ToJson, Value};

    pub type Result<T> = std::result::Result<T, super::Mismatch>;
}

/// A type that can be read from JSON. Every generated type is one.
pub trait FromJson: Sized {
    /// Reads `value`, or says where it doesn't fit.
    fn from_json(value: &Value) -> Result<Self, Mismatch> {
        Self::read(value, &mut Branches::default())
    }

    /// Reads `value`, as part of a larger value whose unions `branches` remembers.
    #[doc(hidden)]
    fn read(value: &Value, branches: &mut Branches) -> Result<Self, Mismatch>;

    /// Returns how well the type fits `value`, without building anything.
    #[doc(hidden)]
    fn fit(value: &Value, branches: &mut Branches) -> Fit;
}

/// A type that can be written as JSON. Every generated type is one.
pub trait ToJson {
    /// Returns the value as JSON, or says where it has a number that JSON can't hold.
    fn to_json(&self) -> Result<Value, Mismatch>;
}

/// A value that may be left out: anything that is [`ToJson`], or an `Option` of it.
#[doc(hidden)]
pub trait Argument {
    /// Returns the value as JSON, unless it is absent.
    fn given(&self) -> Option<Result<Value, Mismatch>>;
}

impl<T: ToJson> Argument for T {
    fn given(&self) -> Option<Result<Value, Mismatch>> {
        Some(self.to_json())
    }
}

impl<T: ToJson> Argument for Option<T> {
    #[expect(clippy::manual_map, reason = "each field's type would instantiate `as_ref` and `map`")]
    fn given(&self) -> Option<Result<Value, Mismatch>> {
        match self {
            Some(value) => Some(value.to_json()),
            None => None,
        }
    }
}
