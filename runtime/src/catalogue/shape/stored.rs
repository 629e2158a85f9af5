//! A shape as the catalogue stores it, with a line for each field.
//!
//! | JSON | Shape |
//! |---|---|
//! | `"string"`, `"integer"`, `"number"`, `"boolean"`, `"null"`, `"any"`, `"never"` | That type |
//! | `"'open'"`, `"404"`, `"true"` | That value |
//! | `"#User"` | The named shape `User` |
//! | `"#User[]"`, `[SHAPE]` | An array |
//! | `"string \| null"`, `{"\|": [SHAPE, SHAPE]}` | A union |
//! | `{"id": SHAPE, "note?": SHAPE, "*": SHAPE}` | An object: a field, an optional one, all others |
//!
//! A field's name that could be read as syntax is quoted like a value: `"'why?'"`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::de::{Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::{Field, Object, Shape};

const REST: &str = "*";
const UNION: &str = "|";
/// A longer union is stored as a list, so that a diff shows which member changed.
const LONGEST_UNION: usize = 72;

/// A stored shape, which is parsed when it is first used.
#[derive(Clone, Debug)]
pub struct LazyShape {
    text: Cow<'static, str>,
    parsed: OnceLock<Shape>,
}

impl LazyShape {
    /// Returns the shape. Text that is no shape gives [`Shape::Any`].
    pub fn get(&self) -> &Shape {
        self.parsed.get_or_init(|| serde_json::from_str(&self.text).unwrap_or_default())
    }

    fn unparsed(text: impl Into<Cow<'static, str>>) -> Self {
        Self { text: text.into(), parsed: OnceLock::new() }
    }
}

impl From<Shape> for LazyShape {
    fn from(shape: Shape) -> Self {
        Self { text: Cow::Borrowed(""), parsed: shape.into() }
    }
}

impl PartialEq for LazyShape {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl Eq for LazyShape {}

impl Serialize for LazyShape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for LazyShape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text: Box<str> = Box::<RawValue>::deserialize(deserializer)?.into();
        Ok(Self::unparsed(text.into_string()))
    }
}

/// The shapes that [`Shape::Named`] refers to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NamedShapes(BTreeMap<Cow<'static, str>, LazyShape>);

impl NamedShapes {
    /// Takes each shape's name and stored text, and parses none yet.
    pub fn from_stored(shapes: &[(&'static str, &'static str)]) -> Self {
        Self(shapes.iter().map(|&(name, text)| (name.into(), LazyShape::unparsed(text))).collect())
    }

    /// Returns the shape that is called `name`.
    pub fn get(&self, name: &str) -> Option<&Shape> {
        self.0.get(name).map(LazyShape::get)
    }

    /// Returns each name and its shape, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Shape)> {
        self.0.iter().map(|(name, shape)| (name.as_ref(), shape.get()))
    }
}

impl FromIterator<(String, Shape)> for NamedShapes {
    fn from_iter<I: IntoIterator<Item = (String, Shape)>>(shapes: I) -> Self {
        Self(shapes.into_iter().map(|(name, shape)| (name.into(), shape.into())).collect())
    }
}

