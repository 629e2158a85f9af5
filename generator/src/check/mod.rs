//! What can be wrong with a model of tools. After this, emitting can't fail.

mod names;
mod propose;
mod reply_paths;

use serde_json::Value;
use toolmill_runtime::catalogue::attach_shared_schemas;

use crate::config::ConfigFile;
use crate::load::Spec;
use crate::model::{Model, ToolModel};
use crate::refusal::{Code, Refusal};
use crate::schema::json::{Object, measure};
use crate::{limits, naming};

pub fn check(api: &Model, spec: &Spec, config: &ConfigFile, refusals: &mut Vec<Refusal>) {
    // Values can't be judged against schemas that were read only in part.
    let is_whole = refusals.is_empty();
    names::check_tools(api, config, refusals);
    check_settings(api, config, refusals);
    if is_whole {
        reply_paths::check(api, spec, config, refusals);
    }
    for tool in &api.tools {
        names::check_arguments(tool, config, refusals);
        check_schema(tool, refusals);
        if is_whole {
            check_values(tool, api, config, refusals);
        }
    }
    let is_too_deep = |schema: &Value| measure(schema).depth > limits::DEPTH;
    for shared in api.schemas.iter().filter(|named| named.shared.as_ref().is_some_and(is_too_deep))
    {
        let message =
            format!("the schema `{}` nests over {} levels deep", shared.name, limits::DEPTH);
        refusals.push(Refusal::new(Code::InvalidSpec, &config.place(["spec"]), message));
    }
}

fn check_settings(api: &Model, config: &ConfigFile, refusals: &mut Vec<Refusal>) {
    let name = &api.catalogue.name;
    if !naming::can_name_a_server(name) {
        let why = format!(
            "`{name}` can't name a server: use letters, digits, `_` and `-`, a letter first"
        );
        refusals.push(config.refuse(["name"], why));
    }
    for (name, value) in &config.headers {
        if name.parse::<http::HeaderName>().is_err() || value.parse::<http::HeaderValue>().is_err()
        {
            refusals.push(config.refuse(["headers", name], format!("`{name}` is no valid header")));
        } else if ["authorization", "proxy-authorization", "cookie"]
            .contains(&name.to_lowercase().as_str())
        {
            let refusal = config
                .refuse(["headers", name], format!("`{name}` would put a secret into the source"));
            refusals.push(
                refusal
                    .help("declare it under `[credentials]`, which reads it from the environment"),
            );
        }
    }
}

fn check_schema(tool: &ToolModel, refusals: &mut Vec<Refusal>) {
    let schema = tool.definition.enforced_schema();
    let fault = if measure(&schema).depth > limits::DEPTH {
        (Code::InvalidSpec, format!("the input nests over {} levels deep", limits::DEPTH))
    } else if let Err(error) = jsonschema::draft202012::meta::validate(&schema) {
        (
            Code::Unsupported,
            format!("the input is no valid JSON Schema at {}: {error}", error.instance_path()),
        )
    } else {
        return;
    };
    refusals.push(Refusal::new(fault.0, &tool.place, fault.1).stopping(&tool.id));
}

/// The config's examples and fixed values must meet the schemas that they stand for.
fn check_values(tool: &ToolModel, api: &Model, config: &ConfigFile, refusals: &mut Vec<Refusal>) {
    let fault = |schema: &Value, value: &Value| {
        let mut schema: Object = schema.as_object()?.clone();
        attach_shared_schemas(&mut schema, |key| {
            api.schemas.iter().find(|named| named.key == key)?.shared.clone()
        });
        let validator = jsonschema::validator_for(&schema.into()).ok()?;
        let error = validator.validate(value).err()?;
        let at = error.instance_path().as_str();
        Some(if at.is_empty() { error.to_string() } else { format!("at `{at}`, {error}") })
    };
    let settings = config.tools.get(&tool.id.key);
    for (index, example) in
        settings.iter().flat_map(|settings| settings.examples.iter().enumerate())
    {
        if let Some(fault) = fault(&tool.definition.enforced_schema(), example) {
            let at = ["tools", &tool.id.key, "examples", &index.to_string()];
            refusals.push(
                config
                    .refuse(at, format!("this example would be refused: {fault}"))
                    .operation(&tool.id),
            );
        }
    }
    for (argument, value) in &tool.fixed {
        if let Some(fault) = fault(&argument.schema.to_json(&api.schemas), value) {
            let at = ["tools", &tool.id.key, "arguments", &argument.key];
            let is_own =
                settings.is_some_and(|settings| settings.arguments.contains_key(&argument.key));
            let at = at.into_iter().skip(if is_own { 0 } else { 2 });
            let why = format!("the API doesn't take this fixed `{}`: {fault}", argument.key);
            refusals.push(config.refuse(at, why).operation(&tool.id));
        }
    }
}
