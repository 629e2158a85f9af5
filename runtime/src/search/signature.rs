//! A tool as a script calls it: `list_users.all({org,role?:admin|member})->{id,name,…}[]`.
//!
//! A model reads one for each thing that it searches for, so every byte counts.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::catalogue::shape::{NamedShapes, Shape};
use crate::catalogue::{Definition, Effect, Replies};
use crate::request::Location;
use crate::text::{folded, words};

/// The bytes for optional arguments. Required ones are always shown.
const OPTIONAL_BYTES: usize = 90;
/// The bytes for the choices of one argument, or for the fields of an object.
const TYPE_BYTES: usize = 60;
const REPLY_BYTES: usize = 130;
const MAX_DEPTH: usize = 3;

type Schema = Map<String, Value>;

/// Returns how a script calls the tool. Optional arguments that `query` mentions come first.
pub fn call(definition: &Definition, query: &str) -> String {
    let root = &definition.input_schema;
    let required = required_arguments(definition);
    let paging =
        definition.paging.iter().flat_map(|paging| [Some(&paging.argument), paging.size.as_ref()]);
    let paging: Vec<_> = paging.flatten().map(ToString::to_string).collect();

    let mut shown = Vec::new();
    let mut optional = Vec::new();
    for (name, schema) in properties(root) {
        if required.contains(name.as_str()) {
            shown.push(field(name, "", schema, root, 0));
        } else if !paging.contains(name) {
            let text = field(name, "?", schema, root, 0);
            let letters = folded(&text);
            let is_mentioned = words(query).any(|word| letters.contains(&folded(word)));
            // A folded object says little, and a short name is more often a main argument.
            optional.push((!is_mentioned, text.contains('{'), name.len(), text));
        }
    }
    optional.sort();
    shown.extend(fitting(optional.into_iter().map(|(.., text)| text), OPTIONAL_BYTES));
    let method = if definition.paging.is_some() { ".all" } else { "" };
    format!("{}{method}({{{}}})", definition.name, shown.join(","))
}

/// Returns the shape of what [`call`] gives, for a read whose reply the spec describes.
pub fn reply(definition: &Definition, replies: &Replies, names: &NamedShapes) -> Option<String> {
    let shape = match &definition.paging {
        _ if definition.effect != Effect::Read => return None,
        Some(paging) => definition.reply.shape.as_ref()?.get().at(&paging.items, names)?,
        None => replies.returned_shape(definition, names)?,
    };
    (shape != Shape::Any).then(|| shape.render_brief(names, REPLY_BYTES))
}

/// Returns the required arguments, and the required fields of a body that is itself optional.
pub fn required_arguments(definition: &Definition) -> BTreeSet<&str> {
    let schema = &definition.input_schema;
    let is_field = |name: &&str| {
        definition.request.arguments.get(*name).is_some_and(|slot| slot.location == Location::Field)
    };
    let dependents = schema.get("dependentRequired").and_then(Value::as_object);
    let dependents = dependents.into_iter().flat_map(Map::values).flat_map(strings);
    schema
        .get("required")
        .into_iter()
        .flat_map(strings)
        .chain(dependents.filter(is_field))
        .collect()
}

/// Returns `name:type`, or the name alone for a string.
fn field(name: &str, mark: &str, schema: &Value, root: &Schema, depth: usize) -> String {
    match type_of(schema, root, depth).as_str() {
        "string" => format!("{name}{mark}"),
        other => format!("{name}{mark}:{other}"),
    }
}

fn type_of(schema: &Value, root: &Schema, depth: usize) -> String {
    let inner = |schema| type_of(schema, root, depth + 1);
    let shared = schema["$ref"].as_str().and_then(|name| name.strip_prefix("#/$defs/"));
    let branches = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
    if depth > MAX_DEPTH {
        return "…".to_owned();
    }
    if let Some(shared) = shared.and_then(|name| root.get("$defs")?.get(name)) {
        return inner(shared);
    }
    if let Some(choices) = schema["enum"].as_array() {
        let choices = choices.iter().filter(|choice| !choice.is_null());
        return fitting(choices.map(choice), TYPE_BYTES).join("|");
    }
    if let Some(constant) = schema.get("const") {
        return choice(constant);
    }
    if let Some(branches) = branches.filter(|_| schema.get("properties").is_none()) {
        let branches = branches.iter().filter(|branch| branch["type"] != "null");
        let mut types: Vec<_> = branches.map(|branch| type_of(branch, root, depth)).collect();
        types.dedup();
        return fitting(types, TYPE_BYTES).join("|");
    }
    let mut types = schema["type"].as_str().into_iter().chain(strings(&schema["type"]));
    match types.find(|name| *name != "null") {
        Some("string") if is_base64(schema) => "base64".to_owned(),
        Some("integer") => "int".to_owned(),
        Some("boolean") => "bool".to_owned(),
        Some("array") => match type_of(&schema["items"], root, depth) {
            items if items.contains('|') && !items.starts_with('{') => format!("({items})[]"),
            items => format!("{items}[]"),
        },
        Some("object") => object(schema, root, depth),
        Some(other) => other.to_owned(),
        None if schema.get("properties").is_some() => object(schema, root, depth),
        None => "any".to_owned(),
    }
}

/// Returns an object's required fields, one level deep. `describe_tools` has the rest.
fn object(schema: &Value, root: &Schema, depth: usize) -> String {
    let required: Vec<_> = strings(&schema["required"]).filter(|_| depth < 2).collect();
    let fields = required.iter().map(|name| field(name, "", &schema["properties"][name], root, 2));
    let mut fields = fitting(fields, TYPE_BYTES);
    let all = schema["properties"].as_object().map_or(usize::MAX, Map::len);
    if required.len() < all && fields.last().is_none_or(|last| last != "…") {
        fields.push("…".to_owned());
    }
    format!("{{{}}}", fields.join(","))
}

fn is_base64(schema: &Value) -> bool {
    let description = schema["description"].as_str().unwrap_or_default();
    schema["contentEncoding"] == "base64"
        || schema["format"] == "byte"
        || words(description).any(|word| word.eq_ignore_ascii_case("base64"))
}

/// Returns a choice without quotes, unless it could be taken for another kind of value.
fn choice(value: &Value) -> String {
    let is_plain = |text: &&str| {
        text.starts_with(char::is_alphabetic)
            && text.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c))
            && !matches!(*text, "true" | "false" | "string" | "int" | "bool")
    };
    value.as_str().filter(is_plain).map_or_else(|| value.to_string(), str::to_owned)
}

/// Returns the first parts that fit in `bytes`, and `…` for the others.
fn fitting(parts: impl IntoIterator<Item = String>, bytes: usize) -> Vec<String> {
    let mut kept = Vec::new();
    let mut used = 0;
    for part in parts {
        used += part.len() + 1;
        if used > bytes {
            kept.push("…".to_owned());
            break;
        }
        kept.push(part);
    }
    kept
}

fn properties(schema: &Schema) -> impl Iterator<Item = (&String, &Value)> {
    schema.get("properties").and_then(Value::as_object).into_iter().flatten()
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}
