//! Ranking tools against a few keywords.
//!
//! A tool scores for the share of the query that it holds, with rare words counting for more; for
//! the share of its own name and summary that the query holds, which puts the plain tool before
//! its special cases; and for doing what the query's verb asks.

use super::english::{self, Action, STATE_FIELDS, STATE_VERBS, specific_action};
use super::index::{Index, IndexedTool};
use super::vocabulary::{Term, Word};
use crate::text::words;

const MAX_WORDS: usize = 24;

/// How well something other than a keyword itself matches it.
mod confidence {
    pub const OTHER_FORM: f32 = 0.82;
    pub const SYNONYM: f32 = 0.7;
    pub const RESEMBLANCE: f32 = 0.6;
    pub const STATE_FIELD: f32 = 0.6;
}

/// What a tool can gain or lose, beside the 1 for holding the whole query.
mod bonus {
    pub const PLAINNESS: f32 = 0.4;
    pub const ACTION: f32 = 0.4;
    pub const RESOURCE: f32 = 0.1;
    pub const HEAD: f32 = 0.05;
    /// For "Create a comment" where the query is "comment on issue".
    pub const VERB_AS_HEAD: f32 = 0.2;
    pub const DEPRECATED: f32 = -0.05;
}

/// The importance of a generic verb as a word, whose meaning counts in [`agreement`].
const GENERIC_VERB: f32 = 0.2;

/// A tool that matches a query.
pub struct Hit {
    /// Its position among the API's tools.
    pub position: usize,
    pub score: f32,
}

/// One word of the query.
struct Keyword {
    /// The terms that may stand for it, each with its confidence.
    terms: Vec<(Term, f32)>,
    form: u8,
    importance: f32,
}

struct Query {
    keywords: Vec<Keyword>,
    action: Option<Action>,
    /// The first word, where it isn't one of the generic verbs.
    specific_verb: Option<Word>,
    /// The noun that the query is about.
    head: Option<Term>,
    /// For every term, the confidence that the query has it.
    holds: Vec<f32>,
}

impl Query {
    /// Whether the query's verb is the thing that `tool` creates.
    fn verb_is_head_of(&self, tool: &IndexedTool) -> bool {
        let verb = self.keywords.first().filter(|_| self.specific_verb.is_some());
        let mut terms = verb.into_iter().flat_map(|verb| &verb.terms);
        self.action.is_some_and(|action| !action.is_read())
            && tool.action == Some(Action::Create)
            && terms.any(|&(term, confidence)| {
                Some(term) == tool.head && confidence >= confidence::SYNONYM
            })
    }
}

impl Index {
    /// Returns the tools that match at all, the best first.
    pub fn rank(&self, query: &str) -> Vec<Hit> {
        let query = self.read(query);
        let found = self.tools.iter().zip(self.found(&query)).enumerate();
        let matches = found.filter(|(_, (_, found))| *found > 0.0);
        let mut hits: Vec<_> = matches
            .map(|(position, (tool, found))| Hit {
                position,
                score: found + found.sqrt() * self.bonus(tool, &query),
            })
            .collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits
    }

    fn read(&self, query: &str) -> Query {
        let phrase: Vec<_> = words(query).take(MAX_WORDS).collect();
        let positions = (0..phrase.len()).filter(|&at| !self.vocabulary.is_stop_word(phrase[at]));
        let known: Vec<_> =
            positions.clone().filter_map(|at| self.vocabulary.word(phrase[at])).collect();
        let first = positions.clone().next().map_or("", |at| phrase[at]);
        let generic_action = |word: Option<&Word>| self.vocabulary.action(word?.term);
        let opening = self.vocabulary.word(first);
        let undoes = first.strip_prefix("un").and_then(specific_action).map(|_| Action::Delete);
        let specific = specific_action(first).or(undoes);
        let action = generic_action(opening.as_ref()).or(specific).or(generic_action(known.last()));
        let specific_verb = opening.filter(|_| generic_action(opening.as_ref()).is_none());

        let head = english::head(&phrase).map_or("", |at| phrase[at]);
        let keywords: Vec<_> = positions.map(|at| self.keyword(&phrase, at)).collect();
        let mut holds = vec![0.0_f32; self.vocabulary.len()];
        for &(term, confidence) in keywords.iter().flat_map(|keyword| &keyword.terms) {
            holds[term as usize] = holds[term as usize].max(confidence);
        }
        let head = self.vocabulary.word(head).map(|word| word.term);
        Query { keywords, action, specific_verb, head, holds }
    }

