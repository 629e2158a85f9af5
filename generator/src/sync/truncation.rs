//! Whether YAML was cut off. Unlike JSON, it still parses.

use std::collections::BTreeSet;

use serde_json::Value;
use serde_yaml::Value as Ordered;

use crate::load::Spec;
use crate::words::{code, count};

/// Returns the sign that `new`, which came as `text`, is the beginning of a spec like `old`.
pub fn find_sign(old: &Spec, new: &Spec, text: &str) -> Option<String> {
    let mut references = BTreeSet::new();
    collect_references(new.root().value, &mut references);
    let resolves = |spec: &Spec, reference: &str| spec.root().resolve(reference).is_ok();
    references.retain(|reference| !resolves(new, reference) && resolves(old, reference));
    if let Some(first) = references.first() {
        let count = count(references.len(), "reference");
        return Some(format!("it lacks the target of {count}, such as {}", code(first)));
    }
    let is_yaml = !text.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '<']);
    let ordered: Ordered = is_yaml.then(|| serde_yaml::from_str(text).ok()).flatten()?;
    let place = unfinished_end(old.root().value, &ordered)?;
    Some(format!("it ends inside {}, of which the stored spec has more", code(place)))
}

/// Returns the keys down to the last value of `new`, if two of the collections around it, or one
/// and the value, have lost a part. A release removes parts anywhere, but a cut leaves all of these unfinished.
fn unfinished_end(mut old: &Value, mut new: &Ordered) -> Option<String> {
    let mut keys = Vec::new();
    let mut losses = 0;
    loop {
        match (old, new) {
            (Value::Object(before), Ordered::Mapping(after)) => {
                let present = BTreeSet::from_iter(after.keys().map(key_text));
                losses += usize::from(before.keys().any(|key| !present.contains(key)));
                let Some((key, value)) = after.iter().last() else { break };
                keys.push(key_text(key));
                let Some(stored) = before.get(&key_text(key)) else { break };
                (old, new) = (stored, value);
            }
            (Value::Array(before), Ordered::Sequence(after)) => {
                let Some((last, earlier)) = after.split_last() else { break };
                let is_same = |(before, after): (&Value, &Ordered)| {
                    serde_json::to_value(after).is_ok_and(|after| after == *before)
                };
                if before.len() < after.len() || !before.iter().zip(earlier).all(is_same) {
                    break;
                }
                losses += usize::from(before.len() > after.len());
                (old, new) = (&before[earlier.len()], last);
            }
            (Value::String(whole), Ordered::String(part)) => {
                losses += usize::from(whole != part && whole.starts_with(part));
                break;
            }
            // The text ends after a key, or in the first word under it.
            (Value::Object(_) | Value::Array(_), _) | (Value::String(_), Ordered::Null) => {
                return Some(keys.join("."));
            }
            _ => break,
        }
    }
    (losses >= 2).then(|| keys.join("."))
}

fn key_text(key: &Ordered) -> String {
    key.as_str().map_or_else(|| serde_json::json!(key).to_string(), str::to_owned)
}

fn collect_references<'v>(value: &'v Value, references: &mut BTreeSet<&'v str>) {
    references.extend(value["$ref"].as_str());
    let entries = value.as_object().into_iter().flat_map(|entries| entries.values());
    for inner in entries.chain(value.as_array().into_iter().flatten()) {
        collect_references(inner, references);
    }
}
