//! The objects that replies hold, each examined once however many replies reach it.

use std::collections::{BTreeSet, HashMap};

use toolmill_runtime::catalogue::is_secret_name;
use toolmill_runtime::path::{Path, Step};

use super::fields;
use super::owner::Owner;
use crate::naming;
use crate::schema::{Resolved, Schema, Type};

/// A reply with more paths to secrets than this gets patterns with `**` in their place.
const MOST_EXACT_PATHS: usize = 24;
/// So does one whose paths take more steps to list: nested unions can lead to one path in many ways.
const MOST_EXACT_STEPS: usize = 1000;

#[derive(Default)]
pub struct Graph<'a> {
    objects: Vec<Object>,
    indices: HashMap<(*const Schema, Owner), usize>,
    unexamined: Vec<(usize, Resolved<'a>, Owner)>,
}

#[derive(Default)]
struct Object {
    /// The fields that are secrets themselves.
    secrets: Vec<Step>,
    /// The fields that hold other objects.
    children: Vec<(Step, usize)>,
}

impl<'a> Graph<'a> {
    /// Adds the objects that `value` may be or list, and returns their indices. Each branch of a
    /// union is an object of its own, which keeps their number linear in the spec's size.
    pub fn add(&mut self, value: &Resolved<'a>, owner: Owner) -> Vec<usize> {
        let value = value.through_arrays();
        let owner = value.names().map(Owner::of_name).fold(owner, Owner::max);
        let index_of = |(schema, object)| {
            *self.indices.entry((std::ptr::from_ref(schema), owner)).or_insert_with(|| {
                self.unexamined.push((self.objects.len(), object, owner));
                self.objects.push(Object::default());
                self.objects.len() - 1
            })
        };
        value.objects().map(index_of).collect()
    }

    /// Examines every object that the added ones reach, and drops the fields that lead to no secret.
    pub fn examine(&mut self) {
        while let Some((index, value, owner)) = self.unexamined.pop() {
            self.objects[index] = self.examined(&value, owner);
        }
        let mut parents = vec![Vec::new(); self.objects.len()];
        for (index, object) in self.objects.iter().enumerate() {
            object.children.iter().for_each(|&(_, child)| parents[child].push(index));
        }
        let mut has_secrets = vec![false; self.objects.len()];
        let holders =
            (0..self.objects.len()).filter(|&index| !self.objects[index].secrets.is_empty());
        let mut pending = Vec::from_iter(holders);
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut has_secrets[index], true) {
                pending.append(&mut parents[index]);
            }
        }
        for object in &mut self.objects {
            object.children.retain(|&(_, child)| has_secrets[child]);
        }
    }

    fn examined(&mut self, value: &Resolved<'a>, owner: Owner) -> Object {
        let mut object = Object::default();
        let fields = value.fields();
        let siblings = Vec::from_iter(fields.keys().copied());
        for (&name, field) in &fields {
            let step = || Step::Key(name.to_owned());
            let inner = field.through_arrays();
            if fields::is_secret(name, &inner, owner, &siblings) || lists_variables(name, field) {
                object.secrets.push(step());
            } else if inner.has_fields() || inner.is_map() {
                let children = self.add(&inner, owner.of_field(name));
                object.children.extend(children.into_iter().map(|child| (step(), child)));
            }
        }
        if let Some(values) = value.map_values() {
            if values.has_fields() {
                let children = self.add(&values, owner);
                object.children.extend(children.into_iter().map(|child| (Step::AnyKey, child)));
            } else if fields.is_empty() && holds_secrets(&values, owner) {
                object.secrets.push(Step::AnyKey);
            }
        }
        object
    }

    /// Returns the paths to the secrets that the objects at `roots` hold, at any depth.
    pub fn paths(&self, roots: &[usize]) -> BTreeSet<Path> {
        let mut paths = BTreeSet::new();
        let mut budget = MOST_EXACT_STEPS;
        let exact = |&root| self.exact_paths(root, &mut Vec::new(), &mut paths, &mut budget);
        match roots.iter().try_for_each(exact) {
            Some(()) => paths,
            None => self.patterns(roots),
        }
    }

    /// Collects every path, or returns `None` at a cycle or when there are too many.
    fn exact_paths(
        &self,
        index: usize,
        trail: &mut Vec<(usize, Step)>,
        paths: &mut BTreeSet<Path>,
        budget: &mut usize,
    ) -> Option<()> {
        *budget = budget.checked_sub(1)?;
        let object = &self.objects[index];
        for secret in &object.secrets {
            let steps = trail.iter().map(|(_, step)| step).chain([secret]);
            paths.insert(Path::from_steps(steps.cloned()));
        }
        if paths.len() > MOST_EXACT_PATHS || trail.iter().any(|&(parent, _)| parent == index) {
            return None;
        }
        for (step, child) in &object.children {
            trail.push((index, step.clone()));
            self.exact_paths(*child, trail, paths, budget)?;
            trail.pop();
        }
        Some(())
    }

    /// Returns `**.name` for each secret whose name is enough, and `**.parent.name` for the others.
    fn patterns(&self, roots: &[usize]) -> BTreeSet<Path> {
        let mut patterns = BTreeSet::new();
        let mut entered = BTreeSet::new();
        let mut pending = Vec::from_iter(roots.iter().map(|&root| (Vec::new(), root)));
        while let Some((parents, index)) = pending.pop() {
            let object = &self.objects[index];
            for secret in &object.secrets {
                let start: &[&Step] =
                    if is_unmistakable(secret) { &[&Step::AnyDepth] } else { &parents };
                patterns.insert(Vec::from_iter(start.iter().copied().chain([secret])));
            }
            // The keys of a map say nothing, so its entries go by the field that holds the map.
            for (step, child) in &object.children {
                let parents = match step {
                    Step::AnyKey if parents.last() != Some(&step) => {
                        [&parents[..], &[step]].concat()
                    }
                    _ => vec![&Step::AnyDepth, step],
                };
                let key =
                    if self.objects[*child].needs_parents() { parents.clone() } else { Vec::new() };
                if entered.insert((key, *child)) {
                    pending.push((parents, *child));
                }
            }
        }
        patterns.into_iter().map(|steps| Path::from_steps(steps.into_iter().cloned())).collect()
    }
}

impl Object {
    /// Whether the patterns for this object depend on the field that holds it.
    fn needs_parents(&self) -> bool {
        !self.secrets.is_empty() || self.children.iter().any(|(step, _)| *step == Step::AnyKey)
    }
}

/// Whether the field lists environment variables as `NAME=value`.
fn lists_variables(name: &str, field: &Resolved) -> bool {
    field.items().is_some_and(|item| item.may_be_free_text() && !item.has_fields())
        && Owner::of_name(name) == Owner::Variable
}

/// Whether all `values` of a map are secrets.
fn holds_secrets(values: &Resolved, owner: Owner) -> bool {
    match owner {
        _ if values.has_format(&["password"]) => true,
        Owner::Variable | Owner::Secret => values.may_be_free_text(),
        // An object that is called a token but isn't described has an id and dates too.
        Owner::Credential => values.may_be(Type::String),
        Owner::Webhook | Owner::Other => false,
    }
}

/// Whether any field of this name is a secret. One word, such as `secret`, may name other things.
fn is_unmistakable(field: &Step) -> bool {
    matches!(field, Step::Key(name) if is_secret_name(name) && naming::words(name).len() > 1)
}
