//! Undoing what clients do to arguments: null for absent, and JSON written into a string.

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{JsonType, ValidationError};
use serde_json::Value;

use super::unions;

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

/// The repair of the very value that `error` is about.
pub fn repair_for(error: &ValidationError<'_>) -> Option<Repair> {
    let pointer = || error.instance_path().as_str().to_owned();
    let text = match error.instance().as_ref() {
        Value::Null if is_declared_field(error) => return Some(Repair::Remove(pointer())),
        Value::String(text) => text,
        _ => return None,
    };
    let allows: &dyn Fn(&Value) -> bool = match error.kind() {
        Kind::Type { kind: TypeKind::Single(wanted) } => &|value| is_of(*wanted, value),
        Kind::Type { kind: TypeKind::Multiple(wanted) } => {
            &|value| wanted.iter().any(|wanted| is_of(wanted, value))
        }
        Kind::Enum { options } => &|value| options.as_array().is_some_and(|it| it.contains(value)),
        Kind::Constant { expected_value } => &|value| **expected_value == *value,
        _ => return None,
    };
    let value: Value = serde_json::from_str(text).ok()?;
    let is_rounded = value.is_f64() && !text.contains(['.', 'e', 'E']);
    let means_absent = value.is_null() && is_declared_field(error);
    let is_plain = !value.is_string() && !is_rounded && (allows(&value) || means_absent);
    is_plain.then(|| Repair::Replace(pointer(), value))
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
            let (parent, name) = pointer.rsplit_once('/')?;
            let name = name.replace("~1", "/").replace("~0", "~");
            arguments.pointer_mut(parent)?.as_object_mut()?.remove(&name);
        }
    }
    Some(())
}
