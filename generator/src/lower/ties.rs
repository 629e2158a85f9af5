//! Ties the branches of a union to the value of a property beside it, where the config says so.
//!
//! The model reads of the tie in the union's description. The validator gets it as rules.

use serde_json::{Value, json};

use super::select::Selected;
use crate::config::{ConfigFile, Tie};
use crate::model::ToolModel;
use crate::refusal::{Refusal, push_key};
use crate::schema::json::{branches, constants};

pub fn apply(
    tool: &mut ToolModel,
    selected: &Selected,
    config: &ConfigFile,
    refusals: &mut Vec<Refusal>,
) {
    for (path, tie) in &selected.settings.unions {
        let mut root = Value::Object(std::mem::take(&mut tool.definition.input_schema));
        match tie_at(&mut root, "#".to_owned(), path, tie) {
            Ok(rules) => tool.definition.rules.extend(rules),
            Err(why) => refusals.push(
                config.refuse(["tools", &tool.id.key, "unions", path], why).operation(&tool.id),
            ),
        }
        if let Value::Object(root) = root {
            tool.definition.input_schema = root;
        }
    }
}

/// The rules for the union at the dotted `path` under `object`, which `pointer` leads to.
fn tie_at(
    object: &mut Value,
    mut pointer: String,
    path: &str,
    tie: &Tie,
) -> Result<Vec<Value>, String> {
    let within =
        |rules: Vec<Value>, wrap: &dyn Fn(Value) -> Value| rules.into_iter().map(wrap).collect();
    if let Some(items) = object.get_mut("items") {
        return Ok(within(
            tie_at(items, pointer + "/items", path, tie)?,
            &|rule| json!({"items": rule}),
        ));
    }
    let choices = constants(&object["properties"][&tie.by]).map(<[_]>::to_vec);
    let has_sibling = object["properties"].get(&tie.by).is_some();
    let is_last = object["properties"].get(path).is_some();
    let (name, rest) = path.split_once('.').filter(|_| !is_last).unwrap_or((path, ""));
    let property = object.get_mut("properties").and_then(|properties| properties.get_mut(name));
    let property = property.ok_or_else(|| format!("there is no property `{name}`"))?;
    push_key(&mut pointer, "properties");
    push_key(&mut pointer, name);
    if !is_last {
        return Ok(within(
            tie_at(property, pointer, rest, tie)?,
            &|rule| json!({"properties": {name: rule}}),
        ));
    }
    if !has_sibling {
        return Err(format!("there is no property `{}` beside `{name}`", tie.by));
    }
    let branches = branches(property).ok_or_else(|| format!("`{name}` is not a union"))?.to_vec();

    let mut rules = Vec::new();
    let mut explained = Vec::new();
    for (value, branch) in &tie.branches {
        let is_named = |(position, candidate): &(u64, &Value)| {
            candidate.get("title") == Some(branch) || branch == position
        };
        let Some((position, found)) = (1..).zip(&branches).find(is_named) else {
            let titles: Vec<String> = branches
                .iter()
                .filter_map(|candidate| candidate.get("title"))
                .map(Value::to_string)
                .collect();
            return Err(format!(
                "`{name}` has no branch {branch}; its titled branches are [{}]",
                titles.join(", ")
            ));
        };
        let spelt_so = |choice: &&Value| {
            choice.as_str().map_or_else(|| choice.to_string(), str::to_owned) == *value
        };
        let constant = match &choices {
            Some(choices) => choices.iter().find(spelt_so).cloned(),
            None => Some(value.as_str().into()),
        };
        let constant = constant.ok_or_else(|| format!("`{}` is never `{value}`", tie.by))?;
        let target = percent_encoding::utf8_percent_encode(&pointer[1..], NOT_IN_A_FRAGMENT);
        rules.push(json!({
            "if": {"properties": {&tie.by: {"const": constant}}, "required": [&tie.by]},
            "then": {"properties": {name: {"$ref": format!("#{target}/anyOf/{}", position - 1)}}},
        }));
        explained.push(format!(
            "{value}: {}",
            found["title"].as_str().map_or(format!("branch {position}"), str::to_owned)
        ));
    }
    let own = property["description"].as_str().map(|text| format!("{text}\n")).unwrap_or_default();
    property["description"] =
        format!("{own}`{}` picks the branch. {}.", tie.by, explained.join("; ")).into();
    property.as_object_mut().map(|union| union.remove("oneOf"));
    property["anyOf"] = branches.into();
    Ok(rules)
}

const NOT_IN_A_FRAGMENT: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'_')
    .remove(b'-')
    .remove(b'.')
    .remove(b'~');
