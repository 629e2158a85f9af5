//! Reads the keywords that hold no subschema, as each dialect and each sloppy generator spells
//! them.

use std::collections::{HashMap, HashSet};

use serde_json::{Number, Value, json};

use super::{Object, pattern, set_types, type_of};
use crate::load::Node;
use crate::prose;
use crate::refusal::{Code, Refusal};

/// The patterns seen so far, since compiling one is slow and specs repeat them.
#[derive(Default)]
pub struct Patterns(HashMap<String, Result<String, String>>);

impl Patterns {
    pub fn read(&mut self, source: &str, at: &Node) -> Result<String, Refusal> {
        let read = self.0.entry(source.to_owned()).or_insert_with(|| pattern::portable(source));
        read.clone().map_err(|why| at.refuse(Code::Unsupported, why))
    }
}

pub fn read_annotations(node: &Node, brief: bool, schema: &mut Object) {
    let description = node.text("description").and_then(|text| prose::description(&text, brief));
    let title = node.text("title").map(|title| prose::tidy(&title));
    let annotations = [
        ("description", description.map(Value::from)),
        ("title", title.map(Value::from)),
        ("deprecated", node.is("deprecated").then_some(true.into())),
        ("default", node.get("default").map(|default| default.value.clone())),
    ];
    schema
        .extend(annotations.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
}

/// Adds to `schema`, which holds its subschemas already, what `node` asserts besides.
pub fn read_assertions(
    node: &Node,
    patterns: &mut Patterns,
    schema: &mut Object,
) -> Result<(), Refusal> {
    let mut types = read_types(node)?;
    let has = |keywords: &[&str]| keywords.iter().any(|keyword| schema.contains_key(*keyword));
    if types.is_empty() && has(&["properties", "additionalProperties", "patternProperties"]) {
        types.push("object");
    } else if types.is_empty() && has(&["items", "prefixItems"]) {
        types.push("array");
    }
    read_constants(node, &mut types, schema)?;
    read_bounds(node, schema)?;
    if let Some(default) = schema.get_mut("default") {
        *default = as_declared(default, &types);
    }
    if node.is("uniqueItems") && types.contains(&"array") {
        schema.insert("uniqueItems".into(), true.into());
    }
    for keyword in ["format", "contentEncoding", "contentMediaType"] {
        schema
            .extend(node.text(keyword).map(|text| (keyword.to_owned(), prose::tidy(&text).into())));
    }
    if declares_bytes(node) {
        make_binary(schema);
        types.push("string");
    } else if let (Some(at), Some(source)) = (node.get("pattern"), node.text("pattern")) {
        schema.insert("pattern".into(), patterns.read(&source, &at)?.into());
    }
    if node.value["format"] == "int-or-string" {
        types.extend(["integer", "string"]);
    }
    set_types(schema, types);
    Ok(())
}

fn read_types(node: &Node) -> Result<Vec<&'static str>, Refusal> {
    let Some(declared) = node.field("type")? else { return Ok(Vec::new()) };
    let mut types = Vec::new();
    for name in super::one_or_many(declared.value) {
        let name = name.as_str().map_or_else(|| name.to_string(), str::to_lowercase);
        types.push(match name.as_str() {
            "string" | "str" | "text" | "file" | "date" | "datetime" | "date-time" | "uuid" => {
                "string"
            }
            "integer" | "int" | "long" | "int32" | "int64" => "integer",
            "number" | "float" | "double" | "decimal" => "number",
            "boolean" | "bool" => "boolean",
            "array" => "array",
            "object" => "object",
            "null" => "null",
            "any" | "" => return Ok(Vec::new()),
            _ => return Err(declared.refuse(Code::InvalidSpec, format!("`{name}` is not a type"))),
        });
    }
    Ok(types)
}

fn read_constants(
    node: &Node,
    types: &mut Vec<&'static str>,
    schema: &mut Object,
) -> Result<(), Refusal> {
    let listed = node.list("enum")?;
    let constant = node.value.get("const");
    let values = constant.map_or_else(|| listed.iter().map(|it| it.value).collect(), |it| vec![it]);
    let mut seen = HashSet::new();
    let values = values.into_iter().map(|value| as_declared(value, types));
    let mut values: Vec<Value> = values.filter(|value| seen.insert(value.clone())).collect();
    if values.is_empty() {
        return Ok(());
    }
    // An array's `enum` of plain values is meant for its items.
    if *types == ["array"] && !values.iter().any(Value::is_array) {
        if let Value::Object(items) = schema.entry("items").or_insert(json!({})) {
            items.entry("enum").or_insert(values.into());
        }
        return Ok(());
    }
    let fits = |value: &Value| is_of(value, types);
    if !values.iter().any(fits) {
        *types = values.iter().map(type_of).collect();
    }
    if constant.is_some() {
        schema.insert("const".into(), values.swap_remove(0));
        return Ok(());
    }
    match (types.contains(&"null"), values.contains(&Value::Null)) {
        (true, false) => values.push(Value::Null),
        (false, true) => types.push("null"),
        _ => {}
    }
    schema.insert("enum".into(), values.into());
    Ok(())
}

