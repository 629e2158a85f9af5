//! What `search_tools` answers.

use super::Index;
use crate::catalogue::Effect;
use crate::error::CallError;
use crate::invoke::{Entry, Registry};
use crate::text::{clip, joined, nearest, ticked};
use crate::upstream::Caller;

const USUAL_LIMIT: usize = 10;

pub struct Search<'a> {
    pub query: Option<&'a str>,
    pub toolset: Option<&'a str>,
    pub limit: Option<usize>,
}

/// One hit a line, the name first. No other line opens with a name.
pub fn search(
    registry: &Registry,
    index: &Index,
    search: &Search<'_>,
    caller: &Caller,
) -> Result<String, CallError> {
    let entries = registry.api_tools();
    let Search { query, toolset, limit } = *search;
    let in_toolset = |entry: &Entry| toolset.is_none_or(|name| entry.toolsets().contains(&name));
    if let Some(name) = toolset.filter(|_| !entries.iter().any(in_toolset)) {
        return Err(unknown_toolset(registry, name));
    }
    let (mut ranked, limit) = match query {
        Some(query) => (index.rank(query), limit.unwrap_or(USUAL_LIMIT)),
        None => ((0..entries.len()).collect(), limit.unwrap_or(usize::MAX)),
    };
    ranked.retain(|&position| in_toolset(&entries[position]));

    let is_on = |position: &&usize| entries[**position].is_open_to(caller);
    let line = |&position: &usize| {
        let entry = &entries[position];
        let effect = match entry.effect() {
            Effect::Read => "read",
            Effect::Write => "write",
            Effect::Destroy => "destructive",
        };
        format!("{} [{effect}] {}", entry.name(), index.summary(position))
    };
    // Unless it hears that the best hit is off, a model will make do with a wrong one.
    let best = ranked.first().map(|&position| entries[position].name());
    let note = match best.map(|name| registry.open(name, caller)) {
        Some(Ok(_)) => None,
        Some(Err(refusal)) => Some(format!("({refusal})")),
        None => Some("(No tool matches. Try other keywords, or list a toolset.)".to_owned()),
    };
    let room = registry.main().budget - note.as_ref().map_or(0, String::len) - 30;
    let hits = joined(ranked.iter().filter(is_on).take(limit).map(line), "\n", room);
    Ok([hits].into_iter().filter(|it| !it.is_empty()).chain(note).collect::<Vec<_>>().join("\n"))
}

fn unknown_toolset(registry: &Registry, name: &str) -> CallError {
    let (name, toolsets) = (clip(name, 80), registry.toolsets());
    let known = match nearest(&name, toolsets.keys().copied(), 3) {
        near if near.is_empty() => format!("There are: {}", joined(toolsets.keys(), ", ", 1_500)),
        near => format!("The nearest: {}", ticked(near)),
    };
    CallError::new(format!("There is no toolset `{name}`. {known}."))
}
