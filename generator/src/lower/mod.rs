//! From a spec and a config to the model of tools. All that knows OpenAPI is here or before here.
//!
//! Lowering goes on past a refusal, so that one run reports them all.

mod arguments;
mod base64;
mod body;
pub mod describe;
mod duplicates;
pub mod effect;
mod entries;
mod extension;
mod flatten;
pub mod media;
mod named;
pub mod operations;
mod paging;
pub mod parameters;
mod phrase;
pub mod replies;

mod secrets;
pub mod security;
mod select;
pub mod servers;
mod skeleton;
mod template;
mod ties;
mod tool;
pub mod toolsets;
mod usage;
mod withheld;

use std::collections::BTreeMap;

use toolmill_runtime::catalogue::{Catalogue, FORMAT};

use crate::config::ConfigFile;
use crate::load::Spec;
use crate::model::{Model, ToolModel};
use crate::refusal::{Collect, Refusal};
use crate::schema::{Direction, Reader, View};
use crate::{naming, prose};

pub fn lower(spec: &Spec, config: &ConfigFile, refusals: &mut Vec<Refusal>) -> Model {
    let operations = operations::all(spec, config, refusals);
    let selected = select::select(&operations, config, refusals);
    let toolsets = toolsets::Toolsets::new(&operations, config, refusals);
    let mut catalogue = catalogue(spec, config);
    let mut security =
        security::Security::new(spec, config, &catalogue, &operations, &selected, refusals);
    catalogue.server = servers::main(spec, config, refusals);

    let mut reader = Reader::default();
    let mut drafts: Vec<_> = selected
        .iter()
        .map(|selected| {
            let mut draft = tool::Draft::read(selected, config, &mut reader, &mut security);
            draft.definition.toolsets = toolsets.of(selected.operation, refusals);
            draft.definition.request.server = servers::own(selected.operation, config, &catalogue);
            draft
        })
        .collect();
    let all_targets = reader.finish();
    let mut requests = View::new(Direction::Request, config.brief, &all_targets);
    for schema in drafts.iter_mut().flat_map(tool::Draft::schemas_mut) {
        requests.apply(schema);
    }
    let targets = requests.finish();
    let read_replies = drafts.iter_mut().map(|draft| &mut draft.reply).collect();
    let reply_schemas = replies::simplify(read_replies, &all_targets, spec);
    duplicates::refuse(spec, &selected, &targets, refusals);
    let mut named = named::Named::new(targets, &drafts, spec, config, refusals);
    let mut matched = arguments::Matched::default();
    let mut tools: Vec<ToolModel> = drafts
        .into_iter()
        .map(|draft| draft.finish(&mut named.simplifier, &mut matched, refusals))
        .collect();
    matched.refuse_the_rest(config, refusals);
    let schemas = named.finish(&mut tools, spec, refusals);
    base64::apply(&mut tools, &selected, &schemas, config, refusals);
    let mut usage = usage::Usage::default();
    let shared_inputs = effect::shared_inputs(&schemas);
    let secrets = secrets::find(&tools, &selected, &reply_schemas);
    for ((tool, selected), found) in tools.iter_mut().zip(&selected).zip(secrets) {
        ties::apply(tool, selected, config, refusals);
        effect::apply(tool, selected, &shared_inputs, &mut usage);
        paging::apply(tool, selected, &schemas, &reply_schemas, config).collect_into(refusals);
        secrets::apply(tool, found, selected, &reply_schemas, config, &mut usage);
        tool.definition.secret_arguments = secrets::in_path(tool, &schemas, selected, config);
    }
    usage.refuse_unused(config, refusals);

    let shapes = replies::write_shapes(&mut tools, &reply_schemas);

    tools.sort_by_cached_key(|tool| {
        (tool.definition.toolsets.first().cloned(), tool.definition.name.clone())
    });
    catalogue.toolsets = toolsets.used_by(&tools);
    catalogue.credentials = security.used_by(&tools);
    Model { catalogue, prefix: config.prefix.clone(), tools, schemas, reply_schemas, shapes }
}

fn catalogue(spec: &Spec, config: &ConfigFile) -> Catalogue {
    let title = spec.root().find(&["info"]).and_then(|info| info.text("title"));
    let title =
        title.map(|title| prose::tidy(&title).replace('\n', " ")).unwrap_or("API".to_owned());
    Catalogue {
        format: FORMAT,
        name: config.name.clone().unwrap_or_else(|| default_name(&title)),
        title,
        instructions: config.instructions.as_deref().map(|text| text.trim().to_owned()),
        server: None,
        expose: config.expose,
        destructive: config.destructive,
        toolsets: BTreeMap::new(),
        credentials: BTreeMap::new(),
        headers: config.headers.clone(),
        replies: config.replies.for_catalogue(),
    }
}

/// A server's name from its API's title: "GitHub v3 REST API" gives `github`.
fn default_name(title: &str) -> String {
    const FILLER: [&str; 9] =
        ["api", "apis", "rest", "openapi", "public", "web", "the", "spec", "specification"];
    let words = naming::words(&title.to_lowercase());
    let is_telling =
        |word: &&String| !FILLER.contains(&word.as_str()) && !operations::is_version(word);
    let name = words.iter().filter(is_telling).take(3).cloned().collect::<Vec<_>>().join("-");
    match name.chars().next() {
        Some(first) if first.is_ascii_alphabetic() => name,
        Some(_) => format!("api-{name}"),
        None => "api".to_owned(),
    }
}
