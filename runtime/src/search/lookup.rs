//! The tools that tell a model which tools there are. They send nothing to the API.
//!
//! Every word of their definitions is paid for on every turn, and takes room from the tools' names.

use std::slice;
use std::sync::OnceLock;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use serde_json::{Value, json};

use super::hits::Search;
use super::{Index, contents, describe};
use crate::catalogue::{Definition, Effect, Expose};
use crate::error::CallError;
use crate::invoke::{Call, Handler, Metadata, Outcome};

pub const LIST_TOOLSETS: &str = "list_toolsets";
pub const SEARCH_TOOLS: &str = "search_tools";
pub const DESCRIBE_TOOLS: &str = "describe_tools";

const MAX_QUERIES: usize = 20;
const SEARCH: &str = "\
Find tools by a few keywords (verb and resource), or by several such queries. Without query, list a \
toolset, or all toolsets.";
const SEARCH_IN_CODE_MODE: &str = "\
Find tools: give a query (a verb and a resource) for each tool that the script will call, and no \
others. The best hit comes as name({arguments})->reply, where a field without a type is a string and \
… hides more. A tool's name as the query gives that tool. You may also guess: a wrong name or \
argument sends nothing, and the error gives the right one. Without query, list a toolset.";

pub struct ListToolsets;

pub struct SearchTools {
    expose: Expose,
    /// Built by the first search.
    index: OnceLock<Index>,
}

pub struct DescribeTools(pub Expose);

impl Handler for ListToolsets {
    fn metadata(&self) -> Metadata<'_> {
        metadata(LIST_TOOLSETS)
    }

    fn definition(&self) -> Definition {
        definition("List the toolsets, and what is turned off.", json!({}), &[])
    }

    fn run<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Outcome, CallError>> {
        answer(Ok(contents::toolsets(call.invoker.registry(), &call.context.caller)))
    }
}

impl SearchTools {
    pub fn new(expose: Expose) -> Self {
        Self { expose, index: OnceLock::new() }
    }
}

impl Handler for SearchTools {
    fn metadata(&self) -> Metadata<'_> {
        metadata(SEARCH_TOOLS)
    }

    fn definition(&self) -> Definition {
        let description = match self.expose {
            Expose::Code => SEARCH_IN_CODE_MODE,
            _ => SEARCH,
        };
        let text = json!({"type": "string"});
        let texts = json!({"type": "array", "items": text, "maxItems": MAX_QUERIES});
        let limit = json!({"type": "integer", "minimum": 1});
        let properties =
            json!({"query": {"anyOf": [texts, text]}, "toolset": text, "limit": limit});
        definition(description, properties, &[])
    }

    fn run<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Outcome, CallError>> {
        let registry = call.invoker.registry();
        let text = |value: &'a Value| value.as_str().map(str::trim).filter(|text| !text.is_empty());
        let query = &call.arguments["query"];
        let queries = query.as_array().map_or(slice::from_ref(query), Vec::as_slice);
        let queries: Vec<_> = queries.iter().filter_map(text).collect();
        let toolset = text(&call.arguments["toolset"]);
        if queries.is_empty() && toolset.is_none() {
            return answer(Ok(contents::toolsets(registry, &call.context.caller)));
        }
        let search = Search {
            registry,
            index: self.index.get_or_init(|| Index::of(registry.api_tools())),
            caller: &call.context.caller,
            expose: self.expose,
            toolset,
            limit: call.arguments["limit"].as_f64().map(|limit| limit as usize),
        };
        answer(search.run(&queries))
    }
}

impl Handler for DescribeTools {
    fn metadata(&self) -> Metadata<'_> {
        metadata(DESCRIBE_TOOLS)
    }

    fn definition(&self) -> Definition {
        let names = json!({"names": {"type": "array", "items": {"type": "string"}}});
        definition("Get tools' descriptions, arguments and replies.", names, &["names"])
    }

    fn run<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Outcome, CallError>> {
        let names = call.arguments["names"].as_array().into_iter().flatten();
        let names: Vec<_> = names.filter_map(Value::as_str).collect();
        answer(describe::describe(call.invoker.registry(), &names, self.0, &call.context.caller))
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
