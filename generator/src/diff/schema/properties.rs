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

/// All the schemas that speak of one place in a value, in whichever branch.
type Family<'a> = Vec<Schema<'a>>;

impl PropertyChanges {
    pub fn between(old: Schema, new: Schema) -> Self {
        let mut found = Self::default();
        // Breadth first, so that a recursive schema is met by its shortest path.
        let mut places = VecDeque::from([(String::new(), family(&[old]), family(&[new]))]);
        let mut seen = HashSet::new();
        while let Some((path, old, new)) = places.pop_front() {
            found.compare_annotations(&path, &old, &new);
            let (old, new) = (parts(&old), parts(&new));
            let addresses = old.values().chain(new.values()).flatten().map(|it| it.address());
            if !seen.insert(BTreeSet::from_iter(addresses)) {
                continue;
            }
            for (step, before, after) in side_by_side(&old, &new) {
                let path = format!("{path}{step}");
                match (before, after) {
                    (Some(before), Some(after)) => {
                        places.push_back((path, family(before), family(after)))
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
            Some((said(old, keyword), said(new, keyword))).filter(|(old, new)| old != new)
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
        for keyword in ["default", "format", "contentMediaType", "contentEncoding"] {
            let Some((before, after)) = differing(keyword) else { continue };
            let gone = before.iter().find(|it| !after.contains(it));
            let come = after.iter().find(|it| !before.contains(it));
            // Nothing checks these, but another value means that the API reads a call otherwise.
            let class = match gone.zip(come).map(|(gone, come)| (gone.as_str(), come.as_str())) {
                Some((Some("int32"), Some("int64")) | (Some("float"), Some("double"))) => Additive,
                Some(_) => Breaking,
                None if keyword == "contentEncoding" && old.len() == new.len() => Breaking,
                None => Wording,
            };
            note(class, went(keyword, gone, come));
        }
    }
}

fn family<'a>(schemas: &[Schema<'a>]) -> Family<'a> {
    let (mut family, mut seen) = (Vec::new(), HashSet::new());
    let mut pending = VecDeque::from_iter(schemas.iter().copied());
    while let Some(schema) = pending.pop_front() {
        if seen.insert(schema.address()) {
            pending
                .extend(schema.conjuncts().chain(schema.list("anyOf")).chain(schema.list("oneOf")));
            pending.extend(schema.get("then").into_iter().chain(schema.get("else")));
            pending.extend(schema.entries("dependentSchemas").map(|(_, it)| it));
            family.push(schema);
        }
    }
    family
}

/// The schemas of a value's parts, by the step that leads to them.
fn parts<'a>(family: &[Schema<'a>]) -> BTreeMap<String, Vec<Schema<'a>>> {
    let mut parts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &schema in family {
        let named = schema.entries("properties").map(|(name, it)| (format!(".{name}"), it));
        let items =
            schema.list("prefixItems").chain(schema.get("items")).map(|it| ("[]".to_owned(), it));
        let others = schema
            .entries("patternProperties")
            .map(|(_, it)| it)
            .chain(schema.get("additionalProperties"));
        for (step, part) in named.chain(items).chain(others.map(|it| (".*".to_owned(), it))) {
            if *part.value != false {
                parts.entry(step).or_default().push(part);
            }
        }
    }
    parts
}

/// Each value that `keyword` has in a family.
fn said<'a>(family: &[Schema<'a>], keyword: &str) -> Vec<&'a Value> {
    let mut values = Vec::from_iter(family.iter().filter_map(|it| it.value.get(keyword)));
    values.sort_by_cached_key(|value| value.to_string());
    values.dedup();
    values
}
