//! Descriptions that don't help a model to choose.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use toolmill_runtime::catalogue::Definition;

use crate::words::code;
use crate::{naming, prose};

static VERBS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("verbs.txt").split_whitespace().collect());
/// What follows a verb, and hardly ever a noun.
#[rustfmt::skip]
const DETERMINERS: &[&str] = &[
    "a", "all", "an", "multiple", "one", "the", "this", "your",
];
/// What may stand before the verb.
#[rustfmt::skip]
const ADVERBS: &[&str] = &[
    "alpha", "auto", "batch", "beta", "bulk", "deprecated", "experimental", "force", "hard",
    "legacy", "pre", "preview", "re", "soft", "un",
];
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "a", "all", "an", "and", "by", "for", "from", "given", "in", "of", "on", "or", "specific",
    "specified", "that", "the", "this", "to", "with",
];

/// Returns how a description opens, if that isn't with a verb.
pub fn opening_without_verb(tool: &Definition) -> Option<String> {
    // A heading such as "Version" does no harm when the line under it says what the tool does.
    let opens_with_verb = tool.description.lines().take(2).any(|line| {
        let words = naming::words(&line.chars().take(80).collect::<String>().to_lowercase());
        let is_adverb = |word: &&String| {
            ADVERBS.contains(&word.as_str()) || (word.ends_with("ly") && !is_verb(word))
        };
        let mut words = words.iter().skip_while(is_adverb);
        words.next().is_some_and(|first| {
            is_verb(first)
                || words.next().is_some_and(|second| DETERMINERS.contains(&second.as_str()))
        })
    });
    let opening = Vec::from_iter(prose::first_sentence(&tool.description).split(' ').take(6));
    (!opens_with_verb && tool.description.is_ascii()).then(|| code(opening.join(" ")))
}

/// Whether the description has no word, verbs aside, that the name and the path lack.
pub fn only_restates_name(tool: &Definition) -> bool {
    let known = format!("{} {} {}", tool.name, tool.request.method, tool.request.path);
    let known: HashSet<String> = telling_words(&known).collect();
    tool.description.len() < 200
        && telling_words(&tool.description).all(|word| known.contains(&word) || is_verb(&word))
}

/// Returns the sets of tools that open with one sentence and share most other words, by that sentence.
pub fn near_identical<'t>(
    tools: impl Iterator<Item = &'t Definition>,
) -> Vec<(String, Vec<String>)> {
    type Set = (HashSet<String>, Vec<String>);
    let mut by_opening: BTreeMap<String, Vec<Set>> = BTreeMap::new();
    for tool in tools {
        let opening = prose::first_sentence(&tool.description).trim_end_matches('.');
        let sets = by_opening.entry(opening.to_lowercase()).or_default();
        let words: HashSet<String> = telling_words(&tool.description).collect();
        let is_alike = |(others, _): &&mut Set| {
            10 * words.intersection(others).count() >= 9 * words.union(others).count()
        };
        match sets.iter_mut().find(is_alike) {
            Some((_, names)) => names.push(tool.name.clone()),
            None => sets.push((words, vec![tool.name.clone()])),
        }
    }
    let sets = by_opening.into_iter().flat_map(|(opening, sets)| {
        sets.into_iter().map(move |(_, names)| (code(&opening), names))
    });
    sets.filter(|(_, names)| names.len() > 1).collect()
}

fn telling_words(text: &str) -> impl Iterator<Item = String> {
    let words = naming::words(text).into_iter().filter(|word| !FILLERS.contains(&word.as_str()));
    words.map(|word| word.trim_end_matches('s').to_owned())
}

fn is_verb(word: &str) -> bool {
    let is_listed = |word: &str| {
        let stems = [("", ""), ("s", ""), ("es", ""), ("e", ""), ("ies", "y")].into_iter();
        stems
            .filter_map(|(ending, base)| Some(format!("{}{base}", word.strip_suffix(ending)?)))
            .any(|stem| VERBS.contains(stem.as_str()))
    };
    ["", "un", "re", "de"].iter().filter_map(|prefix| word.strip_prefix(prefix)).any(is_listed)
}
