//! What `describe_tools` answers: whole definitions, or as many levels of one as fit.
//!
//! A part that is folded away says which name, such as `create_pod.spec`, opens it.

use std::collections::{HashSet, VecDeque};
use std::ptr;

use serde_json::{Map, Value, json};

use super::dispatch::CallTool;
use crate::catalogue::{attach_shared_schemas, each_subschema_mut, make_portable};
use crate::error::{ArgumentErrors, CallError};
use crate::invoke::{Entry, Registry};
use crate::path::{Path, after_key};
use crate::reply;
use crate::text::{clip, first_sentence, joined};
use crate::upstream::Caller;

const MOST_NAMES: usize = 20;
/// A schema that has to be folded anyway needn't fill the whole budget.
const LARGEST_FOLDED: usize = 20_000;
const LARGEST_IN_AN_ERROR: usize = 4_000;
const DEEPEST: usize = 12;

type Schema = Map<String, Value>;

pub fn describe(registry: &Registry, names: &[&str], caller: &Caller) -> Result<String, CallError> {
    if !(1..=MOST_NAMES).contains(&names.len()) {
        return Err(CallError::new(format!("`names` must hold 1 to {MOST_NAMES} names.")));
    }
    let budget = registry.main().budget;
    let all = |room: usize| -> Vec<_> {
        names.iter().map(|name| describe_one(registry, name, room, caller)).collect()
    };
    let size =
        |parts: &[Result<String, _>]| parts.iter().flatten().map(|it| it.len() + 1).sum::<usize>();
    let mut parts = all(budget - 2);
    if size(&parts) >= budget {
        parts = all(budget / names.len() - 2);
    }
    if parts.iter().all(Result::is_err) {
        let errors = parts.iter().filter_map(|part| part.as_ref().err().map(ToString::to_string));
        return Err(CallError::new(joined(errors, "\n", budget - 30)));
    }
    let or_error = |part: Result<_, CallError>| {
        part.unwrap_or_else(|it| json!({"error": it.to_string()}).to_string())
    };
    let parts: Vec<_> = parts.into_iter().map(or_error).collect();
    Ok(reply::fit(&format!("[{}]", parts.join(",")), budget).json)
}

/// The part of a tool's schema that a wrong call needs, to follow the faults.
pub fn schema_for(errors: &ArgumentErrors, entry: &Entry) -> String {
    let root = &entry.checker().definition.input_schema;
    let mut part = root.clone();
    if let (Some(at_fault), Some(Value::Object(all))) =
        (errors.arguments(), part.get_mut("properties"))
    {
        all.retain(|name, _| at_fault.contains(name.as_str()));
        part.retain(|keyword, _| matches!(keyword.as_str(), "properties" | "required"));
    }
    let room = LARGEST_IN_AN_ERROR.min(entry.backend.budget / 3);
    reply::fit(&shown(part, root, entry.name(), room), room).json
}

fn describe_one(
    registry: &Registry,
    name: &str,
    room: usize,
    caller: &Caller,
) -> Result<String, CallError> {
    let (tool, path) = name.split_once('.').unwrap_or((name, ""));
    let entry = registry.open(tool, caller)?;
    let definition = entry.definition();
    let root = &definition.input_schema;
    let head = match path {
        "" => format!(
            r#"{{"name":{},"description":{},"callWith":"{}","inputSchema":"#,
            json!(name),
            json!(clip(&definition.description, room / 3)),
            CallTool(entry.effect()).name(),
        ),
        _ => format!(r#"{{"name":{},"schema":"#, json!(name)),
    };
    let part = match parts_at(root, path).as_slice() {
        [] => {
            return Err(CallError::new(format!("`{tool}` has no part `{}`.", clip(path, 200))));
        }
        [part] => (*part).clone(),
        parts => Schema::from_iter([("anyOf".to_owned(), json!(parts))]),
    };
    let schema = shown(part, root, name, room.saturating_sub(head.len() + 1));
    Ok(reply::fit(&format!("{head}{schema}}}"), room).json)
}

/// The schemas at a dotted path, whose steps are properties and the titles of a union's branches.
fn parts_at<'a>(root: &'a Schema, path: &str) -> Vec<&'a Schema> {
    let mut parts = Vec::new();
    let mut seen = HashSet::new();
    let path = Path::from(path);
    let mut queue = VecDeque::from([(root, path.steps())]);
    while let Some((schema, path)) = queue.pop_front() {
        if path.is_empty() && !parts.contains(&schema) {
            parts.push(schema);
        }
        // References may go round in a circle without using up a step.
        if path.is_empty() || !seen.insert((ptr::from_ref(schema), path.len())) {
            continue;
        }
        let beyond = |step: &str| after_key(path, step);
        let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
        queue.extend(properties.filter_map(|(name, it)| Some((it.as_object()?, beyond(name)?))));

        let inner = ["items", "additionalProperties"].into_iter().filter_map(|it| schema.get(it));
        let inner = branches(schema).chain(inner).filter_map(Value::as_object);
        let inner = inner.chain(referent(schema, root));
        queue.extend(inner.map(|inner| (inner, title(inner).and_then(beyond).unwrap_or(path))));
    }
    parts
}

/// `part` whole, with the shared schemas that it needs, or else folded to fit in `room` bytes.
fn shown(mut part: Schema, root: &Schema, name: &str, room: usize) -> String {
    part.remove("$defs");
    make_portable(&mut part);
    let mut whole = part.clone();
    attach_shared_schemas(&mut whole, |wanted| root.get("$defs")?.get(wanted).cloned());
    make_portable(&mut whole);
    let whole = Value::from(whole).to_string();
    if whole.len() <= room {
        return whole;
    }
    let room = room.min(LARGEST_FOLDED);
    let folded = |levels, description| {
        let mut folded = part.clone();
        Folding { root, levels, description }.fold(&mut folded, name, 0, 0);
        Value::from(folded).to_string()
    };
    let lengths = [usize::MAX, 160, 0];
    let description = lengths.into_iter().find(|&it| folded(1, it).len() <= room).unwrap_or(0);
    let deeper = (2..DEEPEST).map(|levels| folded(levels, description));
    deeper.take_while(|it| it.len() <= room).last().unwrap_or_else(|| folded(1, description))
}

struct Folding<'a> {
    root: &'a Schema,
    /// How many levels of properties are shown.
    levels: usize,
    /// The longest description at the first level. Those further in keep a sentence at most.
    description: usize,
}

impl Folding<'_> {
    /// `hops` counts the references since the last property, which may go round in a circle.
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

/// More than a value and null, and not just plain values.
fn has_large_union(schema: &Schema) -> bool {
    branches(schema).filter(|it| it.get("properties").or(it.get("$ref")).is_some()).count() > 1
}

fn branches(schema: &Schema) -> impl Iterator<Item = &Value> {
    ["allOf", "anyOf", "oneOf"].iter().filter_map(|it| schema.get(*it)?.as_array()).flatten()
}

fn title(schema: &Schema) -> Option<&str> {
    schema.get("title")?.as_str()
}

fn referent<'a>(schema: &Schema, root: &'a Schema) -> Option<&'a Schema> {
    let name = schema.get("$ref")?.as_str()?.strip_prefix("#/$defs/")?;
    root.get("$defs")?.get(name)?.as_object()
}
