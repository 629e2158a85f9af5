//! The vendor extension with which an operation sets its own effect, or excludes itself.

use serde::Deserialize;
use toolmill_runtime::catalogue::Effect;

use super::operations::Operation;
use crate::refusal::{Code, Refusal};

/// The extension's key, which is also the name of its rule for effects.
pub const KEY: &str = "x-toolmill";

/// The extension's value. An unknown key is refused, since a misspelt `exclude` would add a tool.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `effect` or `exclude`")]
pub struct Extension {
    pub effect: Option<Effect>,
    pub exclude: bool,
}

impl Extension {
    pub fn of(operation: &Operation) -> Result<Self, Refusal> {
        let Some(node) = operation.node.get(KEY) else { return Ok(Self::default()) };
        Self::deserialize(node.value).map_err(|error| {
            let refusal = node.refuse(Code::InvalidSpec, format!("`{KEY}` is invalid: {error}"));
            refusal.operation(&operation.id)
        })
    }
}

/// Returns the effect that `operation` gives itself, if any.
pub fn effect(operation: &Operation) -> Option<Effect> {
    Extension::of(operation).ok()?.effect
}
