//! The types of fields that hold values of another type.
//!
//! Every item type instantiates the generic code here. It therefore loops behind `dyn` and does
//! without `?` and `map`, which would be instantiated too.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::support::{Branches, Fit, FitFn, UNDECLARED_FIELD};
use super::{FromJson, Mismatch, ToJson, Value};

/// A JSON object with free keys.
pub type Map<T> = BTreeMap<String, T>;

/// A value or an explicit null. In arguments, `Option` stands for a field that is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Nullable<T> {
    /// JSON's `null`.
    Null,
    /// Any other value.
    Value(T),
}

impl<T> Nullable<T> {
    /// Returns the value, or `None` for null.
    pub fn into_option(self) -> Option<T> {
        match self {
            Self::Null => None,
            Self::Value(value) => Some(value),
        }
    }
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

impl<T: FromJson> FromJson for Nullable<T> {
    fn read(value: &Value, branches: &mut Branches) -> Result<Self, Mismatch> {
        if value.is_null() {
            return Ok(Self::Null);
        }
        match T::read(value, branches) {
            Ok(value) => Ok(Self::Value(value)),
            Err(mismatch) => Err(mismatch),
        }
    }

    fn fit(value: &Value, branches: &mut Branches) -> Fit {
        if value.is_null() { Some(0) } else { T::fit(value, branches) }
    }
}

impl<T: ToJson> ToJson for Nullable<T> {
    fn to_json(&self) -> Result<Value, Mismatch> {
        match self {
            Self::Null => Ok(Value::Null),
            Self::Value(value) => value.to_json(),
        }
    }
}

impl<T: Serialize> Serialize for Nullable<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => to.serialize_none(),
            Self::Value(value) => to.serialize_some(value),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Nullable<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(from)?.map_or(Self::Null, Self::Value))
    }
}

/// For a whole reply that may be empty or null.
impl<T: FromJson> FromJson for Option<T> {
    fn read(value: &Value, branches: &mut Branches) -> Result<Self, Mismatch> {
        Nullable::read(value, branches).map(Nullable::into_option)
    }

    fn fit(value: &Value, branches: &mut Branches) -> Fit {
        Nullable::<T>::fit(value, branches)
    }
}

impl<T: FromJson> FromJson for Box<T> {
    fn read(value: &Value, branches: &mut Branches) -> Result<Self, Mismatch> {
        T::read(value, branches).map(Self::new)
    }

    fn fit(value: &Value, branches: &mut Branches) -> Fit {
        T::fit(value, branches)
    }
}

impl<T: ToJson> ToJson for Box<T> {
    fn to_json(&self) -> Result<Value, Mismatch> {
        T::to_json(self)
    }
}

impl<T: FromJson> FromJson for Vec<T> {
    fn read(value: &Value, branches: &mut Branches) -> Result<Self, Mismatch> {
        let mut items = Self::new();
        let mismatch = read_items(value, &mut |item| match T::read(item, branches) {
            Ok(item) => {
                items.push(item);
                None
            }
            Err(mismatch) => Some(mismatch),
        });
        if let Some(mismatch) = mismatch {
            return Err(mismatch);
        }
        Ok(items)
    }

    fn fit(value: &Value, branches: &mut Branches) -> Fit {
        fit_items(value, branches, T::fit)
    }
}

fn read_items(value: &Value, read: &mut dyn FnMut(&Value) -> Option<Mismatch>) -> Option<Mismatch> {
    let Some(items) = value.as_array() else { return Some(Mismatch::new("an array")) };
    (0..).zip(items).find_map(|(index, item)| Some(read(item)?.at(index)))
}

fn fit_items(value: &Value, branches: &mut Branches, fit: FitFn) -> Fit {
    value.as_array()?.iter().map(|item| fit(item, branches)).sum()
}

impl<T: ToJson> ToJson for Vec<T> {
    fn to_json(&self) -> Result<Value, Mismatch> {
        let items = self.as_slice();
        write_items(items.len(), &|index| items[index].to_json())
    }
}

fn write_items(
    count: usize,
    item: &dyn Fn(usize) -> Result<Value, Mismatch>,
) -> Result<Value, Mismatch> {
    (0..count).map(|index| item(index).map_err(|mismatch| mismatch.at(index))).collect()
}

impl<T: FromJson> FromJson for Map<T> {
    fn read(value: &Value, branches: &mut Branches) -> Result<Self, Mismatch> {
        match value {
            Value::Object(entries) => read_entries(&mut entries.iter(), branches),
            _ => Err(Mismatch::new("an object")),
        }
    }

    fn fit(value: &Value, branches: &mut Branches) -> Fit {
        fit_entries(value, branches, T::fit)
    }
}

pub(super) fn read_entries<T: FromJson>(
    entries: &mut dyn Iterator<Item = (&String, &Value)>,
    branches: &mut Branches,
) -> Result<Map<T>, Mismatch> {
    let mut map = Map::new();
    for (key, entry) in entries {
        match T::read(entry, branches) {
            Ok(entry) => map.insert(key.clone(), entry),
            Err(mismatch) => return Err(mismatch.inside(key)),
        };
    }
    Ok(map)
}

fn fit_entries(value: &Value, branches: &mut Branches, fit: FitFn) -> Fit {
    value.as_object()?.values().map(|entry| Some(UNDECLARED_FIELD + fit(entry, branches)?)).sum()
}

impl<T: ToJson> ToJson for Map<T> {
    fn to_json(&self) -> Result<Value, Mismatch> {
        let mut object = serde_json::Map::new();
        for (key, entry) in self {
            match entry.to_json() {
                Ok(entry) => object.insert(key.clone(), entry),
                Err(mismatch) => return Err(mismatch.inside(key)),
            };
        }
        Ok(object.into())
    }
}
