//! The `type` keyword.

use serde_json::Value;

/// A type of JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Array,
    Boolean,
    Integer,
    Number,
    Object,
    String,
    Null,
}

impl Type {
    /// Returns the narrowest type of `value`.
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Boolean,
            Value::Number(number) => match number.as_f64() {
                Some(float) if float.fract() == 0.0 => Self::Integer,
                _ => Self::Number,
            },
            Value::String(_) => Self::String,
            Value::Array(_) => Self::Array,
            Value::Object(_) => Self::Object,
        }
    }

    /// Returns its name in JSON Schema.
    pub fn name(self) -> &'static str {
        match self {
            Self::Array => "array",
            Self::Boolean => "boolean",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Object => "object",
            Self::String => "string",
            Self::Null => "null",
        }
    }

    /// `Number` includes the bit of `Integer`, since every integer is a number.
    fn bits(self) -> u8 {
        match self {
            Self::Number => (1 << Self::Number as u8) | Self::Integer.bits(),
            other => 1 << other as u8,
        }
    }
}

/// The types that a schema declares. The empty set stands for a schema without `type`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TypeSet(u8);

impl TypeSet {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Returns whether the set is exactly `only`.
    pub fn is(self, only: Type) -> bool {
        self.0 == only.bits()
    }

    /// Returns whether the set covers `ty`. `Number` covers `Integer`.
    pub fn contains(self, ty: Type) -> bool {
        self.0 & ty.bits() == ty.bits()
    }

    pub fn insert(&mut self, ty: Type) {
        self.0 |= ty.bits();
    }

    pub fn without(self, ty: Type) -> Self {
        Self(self.0 & !ty.bits())
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Returns the types in alphabetical order, with null last.
    pub fn iter(self) -> impl Iterator<Item = Type> {
        let number = if self.contains(Type::Number) { Type::Number } else { Type::Integer };
        let all = [Type::Array, Type::Boolean, number, Type::Object, Type::String, Type::Null];
        all.into_iter().filter(move |ty| self.contains(*ty))
    }

    /// Returns the type, if the set has exactly one.
    pub fn single(self) -> Option<Type> {
        self.iter().next().filter(|first| self.is(*first))
    }
}

impl From<Type> for TypeSet {
    fn from(only: Type) -> Self {
        Self(only.bits())
    }
}

impl FromIterator<Type> for TypeSet {
    fn from_iter<I: IntoIterator<Item = Type>>(types: I) -> Self {
        Self(types.into_iter().fold(0, |bits, ty| bits | ty.bits()))
    }
}
