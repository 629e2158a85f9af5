//! Undoing what clients do to arguments: null or `""` for absent, JSON written into a string, and
//! a number for the string that spells it.

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{JsonType, ValidationError};
use serde_json::{Map, Value};

use super::{numbers, unions};

/// A change to the value at a JSON pointer.
pub enum Repair {
    Replace(String, Value),
    Remove(String),
}

/// Repairs only values that break the schema, and only to what they plainly stand for.
pub fn repairs(errors: &[ValidationError<'_>]) -> Vec<Repair> {
    let mut repairs = Vec::new();
    errors.iter().for_each(|error| collect(error, &mut repairs));
    repairs
}

fn collect(error: &ValidationError<'_>, repairs: &mut Vec<Repair>) {
    if let Some(repair) = repair_for(error) {
        repairs.push(repair);
    } else if let Some(branches) = unions::branches(error) {
        let closest = unions::closest(error, branches).into_iter().take(1);
        closest.flat_map(|branch| &branches[branch]).for_each(|error| collect(error, repairs));
    }
}

/// Returns the repair of the very value that `error` is about.
pub fn repair_for(error: &ValidationError<'_>) -> Option<Repair> {
    let pointer = error.instance_path().as_str().to_owned();
    let instance = error.instance().as_ref();
    if (instance.is_null() || instance == "") && is_declared_field(error) {
        return Some(Repair::Remove(pointer));
    }
    let value = match instance {
        Value::String(text) => parsed(error).filter(|_| numbers::are_exact(text))?,
        Value::Bool(_) => instance.to_string().into(),
        // A float has several spellings, and may have lost digits.
        Value::Number(number) if !number.is_f64() => number.to_string().into(),
        _ => return None,
    };
    let means_absent = value.is_null() && is_declared_field(error);
    (means_absent || allows(error, &value)).then_some(Repair::Replace(pointer, value))
}

/// Returns whether `error` is about a string that would be converted, but for a number in it that
/// can't be sent exactly.
pub fn would_be_rounded(error: &ValidationError<'_>) -> bool {
    let is_inexact = error.instance().as_str().is_some_and(|text| !numbers::are_exact(text));
    let wants_integer = |value: &Value| value.is_f64() && allows(error, &0.into());
    parsed(error)
        .is_some_and(|value| is_inexact && (allows(error, &value) || wants_integer(&value)))
}

/// Returns the value other than a string that the string in `error` spells in JSON.
fn parsed(error: &ValidationError<'_>) -> Option<Value> {
    serde_json::from_str::<Value>(error.instance().as_str()?)
        .ok()
        .filter(|value| !value.is_string())
}

/// Returns whether the keyword that failed would accept `value`.
fn allows(error: &ValidationError<'_>, value: &Value) -> bool {
    match error.kind() {
        Kind::Type { kind: TypeKind::Single(wanted) } => is_of(*wanted, value),
        Kind::Type { kind: TypeKind::Multiple(wanted) } => {
            wanted.iter().any(|wanted| is_of(wanted, value))
        }
        _ => unions::allowed_values(error).is_some_and(|values| values.contains(value)),
    }
}

fn is_of(wanted: JsonType, value: &Value) -> bool {
    match wanted {
        JsonType::Integer => value.is_i64() || value.is_u64(),
        _ => JsonType::from(value) == wanted,
    }
}

/// In an array or a map of free keys, null can't stand for a field that was left out.
fn is_declared_field(error: &ValidationError<'_>) -> bool {
    const WAYS_IN: [&str; 5] =
        ["properties", "additionalProperties", "patternProperties", "items", "prefixItems"];
    let name = error.instance_path().as_str().rsplit('/').next().unwrap_or_default();
    let keywords = format!("{}/", error.evaluation_path());
    let after = keywords.rsplit_once(&format!("/properties/{name}/"));
    after.is_some_and(|(_, after)| !after.split('/').any(|keyword| WAYS_IN.contains(&keyword)))
}

pub fn apply(repair: Repair, arguments: &mut Value) -> Option<()> {
    match repair {
        Repair::Replace(pointer, value) => *arguments.pointer_mut(&pointer)? = value,
        Repair::Remove(pointer) => {
            let (object, name) = parent_of(&pointer, arguments)?;
            object.remove(&name);
        }
    }
    Some(())
}

/// Returns the pointer to the field that `error` says is missing.
pub fn missing_field(error: &ValidationError<'_>) -> Option<String> {
    let Kind::Required { property } = error.kind() else { return None };
    Some(error.instance_path().join(property.as_str()?).as_str().to_owned())
}

/// Puts back an empty string that was removed.
pub fn restore_empty(pointer: &str, arguments: &mut Value) {
    if let Some((object, name)) = parent_of(pointer, arguments) {
        object.insert(name, "".into());
    }
}

fn parent_of<'a>(
    pointer: &str,
    root: &'a mut Value,
) -> Option<(&'a mut Map<String, Value>, String)> {
    let (parent, name) = pointer.rsplit_once('/')?;
    Some((root.pointer_mut(parent)?.as_object_mut()?, name.replace("~1", "/").replace("~0", "~")))
}
