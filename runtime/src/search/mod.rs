//! The server's own tools, which put a whole API within reach of a short list.

mod contents;
mod describe;
mod dispatch;
mod english;
mod hits;
mod index;
mod lookup;
mod rank;
mod searched;
mod signature;
mod tokens;
mod vocabulary;

pub use describe::schema_for;
pub use dispatch::inner_call;

use self::contents::Room;
use self::dispatch::CallTool;
use self::index::Index;
use self::lookup::{
    DESCRIBE_TOOLS, DescribeTools, LIST_TOOLSETS, ListToolsets, SEARCH_TOOLS, SearchTools,
};
use crate::catalogue::{Definition, Effect, Expose};
use crate::invoke::{Entry, Kind, Registry};
use crate::upstream::Caller;

/// What the instructions and the server's own tools may take together, in tokens.
const TOKEN_LIMIT: usize = 1_500;
/// Some clients cut a longer description, or refuse it.
const DESCRIPTION_LIMIT: usize = 4_096;
/// What opens the part of the overview that `describe_tools` carries, and the most of it.
const CONTINUED: &str = "\nThe list in search_tools goes on:";
const CONTINUED_BYTES: usize = 2_000;

/// Returns the tools that find and call the others in this mode.
pub fn tools(expose: Expose) -> Vec<Kind> {
    let mut tools = vec![Kind::Meta(Box::new(ListToolsets))];
    if expose != Expose::List {
        tools.push(Kind::Meta(Box::new(SearchTools::new(expose))));
        tools.push(Kind::Meta(Box::new(DescribeTools(expose))));
    }
    if expose == Expose::Search {
        let effects = [Effect::Read, Effect::Write, Effect::Destroy];
        tools.extend(effects.map(|effect| Kind::Meta(Box::new(CallTool(effect)))));
    }
    tools
}

/// Returns the name of the tool that runs scripts of this effect in code mode.
pub fn script_tool(effect: Effect) -> &'static str {
    match effect {
        Effect::Read => "run_read_script",
        Effect::Write => "run_write_script",
        Effect::Destroy => "run_destructive_script",
    }
}

/// Returns the definitions of those of these tools that have a use, followed by `others`.
/// `search_tools` names as many of the API's tools as the limit on tokens leaves room for.
pub fn listing(
    registry: &Registry,
    caller: &Caller,
    others: Vec<Definition>,
    instructions: &str,
) -> Vec<Definition> {
    let has_use = |entry: &&Entry| match entry.name() {
        LIST_TOOLSETS => {
            registry.get(SEARCH_TOOLS).is_none() && registry.toolsets(caller).len() > 1
        }
        SEARCH_TOOLS | DESCRIBE_TOOLS => true,
        // Its description is the one that explains scripts.
        name if name == script_tool(Effect::Read) => true,
        _ => dispatch::has_tools_for(registry, caller, entry.effect()),
    };
    let meta = registry.built_in_tools().iter().filter(|entry| matches!(entry.kind, Kind::Meta(_)));
    let meta = meta.filter(|entry| entry.off().is_none()).filter(has_use);
    let mut tools: Vec<_> = meta.map(Entry::definition).chain(others).collect();
    if let Some(search) = tools.iter().position(|tool| tool.name == SEARCH_TOOLS) {
        let taken = tools.iter().map(tokens::of_tool).sum::<usize>() + tokens::of(instructions);
        let describe = tools.iter().position(|tool| tool.name == DESCRIBE_TOOLS);
        let bytes = DESCRIPTION_LIMIT - tools[search].description.len();
        let room = Room {
            tokens: TOKEN_LIMIT.saturating_sub(taken + tokens::of(CONTINUED)),
            bytes: if describe.is_some() { bytes + CONTINUED_BYTES } else { bytes },
        };
        let mut overview = contents::overview(registry, caller, room);
        // The last names go into a second description, so that each stays within the limit.
        if let Some(describe) = describe.filter(|_| overview.len() > bytes) {
            let end =
                overview.as_bytes()[..bytes].iter().rposition(u8::is_ascii_whitespace).unwrap_or(0);
            tools[describe].description += &(CONTINUED.to_owned() + &overview.split_off(end));
        }
        tools[search].description += &overview;
    }
    tools
}
