//! The arguments and headers that the host supplies for each caller.

use std::sync::Arc;

use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use super::Entry;
use crate::catalogue::Definition;
use crate::error::{CallError, Refusal};
use crate::upstream::{Caller, mark_if_credential};

type Supplier = Arc<dyn Fn(&Caller) -> Option<Value> + Send + Sync>;

#[derive(Clone)]
pub struct Supplied {
    pub target: Target,
    pub value: Supplier,
}

#[derive(Clone)]
pub enum Target {
    Argument(String),
    Header(HeaderName),
}

impl Supplied {
    /// Returns the name of the tool's argument that this supplies, if it has one.
    pub(super) fn argument_in(&self, definition: &Definition) -> Option<String> {
        match &self.target {
            Target::Argument(name) => {
                definition.input_schema.get("properties")?.get(name).map(|_| name.clone())
            }
            Target::Header(header) => {
                let mut slots = definition.request.arguments.iter();
                slots
                    .find(|(_, slot)| slot.is_header(header.as_str()))
                    .map(|(name, _)| name.clone())
            }
        }
    }

    fn value_for(&self, caller: &Caller) -> Option<Value> {
        (self.value)(caller).filter(|value| !value.is_null() && value != "")
    }
}

/// Takes the supplied arguments out of a definition, and returns each name with what supplies it.
pub fn hide(definition: &mut Definition, supplied: &[Supplied]) -> Vec<(String, Supplied)> {
    let hidden: Vec<_> = supplied
        .iter()
        .filter_map(|supplied| Some((supplied.argument_in(definition)?, supplied.clone())))
        .collect();
    for (name, _) in &hidden {
        definition.defaults.remove(name);
        let schema = &mut definition.input_schema;
        for keyword in ["properties", "required", "dependentRequired"] {
            if let Some(names) = schema.get_mut(keyword) {
                remove_name(names, name);
            }
        }
        if let Some(Value::Object(dependents)) = schema.get_mut("dependentRequired") {
            dependents.values_mut().for_each(|names| remove_name(names, name));
        }
    }
    hidden
}

fn remove_name(names: &mut Value, name: &str) {
    match names {
        Value::Array(names) => names.retain(|other| other != name),
        Value::Object(fields) => fields.retain(|other, _| other != name),
        _ => {}
    }
}

/// Returns all that is supplied for a caller. Sealed secrets and confirmations are bound to it, so
/// that neither follows a user from one tenant to another.
pub fn fingerprint(supplied: &[Supplied], caller: &Caller) -> String {
    supplied.iter().map(|one| format!("{},", one.value_for(caller).unwrap_or_default())).collect()
}

impl Entry {
    pub(super) fn supply_arguments(
        &self,
        arguments: &mut Value,
        caller: &Caller,
    ) -> Result<(), CallError> {
        for (name, supplied) in self.supplied_arguments() {
            arguments[name] = supplied.value_for(caller).ok_or_else(|| self.not_supplied(name))?;
        }
        Ok(())
    }

    pub(super) fn supply_headers(
        &self,
        headers: &mut HeaderMap,
        caller: &Caller,
    ) -> Result<(), CallError> {
        for supplied in &self.backend.host.supplied {
            let Target::Header(name) = &supplied.target else { continue };
            let value = supplied.value_for(caller).and_then(|value| match value {
                Value::String(text) => HeaderValue::try_from(text).ok(),
                other => HeaderValue::try_from(other.to_string()).ok(),
            });
            let mut value = value.ok_or_else(|| self.not_supplied(name.as_str()))?;
            mark_if_credential(name, &mut value);
            headers.insert(name, value);
        }
        Ok(())
    }

    fn not_supplied(&self, name: &str) -> CallError {
        CallError::refused(self.name(), Refusal::NotSupplied(name.to_owned()))
    }
}
