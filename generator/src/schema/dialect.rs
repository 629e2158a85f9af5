//! Reads the keywords that hold no subschema, as each dialect and each sloppy generator spells
//! them.

use std::collections::{HashMap, HashSet};

use serde_json::{Number, Value};

use super::json::one_or_many;
use super::{Annotations, Bound, Constants, Schema, Type, TypeSet, pattern};
use crate::load::Node;
use crate::prose;
use crate::refusal::{Code, Refusal};

/// A cache of patterns, since compiling one is slow and specs repeat them.
#[derive(Default)]
pub struct Patterns(HashMap<String, Result<String, String>>);

impl Patterns {
    pub fn read(&mut self, source: &str, at: &Node) -> Result<String, Refusal> {
        let read = self.0.entry(source.to_owned()).or_insert_with(|| pattern::portable(source));
        read.clone().map_err(|why| at.refuse(Code::Unsupported, why))
    }
}

pub fn read_annotations(node: &Node) -> Annotations {
    let examples = ["example", "examples"].iter().flat_map(|key| one_or_many(&node.value[key]));
    let is_scalar = |value: &&Value| value.is_string() || value.is_number() || value.is_boolean();
    Annotations {
        title: node.text("title").map(|title| prose::tidy(&title)),
        description: node.text("description").and_then(|text| prose::description(&text, false)),
        default: node.get("default").map(|default| default.value.clone()),
        examples: examples.filter(is_scalar).cloned().collect(),
        deprecated: node.is("deprecated"),
        read_only: node.is("readOnly"),
        write_only: node.is("writeOnly"),
    }
}

/// Adds the assertions of `node` to `schema`, which already holds its subschemas.
pub fn read_assertions(
    node: &Node,
    patterns: &mut Patterns,
    schema: &mut Schema,
) -> Result<(), Refusal> {
    schema.types = read_types(node)?;
    if schema.types.is_empty() {
        schema.types = implied_types(schema);
    }
    read_constants(node, schema)?;
    read_bounds(node, schema)?;
    if let Some(default) = &mut schema.annotations.default {
        *default = as_declared(default, schema.types);
    }
    schema.unique_items = node.is("uniqueItems") && schema.types.contains(Type::Array);
    let text = |keyword| node.text(keyword).map(|text| prose::tidy(&text));
    schema.format = text("format");
    schema.content_encoding = text("contentEncoding");
    schema.content_media_type = text("contentMediaType");
    if node.value["format"] == "int-or-string" {
        schema.types.insert(Type::Integer);
        schema.types.insert(Type::String);
    }
    if declares_bytes(node) {
        make_binary(schema);
    } else if let (Some(at), Some(source)) = (node.get("pattern"), node.text("pattern")) {
        schema.pattern = Some(patterns.read(&source, &at)?);
    }
    Ok(())
}

fn read_types(node: &Node) -> Result<TypeSet, Refusal> {
    let mut types = TypeSet::default();
    let Some(declared) = node.field("type")? else { return Ok(types) };
    for name in one_or_many(declared.value) {
        let name = name.as_str().map_or_else(|| name.to_string(), str::to_lowercase);
        types.insert(match name.as_str() {
            "string" | "str" | "text" | "file" | "date" | "datetime" | "date-time" | "uuid" => {
                Type::String
            }
            "integer" | "int" | "long" | "int32" | "int64" => Type::Integer,
            "number" | "float" | "double" | "decimal" => Type::Number,
            "boolean" | "bool" => Type::Boolean,
            "array" => Type::Array,
            "object" => Type::Object,
            "null" => Type::Null,
            "any" | "" => return Ok(TypeSet::default()),
            _ => return Err(declared.refuse(Code::InvalidSpec, format!("`{name}` is not a type"))),
        });
    }
    Ok(types)
}

/// Returns the type that the subschemas of a schema without `type` imply.
fn implied_types(schema: &Schema) -> TypeSet {
    if schema.declares_properties()
        || schema.additional_properties.is_some()
        || !schema.pattern_properties.is_empty()
    {
        Type::Object.into()
    } else if schema.items.is_some() || !schema.prefix_items.is_empty() {
        Type::Array.into()
    } else {
        TypeSet::default()
    }
}

