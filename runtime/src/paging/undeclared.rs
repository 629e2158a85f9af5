//! Lists whose paging the catalogue doesn't know. Nothing here leads to a next page: it only keeps
//! a part of a list from passing for the whole.

use crate::catalogue::{Definition, PagingStyle};
use crate::json;
use crate::path::Path;
use crate::text::{clip, folded};

/// How many objects deep a list or a pointer is looked for.
const MAX_DEPTH: usize = 3;

/// What follows `next` in the name of a pointer to the next page.
const AFTER_NEXT: &[&str] =
    &["cursor", "href", "key", "link", "marker", "offset", "page", "start", "token", "uri", "url"];
/// Other names of such a pointer. Those that some APIs also set on the last page come second.
const POINTER_NAMES: &[&str] = &["continuationtoken", "continue", "next", "odatanextlink"];
const POSITION_NAMES: &[&str] =
    &["after", "continuation", "cursor", "endcursor", "lastid", "marker", "pagetoken", "scrollid"];
const HAS_MORE_NAMES: &[&str] = &["hasmore", "hasnext", "hasnextpage", "istruncated"];

/// Returns the path of the largest array that is reached through objects alone.
pub fn find_list(json: &str) -> Option<Path> {
    if json.starts_with('[') {
        return Some(Path::default());
    }
    let arrays = outer_fields(json).into_iter().filter(|(_, value)| value.starts_with('['));
    arrays.max_by_key(|(_, value)| value.len()).map(|(keys, _)| Path::from_keys(keys))
}

/// Returns the field of a list's reply which says that more follows, as `name: value`.
pub fn sign_of_more(json: &str) -> Option<String> {
    let fields = outer_fields(json);
    let has_list = fields.iter().any(|(_, value)| value.starts_with('['));
    let is_flag = |keys: &[String]| HAS_MORE_NAMES.contains(&last_name(keys).as_str());
    let flag = fields.iter().find(|(keys, _)| is_flag(keys));
    let pointer = fields.iter().find(|(keys, value)| is_set(value) && is_pointer(&last_name(keys)));
    if !has_list || flag.is_some_and(|(_, value)| *value == "false") {
        return None;
    }
    let (keys, value) = pointer.or(flag.filter(|(_, value)| *value == "true"))?;
    Some(format!("`{}`: {}", keys.join("."), clip(value, 500)))
}

/// Returns the values in a reply from which a model could get the next page, in order.
pub fn pointers_to_next_page<'a>(definition: &Definition, json: &'a str) -> Vec<&'a str> {
    let declared = definition.paging.as_ref().and_then(|paging| match &paging.style {
        PagingStyle::Cursor { next } => Some(next),
        _ => None,
    });
    let is_wanted = |keys: &[String]| {
        let name = last_name(keys);
        is_pointer(&name)
            || POSITION_NAMES.contains(&name.as_str())
            || declared.is_some_and(|path| *path == Path::from_keys(keys))
    };
    let fields = outer_fields(json).into_iter();
    fields
        .filter(|(keys, value)| is_set(value) && is_wanted(keys))
        .map(|(_, value)| value)
        .collect()
}

/// Returns the keys and the value of each field outside arrays that isn't an object.
fn outer_fields(json: &str) -> Vec<(Vec<String>, &str)> {
    fn collect<'a>(json: &'a str, keys: &[String], found: &mut Vec<(Vec<String>, &'a str)>) {
        for (key, value) in json::fields(json) {
            let keys = [keys, &[json::name(key).into_owned()]].concat();
            if !value.starts_with('{') {
                found.push((keys, value));
            } else if keys.len() < MAX_DEPTH {
                collect(value, &keys, found);
            }
        }
    }
    let mut found = Vec::new();
    collect(json, &[], &mut found);
    found
}

/// Returns the last key in lower case and without punctuation, or the one before for `next.href`.
fn last_name(keys: &[String]) -> String {
    match keys {
        [.., outer, inner] if outer == "next" => folded(&format!("{outer}{inner}")),
        [.., last] => folded(last),
        [] => String::new(),
    }
}

fn is_pointer(name: &str) -> bool {
    let after_next = name.strip_prefix("next");
    POINTER_NAMES.contains(&name)
        || after_next.is_some_and(|rest| AFTER_NEXT.iter().any(|word| rest.starts_with(word)))
}

fn is_set(value: &str) -> bool {
    !json::is_blank(value) && !matches!(value, "true" | "false") && !value.starts_with('[')
}
