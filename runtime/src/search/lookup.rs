//! The tools that tell a model which tools there are. They send nothing to the API.
//!
//! Every word of their definitions is paid for on every turn, and takes room from the tools' names.

use std::sync::OnceLock;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use serde_json::{Value, json};

use super::{Index, contents, describe, hits};
use crate::catalogue::{Definition, Effect};
use crate::error::CallError;
use crate::invoke::{Call, Handler, Metadata, Outcome};

pub const LIST_TOOLSETS: &str = "list_toolsets";
pub const SEARCH_TOOLS: &str = "search_tools";
pub const DESCRIBE_TOOLS: &str = "describe_tools";

pub struct ListToolsets;

#[derive(Default)]
pub struct SearchTools {
    /// Built by the first search.
    index: OnceLock<Index>,
}

pub struct DescribeTools;

impl Handler for ListToolsets {
    fn metadata(&self) -> Metadata<'_> {
        metadata(LIST_TOOLSETS)
    }

    fn definition(&self) -> Definition {
        definition("List the toolsets, and what is turned off.", json!({}), &[])
    }

    fn run<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Outcome, CallError>> {
        answer(Ok(contents::toolsets(call.invoker.registry())))
    }
}

impl Handler for SearchTools {
    fn metadata(&self) -> Metadata<'_> {
        metadata(SEARCH_TOOLS)
    }

    fn definition(&self) -> Definition {
        let description = "Find tools by a few keywords (verb and resource). Without query, list a \
                           toolset, or all toolsets.";
        let text = json!({"type": "string"});
        let limit = json!({"type": "integer", "minimum": 1});
        definition(description, json!({"query": text, "toolset": text, "limit": limit}), &[])
    }

    fn run<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Outcome, CallError>> {
        let registry = call.invoker.registry();
        let text =
            |name| call.arguments[name].as_str().map(str::trim).filter(|text| !text.is_empty());
        let limit = call.arguments["limit"].as_f64().map(|limit| limit as usize);
        let search = hits::Search { query: text("query"), toolset: text("toolset"), limit };
        if search.query.is_none() && search.toolset.is_none() {
            return answer(Ok(contents::toolsets(registry)));
        }
        let index = self.index.get_or_init(|| Index::of(registry.api_tools()));
        answer(hits::search(registry, index, &search, &call.context.caller))
    }
}

impl Handler for DescribeTools {
    fn metadata(&self) -> Metadata<'_> {
        metadata(DESCRIBE_TOOLS)
    }

    fn definition(&self) -> Definition {
        let names = json!({"names": {"type": "array", "items": {"type": "string"}}});
        definition("Get tools' descriptions and arguments.", names, &["names"])
    }

    fn run<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Outcome, CallError>> {
        let names = call.arguments["names"].as_array().into_iter().flatten();
        let names: Vec<_> = names.filter_map(Value::as_str).collect();
        answer(describe::describe(call.invoker.registry(), &names, &call.context.caller))
    }
}

fn metadata(name: &'static str) -> Metadata<'static> {
    Metadata { name, effect: Effect::Read, toolsets: &[] }
}

fn definition(description: &str, properties: Value, required: &[&str]) -> Definition {
    let mut definition = Definition::built_in(description, properties, required);
    definition.annotations.open_world_hint = Some(false);
    definition
}

fn answer(text: Result<String, CallError>) -> BoxFuture<'static, Result<Outcome, CallError>> {
    ready(text.map(Outcome::text)).boxed()
}
