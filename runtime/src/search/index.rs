//! Which words each tool has, and where. It is built by the first search.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::english::{self, Action, SYNONYMS};
use super::vocabulary::{Term, Vocabulary, Word};
use crate::invoke::{Entry, Kind};
use crate::text::{clip, first_sentence, joined, words};

/// What a word counts for, in per cent, by where a tool has it.
mod weight {
    /// Also its summary and its keywords.
    pub const NAME: u8 = 100;
    pub const PATH: u8 = 80;
    /// The first sentence after the summary.
    pub const OPENING: u8 = 65;
    pub const TOOLSET: u8 = 50;
    pub const CHOICE: u8 = 50;
    pub const DESCRIPTION: u8 = 45;
    pub const ARGUMENT: u8 = 35;
    /// The first sentence about an argument, and the names and choices inside one.
    pub const ARGUMENT_DETAIL: u8 = 30;
}

/// Further on, a description is about permissions and special cases.
const INDEXED_DESCRIPTION: usize = 400;

pub struct Index {
    pub(super) vocabulary: Vocabulary,
    /// For each term, the tools that have it.
    postings: Vec<Vec<Posting>>,
    /// For each term, its inverse document frequency.
    rarities: Vec<f32>,
    pub(super) synonyms: Vec<Vec<Term>>,
    pub(super) tools: Vec<IndexedTool>,
}

pub(super) struct Posting {
    pub tool: u32,
    /// What the term counts for, in the best place that the tool has it.
    pub weight: u8,
    /// The [`Word::form`]s that it takes in such places.
    pub forms: u8,
}

pub(super) struct IndexedTool {
    pub name: Box<[Word]>,
    pub title: Box<[Word]>,
    /// The last part of the path that isn't a value.
    pub resource: Box<[Word]>,
    /// The noun that the title is about.
    pub head: Option<Term>,
    pub action: Option<Action>,
    pub deprecated: bool,
    summary: Box<str>,
}

/// The parts of a definition that are searched. Skipping the schemas is what keeps indexing quick.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Outline<'a> {
    title: Option<String>,
    description: String,
    keywords: Vec<String>,
    deprecated: bool,
    request: Endpoint,
    #[serde(borrow)]
    input_schema: Arguments<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Endpoint {
    method: String,
    path: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments<'a> {
    #[serde(borrow)]
    properties: BTreeMap<String, &'a RawValue>,
    required: Vec<String>,
}

/// The searched parts of an argument's schema.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Argument {
    description: String,
    #[serde(rename = "enum")]
    choices: Vec<serde_json::Value>,
    items: Option<Box<Argument>>,
    #[serde(rename = "anyOf", alias = "oneOf")]
    branches: Vec<Argument>,
}

impl Argument {
    fn choices(&self) -> Vec<&str> {
        let inner = self.items.as_deref().into_iter().chain(&self.branches).flat_map(Self::choices);
        self.choices.iter().filter_map(serde_json::Value::as_str).chain(inner).collect()
    }
}

/// The words of each argument's schema, with their weights. Most schemas recur in many tools.
type ArgumentWords = HashMap<Box<str>, [(Vec<Word>, u8); 2]>;

impl Index {
    pub fn of(entries: &[Entry]) -> Self {
        let mut vocabulary = Vocabulary::new();
        let terms = |group: &&[&str]| {
            vocabulary.learn(&group.join(" ")).into_iter().map(|word| word.term).collect()
        };
        let synonyms = SYNONYMS.iter().map(terms).collect();
        let mut arguments = ArgumentWords::new();
        let tools = Vec::with_capacity(entries.len());
        let mut index =
            Self { vocabulary, postings: Vec::new(), rarities: Vec::new(), synonyms, tools };
        index.postings.resize_with(index.vocabulary.len(), Vec::new);
        for entry in entries {
            let written;
            let definition = match &entry.kind {
                Kind::Generated(tool) => tool.definition,
                _ => {
                    written = serde_json::to_string(&entry.definition()).unwrap_or_default();
                    &written
                }
            };
            index.add(entry, &serde_json::from_str(definition).unwrap_or_default(), &mut arguments);
        }
        // A word in many arguments' descriptions may still tell the tools' names apart.
        let count = |posting: &Posting| if posting.weight < weight::ARGUMENT { 0.1 } else { 1.0 };
        let rarity = |postings: &Vec<Posting>| {
            let frequency: f32 = postings.iter().map(count).sum();
            (1.0 + entries.len() as f32 / frequency.max(1.0)).ln()
        };
        index.rarities = index.postings.iter().map(rarity).collect();
        index
    }

