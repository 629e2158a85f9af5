//! Finds the spec in what a source sent, and gives it the one form in which it is stored.

use std::path::Path;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::Error;
use crate::load::KeyOrder;
use crate::load::parse::{self, Parsed};
use crate::lower::media;
use crate::words::code;

/// An OpenAPI description that has just come.
pub struct Arrival {
    value: Value,
    /// The text as it came, if a key occurs twice in it. Sorting would choose between the two.
    ambiguous: Option<String>,
    /// The order of its keys, if it mentions XML, whose elements follow the order of `properties`.
    order: Option<KeyOrder>,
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
            return Ok(Self { value: value.ok_or_else(why)?, ambiguous: None, order: None });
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
                let ambiguous = (!duplicates.is_empty()).then(|| body.to_owned());
                let order = mentions_xml(&value).then(|| KeyOrder::of(body));
                Ok(Self { value, ambiguous, order })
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
        let has_same_order = |order: &KeyOrder| {
            let stored = KeyOrder::of(without_bom(stored));
            let text = |order| serde_json::to_string(&Stored::new(&self.value, Some(order))).ok();
            text(order) == text(&stored)
        };
        parse::parse(without_bom(stored)).is_ok_and(is_same)
            && self.order.as_ref().is_none_or(has_same_order)
    }

    /// With sorted keys and a line for each value, as JSON if `path` ends so and else as YAML.
    pub fn into_text(self, path: &Path) -> String {
        let stored = Stored::new(&self.value, self.order.as_ref());
        self.ambiguous.unwrap_or_else(|| {
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
                serde_json::to_string_pretty(&stored).expect("its keys are strings") + "\n"
            } else {
                serde_yaml::to_string(&stored).expect("YAML can hold any JSON")
            }
        })
    }
}

/// A value that is written with sorted keys, but for those under `properties` if it has an order.
struct Stored<'a> {
    value: &'a Value,
    order: Option<&'a KeyOrder>,
    is_properties: bool,
}

impl<'a> Stored<'a> {
    fn new(value: &'a Value, order: Option<&'a KeyOrder>) -> Self {
        Self { value, order, is_properties: false }
    }

    fn child(&self, key: &str, value: &'a Value) -> Self {
        let order = self.order.and_then(|order| order.get(key));
        Self { value, order, is_properties: key == "properties" && !self.is_properties }
    }
}

impl Serialize for Stored<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match (self.value, self.order) {
            (Value::Object(entries), Some(order)) => {
                let mut entries = Vec::from_iter(entries);
                if self.is_properties {
                    entries.sort_by_key(|(key, _)| order.position(key));
                }
                to.collect_map(
                    entries.into_iter().map(|(key, value)| (key, self.child(key, value))),
                )
            }
            (Value::Array(items), Some(_)) => {
                let items = items.iter().enumerate();
                to.collect_seq(items.map(|(index, item)| self.child(&index.to_string(), item)))
            }
            (value, _) => value.serialize(to),
        }
    }
}

/// Whether an XML media type stands in `value`, as under `content` or in `consumes`.
fn mentions_xml(value: &Value) -> bool {
    let is_xml = |text: &str| text.contains("xml") && media::is_xml(text);
    match value {
        Value::Object(entries) => {
            entries.iter().any(|(key, entry)| is_xml(key) || mentions_xml(entry))
        }
        Value::Array(items) => {
            items.iter().any(|item| item.as_str().is_some_and(is_xml) || mentions_xml(item))
        }
        _ => false,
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
