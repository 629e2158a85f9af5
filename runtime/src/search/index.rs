//! Which words each tool has, and where. It is built by the first search.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::english::{Action, SYNONYMS};
use super::vocabulary::{Term, Vocabulary};
use crate::server::{Entry, Kind};
use crate::text::{clip, first_sentence, joined};

/// What a word counts for, by where a tool has it.
mod weight {
    pub const NAME: f32 = 1.0;
    pub const PATH: f32 = 0.8;
    pub const TOOLSET: f32 = 0.6;
    pub const OPENING: f32 = 0.55;
    pub const DESCRIPTION: f32 = 0.35;
    pub const ARGUMENT: f32 = 0.35;
}

/// Further on, a description is about permissions and special cases.
const INDEXED_DESCRIPTION: usize = 400;

pub struct Index {
    pub(super) vocabulary: Vocabulary,
    /// For each term, the positions of the tools that have it, and what it counts for there.
    pub(super) postings: Vec<Vec<(u32, f32)>>,
    pub(super) synonyms: Vec<Vec<Term>>,
    pub(super) tools: Vec<Indexed>,
}

pub(super) struct Indexed {
    pub name: Vec<Term>,
    pub title: Vec<Term>,
    /// The last part of the path that isn't a value.
    pub resource: Vec<Term>,
    pub action: Option<Action>,
    pub deprecated: bool,
    summary: String,
}

/// The parts of a definition that are searched. Skipping the schemas is what keeps indexing quick.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Outline {
    title: Option<String>,
    description: String,
    keywords: Vec<String>,
    deprecated: bool,
    request: Endpoint,
    input_schema: Arguments,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Endpoint {
    method: String,
    path: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    properties: BTreeMap<String, IgnoredAny>,
    required: Vec<String>,
}

impl Index {
    pub fn of(entries: &[Entry]) -> Self {
        let mut vocabulary = Vocabulary::new();
        let synonyms = SYNONYMS.lines().map(|line| vocabulary.learn(line)).collect();
        let mut index = Self { vocabulary, postings: Vec::new(), synonyms, tools: Vec::new() };
        index.postings.resize_with(index.vocabulary.len(), Vec::new);
        for entry in entries {
            let outline = match &entry.kind {
                Kind::Generated(tool) => serde_json::from_str(tool.definition),
                Kind::HandWritten(tool) => {
                    serde_json::to_value(tool.definition()).and_then(Outline::deserialize)
                }
            };
            index.add(entry, &outline.unwrap_or_default());
        }
        index
    }

    /// A tool's first sentence and its required arguments, in one short line.
    pub fn summary(&self, position: usize) -> &str {
        &self.tools[position].summary
    }

    fn add(&mut self, entry: &Entry, outline: &Outline) {
        let Outline { description, request, input_schema, .. } = outline;
        let title = outline.title.as_deref().unwrap_or(description);
        let summary = first_sentence(title, 160);
        let further = description.strip_prefix(title).unwrap_or(description);
        let further = further.trim_start_matches(['.', ' ', '\n']);
        let literals = request.path.split('/').filter(|it| !it.is_empty() && !it.starts_with('{'));

        let name = self.post(entry.name(), weight::NAME);
        let title = self.post(&summary, weight::NAME);
        let paths = literals.map(|literal| self.post(literal, weight::PATH));
        let resource = paths.filter(|terms| !terms.is_empty()).fold(Vec::new(), |_, last| last);
        self.post(&outline.keywords.join(" "), weight::NAME);
        self.post(&entry.toolsets().join(" "), weight::TOOLSET);
        self.post(&first_sentence(further, 160), weight::OPENING);
        self.post(&clip(further, INDEXED_DESCRIPTION), weight::DESCRIPTION);
        for argument in input_schema.properties.keys() {
            self.post(argument, weight::ARGUMENT);
        }
        let verb =
            title.first().into_iter().chain(&name).find_map(|&it| self.vocabulary.action(it));
        let action = request.action(verb);
        let deprecated = outline.deprecated;
        self.tools.push(Indexed {
            name,
            title,
            resource,
            action,
            deprecated,
            summary: outline.summary(),
        });
    }

    /// Notes that the tool which is being added has the words of `text`.
    fn post(&mut self, text: &str, weight: f32) -> Vec<Term> {
        let tool = self.tools.len() as u32;
        let terms = self.vocabulary.learn(text);
        self.postings.resize_with(self.vocabulary.len(), Vec::new);
        for &term in &terms {
            match self.postings[term].last_mut() {
                Some((last, best)) if *last == tool => *best = best.max(weight),
                _ => self.postings[term].push((tool, weight)),
            }
        }
        terms
    }
}

impl Outline {
    fn summary(&self) -> String {
        let mut line = first_sentence(&self.description, 90).trim_end_matches('.').to_owned();
        if self.deprecated {
            line += " (deprecated)";
        }
        if !self.input_schema.required.is_empty() {
            line += &format!(". Needs: {}", joined(&self.input_schema.required, ", ", 70));
        }
        line
    }
}

impl Endpoint {
    /// What the tool does, by its method where that is plain and else by its own verb.
    fn action(&self, verb: Option<Action>) -> Option<Action> {
        let path = self.path.trim_end_matches('/');
        let path = path.strip_suffix(".json").unwrap_or(path);
        match (self.method.as_str(), verb) {
            ("DELETE", _) => Some(Action::Delete),
            ("GET", Some(Action::Get) | None) if path.ends_with('s') => Some(Action::List),
            (_, Some(verb)) => Some(verb),
            ("GET" | "HEAD", _) => Some(Action::Get),
            ("PUT" | "PATCH", _) => Some(Action::Update),
            _ => None,
        }
    }
}
