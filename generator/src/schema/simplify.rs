//! Brings schemas into the simplest form with the same meaning: `allOf` merged, unions settled.

use serde_json::Value;
use toolmill_runtime::catalogue::each_subschema_mut;

use super::{Object, annotated, measure, reference};
use crate::limits;

/// Simplifies each named schema once, when it is first needed.
pub struct Simplifier {
    named: Vec<State>,
    /// The named schemas that the merge under way has opened. Opening one again would never end.
    pub(super) opened: Vec<usize>,
    depth: usize,
    /// The bytes that merging may still copy.
    budget: Option<usize>,
}

enum State {
    Read(Value),
    UnderWay,
    Simple(Value),
}

impl Simplifier {
    pub fn new(named: impl Iterator<Item = Value>, budget: usize) -> Self {
        Self {
            named: named.map(State::Read).collect(),
            opened: Vec::new(),
            depth: 0,
            budget: Some(budget),
        }
    }

    pub fn simplify(&mut self, schema: Value) -> Value {
        let Value::Object(mut schema) = schema else { return schema };
        let all_of = schema.remove("allOf");
        let unions = ["oneOf", "anyOf"].map(|keyword| (keyword, schema.remove(keyword)));
        for inner in each_subschema_mut(&mut schema) {
            *inner = self.simplify(inner.take());
        }
        let mut merged = Value::Object(Object::new());
        for member in into_items(all_of) {
            let member = self.simplify(member);
            merged = self.merge(merged, member);
        }
        for (keyword, branches) in unions.into_iter().filter(|(_, branches)| branches.is_some()) {
            let union = self.union(keyword, into_items(branches));
            merged = self.merge(merged, union);
        }
        self.merge(merged, schema.into())
    }

    /// The simple form of a named schema, unless it is needed for its own sake.
    pub fn named(&mut self, index: usize) -> Option<&Value> {
        if self.depth < limits::REFERENCE_CHAIN
            && let State::Read(schema) = &mut self.named[index]
        {
            let schema = schema.take();
            self.named[index] = State::UnderWay;
            let opened = std::mem::take(&mut self.opened);
            self.depth += 1;
            self.named[index] = State::Simple(self.simplify(schema));
            self.depth -= 1;
            self.opened = opened;
        }
        match &self.named[index] {
            State::Simple(schema) => Some(schema),
            _ => None,
        }
    }

    /// The named schema at the end of the references from `schema`, if that is one.
    fn target(&mut self, schema: &Value) -> Option<usize> {
        let mut index = reference(schema)?;
        for _ in 0..limits::REFERENCE_CHAIN {
            match reference(self.named(index)?) {
                Some(next) => index = next,
                None => return Some(index),
            }
        }
        None
    }

    /// `schema`, or what it refers to if that is known.
    pub fn peek<'a>(&'a mut self, schema: &'a Value) -> &'a Value {
        self.target(schema).and_then(|index| self.named(index)).unwrap_or(schema)
    }

    /// `schema` with what it refers to in place of the reference, if that can be had.
    pub fn open(&mut self, schema: &Value) -> Option<Value> {
        if reference(schema).is_none() {
            return Some(schema.clone());
        }
        let (index, budget) = (self.target(schema)?, self.budget?);
        let named = self.named(index)?.clone();
        self.budget = budget.checked_sub(measure(&named).bytes);
        Some(annotated(named, schema))
    }

    /// Every named schema, or nothing if merging copied more than its budget.
    pub fn finish(mut self) -> Option<Vec<Value>> {
        let named = (0..self.named.len()).map(|index| self.named(index).cloned()).collect();
        self.budget.and(named)
    }
}

pub(super) fn into_items(list: Option<Value>) -> Vec<Value> {
    match list {
        Some(Value::Array(items)) => items,
        _ => Vec::new(),
    }
}
