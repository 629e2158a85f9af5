//! The parts of a definition that are searched. Skipping the rest keeps indexing quick.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::english::{self, Action};
use crate::text::{first_sentence, joined};

/// The searched parts of a tool's definition.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SearchedTool<'a> {
    pub title: Option<String>,
    pub description: String,
    pub keywords: Vec<String>,
    pub deprecated: bool,
    pub request: Endpoint,
    #[serde(borrow)]
    pub reply: SearchedReply<'a>,
    #[serde(borrow)]
    pub input_schema: InputSchema<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Endpoint {
    method: String,
    pub path: String,
}

#[derive(Default, Deserialize)]
pub struct SearchedReply<'a> {
    #[serde(borrow)]
    pub shape: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InputSchema<'a> {
    #[serde(borrow)]
    pub properties: BTreeMap<String, &'a RawValue>,
    required: Vec<String>,
    /// For a body that is optional, the fields that it requires.
    dependent_required: BTreeMap<String, Vec<String>>,
}

/// The searched parts of an argument's schema.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Argument {
    pub description: String,
    #[serde(rename = "enum")]
    choices: Vec<serde_json::Value>,
    items: Option<Box<Argument>>,
    #[serde(rename = "anyOf", alias = "oneOf")]
    branches: Vec<Argument>,
}

impl Argument {
    pub fn choices(&self) -> Vec<&str> {
        let inner = self.items.as_deref().into_iter().chain(&self.branches).flat_map(Self::choices);
        self.choices.iter().filter_map(serde_json::Value::as_str).chain(inner).collect()
    }
}

impl SearchedTool<'_> {
    /// Returns its first sentence and its required arguments, in one short line.
    pub fn summary(&self) -> String {
        let mut line = first_sentence(&self.description, 90).trim_end_matches('.').to_owned();
        if self.deprecated {
            line += " (deprecated)";
        }
        let InputSchema { required, dependent_required, .. } = &self.input_schema;
        let needed =
            BTreeSet::from_iter(required.iter().chain(dependent_required.values().flatten()));
        if !needed.is_empty() {
            line += &format!(". Needs: {}", joined(needed, ", ", 70));
        }
        line
    }
}

impl Endpoint {
    /// Returns what the tool does, by its method where that is plain and else by its own verb.
    pub fn action(&self, verb: Option<Action>, is_about_several: bool) -> Option<Action> {
        let path = self.path.trim_end_matches(".json").trim_end_matches('/');
        let is_collection = english::is_plural(path) || (is_about_several && !path.ends_with('}'));
        match (self.method.as_str(), verb) {
            ("DELETE", _) => Some(Action::Delete),
            ("GET", Some(Action::Get) | None) if is_collection => Some(Action::List),
            (_, Some(verb)) => Some(verb),
            ("GET" | "HEAD", _) => Some(Action::Get),
            ("PUT" | "PATCH", _) => Some(Action::Update),
            _ => None,
        }
    }
}
