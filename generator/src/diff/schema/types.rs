//! Sets of JSON's types.

use serde_json::Value;

use super::view::Schema;
use crate::schema::strings;

/// A bit for each type.
#[derive(Clone, Copy, PartialEq)]
pub struct Types(u8);

impl Types {
    pub const ANY: Self = Self(0x7f);
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const INTEGER: Self = Self(4);
    /// Whole numbers, and a bit for the others.
    pub const NUMBER: Self = Self(4 | 8);
    pub const STRING: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const OBJECT: Self = Self(64);
    const NAMED: [(&str, Self); 7] = [
        ("null", Self::NULL),
        ("boolean", Self::BOOLEAN),
        ("integer", Self::INTEGER),
        ("number", Self::NUMBER),
        ("string", Self::STRING),
        ("array", Self::ARRAY),
        ("object", Self::OBJECT),
    ];

    /// What the keyword `type` allows.
    pub fn of(schema: Schema) -> Self {
        let Some(declared) = schema.value.get("type").map(strings) else {
            return if *schema.value == false { Self(0) } else { Self::ANY };
        };
        let named = Self::NAMED.iter().filter(|(name, _)| declared.contains(name));
        Self(named.fold(0, |bits, (_, types)| bits | types.0))
    }

    pub fn of_value(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number)
                if number.as_f64().is_some_and(|number| number.fract() == 0.0) =>
            {
                Self::INTEGER
            }
            Value::Number(_) => Self::NUMBER.without(Self::INTEGER),
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    pub fn of_values(values: &[Value]) -> Self {
        Self(values.iter().fold(0, |bits, value| bits | Self::of_value(value).0))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn each(self) -> impl Iterator<Item = Self> {
        (0..7).map(|bit| Self(1 << bit)).filter(move |single| single.meets(self))
    }

    pub fn names(self) -> Vec<String> {
        let has_integers = self.meets(Self::INTEGER);
        let has_fractions = self.meets(Self::NUMBER.without(Self::INTEGER));
        let name = |(name, types): (&str, Self)| match name {
            _ if !self.meets(types) => None,
            "integer" if has_fractions => None,
            "number" if !has_fractions => None,
            "number" if !has_integers => Some("fractions".to_owned()),
            "null" => Some(name.to_owned()),
            _ => Some(format!("{name}s")),
        };
        Self::NAMED.into_iter().filter_map(name).collect()
    }
}
