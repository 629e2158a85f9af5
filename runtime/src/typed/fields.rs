//! Reads and writes the fields of a struct. The generic parts are small, since every generated type
//! instantiates them.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::containers::read_entries;
use super::unions::{Branches, Fit, FitFn, UNDECLARED_FIELD};
use super::{Argument, FromJson, Map, Mismatch, ToJson, Value};
use crate::marks;

type Object = serde_json::Map<String, Value>;

static EMPTY_LIST: Value = Value::Array(Vec::new());

/// Reads an object's fields, and keeps the first mismatch for the end.
pub struct Reader<'a> {
    object: Option<&'a Object>,
    branches: &'a mut Branches,
    taken: Vec<&'static str>,
    mismatch: Option<Mismatch>,
}

impl<'a> Reader<'a> {
    /// Starts on a value that should be an object.
    pub fn new(value: &'a Value, branches: &'a mut Branches) -> Self {
        let object = value.as_object();
        let mismatch = object.is_none().then(|| Mismatch::new("an object"));
        Self { object, branches, taken: Vec::new(), mismatch }
    }

    /// Returns the field `name`, if it is there and fits.
    #[expect(clippy::question_mark, reason = "each field's type would instantiate `?`")]
    pub fn optional<T: FromJson>(&mut self, name: &'static str) -> Option<T> {
        let Some(value) = self.take(name) else { return None };
        match T::read(value, self.branches) {
            Ok(value) => Some(value),
            Err(mismatch) => {
                self.note(name, mismatch);
                None
            }
        }
    }

    /// Returns an optional field of a reply. Null, and the mark of a hidden value that isn't of
    /// the field's type, are left for [`Self::undeclared`].
    pub fn nullable<T: FromJson>(&mut self, name: &'static str) -> Option<T> {
        if self.is_placeholder(name, T::fit) { None } else { self.optional(name) }
    }

    /// Returns a required field of a reply. Many servers send null for an empty list, which then
    /// reads as one, while the null is left for [`Self::undeclared`].
    pub fn expected<T: FromJson>(&mut self, name: &'static str) -> Option<T> {
        if self.has_null_list(name, T::fit) {
            return T::read(&EMPTY_LIST, self.branches).ok();
        }
        self.optional(name)
    }

    /// Returns every field that is not yet taken.
    pub fn undeclared<T: FromJson>(&mut self) -> Map<T> {
        let rest = self.rest();
        self.object = None;
        read_entries(&mut rest.into_iter(), self.branches).unwrap_or_else(|mismatch| {
            self.mismatch.get_or_insert(mismatch);
            Map::new()
        })
    }

    /// Returns why the required field `name` could not be read.
    pub fn missing(&mut self, name: &str) -> Mismatch {
        self.mismatch.take().unwrap_or_else(|| Mismatch::new("a value").inside(name))
    }

    /// Returns the first mismatch. A field that wasn't taken is one, since it would be lost.
    pub fn finish(&mut self) -> Option<Mismatch> {
        self.mismatch.take().or_else(|| {
            let (name, _) = *self.rest().first()?;
            Some(Mismatch::new("no such field").inside(name))
        })
    }

    fn take(&mut self, name: &'static str) -> Option<&'a Value> {
        let value = self.object.filter(|_| self.mismatch.is_none())?.get(name)?;
        self.taken.push(name);
        Some(value)
    }

    fn has_null_list(&mut self, name: &str, fit: FitFn) -> bool {
        let value = self.object.and_then(|object| object.get(name));
        value.is_some_and(|value| is_null_list(value, self.branches, fit))
    }

    fn is_placeholder(&mut self, name: &str, fit: FitFn) -> bool {
        let value = self.object.and_then(|object| object.get(name));
        value.is_some_and(|value| {
            value.is_null() || (is_mark(value) && fit(value, self.branches).is_none())
        })
    }

    fn rest(&self) -> Vec<(&'a String, &'a Value)> {
        let unread = self.object.filter(|object| object.len() > self.taken.len());
        let fields = unread.into_iter().flatten();
        fields.filter(|(name, _)| !self.taken.contains(&name.as_str())).collect()
    }

    fn note(&mut self, name: &str, mismatch: Mismatch) {
        self.mismatch = Some(mismatch.inside(name));
    }
}

/// Returns whether `value` is null where a type wants a list.
fn is_null_list(value: &Value, branches: &mut Branches, fit: FitFn) -> bool {
    value.is_null() && fit(value, branches).is_none() && fit(&EMPTY_LIST, branches).is_some()
}

/// Reads a whole reply, in which null may stand for an empty list.
pub fn read_reply<T: FromJson>(value: &Value) -> Result<T, Mismatch> {
    let is_empty_list = is_null_list(value, &mut Branches::default(), T::fit);
    T::from_json(if is_empty_list { &EMPTY_LIST } else { value })
}

fn is_mark(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with(marks::PREFIX))
}

