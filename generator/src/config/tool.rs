//! The keys under `[tools.KEY]`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use toolmill_runtime::catalogue::Effect;
use toolmill_runtime::path::Path;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Tool {
    /// Why the operation is left out.
    pub exclude: Option<String>,
    pub name: Option<String>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub usage: Option<String>,
    pub keywords: Vec<String>,
    pub examples: Vec<Value>,
    pub pinned: Option<bool>,
    pub effect: Option<Effect>,
    /// For the path to an argument, the value or the list of values that make a call destructive.
    pub destructive_when: BTreeMap<Path, Value>,
    /// Arguments that only look as if they made a call destructive.
    pub not_destructive: Vec<Path>,
    pub annotations: Annotations,
    pub media_type: Option<String>,
    pub redact: Vec<Path>,
    pub secrets: Vec<Path>,
    pub not_secret: Vec<Path>,
    /// `false`, or a table that `lower` checks against the operation.
    pub paging: Option<Value>,
    pub arguments: BTreeMap<String, Argument>,
    pub unions: BTreeMap<String, Tie>,
}

impl Tool {
    /// Fills what this entry leaves open from `glob`, an entry of lower rank.
    ///
    /// Conditions and paging aren't merged. They are read entry by entry, so that a refusal can say
    /// where a wrong one stands.
    pub fn over(mut self, glob: &Self) -> Self {
        self.exclude = self.exclude.or_else(|| glob.exclude.clone());
        self.usage = self.usage.or_else(|| glob.usage.clone());
        self.pinned = self.pinned.or(glob.pinned);
        self.effect = self.effect.or(glob.effect);
        self.annotations = self.annotations.over(glob.annotations);
        self.keywords.extend_from_slice(&glob.keywords);
        self.redact.extend_from_slice(&glob.redact);
        self.secrets.extend_from_slice(&glob.secrets);
        self.not_secret.extend_from_slice(&glob.not_secret);
        self
    }

    /// Returns the keys that are set and that a glob can't set.
    pub fn keys_for_one_tool(&self) -> impl Iterator<Item = &'static str> {
        let keys = [
            ("name", self.name.is_some()),
            ("title", self.title.is_some()),
            ("description", self.description.is_some()),
            ("examples", !self.examples.is_empty()),
            ("media_type", self.media_type.is_some()),
            ("arguments", !self.arguments.values().all(Argument::sets_only_base64)),
            ("unions", !self.unions.is_empty()),
        ];
        keys.into_iter().filter(|(_, is_set)| *is_set).map(|(key, _)| key)
    }
}

impl Annotations {
    fn over(self, glob: Self) -> Self {
        Self {
            read_only: self.read_only.or(glob.read_only),
            destructive: self.destructive.or(glob.destructive),
            idempotent: self.idempotent.or(glob.idempotent),
            open_world: self.open_world.or(glob.open_world),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Annotations {
    pub read_only: Option<bool>,
    pub destructive: Option<bool>,
    pub idempotent: Option<bool>,
    pub open_world: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Argument {
    pub name: Option<String>,
    pub description: Option<String>,
    pub required: Option<bool>,
    pub multi_segment: Option<bool>,
    pub secret: Option<bool>,
    pub hide: Option<bool>,
    pub credential: Option<bool>,
    pub fixed: Option<Value>,
    pub env: Option<String>,
    pub base64: Option<bool>,
}

impl Argument {
    /// Returns whether `base64` is the only key. Such an entry may name a nested field, and may
    /// stand under a glob.
    pub fn sets_only_base64(&self) -> bool {
        self.base64.is_some() && *self == Self { base64: self.base64, ..Self::default() }
    }
}

/// Ties the branches of a union to the value of a property beside it.
#[derive(Clone, Debug, Deserialize)]
pub struct Tie {
    pub by: String,
    /// For each value of that property, the branch's title, or its position from 1.
    pub branches: BTreeMap<String, Value>,
}
