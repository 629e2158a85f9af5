//! What `search_tools` answers.

use std::collections::HashSet;

use super::rank::Hit;
use super::{Index, signature};
use crate::catalogue::{Effect, Expose};
use crate::error::CallError;
use crate::invoke::{Entry, Registry};
use crate::text::{clip, joined, nearest, ticked};
use crate::upstream::Caller;

/// The hits for one query, and for each of several.
const DEFAULT_LIMIT: usize = 10;
const DEFAULT_LIMIT_OF_SEVERAL: usize = 5;
/// In code mode, the most hits for a query, and the share of the best score that the others need
/// to be named or to get a signature.
const CODE_LIMIT: usize = 3;
const NAMED_SCORE: f32 = 0.9;
const SIGNATURE_SCORE: f32 = 0.98;

/// One call of `search_tools`.
pub struct Search<'a> {
    pub registry: &'a Registry,
    pub index: &'a Index,
    pub caller: &'a Caller,
    pub expose: Expose,
    pub toolset: Option<&'a str>,
    pub limit: Option<usize>,
}

/// What a reply has shown already, and so only refers to.
#[derive(Default)]
struct Shown {
    tools: HashSet<usize>,
    /// Each reply shape, with the first tool that has it.
    shapes: Vec<(String, &'static str)>,
}

impl Search<'_> {
    /// Returns one hit a line, the name first. No other line opens with a name.
    pub fn run(&self, queries: &[&str]) -> Result<String, CallError> {
        let entries = self.registry.api_tools();
        if let Some(name) = self.toolset
            && !entries.iter().any(|entry| self.is_in_scope(entry))
        {
            return Err(unknown_toolset(self.registry, self.caller, name));
        }
        let room = self.registry.main().budget / queries.len().max(1);
        let mut shown = Shown::default();
        Ok(match queries {
            [] => {
                let all = (0..entries.len()).map(|position| Hit { position, score: 0.0 });
                self.answer(all.collect(), room, |hits| self.summaries(hits, usize::MAX))
            }
            [query] => self.answer_query(query, DEFAULT_LIMIT, room, &mut shown),
            several => {
                let block = |query: &&str| {
                    // Signatures need no heading: a blank line parts them.
                    let heading = match self.expose {
                        Expose::Code => String::new(),
                        _ => format!("# {}\n", clip(&query.replace('\n', " "), 40)),
                    };
                    let room = room.saturating_sub(heading.len() + 2);
                    heading + &self.answer_query(query, DEFAULT_LIMIT_OF_SEVERAL, room, &mut shown)
                };
                several.iter().map(block).collect::<Vec<_>>().join("\n\n")
            }
        })
    }