/// How a struct holds a field. Each variant has the field's name in JSON, if it has one.
#[derive(Clone, Copy)]
pub enum Presence {
    /// A field that must be there.
    Required(&'static str),
    /// A field that may be absent.
    Optional(&'static str),
    /// A required field of a reply, as [`Reader::expected`] reads it.
    Expected(&'static str),
    /// An optional field of a reply, as [`Reader::nullable`] reads it.
    Nullable(&'static str),
    /// The map of all other entries.
    Undeclared,
}

impl Presence {
    pub(super) fn name(self) -> Option<&'static str> {
        match self {
            Self::Required(name)
            | Self::Optional(name)
            | Self::Expected(name)
            | Self::Nullable(name) => Some(name),
            Self::Undeclared => None,
        }
    }
}

/// Returns how well a struct with these fields, of these types, fits `value`.
pub fn fit_object(
    value: &Value,
    branches: &mut Branches,
    fields: &[Presence],
    types: &[FitFn],
) -> Fit {
    let object = value.as_object()?;
    let mut penalty = 0;
    let mut unread = object.len();
    for (field, fit) in fields.iter().zip(types) {
        let Some(name) = field.name() else {
            let is_declared = |name: &str| fields.iter().any(|field| field.name() == Some(name));
            for (_, entry) in object.iter().filter(|(name, _)| unread > 0 && !is_declared(name)) {
                penalty += UNDECLARED_FIELD + fit(entry, branches)?;
            }
            return Some(penalty);
        };
        match (field, object.get(name)) {
            (Presence::Required(_) | Presence::Expected(_), None) => return None,
            (_, None) => continue,
            (Presence::Nullable(_), Some(entry)) if entry.is_null() || is_mark(entry) => {}
            (Presence::Expected(_), Some(entry)) if is_null_list(entry, branches, *fit) => {}
            (_, Some(entry)) => penalty += fit(entry, branches)?,
        }
        unread -= 1;
    }
    (unread == 0).then_some(penalty)
}

/// Returns an object of those of `values` that are given.
pub fn write_object(fields: &[Presence], values: &[&dyn Argument]) -> Result<Value, Mismatch> {
    let mut object = Object::new();
    // Undeclared fields are listed last and written first, so that they override no declared one.
    for (field, value) in fields.iter().zip(values).rev() {
        match (field.name(), value.given()) {
            (Some(name), Some(Ok(value)))
                if matches!(field, Presence::Expected(_)) && value == EMPTY_LIST =>
            {
                // A list that came as null goes back as null.
                object.entry(name).or_insert(value);
            }
            (Some(name), Some(value)) => {
                object.insert(name.to_owned(), value.map_err(|mismatch| mismatch.inside(name))?);
            }
            (None, Some(undeclared)) => {
                if let Value::Object(undeclared) = undeclared? {
                    object = undeclared;
                }
            }
            (_, None) => {}
        }
    }
    Ok(object.into())
}

/// Implements `Deserialize` for a type that is [`FromJson`].
pub fn deserialize<'de, T: FromJson, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    T::from_json(&Value::deserialize(from)?).map_err(serde::de::Error::custom)
}

/// Implements `FromStr` for a type whose JSON is a string.
pub fn parse<T: FromJson>(text: &str) -> Result<T, Mismatch> {
    T::from_json(&text.into())
}

/// Implements `Serialize` for a type that is [`ToJson`].
pub fn serialize<S: Serializer>(value: &dyn ToJson, to: S) -> Result<S::Ok, S::Error> {
    value.to_json().map_err(serde::ser::Error::custom)?.serialize(to)
}
