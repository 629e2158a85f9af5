//! Ranking tools against a few keywords.
//!
//! A tool scores for the share of the query that it holds, with rare words counting for more; for
//! the share of its own name and summary that the query holds, which puts the plain tool before
//! its special cases; and for doing what the query's verb asks.

use super::english::{self, Action};
use super::index::{Index, Indexed};
use super::vocabulary::{Term, Word, narrow_action};
use crate::text::words;

const MOST_WORDS: usize = 24;

/// How surely something other than a keyword itself stands for it.
mod sureness {
    pub const OTHER_FORM: f32 = 0.82;
    pub const SYNONYM: f32 = 0.7;
    pub const RESEMBLANCE: f32 = 0.6;
}

/// What a tool can gain or lose, beside the 1 for holding the whole query.
mod bonus {
    pub const PLAINNESS: f32 = 0.4;
    pub const ACTION: f32 = 0.4;
    pub const RESOURCE: f32 = 0.1;
    pub const HEAD: f32 = 0.05;
    pub const DEPRECATED: f32 = -0.05;
}

/// The importance of the very word for a common verb, whose meaning counts in [`agreement`].
const COMMON_VERB: f32 = 0.2;

/// One word of the query.
struct Keyword {
    /// The terms that may stand for it, each with how surely it does.
    terms: Vec<(Term, f32)>,
    form: u8,
    importance: f32,
}

struct Query {
    keywords: Vec<Keyword>,
    action: Option<Action>,
    /// The first word, where it isn't one of the common verbs.
    own_verb: Option<Word>,
    /// The noun that the query is about.
    head: Option<Term>,
    /// For every term, how surely the query holds it.
    holds: Vec<f32>,
}

impl Index {
    /// The positions of the tools that match at all, the best first.
    pub fn rank(&self, query: &str) -> Vec<usize> {
        let query = self.read(query);
        let found = self.tools.iter().zip(self.found(&query)).enumerate();
        let matches = found.filter(|(_, (_, found))| *found > 0.0);
        let mut scored: Vec<_> = matches
            .map(|(at, (tool, found))| (at, found + found.sqrt() * self.bonus(tool, &query)))
            .collect();
        scored.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        scored.into_iter().map(|(position, _)| position).collect()
    }

    fn read(&self, query: &str) -> Query {
        let phrase: Vec<_> = words(query).take(MOST_WORDS).collect();
        let positions = (0..phrase.len()).filter(|&at| !self.vocabulary.is_filler(phrase[at]));
        let known: Vec<_> =
            positions.clone().filter_map(|at| self.vocabulary.word(phrase[at])).collect();
        let first = positions.clone().next().map_or("", |at| phrase[at]);
        let common_action = |word: Option<&Word>| self.vocabulary.action(word?.term);
        let opening = self.vocabulary.word(first);
        let undoes = first.strip_prefix("un").and_then(narrow_action).map(|_| Action::Delete);
        let narrow = narrow_action(first).or(undoes);
        let action = common_action(opening.as_ref()).or(narrow).or(common_action(known.last()));
        let own_verb = opening.filter(|_| common_action(opening.as_ref()).is_none());

        let head = english::head(&phrase).map_or("", |at| phrase[at]);
        let keywords: Vec<_> = positions.map(|at| self.keyword(&phrase, at)).collect();
        let mut holds = vec![0.0_f32; self.vocabulary.len()];
        for &(term, sureness) in keywords.iter().flat_map(|keyword| &keyword.terms) {
            holds[term as usize] = holds[term as usize].max(sureness);
        }
        let head = self.vocabulary.word(head).map(|word| word.term);
        Query { keywords, action, own_verb, head, holds }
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
            self.synonyms.iter().filter(|group| term.is_some_and(|it| group.contains(&it)));
        terms.extend(groups.flatten().map(|&synonym| (synonym, sureness::SYNONYM)));
        let plain = phrase[at].strip_prefix("un").filter(|verb| narrow_action(verb).is_some());
        for spelling in [phrase[at]].into_iter().chain(plain) {
            terms.extend(
                self.vocabulary.resembling(spelling).map(|term| (term, sureness::RESEMBLANCE)),
            );
        }
        terms.retain(|(term, _)| !self.postings(*term).is_empty());

        let importance = match term.and_then(|term| self.vocabulary.action(term)) {
            Some(_) => COMMON_VERB,
            None => {
                let surest = terms.iter().map(|(_, sureness)| *sureness).fold(0.0, f32::max);
                let rarities = terms.iter().filter(|it| it.1 == surest).map(|it| self.rarity(it.0));
                rarities.reduce(f32::min).unwrap_or_default().sqrt()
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
            for &(term, sureness) in &keyword.terms {
                for posting in self.postings(term) {
                    let form =
                        if posting.forms & keyword.form == 0 { sureness::OTHER_FORM } else { 1.0 };
                    let best = &mut best[posting.tool as usize];
                    *best = best.max(sureness.min(form) * f32::from(posting.weight) / 100.0);
                }
            }
            for (sum, best) in found.iter_mut().zip(best) {
                *sum += best * keyword.importance / total;
            }
        }
        found
    }

    fn bonus(&self, tool: &Indexed, query: &Query) -> f32 {
        let (name, title) = (self.share(&tool.name, query), self.share(&tool.title, query));
        bonus::PLAINNESS * (0.8 * name.max(title) + 0.2 * name.min(title))
            + bonus::ACTION * agreement(query, tool)
            + bonus::RESOURCE * self.share(&tool.resource, query)
            + bonus::HEAD * f32::from(tool.head.is_some() && tool.head == query.head)
            + bonus::DEPRECATED * f32::from(tool.deprecated)
    }

    /// How much of `words` the query holds. Common verbs are left to [`agreement`].
    fn share(&self, words: &[Word], query: &Query) -> f32 {
        let (mut held, mut all) = (0.0, f32::EPSILON);
        for word in words.iter().filter(|word| self.vocabulary.action(word.term).is_none()) {
            let rarity = self.rarity(word.term);
            held += rarity * query.holds[word.term as usize];
            all += rarity;
        }
        held / all
    }

    fn rarity(&self, term: Term) -> f32 {
        (1.0 + self.tools.len() as f32 / self.postings(term).len() as f32).ln()
    }
}

/// How well a tool does what the query's verb asks, from 0 to 1.
fn agreement(query: &Query, tool: &Indexed) -> f32 {
    use Action::{Create, Get, List, Update};
    if query.own_verb.is_some() && query.own_verb.as_ref() == tool.title.first() {
        return 1.0;
    }
    let by_action = match (query.action, tool.action) {
        (Some(asked), Some(done)) if asked == done => 1.0,
        (Some(Get), Some(List)) => 0.6,
        (Some(List), Some(Get)) => 0.5,
        (Some(Create), Some(Update) | None) | (Some(Update), Some(Create) | None) => 0.5,
        // With no verb that we know, a query names a special action or a thing to look at.
        (None, None | Some(Get | List)) => 0.4,
        (None, Some(Create | Update)) => 0.3,
        _ => 0.0,
    };
    if query.own_verb.is_some() { 0.85 * by_action } else { by_action }
}
