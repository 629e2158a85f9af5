//! Proves that a schema accepts all that others accept, or finds the gaps in the proof.
//!
//! It is sound and not complete: no gaps means that nothing is refused, but a gap may be empty.

use std::collections::HashMap;

use super::case::Case;
use super::gap::{Gap, Reason};
use super::types::Types;
use super::view::Schema;
use super::{assertions, objects};
use crate::words::{code, literal};

/// How many cases one proof may look at. Unions inside unions multiply them.
const MAX_CASES: usize = 100_000;

/// The addresses of the schemas that accept a value, and of the one that is asked to.
type Question = (Vec<usize>, usize);

enum Answer {
    /// Being worked on. Recursion that comes back to it takes it to hold, by induction on the
    /// value.
    Pending {
        is_assumed: bool,
    },
    Found(Vec<Gap>),
}

pub struct Prover {
    answers: HashMap<Question, Answer>,
    /// The questions without gaps, in the order of their answers.
    proved: Vec<Question>,
    effort: usize,
}

impl Prover {
    /// The ways in which `strict` may refuse what `lax` accepts.
    pub fn gaps_between(lax: Schema, strict: Schema) -> Vec<Gap> {
        let mut prover = Self { answers: HashMap::new(), proved: Vec::new(), effort: MAX_CASES };
        let gaps = prover.within("", vec![lax], strict);
        if prover.effort == 0 { vec![gap(strict, "", Reason::TooInvolved)] } else { gaps }
    }

    /// The gaps for the part of a value at `step`, which is known to meet each of `known`.
    pub fn within<'a>(
        &mut self,
        step: &str,
        known: Vec<Schema<'a>>,
        schema: Schema<'a>,
    ) -> Vec<Gap> {
        let question = (known.iter().map(|member| member.address()).collect(), schema.address());
        let gaps = match self.answers.get_mut(&question) {
            Some(Answer::Found(gaps)) => gaps.clone(),
            Some(Answer::Pending { is_assumed }) => {
                *is_assumed = true;
                Vec::new()
            }
            None => self.answer(question, &Case::meeting(known), schema),
        };
        gaps.into_iter().map(|gap| Gap { path: format!("{step}{}", gap.path), ..gap }).collect()
    }

    fn answer<'a>(&mut self, question: Question, case: &Case<'a>, schema: Schema<'a>) -> Vec<Gap> {
        self.answers.insert(question.clone(), Answer::Pending { is_assumed: false });
        let proved_before = self.proved.len();
        let gaps = without_repeats(self.gaps(case, schema));
        let pending = self.answers.insert(question.clone(), Answer::Found(gaps.clone()));
        if gaps.is_empty() {
            self.proved.push(question);
        } else if let Some(Answer::Pending { is_assumed: true }) = pending {
            // What was proved meanwhile may rest on an assumption that has failed.
            for question in self.proved.drain(proved_before..) {
                self.answers.remove(&question);
            }
        }
        gaps
    }

    pub fn gaps<'a>(&mut self, case: &Case<'a>, schema: Schema<'a>) -> Vec<Gap> {
        self.effort = self.effort.saturating_sub(1);
        if self.effort == 0 || case.types.is_empty() || schema.asserts_nothing() {
            return Vec::new();
        }
        if let Some(cases) = case.split() {
            return cases.iter().flat_map(|case| self.gaps(case, schema)).collect();
        }
        if *schema.value == false {
            return vec![gap(schema, "", Reason::Forbidden)];
        }
        if let Some(refused) = refused_constants(case, schema) {
            return Vec::from_iter(
                (!refused.is_empty()).then(|| gap(schema, "", Reason::Refuses(refused))),
            );
        }

        let mut gaps = Vec::from_iter(
            assertions::reasons(case, schema).into_iter().map(|reason| gap(schema, "", reason)),
        );
        gaps.extend(schema.conjuncts().flat_map(|conjunct| self.gaps(case, conjunct)));
        for keyword in
            ["anyOf", "oneOf"].into_iter().filter(|keyword| schema.get(keyword).is_some())
        {
            gaps.extend(self.union_gaps(case, schema, keyword));
        }
        gaps.extend(self.condition_gaps(case, schema));
        if case.types.meets(Types::OBJECT) {
            gaps.extend(objects::gaps(self, case, schema));
        }
        if case.types.meets(Types::ARRAY) {
            gaps.extend(self.item_gaps(case, schema));
        }
        gaps
    }

    fn union_gaps<'a>(&mut self, case: &Case<'a>, union: Schema<'a>, keyword: &str) -> Vec<Gap> {
        let mut branches =
            Vec::from_iter(union.list(keyword).filter(|branch| !case.excludes(*branch)));
        let title = case.all("title").last().map(|title| title.value);
        let is_namesake = |branch: &Schema| title.is_some() && branch.value.get("title") == title;
        branches.sort_by_key(|branch| !is_namesake(branch));

        let mut attempts = Vec::new();
        for branch in &branches {
            let mut gaps = self.gaps(case, *branch);
            let mut others = branches.iter().filter(|other| other.address() != branch.address());
            if gaps.is_empty()
                && keyword == "oneOf"
                && !others.all(|other| self.fails(case, *other))
            {
                gaps.push(gap(union, "", Reason::Overlap));
            }
            if gaps.is_empty() {
                return gaps;
            }
            attempts.push((!is_namesake(branch), gaps));
        }
        // Each of its types may have a branch of its own.
        if !branches.is_empty() && case.types.each().count() > 1 {
            let mut one_type = case.clone();
            let gaps_of = |types| {
                one_type.types = types;
                self.union_gaps(&one_type, union, keyword)
            };
            return case.types.each().flat_map(gaps_of).collect();
        }
        let closest =
            attempts.into_iter().min_by_key(|(is_stranger, gaps)| (*is_stranger, gaps.len()));
        closest.map_or_else(|| vec![gap(union, "", Reason::Refuses(label(case)))], |(_, gaps)| gaps)
    }

    /// Whether it is certain that no value of `case` meets `schema`.
    fn fails<'a>(&mut self, case: &Case<'a>, schema: Schema<'a>) -> bool {
        let mut failed = case.other_branches.iter().copied().chain(case.all("not"));
        case.excludes(schema) || failed.any(|rival| self.within("", vec![schema], rival).is_empty())
    }

    fn condition_gaps<'a>(&mut self, case: &Case<'a>, schema: Schema<'a>) -> Vec<Gap> {
        let mut gaps = Vec::new();
        if schema.get("not").is_some_and(|negated| !self.fails(case, negated)) {
            gaps.push(gap(schema, "", Reason::Unproven("not")));
        }
        let Some(condition) = schema.get("if") else { return gaps };
        let bare = condition.bare();
        let same_conditions =
            Vec::from_iter(case.members.iter().filter(|member| {
                member.get("if").is_some_and(|condition| condition.bare() == bare)
            }));
        for keyword in ["then", "else"] {
            if let Some(outcome) = schema.get(keyword)
                && (keyword == "else" || !case.excludes(condition))
            {
                gaps.extend(self.gaps(
                    &case.and(same_conditions.iter().filter_map(|member| member.get(keyword))),
                    outcome,
                ));
            }
        }
        gaps
    }

    fn item_gaps<'a>(&mut self, case: &Case<'a>, schema: Schema<'a>) -> Vec<Gap> {
        let prefixes =
            case.members.iter().chain([&schema]).map(|member| member.list("prefixItems").count());
        let mut gaps = Vec::new();
        for index in 0..=prefixes.max().unwrap_or(0) {
            let known = case.members.iter().filter_map(|member| member.item(index)).collect();
            gaps.extend(
                schema.item(index).map(|item| self.within("[]", known, item)).unwrap_or_default(),
            );
        }
        gaps
    }
}

