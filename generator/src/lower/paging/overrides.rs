//! A tool's `paging` in the config, which corrects, completes or turns off what was worked out.

use heck::ToLowerCamelCase;
use serde_json::{Map, Value, json};
use toolmill_runtime::catalogue::{Paging, PagingStyle};
use toolmill_runtime::path::Path;

use super::Signature;
use crate::refusal::correct_or_remove;

/// The fields of [`Paging`] and of its styles, as the config spells them.
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "argument", "field", "first", "has_more", "header", "is_last", "items", "max_size", "next",
    "size", "style", "total", "total_pages",
];
/// The keys that belong to one style each, with that style.
const STYLE_KEYS: &[(&str, &str)] = &[("next", "cursor"), ("header", "header"), ("field", "item")];

/// Returns the paging with the keys of `given` in place of its own, or what is wrong with them.
pub fn apply(given: &Value, signature: &Signature) -> Result<Option<Paging>, String> {
    let given = match given {
        Value::Bool(false) => return Ok(None),
        Value::Object(given) => given,
        _ => return Err("`paging` is a table, or `false`".to_owned()),
    };
    if let Some(key) = given.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(format!(
            "unknown key `{key}`: {}",
            correct_or_remove(key, KEYS.iter().copied())
        ));
    }
    let items = given.get("items").and_then(Value::as_str).map(Path::from);
    let mut keys = match signature.paging(items.as_ref()).map(serde_json::to_value) {
        Ok(Ok(Value::Object(found))) => found,
        _ => known_parts(signature),
    };
    let implied = STYLE_KEYS.iter().find(|(key, _)| given.contains_key(*key));
    if let Some(style) = given.get("style").cloned().or(implied.map(|(_, style)| json!(style)))
        && keys.insert("style".to_owned(), style.clone()) != Some(style)
    {
        keys.remove("first");
    }
    for (key, value) in given {
        // `false` takes out a part that was worked out wrongly.
        match value {
            Value::Bool(false) => keys.remove(&key.to_lower_camel_case()),
            _ => keys.insert(key.to_lower_camel_case(), value.clone()),
        };
    }
    let paging =
        serde_json::from_value(keys.into()).map_err(|error| format!("in `paging`: {error}"))?;
    check_paths(&paging, signature)?;
    Ok(Some(paging))
}

/// Returns what can be told of a list whose style can't.
fn known_parts(signature: &Signature) -> Map<String, Value> {
    let items = super::reply::items(&signature.fields, &signature.subject);
    let parts = [
        ("argument", signature.argument().map(|argument| argument.path.clone())),
        ("size", signature.size().map(|size| size.path.clone())),
        ("items", items.map(|items| items.path())),
    ];
    parts.into_iter().filter_map(|(key, path)| Some((key.to_owned(), json!(path?)))).collect()
}

fn check_paths(paging: &Paging, signature: &Signature) -> Result<(), String> {
    for path in [&paging.argument].into_iter().chain(&paging.size) {
        let keys = Vec::from_iter(path.keys());
        let is_known = signature.arguments.iter().any(|argument| {
            let is_free_form = !argument.value.may_be_free_text() && argument.value.is_map();
            argument.path == *path || (is_free_form && argument.path.matches(&keys))
        });
        if !is_known {
            return Err(format!("the tool has no argument `{path}`"));
        }
    }
    let next = match &paging.style {
        PagingStyle::Cursor { next } => Some(next),
        _ => None,
    };
    let optional = [&paging.has_more, &paging.is_last, &paging.total, &paging.total_pages];
    let mut paths = optional.into_iter().flatten().chain(next).chain([&paging.items]);
    let reply = signature.fields.first();
    match paths.find(|path| reply.is_some_and(|reply| !reply.value.may_have(path.steps()))) {
        Some(path) => Err(format!("the reply has no `{path}`")),
        None => Ok(()),
    }
}
