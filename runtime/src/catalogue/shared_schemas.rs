//! Recursive and very large schemas are stored once, and join a tool's schema when it is read.

use serde_json::{Map, Value};

/// Adds to `schema`, under `$defs`, each shared schema that it reaches.
pub fn attach_shared_schemas(
    schema: &mut Map<String, Value>,
    find: impl Fn(&str) -> Option<Value>,
) {
    let mut wanted = Vec::new();
    collect_references(schema, &mut wanted);
    let mut found = Map::new();
    while let Some(name) = wanted.pop() {
        if !found.contains_key(&name)
            && let Some(Value::Object(shared)) = find(&name)
        {
            collect_references(&shared, &mut wanted);
            found.insert(name, shared.into());
        }
    }
    if !found.is_empty() {
        schema.insert("$defs".to_owned(), found.into());
    }
}

fn collect_references(schema: &Map<String, Value>, names: &mut Vec<String>) {
    let reference = schema.get("$ref").and_then(Value::as_str);
    names.extend(reference.and_then(|to| to.strip_prefix("#/$defs/")).map(str::to_owned));
    for subschema in each_subschema(schema).filter_map(|(_, subschema)| subschema.as_object()) {
        collect_references(subschema, names);
    }
}

/// What a keyword of JSON Schema holds.
enum Holds {
    Data,
    Schema,
    Schemas,
}

fn holds(keyword: &str) -> Holds {
    match keyword {
        "items"
        | "additionalProperties"
        | "propertyNames"
        | "contains"
        | "not"
        | "if"
        | "then"
        | "else"
        | "unevaluatedItems"
        | "unevaluatedProperties" => Holds::Schema,
        "allOf" | "anyOf" | "oneOf" | "prefixItems" | "properties" | "patternProperties"
        | "dependentSchemas" | "$defs" => Holds::Schemas,
        _ => Holds::Data,
    }
}

/// The schemas directly inside `schema`, each with the keyword that it stands under.
pub fn each_subschema(schema: &Map<String, Value>) -> impl Iterator<Item = (&str, &Value)> {
    schema.iter().flat_map(|(keyword, value)| {
        let inside: Vec<&Value> = match (holds(keyword), value) {
            (Holds::Schema, schema) => vec![schema],
            (Holds::Schemas, Value::Array(schemas)) => schemas.iter().collect(),
            (Holds::Schemas, Value::Object(schemas)) => schemas.values().collect(),
            _ => Vec::new(),
        };
        inside.into_iter().map(|subschema| (keyword.as_str(), subschema))
    })
}

/// The schemas directly inside `schema`, to change in place.
pub fn each_subschema_mut(schema: &mut Map<String, Value>) -> impl Iterator<Item = &mut Value> {
    schema.iter_mut().flat_map(|(keyword, value)| match (holds(keyword), value) {
        (Holds::Schema, schema) => vec![schema],
        (Holds::Schemas, Value::Array(schemas)) => schemas.iter_mut().collect(),
        (Holds::Schemas, Value::Object(schemas)) => schemas.values_mut().collect(),
        _ => Vec::new(),
    })
}
