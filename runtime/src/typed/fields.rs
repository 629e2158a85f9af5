//! What the macros call. The generic parts are small, since every generated type instantiates them.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Argument, FromJson, Map, Mismatch, ToJson, Value};

type Object = serde_json::Map<String, Value>;

/// Reads an object's fields, and keeps the first mismatch for the end.
pub struct Reader<'a> {
    object: Option<&'a Object>,
    taken: Vec<&'static str>,
    mismatch: Option<Mismatch>,
}

impl<'a> Reader<'a> {
    /// Starts on a value that should be an object.
    pub fn new(value: &'a Value) -> Self {
        let object = value.as_object();
        let mismatch = object.is_none().then(|| Mismatch::expected("an object"));
        Self { object, taken: Vec::new(), mismatch }
    }

    /// The field `name`, if it is there and fits.
    #[expect(clippy::question_mark, reason = "each field's type would instantiate `?`")]
    pub fn optional<T: FromJson>(&mut self, name: &'static str) -> Option<T> {
        let Some(value) = self.take(name) else { return None };
        match T::from_json(value) {
            Ok(value) => Some(value),
            Err(mismatch) => {
                self.note(name, mismatch);
                None
            }
        }
    }

    /// Every field that is not yet taken.
    pub fn undeclared<T: FromJson>(&mut self) -> Map<T> {
        Map::from_json(&self.take_rest()).unwrap_or_else(|mismatch| {
            self.mismatch.get_or_insert(mismatch);
            Map::new()
        })
    }

    /// Why the required field `name` could not be read.
    pub fn missing(&mut self, name: &str) -> Mismatch {
        self.mismatch.take().unwrap_or_else(|| Mismatch::expected("a value").inside(&name))
    }

    /// What was wrong, if anything. A field that nobody took would be lost, so it is wrong.
    pub fn finish(&mut self) -> Option<Mismatch> {
        self.mismatch.take().or_else(|| {
            let (name, _) = self.rest().next()?;
            Some(Mismatch::expected("no such field").inside(name))
        })
    }

    fn take(&mut self, name: &'static str) -> Option<&'a Value> {
        let value = self.object.filter(|_| self.mismatch.is_none())?.get(name)?;
        self.taken.push(name);
        Some(value)
    }

    fn rest(&self) -> impl Iterator<Item = (&'a String, &'a Value)> {
        let fields = self.object.into_iter().flatten();
        fields.filter(|(name, _)| !self.taken.contains(&name.as_str()))
    }

    fn take_rest(&mut self) -> Value {
        let rest = self.rest().map(|(name, value)| (name.clone(), value.clone())).collect();
        self.object = None;
        Value::Object(rest)
    }

    fn note(&mut self, name: &str, mismatch: Mismatch) {
        self.mismatch = Some(mismatch.inside(&name));
    }
}

/// An object of the fields that are given. A field without a name holds the undeclared ones.
pub fn write_object(names: &[Option<&str>], fields: &[&dyn Argument]) -> Value {
    let mut object = Object::new();
    // Undeclared fields are listed last and written first, so that they override no declared one.
    for (name, field) in names.iter().zip(fields).rev() {
        match (name, field.given()) {
            (Some(name), Some(value)) => object.extend([((*name).to_owned(), value)]),
            (None, Some(Value::Object(undeclared))) => object = undeclared,
            _ => {}
        }
    }
    object.into()
}

/// The variant of an enum that a string names.
pub fn choose<T: Copy>(value: &Value, names: &[&str], variants: &[T]) -> Result<T, Mismatch> {
    match position(value, names) {
        Ok(position) => Ok(variants[position]),
        Err(mismatch) => Err(mismatch),
    }
}

fn position(value: &Value, names: &[&str]) -> Result<usize, Mismatch> {
    let position = names.iter().position(|name| value == name);
    position.ok_or_else(|| Mismatch::expected(format!("one of {}", Value::from(names))))
}

/// The mismatch of a value that no branch of a union takes.
pub fn no_branch(branches: &[&str]) -> Mismatch {
    Mismatch::expected(format!("one of {}", branches.join(", ")))
}

/// `Deserialize` for a type that is [`FromJson`].
pub fn deserialize<'de, T: FromJson, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    T::from_json(&Value::deserialize(from)?).map_err(serde::de::Error::custom)
}

/// `Serialize` for a type that is [`ToJson`].
pub fn serialize<S: Serializer>(value: &dyn ToJson, to: S) -> Result<S::Ok, S::Error> {
    value.to_json().serialize(to)
}