    fn answer_query(&self, query: &str, limit: usize, room: usize, shown: &mut Shown) -> String {
        let mut hits = self.index.rank(query);
        // A tool's own name finds that tool, whatever else has those words.
        let is_named = |hit: &&mut Hit| self.entry(hit).name() == query;
        if let Some(named) = hits.iter_mut().find(is_named) {
            named.score = f32::MAX;
            hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        self.answer(hits, room, |hits| match self.expose {
            Expose::Code => self.signatures(hits, query, shown),
            _ => self.summaries(hits, limit),
        })
    }

    /// Returns the lines for the hits that are on, in `room` bytes.
    fn answer(
        &self,
        mut hits: Vec<Hit>,
        room: usize,
        lines: impl FnOnce(&[Hit]) -> Vec<String>,
    ) -> String {
        hits.retain(|hit| self.is_in_scope(self.entry(hit)));
        // Unless it hears that the best hit is off, a model will make do with a wrong one.
        let note = match hits
            .first()
            .map(|best| self.registry.open(self.entry(best).name(), self.caller))
        {
            Some(Ok(_)) => None,
            Some(Err(refusal)) => Some(format!("({refusal})")),
            None => Some("(No tool matches. Try other keywords, or list a toolset.)".to_owned()),
        };
        hits.retain(|hit| self.entry(hit).is_open_to(self.caller));
        let room = room.saturating_sub(note.as_ref().map_or(0, String::len) + 30);
        let lines = Some(joined(lines(&hits), "\n", room)).filter(|lines| !lines.is_empty());
        lines.into_iter().chain(note).collect::<Vec<_>>().join("\n")
    }

    fn summaries(&self, hits: &[Hit], default_limit: usize) -> Vec<String> {
        hits.iter().take(self.limit.unwrap_or(default_limit)).map(|hit| self.summary(hit)).collect()
    }

    fn summary(&self, hit: &Hit) -> String {
        let entry = self.entry(hit);
        format!("{} {} {}", entry.name(), label(entry.effect()), self.index.summary(hit.position))
    }

    /// Returns the best hits in full. Others are named if they come close, or else as `limit` asks.
    fn signatures(&self, hits: &[Hit], query: &str, shown: &mut Shown) -> Vec<String> {
        let hits = &hits[..hits.len().min(self.limit.unwrap_or(CODE_LIMIT))];
        let best = hits.first().map_or(0.0, |hit| hit.score);
        let in_full =
            hits.iter().take(2).take_while(|hit| hit.score >= SIGNATURE_SCORE * best).count();
        let (in_full, others) = hits.split_at(in_full);
        let mut lines: Vec<_> =
            in_full.iter().map(|hit| self.signature(hit, query, shown)).collect();
        let close = others.iter().take_while(|hit| hit.score >= NAMED_SCORE * best);
        if self.limit.is_some() {
            lines.extend(others.iter().map(|hit| self.summary(hit)));
        } else {
            lines.extend(close.map(|hit| self.entry(hit).name().to_owned()));
        }
        lines
    }

    fn signature(&self, hit: &Hit, query: &str, shown: &mut Shown) -> String {
        let entry = self.entry(hit);
        if !shown.tools.insert(hit.position) {
            return entry.name().to_owned();
        }
        let mut definition = entry.definition();
        // The list in such a reply is a detail, and `all` would drop the rest.
        definition
            .paging
            .take_if(|paging| !paging.items.is_root() && self.index.gets_one(hit.position));
        let mut line = signature::call(&definition, query);
        if entry.effect() != Effect::Read {
            line += &format!(" {}", label(entry.effect()));
        }
        let backend = &entry.backend;
        if let Some(shape) =
            signature::reply(&definition, &backend.catalogue.replies, backend.shapes())
        {
            match shown
                .shapes
                .iter()
                .find(|(known, tool)| *known == shape && tool.len() < shape.len())
            {
                Some((_, tool)) => line += &format!("->like {tool}"),
                None => {
                    line += &format!("->{shape}");
                    shown.shapes.push((shape, entry.name()));
                }
            }
        }
        if definition.deprecated {
            line += " (deprecated)";
        }
        if let Some(title) = definition.title.filter(|_| self.index.has_unclear_name(hit.position))
        {
            line += &format!(" {}", clip(&title, 60));
        }
        line
    }

    fn entry(&self, hit: &Hit) -> &Entry {
        &self.registry.api_tools()[hit.position]
    }

    /// Returns whether the caller may know of a tool, and it is in the toolset that was asked for.
    fn is_in_scope(&self, entry: &Entry) -> bool {
        self.toolset.is_none_or(|name| entry.toolsets().contains(&name))
            && entry.is_visible_to(self.caller)
    }
}

fn label(effect: Effect) -> &'static str {
    match effect {
        Effect::Read => "[read]",
        Effect::Write => "[write]",
        Effect::Destroy => "[destructive]",
    }
}

fn unknown_toolset(registry: &Registry, caller: &Caller, name: &str) -> CallError {
    let name = clip(name, 80);
    let toolsets = registry.toolsets(caller);
    let known = match nearest(&name, toolsets.keys().copied(), 3) {
        near if near.is_empty() => format!("There are: {}", joined(toolsets.keys(), ", ", 1_500)),
        near => format!("The nearest: {}", ticked(near)),
    };
    CallError::new(format!("There is no toolset `{name}`. {known}."))
}