    pub(super) fn rarity(&self, term: Term) -> f32 {
        self.rarities[term as usize]
    }

    /// The tools that have `term`.
    pub(super) fn postings(&self, term: Term) -> &[Posting] {
        &self.postings[term as usize]
    }

    /// A tool's first sentence and its required arguments, in one short line.
    pub fn summary(&self, position: usize) -> &str {
        &self.tools[position].summary
    }

    /// Whether a tool's name has under half of the words of its title.
    pub fn has_unclear_name(&self, position: usize) -> bool {
        let IndexedTool { name, title, .. } = &self.tools[position];
        let nouns = || title.iter().filter(|word| self.vocabulary.action(word.term).is_none());
        let in_name = nouns().filter(|word| name.iter().any(|known| known.term == word.term));
        2 * in_name.count() < nouns().count()
    }

    fn add(&mut self, entry: &Entry, outline: &Outline<'_>, arguments: &mut ArgumentWords) {
        let Outline { description, request, input_schema, .. } = outline;
        let summary = first_sentence(outline.title.as_deref().unwrap_or(description), 160);
        let further = description.strip_prefix(&*summary).unwrap_or(description);
        let further = further.trim_start_matches(['.', ' ', '\n']);
        let literals = request.path.split('/').filter(|it| !it.is_empty() && !it.starts_with('{'));

        let name = self.post(entry.name(), weight::NAME);
        let title = self.post(&summary, weight::NAME);
        self.post(&outline.keywords.join(" "), weight::NAME);
        let paths = literals.map(|literal| self.post(literal, weight::PATH));
        let resource = paths.filter(|words| !words.is_empty()).fold(Box::default(), |_, last| last);
        self.post(&entry.toolsets().join(" "), weight::TOOLSET);
        self.post(&first_sentence(further, 160), weight::OPENING);
        self.post(&clip(further, INDEXED_DESCRIPTION), weight::DESCRIPTION);
        for (argument, schema) in &input_schema.properties {
            self.post(argument, weight::ARGUMENT);
            let details = arguments.entry(schema.get().into()).or_insert_with(|| {
                let schema: Argument = serde_json::from_str(schema.get()).unwrap_or_default();
                let about = first_sentence(&schema.description, 100);
                [
                    (self.vocabulary.learn(&schema.choices().join(" ")), weight::CHOICE),
                    (self.vocabulary.learn(&about), weight::ARGUMENT_DETAIL),
                ]
            });
            for (words, weight) in details {
                self.post_words(words, *weight);
            }
        }

        let phrase: Vec<_> = words(&summary).collect();
        let head = english::head(&phrase).map_or("", |at| phrase[at]);
        let verb = title.iter().take(1).chain(&name).find_map(|it| self.vocabulary.action(it.term));
        let action = request.action(verb, english::is_plural(head));
        let head = self.vocabulary.learn(head).pop().map(|word| word.term);
        let (deprecated, summary) = (outline.deprecated, outline.summary().into());
        self.tools.push(IndexedTool { name, title, resource, head, action, deprecated, summary });
    }

    /// Notes that the tool which is being added has the words of `text`.
    fn post(&mut self, text: &str, weight: u8) -> Box<[Word]> {
        let words = self.vocabulary.learn(text);
        self.post_words(&words, weight);
        words.into()
    }

    fn post_words(&mut self, words: &[Word], weight: u8) {
        let tool = self.tools.len() as u32;
        self.postings.resize_with(self.vocabulary.len(), Vec::new);
        for word in words {
            let posting = Posting { tool, weight, forms: word.form };
            let postings = &mut self.postings[word.term as usize];
            match postings.last_mut().filter(|last| last.tool == tool) {
                None => postings.push(posting),
                Some(last) if last.weight < weight => *last = posting,
                Some(last) if last.weight == weight => last.forms |= word.form,
                Some(_) => {}
            }
        }
    }
}

impl Outline<'_> {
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
    fn action(&self, verb: Option<Action>, is_about_several: bool) -> Option<Action> {
        let path = self.path.trim_end_matches(".json").trim_end_matches('/');
        let is_collection = english::is_plural(path) || (is_about_several && !path.ends_with('}'));
        match (self.method.as_str(), verb) {
            ("DELETE", _) => Some(Action::Delete),
            ("GET", Some(Action::Get) | None) if is_collection => Some(Action::List),
            (_, Some(verb)) => Some(verb),
            ("GET" | "HEAD", _) => Some(Action::Get),
            ("PUT" | "PATCH", _) => Some(Action::Update),
            _ => None,
        }
    }
}
