//! The catalogue as files: one for the API, one for each tool and one for each shared schema
//! or named shape.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use toolmill_runtime::catalogue::Definition;

use crate::model::Model;
use crate::naming;
use crate::types::idents;

/// An object or a list of scalars stays on one line up to this width.
const WIDTH: usize = 100;

/// The keys that a reader wants first, in this order. The rest follow by the alphabet.
const LEADING: &[&str] = &[
    "in",
    "name",
    "title",
    "type",
    "format",
    "mediaType",
    "style",
    "description",
    "method",
    "path",
    "toolsets",
    "effect",
    "effectRule",
    "destructiveWhen",
    "annotations",
    "request",
    "inputSchema",
    "required",
];

/// The key of a reply's shape. All keys inside it are the names of fields.
const SHAPE: &str = "reply.shape";

/// Where the definitions went.
pub struct Paths<'a> {
    /// In the order of the API's tools.
    pub tools: Vec<String>,
    pub schemas: Vec<(&'a str, String)>,
    pub shapes: Vec<(&'a str, String)>,
}

pub fn emit<'a>(api: &'a Model, files: &mut BTreeMap<String, String>) -> Paths<'a> {
    let names = api.tools.iter().map(|tool| tool.definition.name.as_str());
    let stems = naming::distinct(
        names,
        |name| idents::file_stem(&name.replace(' ', "_")),
        str::to_lowercase,
    );
    let tools: Vec<String> = stems.iter().map(|stem| format!("catalogue/{stem}.json")).collect();
    files.insert("catalogue.json".to_owned(), json(&api.catalogue));
    files.extend(
        tools.iter().cloned().zip(api.tools.iter().map(|tool| tool_file(&tool.definition))),
    );

    let mut schemas = Vec::new();
    for (key, shared) in
        api.schemas.iter().filter_map(|named| Some((named.key.as_str(), named.shared.as_ref()?)))
    {
        let path = format!("catalogue/schemas/{}.json", idents::file_stem(key));
        files.insert(path.clone(), json(shared));
        schemas.push((key, path));
    }
    schemas.sort();

    let mut shapes = Vec::new();
    for (name, shape) in api.shapes.iter() {
        let path = format!("catalogue/shapes/{}.json", idents::file_stem(name));
        files.insert(path.clone(), json_under(SHAPE, shape));
        shapes.push((name, path));
    }
    Paths { tools, schemas, shapes }
}

/// The hints that follow from the effect are left out, so that the two can't disagree.
fn tool_file(definition: &Definition) -> String {
    let annotations = definition.annotations.without_effect(definition.effect);
    json(&Definition { annotations, ..definition.clone() })
}

/// JSON for a diff: a line for each fact, and no lines for brackets around a few scalars.
fn json(value: &impl Serialize) -> String {
    json_under("", value)
}

fn json_under(key: &str, value: &impl Serialize) -> String {
    let value = serde_json::to_value(value).expect("the catalogue's keys are strings");
    let mut text = String::new();
    write(&value, key, 0, &mut text);
    text + "\n"
}

fn write(value: &Value, key: &str, depth: usize, text: &mut String) {
    let (open, close, mut entries): (_, _, Vec<(Option<&str>, &Value)>) = match value {
        Value::Array(items) => ("[", "]", items.iter().map(|item| (None, item)).collect()),
        Value::Object(map) => {
            ("{", "}", map.iter().map(|(key, inner)| (Some(key.as_str()), inner)).collect())
        }
        scalar => return text.push_str(&scalar.to_string()),
    };
    let holds_names = matches!(
        key,
        SHAPE
            | "properties"
            | "arguments"
            | "encodings"
            | "toolsets"
            | "credentials"
            | "dependentRequired"
    );
    let rank = |key: &str| {
        LEADING.iter().position(|leading| *leading == key && !holds_names).unwrap_or(usize::MAX)
    };
    entries.sort_by_cached_key(|(key, _)| key.map(|key| (rank(key), key)));
    let label =
        |key: Option<&str>| key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();

    if entries.is_empty()
        || (!holds_names || value.is_array())
            && (key != SHAPE || entries.len() == 1)
            && entries.iter().all(|(_, inner)| is_flat(inner))
    {
        let line: Vec<String> =
            entries.iter().map(|(key, inner)| label(*key) + &flat(inner)).collect();
        let line = line.join(", ");
        let column = text.len() - text.rfind('\n').map_or(0, |at| at + 1);
        if entries.is_empty() || column + line.len() + 3 <= WIDTH {
            return text.extend([open, &line, close]);
        }
    }
    text.push_str(open);
    for (index, (name, inner)) in entries.into_iter().enumerate() {
        text.extend([if index == 0 { "\n" } else { ",\n" }, &"  ".repeat(depth + 1), &label(name)]);
        let is_shape = key == SHAPE || (key, name, depth) == ("reply", Some("shape"), 1);
        write(inner, if is_shape { SHAPE } else { name.unwrap_or_default() }, depth + 1, text);
    }
    text.extend(["\n", &"  ".repeat(depth), close]);
}

fn is_flat(value: &Value) -> bool {
    let is_scalar = |value: &Value| !value.is_array() && !value.is_object();
    is_scalar(value) || value.as_array().is_some_and(|items| items.iter().all(is_scalar))
}

fn flat(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(flat).collect::<Vec<_>>().join(", "))
        }
        scalar => scalar.to_string(),
    }
}
