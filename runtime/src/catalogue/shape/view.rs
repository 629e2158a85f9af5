//! Everything that one place in a reply may hold, with names resolved and unions flattened.

use std::collections::{BTreeMap, HashSet};
use std::ptr;

use super::{NamedShapes, Object, Shape};

/// The alternatives at one place in a reply. Its objects count as one object, and so do its arrays.
#[derive(Clone, Debug, Default)]
pub struct View<'a> {
    /// Whether it may hold anything.
    pub is_any: bool,
    /// The types and values that are neither arrays nor objects, with `null` last.
    pub scalars: Vec<&'a Shape>,
    /// The shape of the items of each kind of array.
    pub items: Vec<&'a Shape>,
    /// Each kind of object.
    pub objects: Vec<&'a Object>,
}

/// One field of the objects of a [`View`].
#[derive(Clone, Debug, Default)]
pub struct FieldView<'a> {
    /// Its shape in each object that has it.
    pub shapes: Vec<&'a Shape>,
    /// Whether an object may lack it.
    pub optional: bool,
}

impl<'a> View<'a> {
    /// Returns the view of the union of `shapes`. A name that `names` lacks may be anything.
    pub fn of(shapes: &[&'a Shape], names: &'a NamedShapes) -> Self {
        let mut view = Self::default();
        let mut seen = HashSet::new();
        let mut pending = Vec::from_iter(shapes.iter().copied().rev());
        while let Some(shape) = pending.pop() {
            match shape {
                Shape::Any => view.is_any = true,
                Shape::Named(name) if !seen.insert(name) => {}
                Shape::Named(name) => pending.push(names.get(name).unwrap_or(&Shape::Any)),
                Shape::Union(members) => pending.extend(members.iter().rev()),
                Shape::Array(items) => view.items.push(items),
                Shape::Object(object) => view.objects.push(object),
                scalar if view.scalars.contains(&scalar) => {}
                scalar => view.scalars.push(scalar),
            }
        }
        view.scalars.sort_by_key(|scalar| **scalar == Shape::Null);
        view
    }

    /// Returns the declared fields of all of its objects.
    pub fn fields(&self) -> BTreeMap<&'a str, FieldView<'a>> {
        let mut fields = BTreeMap::<_, FieldView>::new();
        for (name, field) in self.objects.iter().flat_map(|object| &object.fields) {
            let merged = fields.entry(name.as_str()).or_default();
            merged.shapes.push(&field.shape);
            merged.optional |= field.optional;
        }
        for field in fields.values_mut() {
            field.optional |= field.shapes.len() < self.objects.len();
        }
        fields
    }

    /// Returns the shapes of the values under keys that aren't declared.
    pub fn rest(&self) -> Vec<&'a Shape> {
        self.objects.iter().filter_map(|object| object.rest.as_deref()).collect()
    }

    /// Returns a key that is equal for two views of the same objects and arrays, to detect a cycle.
    pub fn identity(&self) -> Vec<usize> {
        let objects = self.objects.iter().map(|object| ptr::from_ref(*object).addr());
        let items = self.items.iter().map(|items| ptr::from_ref(*items).addr() | 1);
        let mut addresses = Vec::from_iter(objects.chain(items));
        addresses.sort_unstable();
        addresses
    }
}
