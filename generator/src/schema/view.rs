//! Schemas as a request sees them, or as a reply does.

use std::collections::HashMap;

use super::{Schema, Target};
use crate::prose;

/// The way that a value travels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// To the API. Read-only properties are omitted.
    Request,
    /// From the API. Write-only properties are optional but stay, since some APIs return them.
    Reply,
}

/// Narrows schemas to one direction, and numbers anew the named schemas that they still reach.
pub struct View<'a> {
    direction: Direction,
    /// Whether descriptions are cut to a sentence.
    brief: bool,
    all: &'a [Target],
    /// For each named schema of the view, its index in `all`.
    reached: Vec<usize>,
    indices: HashMap<usize, usize>,
}

impl<'a> View<'a> {
    pub fn new(direction: Direction, brief: bool, all: &'a [Target]) -> Self {
        Self { direction, brief, all, reached: Vec::new(), indices: HashMap::new() }
    }

    /// Narrows `schema`. Its references then index the list that [`Self::finish`] returns.
    pub fn apply(&mut self, schema: &mut Schema) {
        match self.direction {
            Direction::Request => narrow_to_request(schema),
            Direction::Reply => narrow_to_reply(schema),
        }
        if let Some(description) = schema.annotations.description.as_mut().filter(|_| self.brief) {
            description.truncate(prose::first_sentence(description).len());
        }
        if let Some(index) = &mut schema.reference {
            *index = *self.indices.entry(*index).or_insert_with(|| {
                self.reached.push(*index);
                self.reached.len() - 1
            });
        }
        for subschema in schema.subschemas_mut() {
            self.apply(subschema);
        }
    }

    /// Returns the named schemas that the narrowed schemas reach, narrowed in the same way.
    pub fn finish(mut self) -> Vec<Target> {
        let mut targets = Vec::new();
        while let Some(&index) = self.reached.get(targets.len()) {
            let mut target = self.all[index].clone();
            self.apply(&mut target.schema);
            targets.push(target);
        }
        targets
    }
}

fn narrow_to_request(schema: &mut Schema) {
    schema.properties.retain(|name, property| {
        if property.annotations.read_only {
            schema.omitted.insert(name.clone());
        }
        !property.annotations.read_only
    });
    // No tool shows these, so they must not keep two equal schemas apart.
    schema.annotations.read_only = false;
    schema.annotations.examples = Vec::new();
}

fn narrow_to_reply(schema: &mut Schema) {
    for (name, property) in &schema.properties {
        if property.annotations.write_only {
            schema.required.remove(name);
        }
    }
}
