//! Finds the spec in what a source sent, and gives it the one form in which it is stored.

use std::path::Path;

use serde_json::Value;

use crate::Error;
use crate::load::parse::{self, Parsed};
use crate::words::code;

/// An OpenAPI description that has just come.
pub struct Arrival {
    value: Value,
    /// The text as it came, if a key occurs twice in it. Sorting would choose between the two.
    ambiguous: Option<String>,
}

impl Arrival {
    /// The spec that `body` is, as JSON or YAML, or that it holds, as an HTML page.
    pub fn find(body: &str) -> Result<Self, Error> {
        let body = without_bom(body);
        let none = |why: String| Error::Source(format!("gave no spec: {why}"));
        if body.trim_start().starts_with('<') {
            let value =
                embedded(body).or_else(|| embedded(&html_escape::decode_html_entities(body)));
            let title = body.split_once("<title>").and_then(|(_, rest)| rest.split_once('<'));
            let title =
                title.map(|(title, _)| format!(", {},", code(title.trim()))).unwrap_or_default();
            let why =
                || none(format!("the page{title} holds no whole one. Does it ask for a login?"));
            return Ok(Self { value: value.ok_or_else(why)?, ambiguous: None });
        }
        let Parsed { value, duplicates } = parse::parse(body).map_err(|error| {
            none(format!(
                "it is cut off, or no JSON or YAML ({} at byte {})",
                code(error.message),
                error.offset
            ))
        })?;
        match body.trim() {
            _ if is_spec(&value) => {
                Ok(Self { value, ambiguous: (!duplicates.is_empty()).then(|| body.to_owned()) })
            }
            "" => Err(none("it is empty".to_owned())),
            text => Err(none(format!("there is no `openapi` field in {}", code(text)))),
        }
    }

    /// Whether `stored` says the same, however it is laid out.
    pub fn is_same_as(&self, stored: &str) -> bool {
        let is_same = |parsed: Parsed| {
            parsed.value == self.value && parsed.duplicates.is_empty() == self.ambiguous.is_none()
        };
        parse::parse(without_bom(stored)).is_ok_and(is_same)
    }

    /// With sorted keys and a line for each value, as JSON if `path` ends so and else as YAML.
    pub fn into_text(self, path: &Path) -> String {
        self.ambiguous.unwrap_or_else(|| {
            match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
                true => format!("{:#}\n", self.value),
                false => serde_yaml::to_string(&self.value).expect("YAML can hold any JSON"),
            }
        })
    }
}

fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

fn is_spec(value: &Value) -> bool {
    ["openapi", "swagger"].iter().any(|key| value[key].is_string() || value[key].is_number())
}

/// The spec with the most paths among the JSON objects in `page`.
fn embedded(page: &str) -> Option<Value> {
    let mut specs = Vec::new();
    let mut rest = page;
    while let Some(start) = rest.find('{') {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter();
        let value = values.next().and_then(Result::ok);
        rest = &rest[start + if value.is_some() { values.byte_offset() } else { 1 }..];
        collect_specs(value.unwrap_or_default(), &mut specs);
    }
    let mut spec =
        specs.into_iter().max_by_key(|spec| spec["paths"].as_object().map(|paths| paths.len()))?;
    spec.sort_all_objects();
    Some(spec)
}

fn collect_specs(value: Value, specs: &mut Vec<Value>) {
    match value {
        _ if is_spec(&value) && value["paths"].is_object() => specs.push(value),
        Value::Object(entries) => {
            entries.into_iter().for_each(|(_, entry)| collect_specs(entry, specs))
        }
        Value::Array(items) => items.into_iter().for_each(|item| collect_specs(item, specs)),
        Value::String(text) if text.starts_with('{') => {
            collect_specs(text.parse().unwrap_or_default(), specs)
        }
        _ => {}
    }
}