pub fn gap(schema: Schema, path: &str, reason: Reason) -> Gap {
    Gap { path: path.to_owned(), reason, origin: schema.address() }
}

/// Where a case's values can be listed, the validator itself says which are refused.
fn refused_constants(case: &Case, schema: Schema) -> Option<Vec<String>> {
    let mut values = case.constants()?;
    let validator = |schema: Schema| jsonschema::validator_for(&schema.bare()).ok();
    let strict = validator(schema)?;
    values.retain(|value| !strict.is_valid(value));
    if !values.is_empty() {
        let members = case.members.iter().filter_map(|member| validator(*member));
        members.for_each(|member| values.retain(|value| member.is_valid(value)));
    }
    Some(values.into_iter().map(literal).collect())
}

/// A name for a branch in messages: its title, the constant that picks it, or its type.
fn label(case: &Case) -> Vec<String> {
    let tag = |name: &str| match Case::meeting(case.property(name)).constants()?[..] {
        [value] => Some(format!("objects whose {} is {}", code(name), literal(value))),
        _ => None,
    };
    let title =
        case.all("title").last().map(|title| format!("the branch {}", literal(title.value)));
    title
        .or_else(|| case.required().into_iter().find_map(tag))
        .map_or_else(|| case.types.names(), |name| vec![name])
}

/// Keeps the shortest path to each gap.
fn without_repeats(mut gaps: Vec<Gap>) -> Vec<Gap> {
    gaps.sort_by_key(|gap| (gap.origin, gap.path.len()));
    let last_step = |gap: &Gap| gap.path.rsplit('.').next().map(str::to_owned);
    let mut kept: Vec<Gap> = Vec::new();
    for gap in gaps {
        let mut same_origin = kept.iter().rev().take_while(|other| other.origin == gap.origin);
        if !same_origin
            .any(|other| other.reason == gap.reason && last_step(other) == last_step(&gap))
        {
            kept.push(gap);
        }
    }
    // Addresses differ from run to run, and their order must not show.
    kept.sort_by_cached_key(|gap| (gap.path.clone(), gap.reason.narrowing()));
    kept
}
