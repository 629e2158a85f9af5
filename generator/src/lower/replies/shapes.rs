//! Reduces the schemas of replies to the shapes that the catalogue stores.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use toolmill_runtime::catalogue::shape::{Field, NamedShapes, Object, Shape};

use crate::schema::{NamedSchema, Schema, Type};

pub struct Shaper<'a> {
    named: &'a [NamedSchema],
    /// The named schemas that are referred to and may not have a shape yet.
    pending: BTreeSet<usize>,
}

impl<'a> Shaper<'a> {
    pub fn new(named: &'a [NamedSchema]) -> Self {
        Self { named, pending: BTreeSet::new() }
    }

    /// Returns the shapes of the named schemas that are referred to.
    pub fn finish(mut self) -> NamedShapes {
        let mut shapes = BTreeMap::new();
        while let Some(index) = self.pending.pop_first() {
            let NamedSchema { key, schema, .. } = &self.named[index];
            shapes.entry(key.clone()).or_insert_with(|| self.shape(schema));
        }
        shapes.into_iter().collect()
    }

    pub fn shape(&mut self, schema: &Schema) -> Shape {
        if schema.is_false {
            return Shape::union([]);
        }
        if let Some(index) = schema.reference {
            return self.reference(index);
        }
        let is_scalar = |value: &Value| !value.is_array() && !value.is_object();
        if let Some(values) = schema.constants().filter(|values| values.iter().all(is_scalar)) {
            return Shape::union(values.iter().map(|value| match value {
                Value::Null => Shape::Null,
                other => Shape::Literal(other.clone()),
            }));
        }

        // A shape has no intersection, so what couldn't be merged counts as an alternative.
        let parts = schema.branches().iter().chain(&schema.all_of);
        let parts = Vec::from_iter(parts.filter(|part| describes_more(part, schema)));
        let parts_say_all = !parts.is_empty()
            && schema.items.is_none()
            && parts.iter().all(|part| part.resolve(self.named).declares_fields_of(schema));
        let mut shapes = Vec::from_iter(parts.into_iter().map(|part| self.shape(part)));
        for ty in schema.types.iter().filter(|ty| !parts_say_all || *ty == Type::Null) {
            shapes.push(self.of_type(schema, ty));
        }
        if shapes.is_empty() { Shape::Any } else { Shape::union(shapes) }
    }

    /// A name for a plain scalar would only cost a reader a look-up.
    fn reference(&mut self, index: usize) -> Shape {
        let target = self.named[index].schema.resolve(self.named);
        let is_plain_scalar = target.constants.is_none()
            && target.subschemas().next().is_none()
            && !target.types.contains(Type::Object);
        if is_plain_scalar {
            return self.shape(target);
        }
        self.pending.insert(index);
        Shape::Named(self.named[index].key.clone())
    }

    fn of_type(&mut self, schema: &Schema, ty: Type) -> Shape {
        match ty {
            Type::Null => Shape::Null,
            Type::Boolean => Shape::Boolean,
            Type::Integer => Shape::Integer,
            Type::Number => Shape::Number,
            Type::String => Shape::String,
            Type::Array => {
                let items = schema.prefix_items.iter().chain(schema.items.as_deref());
                Shape::array(self.union_of(items).unwrap_or_default())
            }
            Type::Object => {
                let fields = BTreeMap::from_iter(schema.fields().map(|(name, field)| {
                    let optional = !schema.required.contains(name);
                    (name.clone(), Field { shape: self.shape(field), optional })
                }));
                let others = schema.additional_properties.as_deref();
                let mut rest = self.union_of(schema.pattern_properties.values().chain(others));
                if fields.is_empty() && !schema.is_closed() {
                    rest.get_or_insert(Shape::Any);
                }
                Shape::Object(Object { fields, rest: rest.map(Box::new) })
            }
        }
    }

    /// Returns the union of those of `schemas` that accept anything at all.
    fn union_of<'s>(&mut self, schemas: impl Iterator<Item = &'s Schema>) -> Option<Shape> {
        let possible = schemas.filter(|schema| !schema.is_false);
        let shapes = Vec::from_iter(possible.map(|schema| self.shape(schema)));
        (!shapes.is_empty()).then(|| Shape::union(shapes))
    }
}

/// Returns whether a branch or `allOf` member adds to the shape of `outer`, and doesn't only
/// constrain it.
fn describes_more(part: &Schema, outer: &Schema) -> bool {
    let is_outer_bare = outer.properties.is_empty() && outer.items.is_none();
    part.reference.is_some()
        || part.constants.is_some()
        || part.subschemas().next().is_some()
        || (is_outer_bare && (outer.types.is_empty() || !part.types.is_empty()))
}
