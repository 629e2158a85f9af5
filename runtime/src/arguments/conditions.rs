//! Arguments that make one call destructive.

use serde_json::Value;

use crate::catalogue::{Condition, Definition, Effect};
use crate::path::PathSet;
use crate::text::clip;

/// Returns the first argument that makes a call destructive though its tool isn't, in words such as
/// `` `changes[1].operation` is "delete" ``.
pub fn destructive_argument(definition: &Definition, arguments: &Value) -> Option<String> {
    let conditions =
        definition.destructive_when.iter().filter(|_| definition.effect != Effect::Destroy);
    let mut found = conditions
        .filter_map(|condition| find(condition, arguments, &PathSet::new([&condition.argument])));
    let (path, value) = found.next()?;
    Some(format!("`{}` is {}", path.trim_start_matches('.'), clip(&value.to_string(), 80)))
}

/// Returns the path and the value that meet a condition.
fn find<'a>(
    condition: &Condition,
    value: &'a Value,
    paths: &PathSet<'_>,
) -> Option<(String, &'a Value)> {
    match value {
        _ if paths.is_empty() => None,
        _ if paths.is_match() && counts(condition, value) => Some((String::new(), value)),
        Value::Array(items) => items.iter().enumerate().find_map(|(index, item)| {
            let (rest, value) = find(condition, item, paths)?;
            Some((format!("[{index}]{rest}"), value))
        }),
        Value::Object(fields) => fields.iter().find_map(|(key, field)| {
            let (rest, value) = find(condition, field, &paths.enter(key))?;
            Some((format!(".{}{rest}", clip(key, 80).escape_debug()), value))
        }),
        _ => None,
    }
}

fn counts(condition: &Condition, value: &Value) -> bool {
    if condition.values.is_empty() {
        let is_empty_list = value.as_array().is_some_and(Vec::is_empty);
        return !matches!(value, Value::Null | Value::Bool(false))
            && *value != ""
            && !is_empty_list;
    }
    // Where a schema allows any text, an API takes `DELETE` for `delete`, and `"true"` for `true`.
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let is_scalar = !value.is_array() && !value.is_object();
    condition.values.iter().any(|wanted| {
        wanted == value || (is_scalar && text(wanted).eq_ignore_ascii_case(text(value).trim()))
    })
}
