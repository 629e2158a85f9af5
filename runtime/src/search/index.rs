//! Which words each tool has, and where. It is built by the first search.

use std::collections::HashMap;

use super::english::{self, Action, SYNONYMS};
use super::searched::{Argument, SearchedTool};
use super::vocabulary::{Term, Vocabulary, Word};
use crate::catalogue::Effect;
use crate::catalogue::shape::top_field_names;
use crate::invoke::{Entry, Kind};
use crate::text::{clip, first_sentence, words};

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
    /// The first sentence about an argument.
    pub const ARGUMENT_DESCRIPTION: u8 = 30;
    /// A field at the top of what a read returns.
    pub const REPLY_FIELD: u8 = 25;
}

/// Further on, a description is about permissions and special cases.
const INDEXED_DESCRIPTION: usize = 400;

/// An inverted index of the API's tools.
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

/// The words of schemas and shapes by their JSON, since most recur in many tools.
#[derive(Default)]
struct WordCache {
    /// The choices of an argument, and its description.
    arguments: HashMap<Box<str>, [Vec<Word>; 2]>,
    replies: HashMap<Box<str>, Vec<Word>>,
}

impl Index {
    pub fn of(entries: &[Entry]) -> Self {
        let mut vocabulary = Vocabulary::new();
        let terms = |group: &&[&str]| {
            vocabulary.learn(&group.join(" ")).into_iter().map(|word| word.term).collect()
        };
        let synonyms = SYNONYMS.iter().map(terms).collect();
        let mut cache = WordCache::default();
        let tools = Vec::with_capacity(entries.len());
        let mut index =
            Self { vocabulary, postings: Vec::new(), rarities: Vec::new(), synonyms, tools };
        index.postings.resize_with(index.vocabulary.len(), Vec::new);
        for entry in entries {
            let written;
            let definition = match &entry.kind {
                Kind::Generated(tool) if entry.suppliers().is_empty() => tool.definition,
                _ => {
                    written = serde_json::to_string(&entry.definition()).unwrap_or_default();
                    &written
                }
            };
            index.add(entry, &serde_json::from_str(definition).unwrap_or_default(), &mut cache);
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

    /// Returns the tools that have `term`.
    pub(super) fn postings(&self, term: Term) -> &[Posting] {
        &self.postings[term as usize]
    }

    /// Returns a tool's first sentence and its required arguments, in one short line.
    pub fn summary(&self, position: usize) -> &str {
        &self.tools[position].summary
    }

    /// Whether a tool's name has under a quarter of the words of its title.
    pub fn has_unclear_name(&self, position: usize) -> bool {
        let IndexedTool { name, title, .. } = &self.tools[position];
        let nouns = || title.iter().filter(|word| self.vocabulary.action(word.term).is_none());
        let in_name = nouns().filter(|word| name.iter().any(|known| known.term == word.term));
        4 * in_name.count() < nouns().count()
    }

    /// Whether a tool gets one thing, which may still hold a list in pages.
    pub fn gets_one(&self, position: usize) -> bool {
        self.tools[position].action == Some(Action::Get)
    }

    fn add(&mut self, entry: &Entry, tool: &SearchedTool<'_>, cache: &mut WordCache) {
        let SearchedTool { description, request, .. } = tool;
        let summary = first_sentence(tool.title.as_deref().unwrap_or(description), 160);
        let further = description.strip_prefix(&*summary).unwrap_or(description);
        let further = further.trim_start_matches(['.', ' ', '\n']);
        let literals =
            request.path.split('/').filter(|part| !part.is_empty() && !part.starts_with('{'));

        let name = self.post(entry.name(), weight::NAME);
        let title = self.post(&summary, weight::NAME);
        self.post(&tool.keywords.join(" "), weight::NAME);
        let paths = literals.map(|literal| self.post(literal, weight::PATH));
        let resource = paths.filter(|words| !words.is_empty()).fold(Box::default(), |_, last| last);
        self.post(&entry.toolsets().join(" "), weight::TOOLSET);
        let opening = first_sentence(further, 160);
        let further = clip(further, INDEXED_DESCRIPTION);
        self.post(&opening, weight::OPENING);
        self.post(further.strip_prefix(&*opening).unwrap_or(&further), weight::DESCRIPTION);
        self.post_arguments(tool, cache);
        if entry.effect() == Effect::Read {
            self.post_reply(entry, tool, cache);
        }

        let phrase: Vec<_> = words(&summary).collect();
        let head = english::head(&phrase).map_or("", |at| phrase[at]);
        let verb =
            title.iter().take(1).chain(&name).find_map(|word| self.vocabulary.action(word.term));
        let action = request.action(verb, english::is_plural(head));
        let head = self.vocabulary.learn(head).pop().map(|word| word.term);
        let deprecated = tool.deprecated;
        let summary = tool.summary().into();
        self.tools.push(IndexedTool { name, title, resource, head, action, deprecated, summary });
    }

    fn post_arguments(&mut self, tool: &SearchedTool<'_>, cache: &mut WordCache) {
        for (name, schema) in &tool.input_schema.properties {
            self.post(name, weight::ARGUMENT);
            let [choices, about] =
                cache.arguments.entry(schema.get().into()).or_insert_with(|| {
                    let schema: Argument = serde_json::from_str(schema.get()).unwrap_or_default();
                    let about = first_sentence(&schema.description, 100);
                    [&*schema.choices().join(" "), &about].map(|text| self.vocabulary.learn(text))
                });
            self.post_words(choices, weight::CHOICE);
            self.post_words(about, weight::ARGUMENT_DESCRIPTION);
        }
    }

    fn post_reply(&mut self, entry: &Entry, tool: &SearchedTool<'_>, cache: &mut WordCache) {
        let Some(shape) = tool.reply.shape else { return };
        let fields = cache.replies.entry(shape.get().into()).or_insert_with(|| {
            self.vocabulary.learn(&top_field_names(shape.get(), entry.backend.api.shapes).join(" "))
        });
        self.post_words(fields, weight::REPLY_FIELD);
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