fn read_constants(node: &Node, schema: &mut Schema) -> Result<(), Refusal> {
    let listed = node.list("enum")?;
    let constant = node.value.get("const");
    let values = match constant {
        Some(constant) => vec![constant],
        None => listed.iter().map(|item| item.value).collect(),
    };
    let mut seen = HashSet::new();
    let values = values.into_iter().map(|value| as_declared(value, schema.types));
    let mut values: Vec<Value> = values.filter(|value| seen.insert(value.clone())).collect();
    if values.is_empty() {
        return Ok(());
    }
    // An array's `enum` of plain values is meant for its items.
    if schema.types.is(Type::Array) && !values.iter().any(Value::is_array) {
        let items = schema.items.get_or_insert_default();
        if !items.is_false {
            items.constants.get_or_insert(Constants::Enum(values));
        }
        return Ok(());
    }
    if !values.iter().any(|value| schema.types.contains(Type::of(value))) {
        schema.types = values.iter().map(Type::of).collect();
    }
    if constant.is_some() {
        schema.constants = values.pop().map(Constants::Const);
        return Ok(());
    }
    if values.contains(&Value::Null) {
        schema.types.insert(Type::Null);
    } else if schema.types.contains(Type::Null) {
        values.push(Value::Null);
    }
    schema.constants = Some(Constants::Enum(values));
    Ok(())
}

/// Converts a constant to the type that its schema declares: YAML doesn't read `2` and `true` as
/// strings, and some generators quote every value.
fn as_declared(value: &Value, types: TypeSet) -> Value {
    let fits = |value: &Value| types.contains(Type::of(value));
    let converted = match value {
        _ if fits(value) => None,
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
        Value::String(text) => text.parse().ok(),
        _ => None,
    };
    match converted.filter(fits).unwrap_or_else(|| value.clone()) {
        Value::Number(number) => without_point(number).into(),
        other => other,
    }
}

/// Turns `5.0` into `5`, which is the same to JSON Schema.
fn without_point(number: Number) -> Number {
    let is_whole = |float: &f64| number.is_f64() && float.fract() == 0.0 && float.abs() < 1e15;
    number.as_f64().filter(is_whole).map_or(number.clone(), |whole| (whole as i64).into())
}

fn read_bounds(node: &Node, schema: &mut Schema) -> Result<(), Refusal> {
    use Bound::*;
    let number = |bound: Bound| {
        let keyword = bound.keyword();
        let Some(limit) = node.field(keyword)? else { return Ok(None) };
        match limit.scalar().and_then(|text| text.parse().ok()) {
            Some(number) => Ok(Some(without_point(number))),
            None => Err(limit.refuse(Code::InvalidSpec, format!("`{keyword}` should be a number"))),
        }
    };
    let mut set = |bound: Bound, limit: Option<Number>| {
        if let Some(limit) = limit {
            schema.bounds.insert(bound, limit);
        }
    };
    for (inclusive, exclusive) in [(Minimum, ExclusiveMinimum), (Maximum, ExclusiveMaximum)] {
        match node.flag(exclusive.keyword()) {
            Some(true) => set(exclusive, number(inclusive)?),
            Some(false) => set(inclusive, number(inclusive)?),
            None => {
                set(inclusive, number(inclusive)?);
                set(exclusive, number(exclusive)?);
            }
        }
    }
    set(MultipleOf, number(MultipleOf)?.filter(|step| step.as_f64() > Some(0.0)));
    let counts = [MinLength, MaxLength, MinItems, MaxItems, MinProperties, MaxProperties];
    for bound in counts.into_iter().chain([MinContains, MaxContains]) {
        let Some(count) = number(bound)?.and_then(|count| count.as_f64()) else { continue };
        let is_default = count == 0.0 && matches!(bound, MinLength | MinItems | MinProperties);
        // A negative count is how some generators say "no limit".
        if count >= 0.0 && !is_default {
            set(bound, Some((count as u64).into()));
        }
    }
    Ok(())
}

/// Returns whether a schema describes raw bytes, in the spelling of any version of OpenAPI.
pub fn declares_bytes(node: &Node) -> bool {
    let types = read_types(node).unwrap_or_default();
    let is_raw = |media_type: &str| {
        !media_type.starts_with("text/")
            && !["json", "xml", "yaml", "jwt"].iter().any(|text| media_type.contains(text))
    };
    let has_raw_content =
        node.text("contentMediaType").is_some_and(|media_type| is_raw(&media_type))
            && node.text("contentEncoding").is_none_or(|encoding| encoding == "binary");
    let is_file = node.value["type"] == "file"
        || matches!(node.text("format").as_deref(), Some("binary" | "file"));
    let is_scalar =
        types.contains(Type::String) || (types.is_empty() && node.get("properties").is_none());
    is_scalar && (is_file || has_raw_content)
}

/// A caller gives bytes as base64, so bounds on the bytes become bounds on that text.
fn make_binary(schema: &mut Schema) {
    schema.types.insert(Type::String);
    schema.format = Some("binary".to_owned());
    schema.content_encoding = Some("base64".to_owned());
    for bound in [Bound::MinLength, Bound::MaxLength] {
        if let Some(bytes) = schema.bounds.get(&bound).and_then(Number::as_u64) {
            schema.bounds.insert(bound, bytes.div_ceil(3).saturating_mul(4).into());
        }
    }
}