/// Returns the keys at the top of a stored object, or of the items of a stored array, as they are
/// written. It builds no shape, so that a whole API's replies can be indexed quickly.
pub fn top_field_names<'a>(stored: &'a str, named: &[(&str, &'a str)]) -> Vec<&'a str> {
    let name = stored.strip_prefix("\"#").and_then(|rest| rest.split(['"', '[', ' ']).next());
    let found = name.and_then(|wanted| named.iter().find(|(name, _)| *name == wanted));
    let stored = found.map_or(stored, |(_, text)| text);
    let object = stored.trim_start_matches(|c: char| c == '[' || c.is_whitespace());
    let mut parser = serde_json::Deserializer::from_str(object);
    let fields = BTreeMap::<&str, IgnoredAny>::deserialize(&mut parser);
    fields.unwrap_or_default().into_keys().collect()
}

impl Serialize for Shape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        to_json(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_json(&Value::deserialize(deserializer)?)
            .map_err(|part| D::Error::custom(format_args!("`{part}` is no shape")))
    }
}

fn to_json(shape: &Shape) -> Value {
    match shape {
        Shape::Any => "any".into(),
        Shape::Null => "null".into(),
        Shape::Boolean => "boolean".into(),
        Shape::Integer => "integer".into(),
        Shape::Number => "number".into(),
        Shape::String => "string".into(),
        Shape::Literal(value) => literal(value).into(),
        Shape::Named(name) => format!("#{name}").into(),
        Shape::Array(items) => match to_json(items) {
            Value::String(text) if !text.contains(UNION) => format!("{text}[]").into(),
            items => json!([items]),
        },
        Shape::Union(members) if members.is_empty() => "never".into(),
        Shape::Union(members) => {
            let members = Vec::from_iter(members.iter().map(to_json));
            let words: Option<Vec<&str>> = members.iter().map(Value::as_str).collect();
            let line = words.map(|words| words.join(" | "));
            line.filter(|line| line.len() <= LONGEST_UNION)
                .map_or_else(|| json!({UNION: members}), Value::from)
        }
        Shape::Object(Object { fields, rest }) => {
            let fields = fields.iter().map(|(name, field)| {
                let is_syntax = matches!(name.as_str(), REST | UNION)
                    || name.starts_with('\'')
                    || name.ends_with('?');
                let name = if is_syntax { quote(name) } else { name.clone() };
                (name + if field.optional { "?" } else { "" }, to_json(&field.shape))
            });
            let rest = rest.iter().map(|rest| (REST.to_owned(), to_json(rest)));
            Map::from_iter(fields.chain(rest)).into()
        }
    }
}

/// Fails with the part that is no shape.
fn from_json(value: &Value) -> Result<Shape, String> {
    match value {
        Value::String(text) if text.contains(UNION) => {
            let members = text.split(UNION).map(|word| from_word(word.trim()));
            members.collect::<Result<_, _>>().map(Shape::Union)
        }
        Value::String(word) => from_word(word),
        Value::Array(items) if items.len() == 1 => from_json(&items[0]).map(Shape::array),
        Value::Object(entries) => match entries.get(UNION).and_then(Value::as_array) {
            Some(members) => {
                members.iter().map(from_json).collect::<Result<_, _>>().map(Shape::Union)
            }
            None => object_from_json(entries).map(Shape::Object),
        },
        _ => Err(value.to_string()),
    }
}

fn object_from_json(entries: &Map<String, Value>) -> Result<Object, String> {
    let mut object = Object::default();
    for (key, value) in entries {
        let shape = from_json(value)?;
        if key == REST {
            object.rest = Some(Box::new(shape));
        } else {
            let name = key.strip_suffix('?').unwrap_or(key);
            let field = Field { shape, optional: name.len() < key.len() };
            object.fields.insert(unquote(name).unwrap_or_else(|| name.to_owned()), field);
        }
    }
    Ok(object)
}

fn from_word(word: &str) -> Result<Shape, String> {
    if let Some(items) = word.strip_suffix("[]") {
        return from_word(items).map(Shape::array);
    }
    if let Some(name) = word.strip_prefix('#') {
        return Ok(Shape::Named(name.to_owned()));
    }
    Ok(match word {
        "any" => Shape::Any,
        "never" => Shape::Union(Vec::new()),
        "null" => Shape::Null,
        "boolean" => Shape::Boolean,
        "integer" => Shape::Integer,
        "number" => Shape::Number,
        "string" => Shape::String,
        _ => {
            let value = unquote(word).map(Value::from).or_else(|| word.parse().ok());
            Shape::Literal(value.ok_or(word)?)
        }
    })
}

/// Returns a scalar as JSON, but a string in single quotes, which need no escape inside JSON.
pub(super) fn literal(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), quote)
}

pub(super) fn quote(text: &str) -> String {
    let json = Value::from(text).to_string();
    format!("'{}'", json[1..json.len() - 1].replace('|', "\\u007c").replace('\'', "\\u0027"))
}

fn unquote(text: &str) -> Option<String> {
    let inner = text.strip_prefix('\'')?.strip_suffix('\'')?;
    serde_json::from_str(&format!("\"{inner}\"")).ok()
}
