//! A tool's input schema, whole or folded to as many levels as fit.
//!
//! Each fold has the name that opens it, such as `create_pod.spec`.

use std::collections::{HashSet, VecDeque};
use std::ptr;

use serde_json::{Map, Value};

use crate::catalogue::{attach_shared_schemas, each_subschema_mut, make_portable};
use crate::path::{Path, after_key};
use crate::text::first_sentence;

/// A schema that has to be folded anyway needn't fill the whole budget.
const MAX_FOLDED_BYTES: usize = 20_000;
const MAX_LEVELS: usize = 12;

pub type Schema = Map<String, Value>;

/// Returns the schemas at a dotted path, whose steps are properties and the titles of a union's branches.
pub fn parts_at<'a>(root: &'a Schema, path: &str) -> Vec<&'a Schema> {
    let mut parts = Vec::new();
    let mut seen = HashSet::new();
    let path = Path::from(path);
    let mut queue = VecDeque::from([(root, path.steps())]);
    while let Some((schema, path)) = queue.pop_front() {
        if path.is_empty() && !parts.contains(&schema) {
            parts.push(schema);
        }
        // References may form a cycle without using up a step.
        if path.is_empty() || !seen.insert((ptr::from_ref(schema), path.len())) {
            continue;
        }
        let beyond = |step: &str| after_key(path, step);
        let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
        queue.extend(
            properties.filter_map(|(name, property)| Some((property.as_object()?, beyond(name)?))),
        );

        let inner =
            ["items", "additionalProperties"].into_iter().filter_map(|keyword| schema.get(keyword));
        let inner = branches(schema).chain(inner).filter_map(Value::as_object);
        let inner = inner.chain(referent(schema, root));
        queue.extend(inner.map(|inner| (inner, title(inner).and_then(beyond).unwrap_or(path))));
    }
    parts
}

/// Returns `part` whole, with the shared schemas that it needs, or else folded to fit in `room` bytes.
pub fn fitted(mut part: Schema, root: &Schema, name: &str, room: usize) -> String {
    part.remove("$defs");
    make_portable(&mut part);
    let mut whole = part.clone();
    attach_shared_schemas(&mut whole, |wanted| root.get("$defs")?.get(wanted).cloned());
    make_portable(&mut whole);
    let whole = Value::from(whole).to_string();
    if whole.len() <= room {
        return whole;
    }
    let room = room.min(MAX_FOLDED_BYTES);
    let folded = |levels, description| {
        let mut folded = part.clone();
        Folding { root, levels, description }.fold(&mut folded, name, 0, 0);
        Value::from(folded).to_string()
    };
    let lengths = [usize::MAX, 160, 0];
    let description =
        lengths.into_iter().find(|&length| folded(1, length).len() <= room).unwrap_or(0);
    let deeper = (2..MAX_LEVELS).map(|levels| folded(levels, description));
    deeper.take_while(|text| text.len() <= room).last().unwrap_or_else(|| folded(1, description))
}

struct Folding<'a> {
    root: &'a Schema,
    /// How many levels of properties are shown.
    levels: usize,
    /// The longest description at the first level. Those further in keep a sentence at most.
    description: usize,
}

impl Folding<'_> {
    /// `hops` counts the references since the last property, which may form a cycle.
    fn fold(&self, schema: &mut Schema, path: &str, level: usize, hops: usize) {
        if let Some(shared) = referent(schema, self.root) {
            schema.remove("$ref");
            if hops > 2 {
                return fold_away(schema, path);
            }
            for (keyword, value) in shared {
                schema.entry(keyword).or_insert_with(|| value.clone());
            }
            return self.fold(schema, path, level, hops + 1);
        }
        self.shorten_description(schema, level);
        let has_parts = schema.contains_key("properties") || has_large_union(schema);
        if level >= self.levels && has_parts {
            return fold_away(schema, path);
        }
        let is_large_union = has_large_union(schema);
        let mut properties = schema.remove("properties");
        for inner in each_subschema_mut(schema).filter_map(Value::as_object_mut) {
            match title(inner).filter(|_| is_large_union).map(|title| format!("{path}.{title}")) {
                Some(path) => self.fold(inner, &path, level + 1, 0),
                None => self.fold(inner, path, level, hops),
            }
        }
        for (name, property) in properties.iter_mut().filter_map(Value::as_object_mut).flatten() {
            if let Value::Object(property) = property {
                self.fold(property, &format!("{path}.{name}"), level + 1, 0);
            }
        }
        schema.extend(properties.map(|properties| ("properties".to_owned(), properties)));
    }

    fn shorten_description(&self, schema: &mut Schema, level: usize) {
        let longest = if level > 1 { self.description.min(160) } else { self.description };
        if longest == 0 {
            schema.remove("description");
        } else if let Some(Value::String(text)) = schema.get_mut("description")
            && text.len() > longest
        {
            *text = first_sentence(text, longest).into_owned();
        }
    }
}

fn fold_away(schema: &mut Schema, path: &str) {
    schema.retain(|keyword, _| matches!(keyword.as_str(), "type" | "title" | "description"));
    schema.insert("$comment".to_owned(), format!("Folded: describe_tools {path}").into());
}

/// Returns whether it is a union of several objects.
fn has_large_union(schema: &Schema) -> bool {
    branches(schema)
        .filter(|branch| branch.get("properties").or(branch.get("$ref")).is_some())
        .count()
        > 1
}

fn branches(schema: &Schema) -> impl Iterator<Item = &Value> {
    ["allOf", "anyOf", "oneOf"]
        .iter()
        .filter_map(|keyword| schema.get(*keyword)?.as_array())
        .flatten()
}

fn title(schema: &Schema) -> Option<&str> {
    schema.get("title")?.as_str()
}

fn referent<'a>(schema: &Schema, root: &'a Schema) -> Option<&'a Schema> {
    let name = schema.get("$ref")?.as_str()?.strip_prefix("#/$defs/")?;
    root.get("$defs")?.get(name)?.as_object()
}
