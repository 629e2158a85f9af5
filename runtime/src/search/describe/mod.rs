//! What `describe_tools` answers: each tool's arguments and what it returns, or one part of those.

mod arguments;
mod returns;

use serde_json::{Value, json};

use self::arguments::Schema;
use super::dispatch::CallTool;
use super::script_tool;
use crate::catalogue::Expose;
use crate::error::{ArgumentErrors, CallError};
use crate::invoke::{Entry, Registry};
use crate::reply;
use crate::text::{clip, joined};
use crate::upstream::Caller;

const MAX_NAMES: usize = 20;
const MAX_BYTES_IN_AN_ERROR: usize = 4_000;

/// Returns a JSON array with an object for each name, within the reply budget.
pub fn describe(
    registry: &Registry,
    names: &[&str],
    expose: Expose,
    caller: &Caller,
) -> Result<String, CallError> {
    if !(1..=MAX_NAMES).contains(&names.len()) {
        return Err(CallError::new(format!("`names` must hold 1 to {MAX_NAMES} names.")));
    }
    let budget = registry.main().budget;
    let all = |room: usize| -> Vec<_> {
        names.iter().map(|name| describe_one(registry, name, room, expose, caller)).collect()
    };
    let size = |parts: &[Result<String, _>]| {
        parts.iter().flatten().map(|part| part.len() + 1).sum::<usize>()
    };
    let mut parts = all(budget - 2);
    if size(&parts) >= budget {
        parts = all(budget / names.len() - 2);
    }
    if parts.iter().all(Result::is_err) {
        let errors = parts.iter().filter_map(|part| part.as_ref().err().map(ToString::to_string));
        return Err(CallError::new(joined(errors, "\n", budget - 30)));
    }
    let or_error = |part: Result<_, CallError>| {
        part.unwrap_or_else(|error| json!({"error": error.to_string()}).to_string())
    };
    let parts: Vec<_> = parts.into_iter().map(or_error).collect();
    Ok(reply::fit(&format!("[{}]", parts.join(",")), budget).json)
}

/// Returns the part of a tool's schema that describes the arguments in `errors`.
pub fn schema_for(errors: &ArgumentErrors, entry: &Entry) -> String {
    let root = &entry.checker().definition.input_schema;
    let mut part = root.clone();
    if let (Some(at_fault), Some(Value::Object(all))) =
        (errors.arguments(), part.get_mut("properties"))
    {
        all.retain(|name, _| at_fault.contains(name.as_str()));
        part.retain(|keyword, _| matches!(keyword.as_str(), "properties" | "required"));
    }
    let room = MAX_BYTES_IN_AN_ERROR.min(entry.backend.budget / 3);
    reply::fit(&arguments::fitted(part, root, entry.name(), room), room).json
}

fn describe_one(
    registry: &Registry,
    name: &str,
    room: usize,
    expose: Expose,
    caller: &Caller,
) -> Result<String, CallError> {
    let (tool, path) = name.split_once('.').unwrap_or((name, ""));
    let entry = registry.open(tool, caller)?;
    let definition = entry.definition();
    let mut json = format!(r#"{{"name":{},"#, json!(name));
    let root = &definition.input_schema;
    let parts = arguments::parts_at(root, path);
    if path.is_empty() {
        json += &format!(
            r#""description":{},"callWith":"{}",{}"inputSchema":"#,
            json!(clip(&definition.description, room / 3)),
            if expose == Expose::Code {
                script_tool(entry.effect())
            } else {
                CallTool(entry.effect()).name()
            },
            returns::summary(&entry.backend, &definition, room / 4),
        );
    } else {
        // An argument may be called `returns` too, and then the name stands for both.
        match (returns::part(&entry.backend, &definition, path, room / 2), parts.is_empty()) {
            (Some(returns), true) => {
                return Ok(reply::fit(&format!("{json}{returns}}}"), room).json);
            }
            (Some(returns), false) => json += &format!(r#"{returns},"schema":"#),
            (None, false) => json += r#""schema":"#,
            (None, true) => {
                return Err(CallError::new(format!("`{tool}` has no part `{}`.", clip(path, 200))));
            }
        }
    }
    let part = match parts.as_slice() {
        [part] => (*part).clone(),
        parts => Schema::from_iter([("anyOf".to_owned(), json!(parts))]),
    };
    let schema = arguments::fitted(part, root, name, room.saturating_sub(json.len() + 1));
    Ok(reply::fit(&format!("{json}{schema}}}"), room).json)
}
