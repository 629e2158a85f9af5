//! One tool's file in the catalogue.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::format::is_default;
use super::{Condition, Effect, Paging, ReplyContract, Wire};
use crate::path::Path;

/// `catalogue/NAME.json`: one tool, as a model sees it and as the API gets it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Definition {
    /// The name that a model calls it by.
    pub name: String,
    /// A short name for people: the operation's summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What it does, in plain text. It opens with the summary, and is never empty.
    pub description: String,
    /// More words to find it by.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    /// The toolsets that turn it on.
    pub toolsets: Vec<String>,
    /// What it does to the API's data.
    pub effect: Effect,
    /// The name of the rule that decided the effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect_rule: Option<String>,
    /// The arguments that raise one call's effect to [`Effect::Destroy`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub destructive_when: Vec<Condition>,
    /// Whether it stays listed in search mode.
    #[serde(skip_serializing_if = "is_default")]
    pub pinned: bool,
    /// Whether the API's owners advise against it.
    #[serde(skip_serializing_if = "is_default")]
    pub deprecated: bool,
    /// The MCP hints. A file states only those that the effect doesn't imply.
    #[serde(skip_serializing_if = "is_default")]
    pub annotations: Annotations,
    /// The HTTP request.
    pub request: Wire,
    /// Arguments that the environment supplies when a call leaves them out.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub defaults: BTreeMap<String, EnvDefault>,
    /// Paths to redact, on top of [`Replies::redact`](super::Replies::redact).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub redact: Vec<Path>,
    /// The arguments that go into the path and are secrets, which the log leaves out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secret_arguments: Vec<String>,
    /// What it returns.
    #[serde(skip_serializing_if = "is_default")]
    pub reply: ReplyContract,
    /// How to get the next page, if it returns a list in pages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paging: Option<Paging>,
    /// JSON Schema 2020-12 for the arguments: a plain, closed object.
    pub input_schema: Map<String, Value>,
    /// Schemas that are enforced as the input schema's `allOf` but not shown, because clients
    /// reject that keyword at the root. Their references point into the input schema.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Value>,
}

impl Definition {
    /// The schema that arguments must meet: the one that is shown, and the rules.
    pub fn enforced_schema(&self) -> Value {
        let mut schema = self.input_schema.clone();
        if !self.rules.is_empty() {
            schema.insert("allOf".to_owned(), self.rules.clone().into());
        }
        schema.into()
    }
}

/// MCP's tool annotations. One that is absent is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Annotations {
    /// It changes nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_only_hint: Option<bool>,
    /// It may delete or overwrite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destructive_hint: Option<bool>,
    /// A second call with the same arguments changes nothing more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotent_hint: Option<bool>,
    /// It reaches people or systems outside the API.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open_world_hint: Option<bool>,
}

impl Annotations {
    /// Returns these hints, and where one is absent, the hint that `effect` implies.
    #[must_use]
    pub fn with_effect(self, effect: Effect) -> Self {
        let implied = Self::implied_by(effect);
        Self {
            read_only_hint: self.read_only_hint.or(implied.read_only_hint),
            destructive_hint: self.destructive_hint.or(implied.destructive_hint),
            ..self
        }
    }

    /// Returns these hints without those that `effect` implies.
    #[must_use]
    pub fn without_effect(self, effect: Effect) -> Self {
        let implied = Self::implied_by(effect);
        let unless = |hint: Option<bool>, implied| hint.filter(|_| hint != implied);
        Self {
            read_only_hint: unless(self.read_only_hint, implied.read_only_hint),
            destructive_hint: unless(self.destructive_hint, implied.destructive_hint),
            ..self
        }
    }

    /// That a write destroys nothing isn't implied: only the config can say so.
    fn implied_by(effect: Effect) -> Self {
        Self {
            read_only_hint: Some(effect == Effect::Read),
            destructive_hint: (effect == Effect::Destroy).then_some(true),
            ..Self::default()
        }
    }
}

/// An argument that the environment supplies when a call leaves it out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct EnvDefault {
    /// The variable. Its text is converted like a string argument; for an array it is one item.
    pub env: String,
    /// Whether the API needs a value, so that a call with neither is refused.
    #[serde(skip_serializing_if = "is_default")]
    pub required: bool,
}
