//! Brings schemas into the simplest form with the same meaning: `allOf` merged, unions settled.

use std::mem::take;

use super::unions::Union;
use super::{Schema, measure};
use crate::limits;

/// Simplifies each named schema once, when it is first needed.
pub struct Simplifier {
    named: Vec<Schema>,
    states: Vec<State>,
    /// The named schemas that the current merge has opened. Opening one again would never end.
    pub(super) opened: Vec<usize>,
    depth: usize,
    /// The bytes that merging may still copy.
    budget: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Pending,
    InProgress,
    Done,
}

impl Simplifier {
    pub fn new(named: Vec<Schema>, budget: usize) -> Self {
        let states = vec![State::Pending; named.len()];
        Self { named, states, opened: Vec::new(), depth: 0, budget: Some(budget) }
    }

    pub fn simplify(&mut self, mut schema: Schema) -> Schema {
        let all_of = take(&mut schema.all_of);
        let one_of = take(&mut schema.one_of);
        let any_of = take(&mut schema.any_of);
        for subschema in schema.subschemas_mut() {
            *subschema = self.simplify(take(subschema));
        }
        let mut merged = Schema::default();
        for member in all_of {
            let member = self.simplify(member);
            merged = self.merge(merged, member);
        }
        for (kind, branches) in [(Union::OneOf, one_of), (Union::AnyOf, any_of)] {
            if !branches.is_empty() {
                let union = self.union(kind, branches);
                merged = self.merge(merged, union);
            }
        }
        self.merge(merged, schema)
    }

    /// Returns the simplified named schema, or `None` while it is being simplified.
    pub fn named(&mut self, index: usize) -> Option<&Schema> {
        if self.depth < limits::REFERENCE_CHAIN && self.states[index] == State::Pending {
            self.states[index] = State::InProgress;
            let schema = take(&mut self.named[index]);
            let opened = take(&mut self.opened);
            self.depth += 1;
            self.named[index] = self.simplify(schema);
            self.depth -= 1;
            self.opened = opened;
            self.states[index] = State::Done;
        }
        (self.states[index] == State::Done).then(|| &self.named[index])
    }

    /// Returns the named schema at the end of the references from `schema`.
    fn target(&mut self, schema: &Schema) -> Option<usize> {
        let mut index = schema.reference?;
        for _ in 0..limits::REFERENCE_CHAIN {
            match self.named(index)?.reference {
                Some(next) => index = next,
                None => return Some(index),
            }
        }
        None
    }

    /// Returns what `schema` refers to if that is known, and else `schema`.
    pub fn peek<'a>(&'a mut self, schema: &'a Schema) -> &'a Schema {
        self.target(schema).and_then(|index| self.named(index)).unwrap_or(schema)
    }

    /// Returns a copy of `schema` with its target in place of a reference. Returns `None` if the
    /// target is being simplified or the budget is spent.
    pub fn open(&mut self, schema: &Schema) -> Option<Schema> {
        if schema.reference.is_none() {
            return Some(schema.clone());
        }
        let index = self.target(schema)?;
        let budget = self.budget?;
        let target = self.named(index)?.clone();
        self.budget = budget.checked_sub(weight(&target));
        Some(target.annotated(&schema.annotations))
    }

    /// Returns whether merging has needed more than its budget, and left some `allOf` unmerged.
    pub fn is_over_budget(&self) -> bool {
        self.budget.is_none()
    }

    /// Returns every named schema, simplified.
    pub fn finish(&mut self) -> Vec<Schema> {
        for index in 0..self.named.len() {
            self.named(index);
        }
        take(&mut self.named)
    }
}

/// Returns what a copy of `schema` counts against the budget: about its length as JSON.
fn weight(schema: &Schema) -> usize {
    const PER_SCHEMA: usize = 64;
    let annotations = &schema.annotations;
    let texts = [&annotations.title, &annotations.description, &schema.pattern, &schema.format];
    let names = schema.properties.keys().chain(&schema.omitted).chain(&schema.required);
    let constants = schema.constants().unwrap_or_default();
    let values = constants.iter().chain(&annotations.default).chain(&annotations.examples);
    PER_SCHEMA
        + texts.into_iter().flatten().chain(names).map(String::len).sum::<usize>()
        + values.map(|value| measure(value).bytes).sum::<usize>()
        + schema.subschemas().map(weight).sum::<usize>()
}
