//! Hiding the values at the config's dotted paths.

use std::borrow::Cow;

use super::{MARK, json};
use crate::path::{Path, PathSet};

/// Replaces each value at one of `paths`.
pub fn redact(json: &str, paths: &[Path]) -> String {
    hide(json, &PathSet::new(paths), 0).into_owned()
}

/// Whether text that isn't known as JSON names the last key of a path.
pub fn may_hold(text: &str, paths: &[Path]) -> bool {
    let mut keys = paths.iter().filter_map(|path| path.keys().next_back());
    keys.any(|key| text.contains(&format!("{key}\"")))
}

fn hide<'a>(json: &'a str, paths: &PathSet<'_>, depth: usize) -> Cow<'a, str> {
    let is_container = json.starts_with(['[', '{']);
    let is_secret = paths.is_match() && json != "null";
    if is_secret || (is_container && depth > json::DEEPEST && !paths.is_empty()) {
        format!("\"{MARK}redacted]\"").into()
    } else if paths.is_empty() || !is_container {
        json.into()
    } else if json.starts_with('[') {
        json::array(json::items(json).map(|item| hide(item, paths, depth + 1))).into()
    } else {
        let field = |(key, value)| (key, hide(value, &paths.enter(&json::name(key)), depth + 1));
        json::object(json::fields(json).map(field)).into()
    }
}
