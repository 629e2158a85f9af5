//! Applies the config's `base64` keys, which say that a string is base64 where the spec doesn't.
//!
//! They change only the schema that a tool shows, so no Rust type depends on them.

use std::collections::BTreeMap;

use serde_json::Value;
use toolmill_runtime::path::{Path, Step, after_key};
use toolmill_runtime::request::Location;

use super::arguments;
use super::select::Selected;
use crate::config::ConfigFile;
use crate::model::ToolModel;
use crate::refusal::Refusal;
use crate::schema::NamedSchema;
use crate::schema::json::{is_binary, strings};

/// Marks the strings that the config names, and refuses each key that changes nothing.
pub fn apply(
    tools: &mut [ToolModel],
    selected: &[Selected],
    named: &[NamedSchema],
    config: &ConfigFile,
    refusals: &mut Vec<Refusal>,
) {
    let mut unused = BTreeMap::new();
    for (tool, selected) in tools.iter_mut().zip(selected) {
        // From the lowest rank to the highest, so that the highest decides.
        let entries = selected.entries.iter().rev();
        let own = entries.map(|(key, entry)| (vec!["tools", key], &entry.arguments));
        for (table, arguments) in [(Vec::new(), &config.arguments)].into_iter().chain(own) {
            for (key, settings) in arguments {
                let Some(is_base64) = settings.base64 else { continue };
                let is_used = Marker { is_base64, named, entered: Vec::new() }.mark_tool(tool, key);
                let mut keys = [&table[..], &["arguments", key]].concat();
                if !settings.sets_only_base64() {
                    keys.push("base64");
                }
                let stale = unused.entry(keys).or_insert(Some((key, is_base64)));
                stale.take_if(|_| is_used);
            }
        }
    }
    for (keys, (key, is_base64)) in
        unused.iter().filter_map(|(keys, stale)| stale.map(|stale| (keys, stale)))
    {
        let state = if is_base64 { "isn't base64 already" } else { "the spec marks as base64" };
        refusals.push(config.stale(keys, format!("`{key}` names no string that {state}")));
    }
}

/// Adds or removes `contentEncoding`. Its methods return whether they changed anything.
struct Marker<'a> {
    is_base64: bool,
    named: &'a [NamedSchema],
    /// The shared schemas that the walk is inside, each with the number of steps that were left.
    entered: Vec<(&'a str, usize)>,
}

impl Marker<'_> {
    /// `key` is an argument's key, perhaps followed by a path into the argument.
    fn mark_tool(&mut self, tool: &mut ToolModel, key: &str) -> bool {
        let Some(properties) = tool.definition.input_schema.get_mut("properties") else {
            return false;
        };
        let path = Path::from(key);
        let mut is_changed = false;
        for argument in &tool.arguments {
            let schema = &mut properties[&argument.name];
            for name in arguments::keys(&argument.slot) {
                if name == key {
                    is_changed |= self.mark(schema, &[]);
                } else if let Some(steps) = after_key(path.steps(), &name) {
                    is_changed |= self.mark(schema, steps);
                }
            }
            // A field has the same key whether or not its body is flattened.
            if argument.slot.location == Location::Body {
                let path = Path::from(key.strip_prefix("field:").unwrap_or(key));
                is_changed |= self.mark(schema, path.steps());
            }
        }
        is_changed
    }

    fn mark(&mut self, schema: &mut Value, steps: &[Step]) -> bool {
        if let [Step::Slice(_), rest @ ..] = steps {
            return self.mark(schema, rest);
        }
        if schema.get("$ref").is_some() {
            return self.mark_copy(schema, steps);
        }
        let mut is_changed = steps.is_empty() && self.mark_string(schema);
        for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
            match (keyword.as_str(), value, steps) {
                ("items", items, _) => is_changed |= self.mark(items, steps),
                ("allOf" | "anyOf" | "oneOf", Value::Array(members), _) => {
                    for member in members {
                        is_changed |= self.mark(member, steps);
                    }
                }
                ("properties", Value::Object(properties), _) => {
                    for (name, property) in properties {
                        let rest = after_key(steps, name);
                        is_changed |= rest.is_some_and(|rest| self.mark(property, rest));
                    }
                }
                ("additionalProperties", values, [Step::AnyKey, rest @ ..]) => {
                    is_changed |= self.mark(values, rest);
                }
                _ => {}
            }
        }
        is_changed
    }

    /// Puts a marked copy in place of a reference, since other tools share its target.
    fn mark_copy(&mut self, reference: &mut Value, steps: &[Step]) -> bool {
        let key = reference["$ref"].as_str().and_then(|target| target.strip_prefix("#/$defs/"));
        let target = self.named.iter().find(|named| key == Some(&named.key));
        let Some(NamedSchema { key, shared: Some(Value::Object(shared)), .. }) = target else {
            return false;
        };
        if self.entered.contains(&(key, steps.len())) {
            return false;
        }
        let annotations = reference.as_object().into_iter().flatten();
        let annotations = annotations.filter(|(keyword, _)| *keyword != "$ref");
        let keywords = shared.iter().chain(annotations);
        let mut copy = Value::from_iter(keywords.map(|(keyword, value)| (keyword, value.clone())));
        self.entered.push((key, steps.len()));
        let is_changed = self.mark(&mut copy, steps);
        self.entered.pop();
        if is_changed {
            *reference = copy;
        }
        is_changed
    }

    fn mark_string(&self, schema: &mut Value) -> bool {
        let is_text = strings(&schema["type"]).contains(&"string") && !is_binary(schema);
        let is_changed = is_text && (schema["contentEncoding"] == "base64") != self.is_base64;
        if let Some(keywords) = schema.as_object_mut().filter(|_| is_changed) {
            if self.is_base64 {
                keywords.insert("contentEncoding".to_owned(), "base64".into());
            } else {
                keywords.remove("contentEncoding");
            }
        }
        is_changed
    }
}
