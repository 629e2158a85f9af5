//! Input schemas that check too little, or that ask too much of a model.

use std::collections::VecDeque;

use serde_json::{Map, Value};
use toolmill_runtime::catalogue::{Definition, each_subschema};

use crate::config;
use crate::schema::json::{branches, strings};
use crate::words::code;

/// Models lose their way in objects that nest deeper than this.
const DEEPEST: usize = 6;

/// Each union with a branch that lets through what the others would refuse.
pub fn lax_unions(tool: &Definition, settings: Option<&config::Tool>) -> Vec<String> {
    let is_tied =
        |path: &[&str]| settings.is_some_and(|entry| entry.unions.contains_key(&path.join(".")));
    let mut found = Vec::new();
    let mut lax_paths = Vec::new();
    visit(tool, &mut |path, schema| {
        // Inside a union that checks nothing, another makes no difference.
        let matters = !is_tied(path) && !lax_paths.iter().any(|lax: &Vec<_>| path.starts_with(lax));
        let Some(branches) = branches(schema).filter(|_| matters) else { return };
        let is_lax = |branch: &Value| {
            let is_object =
                strings(&branch["type"]).contains(&"object") || branch["properties"].is_object();
            let is_open = branch["additionalProperties"].is_null() && branch["required"].is_null();
            let lacks_a_field = || {
                branches
                    .iter()
                    .flat_map(inputs)
                    .any(|(name, _)| branch["properties"][name].is_null())
            };
            accepts_anything(branch)
                || (is_object
                    && is_open
                    && branch["anyOf"].is_null()
                    && branch["oneOf"].is_null()
                    && lacks_a_field())
        };
        if let Some(index) = branches.iter().position(is_lax) {
            lax_paths.push(path.to_vec());
            let branch = branches[index]["title"].as_str().map_or((index + 1).to_string(), code);
            found.push(format!(
                "in {}, branch {branch} takes what the others refuse",
                code(path.join("."))
            ));
        }
    });
    found
}

/// Returns the arguments that nest deeply.
pub fn poor_fits(tool: &Definition) -> Vec<String> {
    let mut found = Vec::new();
    visit(tool, &mut |path, _| {
        if path.len() == DEEPEST + 1 {
            found.push(format!("{} nests over {DEEPEST} levels deep", code(path[0])));
        }
    });
    found
}

/// Calls `look` on each schema of the tool's arguments, with the properties that lead to it. A
/// shared schema is entered where it is first met.
fn visit<'a>(tool: &'a Definition, look: &mut dyn FnMut(&[&'a str], &'a Value)) {
    let shared = tool.input_schema.get("$defs").and_then(Value::as_object);
    let mut unvisited = Vec::from_iter(shared.into_iter().flat_map(Map::iter));
    let arguments =
        tool.input_schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    let mut pending =
        VecDeque::from_iter(arguments.map(|(name, schema)| (vec![name.as_str()], schema)));
    while let Some((path, schema)) = pending.pop_front() {
        look(&path, schema);
        let key = schema["$ref"].as_str().and_then(|target| target.strip_prefix("#/$defs/"));
        let target = unvisited
            .iter()
            .position(|(name, _)| key == Some(name))
            .map(|index| unvisited.swap_remove(index).1);
        let others = schema
            .as_object()
            .into_iter()
            .flat_map(each_subschema)
            .filter(|(keyword, _)| *keyword != "properties");
        pending.extend(
            others.map(|(_, inner)| inner).chain(target).map(|inner| (path.clone(), inner)),
        );
        pending.extend(inputs(schema).map(|(name, field)| ([&path[..], &[name]].concat(), field)));
    }
}

fn accepts_anything(schema: &Value) -> bool {
    const ANNOTATIONS: &[&str] = &["default", "deprecated", "description", "title"];
    let is_annotation = |keyword: &String| ANNOTATIONS.contains(&keyword.as_str());
    schema.as_object().is_some_and(|keywords| keywords.keys().all(is_annotation))
}

/// Returns the properties that a caller may give.
fn inputs(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties.filter(|(_, property)| **property != false)
}
