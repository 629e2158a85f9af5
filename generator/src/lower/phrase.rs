//! Names and sentences as lower-case words, and the matching of word lists against them.

use crate::naming;

/// The most words that a `*` in a pattern stands for.
const LONGEST_GAP: usize = 4;
/// Words that deny what follows. `t` is the end of "don't" and "won't".
const NEGATIONS: &[&str] = &["not", "no", "non", "never", "without", "t", "cannot", "prevent"];
/// How many words before a match a negation still applies to it.
const NEGATION_REACH: usize = 3;

/// A name or a sentence as lower-case words.
///
/// A pattern is words separated by spaces. Each also matches its form in `-s`, so `key` matches
/// "keys" and `apply` "applies". A `*` matches up to four words.
#[derive(Clone, Debug, Default)]
pub struct Phrase(Vec<String>);

impl Phrase {
    /// Splits an identifier in any casing.
    pub fn of_name(name: &str) -> Self {
        Self(naming::words(name))
    }

    /// Splits prose at all but letters, digits and `_`, so that a quoted identifier stays one word.
    pub fn of_text(text: &str) -> Self {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    }

    /// Returns a phrase for each sentence or line of plain text.
    pub fn sentences(text: &str) -> Vec<Self> {
        let sentences = text.lines().flat_map(|line| line.split(". "));
        sentences.map(Self::of_text).filter(|sentence| !sentence.is_empty()).collect()
    }

    pub fn words(&self) -> &[String] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether one of `patterns` matches the whole phrase.
    pub fn is(&self, patterns: &[&str]) -> bool {
        patterns.iter().any(|pattern| match_length(&self.0, pattern) == Some(self.0.len()))
    }

    pub fn starts_with(&self, patterns: &[&str]) -> bool {
        patterns.iter().any(|pattern| match_length(&self.0, pattern).is_some())
    }

    pub fn ends_with(&self, patterns: &[&str]) -> bool {
        self.matches(patterns).any(|(_, end)| end == self.0.len())
    }

    pub fn contains(&self, patterns: &[&str]) -> bool {
        self.matches(patterns).next().is_some()
    }

    /// Like [`contains`](Self::contains), but ignores a match that is negated.
    pub fn asserts(&self, patterns: &[&str]) -> bool {
        self.matches(patterns).any(|(start, _)| {
            let before = &self.0[start.saturating_sub(NEGATION_REACH)..start];
            !before.iter().any(|word| is_listed(NEGATIONS, word))
        })
    }

    /// Returns the start and end of each match.
    fn matches(&self, patterns: &[&str]) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().enumerate().flat_map(move |(start, word)| {
            let initial = word.as_bytes().first();
            let candidates =
                patterns.iter().filter(move |pattern| pattern.as_bytes().first() == initial);
            candidates.filter_map(move |pattern| {
                Some((start, start + match_length(&self.0[start..], pattern)?))
            })
        })
    }
}

impl FromIterator<String> for Phrase {
    fn from_iter<I: IntoIterator<Item = String>>(words: I) -> Self {
        Self(words.into_iter().collect())
    }
}

/// Whether `word` is in `list`, as it stands there or with a plural or third-person `-s`.
pub fn is_listed(list: &[&str], word: &str) -> bool {
    let initial = word.as_bytes().first();
    list.iter().any(|listed| listed.as_bytes().first() == initial && is_form_of(listed, word))
}

fn is_form_of(base: &str, word: &str) -> bool {
    match word.strip_prefix(base) {
        Some("" | "s") => true,
        Some("es") => base.ends_with(['s', 'h', 'x', 'o']),
        Some(_) => false,
        None => word.strip_suffix("ies").is_some_and(|stem| base.strip_suffix('y') == Some(stem)),
    }
}

/// Returns how many of the first `words` the pattern matches.
fn match_length(words: &[String], pattern: &str) -> Option<usize> {
    if pattern.is_empty() {
        return Some(0);
    }
    let (first, rest) = pattern.split_once(' ').unwrap_or((pattern, ""));
    let after = |taken: usize| Some(taken + match_length(words.get(taken..)?, rest)?);
    match first {
        "*" => (0..=LONGEST_GAP).find_map(after),
        _ if is_form_of(first, words.first()?) => after(1),
        _ => None,
    }
}
