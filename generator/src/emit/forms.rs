//! What kind of Rust type a schema calls for.
//!
//! A type must hold every value that its schema accepts, and give it back unchanged. It may hold
//! more, since the validator runs first: so a constraint that no type expresses is passed over.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::model::NamedSchema;
use crate::schema::{self, branches, constants, inputs, strings};

/// What a schema is, null aside, without a look inside it.
pub enum Form<'a> {
    Plain(&'static str),
    Reference(usize),
    Object(&'a Value),
    Choice(Vec<&'a str>),
    /// Its branches, and the `type` that they inherit.
    Union(Vec<&'a Value>, &'a Value),
    /// A schema of several types.
    Mixed(&'a Value, Vec<&'a str>),
    List(&'a Value),
    Map(&'a Value),
}

/// The schema's form, and whether it accepts null.
pub fn form<'v>(
    schema: &'v Value,
    inherited: &'v Value,
    named: &[NamedSchema],
) -> (Form<'v>, bool) {
    if let Some(index) = schema::reference(schema) {
        return (Form::Reference(index), false);
    }
    let declared = schema.get("type").unwrap_or(inherited);
    let mut types = strings(declared);
    let mut is_nullable = schema.get("type").is_some() && types.contains(&"null");
    types.retain(|name| *name != "null");
    let mut branches: Vec<&Value> = branches(schema).into_iter().flatten().collect();
    is_nullable |= branches.iter().any(|branch| branch["type"] == "null");
    branches.retain(|branch| branch["type"] != "null");

    let lists: Option<Vec<&[Value]>> = match constants(schema) {
        Some(own) => Some(vec![own]),
        None => branches.iter().map(|branch| constants(branch)).collect(),
    };
    let values: Vec<&Value> = lists.into_iter().flatten().flatten().collect();
    if values.iter().any(|it| it.is_string())
        && values.iter().all(|it| it.is_string() || it.is_null())
    {
        let mut seen = BTreeSet::new();
        let texts =
            values.iter().filter_map(|value| value.as_str()).filter(|text| seen.insert(*text));
        return (Form::Choice(texts.collect()), values.iter().any(|value| value.is_null()));
    }
    // Branches make the better type, unless they only constrain what the schema itself declares.
    let declares_all = |branch: &&Value| {
        let branch = resolved(branch, named);
        inputs(schema).all(|(name, _)| branch["properties"].get(name).is_some())
    };
    let says_it_all = match types[..] {
        ["object"] => inputs(schema).next().is_some() && !branches.iter().all(declares_all),
        ["array"] => schema.get("items").is_some(),
        [_] => true,
        _ => false,
    };
    let own = match (&types[..], &branches[..]) {
        (_, [only]) if !says_it_all => {
            let (inner, is_also_nullable) = form(only, declared, named);
            return (inner, is_nullable || is_also_nullable);
        }
        (_, [_, _, ..]) if !says_it_all => Form::Union(branches, declared),
        ([], _) if schema.get("allOf").is_some() => {
            return form(&schema["allOf"][0], inherited, named);
        }
        ([], _) => Form::Plain("Value"),
        ([only], _) => form_of_type(schema, only),
        _ => Form::Mixed(schema, types),
    };
    (own, is_nullable || (schema.get("type").is_none() && strings(inherited).contains(&"null")))
}

fn resolved<'v>(schema: &'v Value, named: &'v [NamedSchema]) -> &'v Value {
    schema::reference(schema).map_or(schema, |index| resolved(&named[index].schema, named))
}

/// What to call a branch: its title, the constant or the field that sets it apart, or its type.
pub fn label(branch: &Value, all: &[&Value], named: &[NamedSchema]) -> String {
    let target = resolved(branch, named);
    let tag =
        inputs(target).find_map(|(_, property)| match constants(resolved(property, named))? {
            [Value::String(only)] => Some(only.as_str()),
            _ => None,
        });
    let is_its_own = |name: &&str| {
        all.iter().filter(|it| strings(&resolved(it, named)["required"]).contains(name)).count()
            == 1
    };
    let own_field =
        || strings(&target["required"]).into_iter().find(is_its_own).filter(|_| all.len() > 1);
    let kind = match (strings(&target["type"]).first().copied(), constants(target)) {
        (_, Some([Value::String(only)])) if !only.is_empty() => only,
        (Some("string"), Some([only])) if only == "" => "empty",
        (Some("string"), Some(_)) => "choice",
        (Some("string"), _) if schema::is_binary(target) => "file",
        (Some("array"), _) => "list",
        (name, _) => name.unwrap_or("other"),
    };
    let title = branch["title"].as_str().filter(|title| title.len() <= 48 && !title.is_empty());
    title.or(tag).or_else(own_field).unwrap_or(kind).to_owned()
}

pub fn form_of_type<'v>(schema: &'v Value, name: &str) -> Form<'v> {
    match name {
        "boolean" => Form::Plain("bool"),
        "integer" => Form::Plain(integer_type(schema)),
        "number" => Form::Plain("Number"),
        "string" if schema::is_binary(schema) => Form::Plain("Binary"),
        "string" => Form::Plain("String"),
        "array" => Form::List(schema),
        _ if inputs(schema).next().is_some() => Form::Object(schema),
        _ => Form::Map(schema),
    }
}

/// The narrowest type that the format or the bounds allow.
fn integer_type(schema: &Value) -> &'static str {
    match (schema["format"].as_str(), schema["maximum"].as_f64()) {
        (Some("uint64"), _) => "u64",
        (Some("int8" | "int16" | "int32" | "int64" | "uint8" | "uint16" | "uint32"), _) => "i64",
        (_, Some(maximum)) if maximum <= i64::MAX as f64 => "i64",
        _ => "Integer",
    }
}