fn is_of(value: &Value, types: &[&str]) -> bool {
    types.contains(&type_of(value)) || (value.is_number() && types.contains(&"number"))
}

/// A constant in the type that its schema declares: YAML reads `2` and `true` as no strings, and
/// some generators quote every value.
fn as_declared(value: &Value, types: &[&str]) -> Value {
    let respelt = match value {
        _ if is_of(value, types) => None,
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
        Value::String(text) => text.parse().ok(),
        _ => None,
    };
    match respelt.filter(|respelt| is_of(respelt, types)).unwrap_or_else(|| value.clone()) {
        Value::Number(number) => without_point(number).into(),
        other => other,
    }
}

/// `5.0` as `5`, which is the same to JSON Schema.
fn without_point(number: Number) -> Number {
    let is_whole = |float: &f64| number.is_f64() && float.fract() == 0.0 && float.abs() < 1e15;
    number.as_f64().filter(is_whole).map_or(number.clone(), |whole| (whole as i64).into())
}

fn read_bounds(node: &Node, schema: &mut Object) -> Result<(), Refusal> {
    let number = |keyword: &str| {
        let Some(bound) = node.field(keyword)? else { return Ok(None) };
        let read = bound.scalar().and_then(|text| text.parse().ok()).map(without_point);
        let wrong = || bound.refuse(Code::InvalidSpec, format!("`{keyword}` should be a number"));
        read.map(Some).ok_or_else(wrong)
    };
    let mut set = |keyword: &str, bound: Option<Number>| {
        schema.extend(bound.map(|bound| (keyword.to_owned(), bound.into())));
    };
    for (inclusive, exclusive) in [("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")]
    {
        match node.flag(exclusive) {
            Some(true) => set(exclusive, number(inclusive)?),
            Some(false) => set(inclusive, number(inclusive)?),
            None => {
                set(inclusive, number(inclusive)?);
                set(exclusive, number(exclusive)?);
            }
        }
    }
    set("multipleOf", number("multipleOf")?.filter(|step| step.as_f64() > Some(0.0)));
    const COUNTS: &str = "minLength maxLength minItems maxItems minProperties maxProperties \
                          minContains maxContains";
    for keyword in COUNTS.split(' ') {
        // A negative count is how some generators say "no limit".
        let count = number(keyword)?.and_then(|it| it.as_f64()).filter(|count| *count >= 0.0);
        let says_nothing =
            |count: &f64| *count == 0.0 && keyword.starts_with("min") && keyword != "minContains";
        set(keyword, count.filter(|count| !says_nothing(count)).map(|count| (count as u64).into()));
    }
    Ok(())
}

/// Whether a schema describes raw bytes, as any version of OpenAPI says that.
pub fn declares_bytes(node: &Node) -> bool {
    let types = read_types(node).unwrap_or_default();
    let is_raw = |media_type: &str| {
        !media_type.starts_with("text/")
            && !["json", "xml", "yaml", "jwt"].iter().any(|it| media_type.contains(it))
    };
    let has_raw_content =
        node.text("contentMediaType").is_some_and(|media_type| is_raw(&media_type))
            && node.text("contentEncoding").is_none_or(|encoding| encoding == "binary");
    let is_file = node.value["type"] == "file"
        || matches!(node.text("format").as_deref(), Some("binary" | "file"));
    let is_scalar =
        types.contains(&"string") || (types.is_empty() && node.get("properties").is_none());
    is_scalar && (is_file || has_raw_content)
}

/// A caller gives bytes as base64, so bounds on the bytes become bounds on that.
fn make_binary(schema: &mut Object) {
    schema.insert("format".into(), "binary".into());
    schema.insert("contentEncoding".into(), "base64".into());
    for keyword in ["minLength", "maxLength"] {
        if let Some(bytes) = schema.get(keyword).and_then(Value::as_u64) {
            schema.insert(keyword.into(), bytes.div_ceil(3).saturating_mul(4).into());
        }
    }
}
