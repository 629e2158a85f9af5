//! Words as numbered stems.

use std::collections::HashMap;

use rust_stemmers::{Algorithm, Stemmer};

use super::english::{Action, GENERIC_VERBS, STOP_WORDS};
use crate::text::words;

/// The number of a stem.
pub type Term = u32;

/// A stem in one of its forms.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Word {
    pub term: Term,
    /// Tells the forms of one stem apart, as `star` from `starred`: a bit for each length.
    pub form: u8,
}

/// The stems of all indexed words.
pub struct Vocabulary {
    /// Each spelling that was seen, since stemming is slow and an API has few words. A stop word
    /// has no term.
    spellings: HashMap<Box<str>, Option<Term>>,
    stems: HashMap<Box<str>, Term>,
    /// The actions of the generic verbs, which are the first terms.
    verbs: Vec<Action>,
}

impl Vocabulary {
    pub fn new() -> Self {
        let spellings = STOP_WORDS.iter().map(|&word| (word.into(), None)).collect();
        let mut vocabulary = Self { spellings, stems: HashMap::new(), verbs: Vec::new() };
        for (action, verbs) in GENERIC_VERBS {
            vocabulary.learn(&verbs.join(" "));
            vocabulary.verbs.resize(vocabulary.len(), *action);
        }
        vocabulary
    }

    /// The words of `text`, in order, without stop words. New ones are added.
    pub fn learn(&mut self, text: &str) -> Vec<Word> {
        words(text).filter_map(|word| Some(Word::new(self.learn_word(word)?, word))).collect()
    }

    fn learn_word(&mut self, word: &str) -> Option<Term> {
        if let Some(&known) = self.spellings.get(word) {
            return known;
        }
        let term = (!self.is_stop_word(word)).then(|| {
            let next = self.stems.len() as Term;
            *self.stems.entry(stem(word)).or_insert(next)
        });
        self.spellings.insert(word.into(), term);
        term
    }

    pub fn word(&self, word: &str) -> Option<Word> {
        self.stems.get(&stem(word)).map(|&term| Word::new(term, word))
    }

    pub fn is_stop_word(&self, word: &str) -> bool {
        self.spellings.get(word.to_lowercase().as_str()) == Some(&None)
    }

    /// Returns the action of a term that is a generic verb.
    pub fn action(&self, term: Term) -> Option<Action> {
        self.verbs.get(term as usize).copied()
    }

    /// The terms that `word` may be short for, or a typo for.
    pub fn resembling(&self, word: &str) -> impl Iterator<Item = Term> {
        let word = stem(word);
        let is_known = self.stems.contains_key(&word);
        let resembles = move |stem: &str| {
            let is_short_for = |short: &str, long: &str| short.len() > 3 && long.starts_with(short);
            let may_be_typo = !is_known && word.len() > 4 && stem.len().abs_diff(word.len()) < 2;
            is_short_for(&word, stem)
                || (!is_known && is_short_for(stem, &word))
                || (may_be_typo && strsim::osa_distance(stem, &word) == 1)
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

fn stem(word: &str) -> Box<str> {
    Stemmer::create(Algorithm::English).stem(&word.to_lowercase()).into()
}
