//! Secrets in a call's arguments.

use serde_json::{Map, Value};

use super::{HiddenFields, Sealer, Secret};
use crate::catalogue::{Definition, is_secret_name};
use crate::error::ArgumentError;
use crate::marks;
use crate::upstream::Caller;

/// A sealed secret in a call's arguments.
pub struct SecretUse {
    /// The argument that holds it.
    pub argument: String,
    pub mark: String,
    pub secret: Secret,
}

/// Returns the sealed secrets in `arguments`, or the error for one that can't be opened.
pub fn find_in_arguments(
    arguments: &Map<String, Value>,
    sealer: &Sealer,
    caller: &Caller,
) -> Result<Vec<SecretUse>, ArgumentError> {
    let mut uses = Vec::new();
    for (argument, value) in arguments {
        let mut found = Vec::new();
        collect_marks(value, &mut found);
        for mark in found {
            let secret = sealer.open(mark, caller).map_err(|error| {
                let advice = "Copy it exactly, or get it again from the tool that returned it.";
                let message = format!("The sealed secret in `{argument}` {error}. {advice}");
                ArgumentError::at(argument, message)
            })?;
            uses.push(SecretUse { argument: argument.clone(), mark: mark.to_owned(), secret });
        }
    }
    Ok(uses)
}

fn collect_marks<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => {
            let from_starts = text.match_indices(marks::SEALED).map(|(start, _)| &text[start..]);
            found.extend(from_starts.filter_map(|rest| rest.split_inclusive(']').next()));
        }
        Value::Array(items) => items.iter().for_each(|item| collect_marks(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| collect_marks(field, found)),
        _ => {}
    }
}

/// Puts each secret in the place of its mark.
pub fn open_in_arguments(value: &mut Value, uses: &[SecretUse]) {
    match value {
        Value::String(text) if text.contains(marks::SEALED) => {
            if let Some(whole) = uses.iter().find(|found| found.mark == *text) {
                *value = serde_json::from_str(&whole.secret.json).unwrap_or_default();
                return;
            }
            // Inside JSON text, a secret with a quote or a line break needs JSON's escapes.
            let is_json = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
            for SecretUse { mark, secret, .. } in uses {
                let escaped = secret.json.strip_prefix('"').and_then(|json| json.strip_suffix('"'));
                *text = text.replace(mark, escaped.filter(|_| is_json).unwrap_or(&secret.text()));
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| open_in_arguments(item, uses)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| open_in_arguments(field, uses));
        }
        _ => {}
    }
}

/// Returns arguments for a log. A value is redacted if it holds a sealed secret, if its name says
/// that it is a secret, or if the tool hides a field of that name in its replies.
pub fn redact_arguments(
    arguments: &Map<String, Value>,
    tool: Option<(&Definition, &HiddenFields)>,
) -> Value {
    let mut names = Vec::new();
    if let Some((definition, hidden)) = tool {
        let paths = hidden.redacted.iter().chain(&hidden.sealed);
        names.extend(paths.filter_map(|path| path.keys().last()));
        names.extend(definition.secret_arguments.iter().map(String::as_str));
    }
    let mut arguments = Value::from(arguments.clone());
    redact(&mut arguments, &names);
    arguments
}

fn redact(value: &mut Value, names: &[&str]) {
    match value {
        Value::String(text) if text.contains(marks::SEALED) => *value = marks::REDACTED.into(),
        Value::Array(items) => items.iter_mut().for_each(|item| redact(item, names)),
        Value::Object(fields) => {
            for (name, field) in fields {
                if is_secret_name(name) || names.contains(&name.as_str()) {
                    *field = marks::REDACTED.into();
                }
                redact(field, names);
            }
        }
        _ => {}
    }
}
