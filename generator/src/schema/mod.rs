//! Schemas, from any dialect of a spec to the JSON Schema 2020-12 that a model is shown.
//!
//! ```text
//! read (one dialect, references numbered) -> cycles -> simplify (allOf, unions) -> show (inlined)
//! ```
//!
//! They stay JSON values throughout, so that no keyword is lost. Until they are shown, a reference
//! is `{"$ref": INDEX}` and a read-only property is `{"readOnly": true}`.

mod cycles;
mod dialect;
mod merge;
mod pattern;
mod read;
mod show;
mod simplify;
mod unions;

use serde_json::{Map, Value};
use toolmill_runtime::catalogue::each_subschema;

pub use cycles::Graph;
pub use dialect::declares_bytes;
pub use pattern::literal_pattern;
pub use read::{Reader, Target};
pub use show::Shower;
pub use simplify::Simplifier;
pub use unions::without_null;

pub type Object = Map<String, Value>;

/// The keywords that constrain nothing.
const ANNOTATIONS: [&str; 4] = ["default", "deprecated", "description", "title"];
/// The keywords whose schemas apply to the same value as the schema that holds them.
const IN_PLACE: [&str; 8] =
    ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"];

/// The named schema that `schema` refers to.
pub fn reference(schema: &Value) -> Option<usize> {
    schema.get("$ref")?.as_u64()?.try_into().ok()
}

/// Every named schema that `schema` refers to, under the keywords that `follows` accepts.
pub fn references(schema: &Value, follows: fn(&str) -> bool) -> Vec<usize> {
    let mut found = Vec::new();
    let mut pending = vec![schema];
    while let Some(schema) = pending.pop() {
        found.extend(reference(schema));
        let inside = schema.as_object().into_iter().flat_map(each_subschema);
        pending.extend(inside.filter(|(keyword, _)| follows(keyword)).map(|(_, inner)| inner));
    }
    found
}

pub fn accepts_anything(schema: &Value) -> bool {
    schema.as_object().is_some_and(|it| it.keys().all(|key| ANNOTATIONS.contains(&key.as_str())))
}

pub fn is_read_only(schema: &Value) -> bool {
    schema["readOnly"] == true
}

pub fn is_binary(schema: &Value) -> bool {
    schema["format"] == "binary" && schema["contentEncoding"] == "base64"
}

pub fn binary() -> Value {
    serde_json::json!({"type": "string", "format": "binary", "contentEncoding": "base64"})
}

/// The strings of a keyword such as `type` or `required`.
pub fn strings(keyword: &Value) -> Vec<&str> {
    one_or_many(keyword).iter().filter_map(Value::as_str).collect()
}

pub fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        _ => std::slice::from_ref(value),
    }
}

/// The values of an `enum` or a `const`.
pub fn constants(schema: &Value) -> Option<&[Value]> {
    let constant = schema.get("const").map(std::slice::from_ref);
    constant.or_else(|| Some(schema.get("enum")?.as_array()?.as_slice()))
}

/// The branches of a `oneOf` or an `anyOf`.
pub fn branches(schema: &Value) -> Option<&[Value]> {
    Some(schema.get("oneOf").or_else(|| schema.get("anyOf"))?.as_array()?)
}

/// The properties that a caller may give.
pub fn inputs(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties.filter(|(_, property)| !is_read_only(property) && **property != false)
}

/// The `type` of a value.
fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.as_f64().is_some_and(|it| it.fract() == 0.0) => "integer",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// Sets `type`, in one spelling for each set of types.
fn set_types(schema: &mut Object, mut types: Vec<&str>) {
    types.sort_by_key(|name| (*name == "null", *name));
    types.dedup();
    if types.contains(&"number") {
        types.retain(|name| *name != "integer");
    }
    match types[..] {
        [] => schema.remove("type"),
        [one] => schema.insert("type".into(), one.into()),
        _ => schema.insert("type".into(), types.into()),
    };
}

/// `target` with the annotations of `source` in place of its own.
fn annotated(mut target: Value, source: &Value) -> Value {
    if let Some(target) = target.as_object_mut() {
        let annotations = ANNOTATIONS.iter().filter_map(|key| Some((*key, source.get(key)?)));
        target.extend(annotations.map(|(key, value)| (key.to_owned(), value.clone())));
    }
    target
}

fn push_all_of(schema: &mut Object, member: Value) {
    if let Value::Array(members) = schema.entry("allOf").or_insert(Value::Array(Vec::new()))
        && !members.contains(&member)
    {
        members.push(member);
    }
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    /// About its length as compact JSON.
    pub bytes: usize,
    pub depth: usize,
}

pub fn measure(value: &Value) -> Size {
    let add = |size: Size, (key, inner): (usize, &Value)| {
        let inner = measure(inner);
        Size { bytes: size.bytes + key + inner.bytes + 1, depth: size.depth.max(inner.depth + 1) }
    };
    let empty = Size { bytes: 2, depth: 1 };
    match value {
        Value::Array(items) => items.iter().map(|item| (0, item)).fold(empty, add),
        Value::Object(entries) => {
            entries.iter().map(|(key, it)| (key.len() + 3, it)).fold(empty, add)
        }
        Value::String(text) => Size { bytes: text.len() + 2, depth: 0 },
        _ => Size { bytes: 4, depth: 0 },
    }
}
