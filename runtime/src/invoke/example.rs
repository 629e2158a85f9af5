//! An example of `reply_fields` for a reply that was cut, in the reply's own names.

use crate::json;
use crate::path::{Path, Slice, Step};

/// The fields that usually tell items apart.
const TELLING_NAMES: &[&str] = &["id", "number", "name", "title", "key", "status", "state"];
const EXAMPLE_FIELDS: usize = 3;
const EXAMPLE_CHARACTERS: isize = 4_000;
/// How many objects deep the largest string is looked for.
const MAX_DEPTH: usize = 8;

/// Returns a few short fields of the list's items, or else a slice of the largest string.
pub fn fields_for(json: &str, list: Option<&Path>) -> Vec<String> {
    let items = list.and_then(|path| Some((path, json::get(json, path.steps())?)));
    match items.filter(|(_, items)| 2 * items.len() > json.len()) {
        Some((path, items)) => fields_of_items(path, items),
        None => vec![largest_part(json).to_string()],
    }
}

fn fields_of_items(path: &Path, items: &str) -> Vec<String> {
    let first = json::items(items).next().unwrap_or_default();
    let is_short = |value: &str| value.len() < 200 && !value.starts_with(['{', '[']);
    let short = json::fields(first).filter(|(key, value)| is_short(key) && is_short(value));
    let mut names: Vec<_> = short.map(|(key, _)| json::name(key)).collect();
    names.sort_by_key(|name| {
        TELLING_NAMES.iter().position(|telling| telling == name).unwrap_or(usize::MAX)
    });
    if names.is_empty() {
        return vec![path.join(&Path::from("[-20:]")).to_string()];
    }
    let paths =
        names.into_iter().take(EXAMPLE_FIELDS).map(|name| path.join(&Path::from_keys([name])));
    paths.map(|path| path.to_string()).collect()
}

fn largest_part(mut json: &str) -> Path {
    let mut steps = Vec::new();
    while steps.len() < MAX_DEPTH
        && let Some((key, value)) = json::fields(json)
            .filter(|(key, _)| key.len() < 100)
            .max_by_key(|(_, value)| value.len())
    {
        steps.push(Step::Key(json::name(key).into_owned()));
        json = value;
    }
    if json.starts_with('"') {
        steps.push(Step::Slice(Slice { start: Some(-EXAMPLE_CHARACTERS), end: None }));
    }
    Path::from_steps(steps)
}
