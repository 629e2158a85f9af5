//! The types of fields that have no parts.

use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::support::{Branches, Fit};
use super::{FromJson, Mismatch, ToJson, Value};

const ANY_INTEGER: &str = "an integer of at most 64 bits";

/// An integer whose spec says nothing of its size. It holds any `i64` and any `u64`.
pub type Integer = i128;

/// A JSON number. Unlike `f64` it keeps 64-bit integers whole, and `5` apart from `5.0`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A number without a fraction or an exponent.
    Integer(Integer),
    /// Any other number. JSON has no NaN and no infinity, so a call with one fails.
    Float(f64),
}

impl Number {
    /// Returns the nearest `f64`.
    pub fn as_f64(self) -> f64 {
        match self {
            Self::Integer(whole) => whole as f64,
            Self::Float(float) => float,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(whole) => whole.fmt(f),
            Self::Float(float) => float.fmt(f),
        }
    }
}

macro_rules! number_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Number {
            fn from(number: $type) -> Self {
                Self::$variant(number.into())
            }
        }
    )*};
}
number_from!(i32 => Integer, u32 => Integer, i64 => Integer, u64 => Integer, f64 => Float);

/// Bytes, which JSON carries as base64.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Binary(pub Vec<u8>);

impl<T: Into<Vec<u8>>> From<T> for Binary {
    fn from(bytes: T) -> Self {
        Self(bytes.into())
    }
}

/// Implements both conversions. `$fits` is a cheaper test than `$read`, where there is one.
macro_rules! scalar {
    ($type:ty, $expected:expr, read: $read:expr, write: $write:expr) => {
        scalar!($type, $expected, read: $read, write: $write, fits: |value| {
            let read: fn(&Value) -> Option<Self> = $read;
            read(value).is_some()
        });
    };
    ($type:ty, $expected:expr, read: $read:expr, write: $write:expr, fits: $fits:expr) => {
        impl FromJson for $type {
            fn read(value: &Value, _: &mut Branches) -> Result<Self, Mismatch> {
                let read: fn(&Value) -> Option<Self> = $read;
                read(value).ok_or_else(|| Mismatch::new($expected))
            }

            fn fit(value: &Value, _: &mut Branches) -> Fit {
                let fits: fn(&Value) -> bool = $fits;
                fits(value).then_some(0)
            }
        }

        impl ToJson for $type {
            fn to_json(&self) -> Result<Value, Mismatch> {
                let write: fn(&Self) -> Result<Value, Mismatch> = $write;
                write(self)
            }
        }
    };
}

scalar!(
    Value, "anything",
    read: |value| Some(value.clone()),
    write: |value| Ok(value.clone()),
    fits: |_| true
);
scalar!(bool, "true or false", read: Value::as_bool, write: |truth| Ok((*truth).into()));
scalar!(
    String, "a string",
    read: |value| value.as_str().map(str::to_owned),
    write: |text| text.as_str().to_json(),
    fits: Value::is_string
);
scalar!(
    i64, "an integer from -9223372036854775808 to 9223372036854775807",
    read: |value| integer(value)?.try_into().ok(),
    write: |number| Ok((*number).into())
);
scalar!(
    u64, "an integer from 0 to 18446744073709551615",
    read: |value| integer(value)?.try_into().ok(),
    write: |number| Ok((*number).into())
);
scalar!(Integer, ANY_INTEGER, read: integer, write: |whole| Number::Integer(*whole).to_json());
scalar!(
    Number, "a number",
    read: |value| {
        let number = value.as_number()?;
        number.as_i128().map(Number::Integer).or(number.as_f64().map(Number::Float))
    },
    write: |number| {
        let (number, expected) = match *number {
            Number::Integer(whole) => (serde_json::Number::from_i128(whole), ANY_INTEGER),
            Number::Float(float) => (serde_json::Number::from_f64(float), "a finite number"),
        };
        number.map(Value::Number).ok_or_else(|| Mismatch::new(expected))
    }
);
scalar!(
    Binary, "base64 (the standard alphabet, padded, without line breaks)",
    read: |value| BASE64_STANDARD.decode(value.as_str()?).ok().map(Binary),
    write: |binary| Ok(BASE64_STANDARD.encode(&binary.0).into())
);

/// JSON Schema counts `5.0` as an integer. Past 2^53 a float has lost digits, and doesn't count.
fn integer(value: &Value) -> Option<i128> {
    let number = value.as_number()?;
    let exact = |float: &f64| float.fract() == 0.0 && float.abs() < 2f64.powi(53);
    number.as_i128().or_else(|| number.as_f64().filter(exact).map(|float| float as i128))
}

crate::__serde!(Number);
crate::__serde!(Binary);

impl ToJson for &str {
    fn to_json(&self) -> Result<Value, Mismatch> {
        Ok((*self).into())
    }
}
