//! Names for the schemas that others refer to.

use crate::load::Node;

/// Keys that every spec has, and which therefore say nothing about a schema.
const STRUCTURAL_KEYS: &[&str] = &[
    "paths",
    "components",
    "schemas",
    "definitions",
    "properties",
    "schema",
    "content",
    "requestBody",
    "responses",
    "parameters",
    "allOf",
    "anyOf",
    "oneOf",
];

/// Returns a component's own name. Any other schema is named by its title, or else by its location.
pub fn name_of(node: &Node) -> String {
    let keys = node.place.keys();
    match keys.last() {
        None => return node.place.file.file_stem().unwrap_or_default().to_string_lossy().into(),
        Some(name) if keys.len() == 1 || is_component(&keys) => return name.clone(),
        Some(_) => {}
    }
    let parameter = node.ancestors().take(3).find(|ancestor| ancestor.get("in").is_some());
    if let Some(name) = node.text("title").or_else(|| parameter?.text("name")) {
        return name.into_owned();
    }
    let is_specific = |key: &&str| {
        !STRUCTURAL_KEYS.contains(key)
            && key.parse::<usize>().is_err()
            && !key.starts_with("application/")
    };
    let specific: Vec<&str> = keys.iter().map(String::as_str).filter(is_specific).collect();
    specific[specific.len().saturating_sub(2)..].join("_")
}

/// Returns whether `keys` lead to a whole file or to an entry in a list of schemas.
pub fn is_component(keys: &[String]) -> bool {
    match keys {
        [.., list, _] => matches!(list.as_str(), "schemas" | "definitions" | "$defs"),
        [] => true,
        [_] => false,
    }
}
