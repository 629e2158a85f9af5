//! Following a [`Path`] into a shape.

use std::collections::HashSet;
use std::ptr;

use super::{NamedShapes, Shape};
use crate::path::{Path, PathSet, Step, after_key};

/// Whether a shape has a field at a path, from the least certain to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lookup {
    /// No value of the shape has such a field.
    Missing,
    /// None is declared, but the path leads into a part whose keys aren't known.
    Open,
    /// A declared field matches.
    Found,
}

impl Shape {
    /// Returns whether `path` matches a field, by the rules of [`PathSet`].
    pub fn lookup(&self, path: &Path, names: &NamedShapes) -> Lookup {
        // A map may have any key. Only those that the path names, and one other, differ in effect.
        let keys = Vec::from_iter(path.keys());
        let runs = (1..=keys.len()).flat_map(|length| keys.windows(length));
        let map_keys = Vec::from_iter(runs.map(|run| run.join(".")).chain(["\0".to_owned()]));

        let mut lookup = Lookup::Missing;
        let mut seen = HashSet::new();
        let mut pending = vec![(self, PathSet::new([path]))];
        while let Some((shape, set)) = pending.pop() {
            if set.is_match() {
                return Lookup::Found;
            }
            if set.is_empty() || !seen.insert((ptr::from_ref(shape), set.clone())) {
                continue;
            }
            let Self::Object(object) = shape else {
                if *shape == Self::Any {
                    lookup = Lookup::Open;
                }
                pending.extend(shape.alternatives(names).iter().map(|inner| (inner, set.clone())));
                continue;
            };
            pending.extend(object.fields.iter().map(|(key, field)| (&field.shape, set.enter(key))));
            let rest = object.rest.as_deref().or(object.fields.is_empty().then_some(&Self::Any));
            let Some(rest) = rest else { continue };
            for key in map_keys.iter().filter(|key| !object.fields.contains_key(*key)) {
                match set.enter(key) {
                    inside if inside.is_match() => lookup = Lookup::Open,
                    inside => pending.push((rest, inside)),
                }
            }
        }
        lookup
    }

    /// Returns the shape of the values at `path`, which passes through arrays and has no `**`.
    pub fn at(&self, path: &Path, names: &NamedShapes) -> Option<Self> {
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = vec![(self, path.steps())];
        while let Some((shape, steps)) = pending.pop() {
            match (shape, steps) {
                _ if !seen.insert((ptr::from_ref(shape), steps.len())) => {}
                (_, []) | (Self::Any, _) => found.push(shape.clone()),
                (_, [Step::Slice(_), rest @ ..]) => pending.push((shape, rest)),
                (Self::Object(object), [_, after @ ..]) => {
                    let before = pending.len();
                    let fields = object.fields.iter();
                    pending.extend(
                        fields.filter_map(|(key, field)| {
                            Some((&field.shape, after_key(steps, key)?))
                        }),
                    );
                    if pending.len() == before || steps[0] == Step::AnyKey {
                        pending.extend(object.rest.as_deref().map(|rest| (rest, after)));
                    }
                }
                _ => pending
                    .extend(shape.alternatives(names).iter().rev().map(|inner| (inner, steps))),
            }
        }
        (!found.is_empty()).then(|| Self::union(found))
    }

    /// Returns this shape and every shape inside it, each named one once.
    pub fn descendants<'a>(&'a self, names: &'a NamedShapes) -> impl Iterator<Item = &'a Self> {
        let mut seen = HashSet::new();
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let shape = pending.pop()?;
            match shape {
                Self::Named(name) if !seen.insert(name) => {}
                Self::Object(object) => {
                    pending.extend(object.fields.values().map(|field| &field.shape));
                    pending.extend(object.rest.as_deref());
                }
                _ => pending.extend(shape.alternatives(names)),
            }
            Some(shape)
        })
    }

    /// Returns the name of each field at any depth, once for each object that declares it.
    pub fn field_names<'a>(&'a self, names: &'a NamedShapes) -> impl Iterator<Item = &'a str> {
        let fields = self.descendants(names).filter_map(|shape| match shape {
            Self::Object(object) => Some(object.fields.keys()),
            _ => None,
        });
        fields.flatten().map(String::as_str)
    }

    /// Returns the shapes that a path reaches from this one without a key.
    fn alternatives<'a>(&'a self, names: &'a NamedShapes) -> &'a [Self] {
        match self {
            Self::Union(members) => members,
            Self::Array(items) => std::slice::from_ref(items),
            Self::Named(name) => std::slice::from_ref(names.get(name).unwrap_or(&Self::Any)),
            _ => &[],
        }
    }
}
