//! Words as numbered stems.

use std::collections::HashMap;

use rust_stemmers::{Algorithm, Stemmer};

use super::english::{Action, FILLERS, NARROW_VERBS, VERBS, is_among};
use crate::text::words;

pub type Term = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Word {
    pub term: Term,
    /// Tells the forms of one stem apart, as `star` from `starred`: a bit for each length.
    pub form: u8,
}

pub struct Vocabulary {
    /// Each spelling that was seen, since stemming is slow and an API has few words. A filler has
    /// no term.
    spellings: HashMap<Box<str>, Option<Term>>,
    stems: HashMap<Box<str>, Term>,
    /// The first terms are the verbs that go with any resource. These are their actions.
    verbs: Vec<Action>,
}

impl Vocabulary {
    pub fn new() -> Self {
        let spellings = FILLERS.split_whitespace().map(|word| (word.into(), None)).collect();
        let mut vocabulary = Self { spellings, stems: HashMap::new(), verbs: Vec::new() };
        for (action, verbs) in VERBS {
            vocabulary.learn(verbs);
            vocabulary.verbs.resize(vocabulary.len(), action);
        }
        vocabulary
    }

    /// The words of `text`, in order, without fillers. New ones are added.
    pub fn learn(&mut self, text: &str) -> Vec<Word> {
        words(text).filter_map(|word| Some(Word::new(self.learn_word(word)?, word))).collect()
    }

    fn learn_word(&mut self, word: &str) -> Option<Term> {
        if let Some(&known) = self.spellings.get(word) {
            return known;
        }
        let term = (!self.is_filler(word)).then(|| {
            let next = self.stems.len() as Term;
            *self.stems.entry(stem(word)).or_insert(next)
        });
        self.spellings.insert(word.into(), term);
        term
    }

    pub fn word(&self, word: &str) -> Option<Word> {
        self.stems.get(&stem(word)).map(|&term| Word::new(term, word))
    }

    pub fn is_filler(&self, word: &str) -> bool {
        self.spellings.get(word.to_lowercase().as_str()) == Some(&None)
    }

    /// What a term asks for, if it is a verb that goes with any resource.
    pub fn action(&self, term: Term) -> Option<Action> {
        self.verbs.get(term as usize).copied()
    }

    /// The terms that `word` may be short for, or a slip for.
    pub fn resembling(&self, word: &str) -> impl Iterator<Item = Term> {
        let word = stem(word);
        let is_known = self.stems.contains_key(&word);
        let resembles = move |stem: &str| {
            let is_short_for = |short: &str, long: &str| short.len() > 3 && long.starts_with(short);
            let may_be_slip = !is_known && word.len() > 4 && stem.len().abs_diff(word.len()) < 2;
            is_short_for(&word, stem)
                || (!is_known && is_short_for(stem, &word))
                || (may_be_slip && strsim::osa_distance(stem, &word) == 1)
        };
        self.stems.iter().filter(move |(stem, _)| resembles(stem)).map(|(_, &term)| term)
    }

    pub fn len(&self) -> usize {
        self.stems.len()
    }
}

impl Word {
    fn new(term: Term, spelling: &str) -> Self {
        Self { term, form: 1 << (spelling.len() % 8) }
    }
}

/// The action that a verb of its own comes down to.
pub fn narrow_action(verb: &str) -> Option<Action> {
    NARROW_VERBS.iter().find(|(_, verbs)| is_among(verbs, verb)).map(|(action, _)| *action)
}

fn stem(word: &str) -> Box<str> {
    Stemmer::create(Algorithm::English).stem(&word.to_lowercase()).into()
}
