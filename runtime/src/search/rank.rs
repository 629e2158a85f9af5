//! Ranking tools against a few keywords.
//!
//! A tool scores for the share of the query that it holds, with rare words counting for more; for
//! the share of its own name and summary that the query holds, which puts the plain tool before
//! its special cases; and for doing what the query's verb asks.

use super::english::Action;
use super::index::{Index, Indexed};
use super::vocabulary::Term;
use crate::text::words;

const MOST_WORDS: usize = 24;

/// One word of the query.
struct Keyword {
    /// The terms that may stand for it, each with how surely it does.
    terms: Vec<(Term, f32)>,
    importance: f32,
}

struct Query {
    keywords: Vec<Keyword>,
    action: Option<Action>,
    /// For every term, how surely the query holds it.
    holds: Vec<f32>,
}

impl Index {
    /// The positions of the tools that match at all, the best first.
    pub fn rank(&self, query: &str) -> Vec<usize> {
        let query = self.read(query);
        let total: f32 = query.keywords.iter().map(|keyword| keyword.importance).sum();
        let mut found = vec![0.0; self.tools.len()];
        for keyword in &query.keywords {
            let mut best = vec![0.0_f32; self.tools.len()];
            for &(term, sureness) in &keyword.terms {
                for &(tool, weight) in &self.postings[term] {
                    best[tool as usize] = best[tool as usize].max(sureness * weight);
                }
            }
            found
                .iter_mut()
                .zip(best)
                .for_each(|(sum, it)| *sum += it * keyword.importance / total);
        }
        let (p, r, a, d, m, o) = (0.4, 0.1, 0.25, 0.08, 0.7, 0.05);
        let score = |tool: &Indexed, found: f32| {
            let (name, title) = (self.share(&tool.name, &query), self.share(&tool.title, &query));
            let plainness = m * name.max(title) + (1.0 - m) * name.min(title);
            found
                + found.sqrt()
                    * (p * plainness
                        + r * self.share(&tool.resource, &query)
                        + o * order(tool, &query)
                        + a * agreement(query.action, tool.action)
                        - d * f32::from(tool.deprecated))
        };
        let matches =
            self.tools.iter().zip(found).enumerate().filter(|(_, (_, found))| *found > 0.0);
        let mut scored: Vec<_> =
            matches.map(|(at, (tool, found))| (at, score(tool, found))).collect();
        scored.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        scored.into_iter().map(|(position, _)| position).collect()
    }

    fn read(&self, query: &str) -> Query {
        let all: Vec<_> = words(query).take(MOST_WORDS).collect();
        let mut keywords = Vec::new();
        let mut action = None;
        for (at, word) in
            all.iter().enumerate().filter(|(_, word)| !self.vocabulary.is_filler(word))
        {
            let term = self.vocabulary.term(word);
            let mut terms = Vec::from_iter(term.map(|term| (term, 1.0)));
            let verb = term
                .and_then(|term| self.vocabulary.action(term))
                .filter(|_| action.is_none() && (at == 0 || at + 1 == all.len()));
            action = action.or(verb);

            let groups =
                self.synonyms.iter().filter(|group| term.is_some_and(|it| group.contains(&it)));
            terms.extend(groups.flatten().map(|&synonym| (synonym, 0.7)));
            terms.extend(self.vocabulary.resembling(word).map(|term| (term, 0.5)));
            // "web hook" for "webhook".
            let pairs = all[at.saturating_sub(1)..all.len().min(at + 2)].windows(2);
            terms.extend(
                pairs.filter_map(|pair| Some((self.vocabulary.term(&pair.concat())?, 1.0))),
            );
            terms.retain(|(term, _)| !self.postings[*term].is_empty());

            let rarity = terms.first().map_or(0.0, |&(term, _)| self.rarity(term));
            keywords.push(Keyword { terms, importance: if verb.is_some() { 0.5 } else { rarity } });
        }
        let mut holds = vec![0.0_f32; self.postings.len()];
        for &(term, sureness) in keywords.iter().flat_map(|keyword| &keyword.terms) {
            holds[term] = holds[term].max(sureness);
        }
        Query { keywords, action, holds }
    }

    /// How much of `terms` the query holds. Common verbs are left to [`agreement`].
    fn share(&self, terms: &[Term], query: &Query) -> f32 {
        let (mut held, mut all) = (0.0, f32::EPSILON);
        for &term in terms.iter().filter(|&&term| {
            self.vocabulary.action(term).is_none()
                || query.holds[term] > 0.0 && self.vocabulary.action(term) != query.action
        }) {
            let rarity = self.rarity(term);
            held += rarity * query.holds[term];
            all += rarity;
        }
        held / all
    }

    fn rarity(&self, term: Term) -> f32 {
        (1.0 + self.tools.len() as f32 / self.postings[term].len() as f32).ln()
    }
}

/// Whether the tool's summary ends on the query's last word, which is what a phrase is about.
fn order(tool: &Indexed, query: &Query) -> f32 {
    let last = query.keywords.last().map_or(&[][..], |it| &it.terms);
    f32::from(last.iter().any(|(term, _)| tool.resource.last() == Some(term)))
}

/// How well a tool's action serves the one that was asked for, from 0 to 1.
fn agreement(asked: Option<Action>, done: Option<Action>) -> f32 {
    use Action::{Create, Get, List, Update};
    match (asked, done) {
        _ if asked == done && asked.is_some() => 1.0,
        (Some(Get), Some(List)) => 0.8,
        (Some(List), Some(Get)) => 0.6,
        (Some(Create), Some(Update) | None) | (Some(Update), Some(Create) | None) => 0.5,
        // With no common verb, a query names a special action or a thing to look at.
        (None, None | Some(Get | List)) => 0.3,
        (None, Some(Create | Update)) => 0.2,
        _ => 0.0,
    }
}
