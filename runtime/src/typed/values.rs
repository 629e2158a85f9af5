//! The types that generated fields are made of.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{FromJson, Mismatch, ToJson, Value};

/// A JSON object with free keys.
pub type Map<T> = BTreeMap<String, T>;

/// An integer whose spec says nothing of its size. It holds any `i64` and any `u64`.
pub type Integer = i128;

/// A value or an explicit null. `Option` stands for a field that is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nullable<T> {
    /// JSON's `null`.
    Null,
    /// Any other value.
    Value(T),
}

impl<T> From<T> for Nullable<T> {
    fn from(value: T) -> Self {
        Self::Value(value)
    }
}

impl From<&str> for Nullable<String> {
    fn from(text: &str) -> Self {
        Self::Value(text.to_owned())
    }
}

/// A JSON number. Unlike `f64` it keeps 64-bit integers whole, and `5` apart from `5.0`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A number without a fraction or an exponent.
    Integer(Integer),
    /// Any other number. JSON has no NaN and no infinity: validation refuses them.
    Float(f64),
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Binary(pub Vec<u8>);

impl<T: Into<Vec<u8>>> From<T> for Binary {
    fn from(bytes: T) -> Self {
        Self(bytes.into())
    }
}

/// Both conversions for a type without parts.
macro_rules! scalar {
    ($type:ty, $expected:literal, $read:expr, $write:expr) => {
        impl FromJson for $type {
            fn from_json(value: &Value) -> Result<Self, Mismatch> {
                let read: fn(&Value) -> Option<Self> = $read;
                read(value).ok_or_else(|| Mismatch::expected($expected))
            }
        }

        impl ToJson for $type {
            fn to_json(&self) -> Value {
                let write: fn(&Self) -> Value = $write;
                write(self)
            }
        }
    };
}

scalar!(Value, "anything", |value| Some(value.clone()), Value::clone);
scalar!(bool, "true or false", Value::as_bool, |truth| (*truth).into());
scalar!(String, "a string", |value| value.as_str().map(str::to_owned), |text| text.as_str().into());
scalar!(
    i64,
    "an integer from -9223372036854775808 to 9223372036854775807",
    |value| integer(value)?.try_into().ok(),
    |number| (*number).into()
);
scalar!(
    u64,
    "an integer from 0 to 18446744073709551615",
    |value| integer(value)?.try_into().ok(),
    |number| (*number).into()
);
scalar!(Integer, "an integer of at most 64 bits", integer, |it| Number::Integer(*it).to_json());
scalar!(
    Number,
    "a number",
    |value| {
        let number = value.as_number()?;
        number.as_i128().map(Number::Integer).or(number.as_f64().map(Number::Float))
    },
    |number| match *number {
        Number::Integer(whole) => {
            serde_json::Number::from_i128(whole).map_or((whole as f64).into(), Value::Number)
        }
        Number::Float(float) => float.into(),
    }
);
scalar!(
    Binary,
    "base64 (the standard alphabet, padded, without line breaks)",
    |value| BASE64_STANDARD.decode(value.as_str()?).ok().map(Binary),
    |binary| BASE64_STANDARD.encode(&binary.0).into()
);

/// JSON Schema counts `5.0` as an integer. Past 2^53 a float has lost digits, and counts as none.
fn integer(value: &Value) -> Option<i128> {
    let number = value.as_number()?;
    let exact = |float: &f64| float.fract() == 0.0 && float.abs() < 2f64.powi(53);
    number.as_i128().or_else(|| number.as_f64().filter(exact).map(|float| float as i128))
}

impl ToJson for &str {
    fn to_json(&self) -> Value {
        (*self).into()
    }
}

impl<T: FromJson> FromJson for Nullable<T> {
    fn from_json(value: &Value) -> Result<Self, Mismatch> {
        match value {
            Value::Null => Ok(Self::Null),
            _ => match T::from_json(value) {
                Ok(value) => Ok(Self::Value(value)),
                Err(mismatch) => Err(mismatch),
            },
        }
    }
}

impl<T: ToJson> ToJson for Nullable<T> {
    fn to_json(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Value(value) => value.to_json(),
        }
    }
}

impl<T: FromJson> FromJson for Box<T> {
    fn from_json(value: &Value) -> Result<Self, Mismatch> {
        T::from_json(value).map(Self::new)
    }
}

impl<T: ToJson> ToJson for Box<T> {
    fn to_json(&self) -> Value {
        T::to_json(self)
    }
}

// Lists loop behind `dyn` and do without `?`, so that each item type instantiates only a closure.

impl<T: FromJson> FromJson for Vec<T> {
    fn from_json(value: &Value) -> Result<Self, Mismatch> {
        let mut items = Self::new();
        let mismatch = read_items(value, &mut |item| match T::from_json(item) {
            Ok(item) => {
                items.push(item);
                None
            }
            Err(mismatch) => Some(mismatch),
        });
        match mismatch {
            None => Ok(items),
            Some(mismatch) => Err(mismatch),
        }
    }
}

fn read_items(value: &Value, read: &mut dyn FnMut(&Value) -> Option<Mismatch>) -> Option<Mismatch> {
    let Some(items) = value.as_array() else { return Some(Mismatch::expected("an array")) };
    (0..).zip(items).find_map(|(index, item)| Some(read(item)?.inside(&index)))
}

impl<T: ToJson> ToJson for Vec<T> {
    fn to_json(&self) -> Value {
        let items = self.as_slice();
        write_items(items.len(), &|index| items[index].to_json())
    }
}

fn write_items(count: usize, item: &dyn Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

impl<T: FromJson> FromJson for Map<T> {
    fn from_json(value: &Value) -> Result<Self, Mismatch> {
        let entries = value.as_object().ok_or_else(|| Mismatch::expected("an object"))?;
        let mut map = Self::new();
        for (key, entry) in entries {
            map.insert(key.clone(), T::from_json(entry).map_err(|it| it.inside(key))?);
        }
        Ok(map)
    }
}

impl<T: ToJson> ToJson for Map<T> {
    fn to_json(&self) -> Value {
        let mut object = serde_json::Map::new();
        for (key, entry) in self {
            object.insert(key.clone(), entry.to_json());
        }
        object.into()
    }
}