    fn keyword(&self, phrase: &[&str], at: usize) -> Keyword {
        let word = self.vocabulary.word(phrase[at]);
        let term = word.map(|word| word.term);
        let mut terms = Vec::from_iter(term.map(|term| (term, 1.0)));
        // "web hook" for "webhook".
        let pairs = phrase[at.saturating_sub(1)..phrase.len().min(at + 2)].windows(2);
        terms.extend(
            pairs.filter_map(|pair| Some((self.vocabulary.word(&pair.concat())?.term, 1.0))),
        );
        let groups =
            self.synonyms.iter().filter(|group| term.is_some_and(|term| group.contains(&term)));
        terms.extend(groups.flatten().map(|&synonym| (synonym, confidence::SYNONYM)));
        if at == 0 && english::is_among(STATE_VERBS, phrase[at]) {
            let fields = STATE_FIELDS.iter().filter_map(|field| self.vocabulary.word(field));
            terms.extend(fields.map(|field| (field.term, confidence::STATE_FIELD)));
        }
        let plain = phrase[at].strip_prefix("un").filter(|verb| specific_action(verb).is_some());
        for spelling in [phrase[at]].into_iter().chain(plain) {
            terms.extend(
                self.vocabulary.resembling(spelling).map(|term| (term, confidence::RESEMBLANCE)),
            );
        }
        terms.retain(|(term, _)| !self.postings(*term).is_empty());

        let importance = match term.and_then(|term| self.vocabulary.action(term)) {
            Some(_) => GENERIC_VERB,
            None => {
                let highest = terms.iter().map(|(_, confidence)| *confidence).fold(0.0, f32::max);
                let best = terms.iter().filter(|(_, confidence)| *confidence == highest);
                best.map(|&(term, _)| self.rarity(term)).reduce(f32::min).unwrap_or_default().sqrt()
            }
        };
        Keyword { terms, form: word.map_or(0, |word| word.form), importance }
    }

    /// For each tool, the share of the query that it holds.
    fn found(&self, query: &Query) -> Vec<f32> {
        let total: f32 = query.keywords.iter().map(|keyword| keyword.importance).sum();
        let mut found = vec![0.0; self.tools.len()];
        for keyword in &query.keywords {
            let mut best = vec![0.0_f32; self.tools.len()];
            for &(term, confidence) in &keyword.terms {
                for posting in self.postings(term) {
                    let form = if posting.forms & keyword.form == 0 {
                        confidence::OTHER_FORM
                    } else {
                        1.0
                    };
                    let best = &mut best[posting.tool as usize];
                    *best = best.max(confidence.min(form) * f32::from(posting.weight) / 100.0);
                }
            }
            for (sum, best) in found.iter_mut().zip(best) {
                *sum += best * keyword.importance / total;
            }
        }
        found
    }

    fn bonus(&self, tool: &IndexedTool, query: &Query) -> f32 {
        let name = self.share(&tool.name, query);
        let title = self.share(&tool.title, query);
        bonus::PLAINNESS * (0.8 * name.max(title) + 0.2 * name.min(title))
            + bonus::ACTION * agreement(query, tool)
            + bonus::RESOURCE * self.share(&tool.resource, query)
            + bonus::HEAD * f32::from(tool.head.is_some() && tool.head == query.head)
            + bonus::VERB_AS_HEAD * f32::from(query.verb_is_head_of(tool))
            + bonus::DEPRECATED * f32::from(tool.deprecated)
    }

    /// How much of `words` the query holds. Generic verbs are left to [`agreement`].
    fn share(&self, words: &[Word], query: &Query) -> f32 {
        let mut held = 0.0;
        let mut all = f32::EPSILON;
        for word in words.iter().filter(|word| self.vocabulary.action(word.term).is_none()) {
            let rarity = self.rarity(word.term);
            held += rarity * query.holds[word.term as usize];
            all += rarity;
        }
        held / all
    }
}

/// How well a tool does what the query's verb asks, up to 1.
fn agreement(query: &Query, tool: &IndexedTool) -> f32 {
    use Action::{Create, Get, List, Update};
    if query.specific_verb.is_some() && query.specific_verb.as_ref() == tool.title.first() {
        return 1.0;
    }
    let by_action = match (query.action, tool.action) {
        (Some(asked), Some(done)) if asked == done => 1.0,
        (Some(Get), Some(List)) => 0.6,
        (Some(List), Some(Get)) => 0.5,
        (Some(Create), Some(Update) | None) | (Some(Update), None) => 0.5,
        (Some(Update), Some(Create)) => 0.35,
        // With no verb that we know, a query names a special action or a thing to look at.
        (None, None | Some(Get | List)) => 0.4,
        (None, Some(Create | Update)) => 0.3,
        (Some(asked), Some(done)) if !asked.is_read() && done.is_read() => -0.7,
        _ => 0.0,
    };
    if query.specific_verb.is_some() { 0.85 * by_action } else { by_action }
}
