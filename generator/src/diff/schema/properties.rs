//! What a model reads in a schema: which properties there are, and what is said of each.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use serde_json::Value;

use super::view::Schema;
use crate::diff::Class::{self, Additive, Breaking, Wording};
use crate::diff::{side_by_side, went};

#[derive(Default)]
pub struct PropertyChanges {
    /// The paths of the properties that only the new schema declares.
    pub added: BTreeSet<String>,
    pub removed: BTreeSet<String>,
    pub changes: Vec<(String, Class, String)>,
}

/// All the schemas that apply to one place in a value, in whichever branch.
type Applicable<'a> = Vec<Schema<'a>>;

impl PropertyChanges {
    pub fn between(old: Schema, new: Schema) -> Self {
        let mut found = Self::default();
        // Breadth first, so that a recursive schema is met by its shortest path.
        let mut places = VecDeque::from([(String::new(), applicable(&[old]), applicable(&[new]))]);
        let mut seen = HashSet::new();
        while let Some((path, old, new)) = places.pop_front() {
            found.compare_annotations(&path, &old, &new);
            let old = parts(&old);
            let new = parts(&new);
            let addresses =
                old.values().chain(new.values()).flatten().map(|schema| schema.address());
            if !seen.insert(BTreeSet::from_iter(addresses)) {
                continue;
            }
            for (step, before, after) in side_by_side(&old, &new) {
                let path = format!("{path}{step}");
                match (before, after) {
                    (Some(before), Some(after)) => {
                        places.push_back((path, applicable(before), applicable(after)))
                    }
                    _ if matches!(step, "[]" | ".*") => {}
                    (Some(_), None) => drop(found.removed.insert(path)),
                    (None, _) => drop(found.added.insert(path)),
                }
            }
        }
        found
    }

    fn compare_annotations(&mut self, path: &str, old: &[Schema], new: &[Schema]) {
        let mut note = |class, message| self.changes.push((path.to_owned(), class, message));
        let differing = |keyword| {
            Some((keyword_values(old, keyword), keyword_values(new, keyword)))
                .filter(|(old, new)| old != new)
        };
        if differing("description").or_else(|| differing("title")).is_some() {
            note(Wording, "reworded".to_owned());
        }
        if let Some((_, after)) = differing("deprecated") {
            note(
                Wording,
                if after.is_empty() { "no longer deprecated" } else { "now deprecated" }.to_owned(),
            );
        }
        let was_base64 = || {
            let formats = keyword_values(old, "format");
            formats.iter().any(|format| matches!(format.as_str(), Some("byte" | "base64")))
        };
        for keyword in ["default", "format", "contentMediaType", "contentEncoding"] {
            let Some((before, after)) = differing(keyword) else { continue };
            let gone = before.iter().find(|value| !after.contains(value));
            let gained = after.iter().find(|value| !before.contains(value));
            // Nothing checks these, but another value means that the API reads a call otherwise.
            let class = match gone
                .zip(gained)
                .map(|(gone, gained)| (gone.as_str(), gained.as_str()))
            {
                Some((Some("int32"), Some("int64")) | (Some("float"), Some("double"))) => Additive,
                Some(_) => Breaking,
                None if keyword == "contentEncoding" && old.len() == new.len() && !was_base64() => {
                    Breaking
                }
                None => Wording,
            };
            note(class, went(keyword, gone, gained));
        }
    }
}

fn applicable<'a>(schemas: &[Schema<'a>]) -> Applicable<'a> {
    let mut applicable = Vec::new();
    let mut seen = HashSet::new();
    let mut pending = VecDeque::from_iter(schemas.iter().copied());
    while let Some(schema) = pending.pop_front() {
        if seen.insert(schema.address()) {
            pending
                .extend(schema.conjuncts().chain(schema.list("anyOf")).chain(schema.list("oneOf")));
            pending.extend(schema.get("then").into_iter().chain(schema.get("else")));
            pending.extend(schema.entries("dependentSchemas").map(|(_, dependent)| dependent));
            applicable.push(schema);
        }
    }
    applicable
}

/// The schemas of a value's parts, by the step that leads to them.
fn parts<'a>(applicable: &[Schema<'a>]) -> BTreeMap<String, Vec<Schema<'a>>> {
    let mut parts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &schema in applicable {
        let named = schema.entries("properties").map(|(name, part)| (format!(".{name}"), part));
        let items = schema
            .list("prefixItems")
            .chain(schema.get("items"))
            .map(|part| ("[]".to_owned(), part));
        let others = schema
            .entries("patternProperties")
            .map(|(_, part)| part)
            .chain(schema.get("additionalProperties"));
        for (step, part) in named.chain(items).chain(others.map(|part| (".*".to_owned(), part))) {
            if *part.value != false {
                parts.entry(step).or_default().push(part);
            }
        }
    }
    parts
}

/// Each value that `keyword` has among some schemas.
fn keyword_values<'a>(applicable: &[Schema<'a>], keyword: &str) -> Vec<&'a Value> {
    let mut values =
        Vec::from_iter(applicable.iter().filter_map(|schema| schema.value.get(keyword)));
    values.sort_by_cached_key(|value| value.to_string());
    values.dedup();
    values
}
