//! A view of a value through every schema that may describe it.

use std::collections::BTreeMap;

use serde_json::Value;
use toolmill_runtime::path::{Path, Step, after_key};

use super::{Bound, NamedSchema, Schema, Type};

/// The schemas of one value, with references followed and `allOf`, `anyOf` and `oneOf` opened.
/// It has whatever any branch has.
#[derive(Clone)]
pub struct Resolved<'a> {
    parts: Vec<&'a Schema>,
    /// How many of `parts` the view was made from. The rest were found in those.
    given: usize,
    named: &'a [NamedSchema],
}

impl<'a> Resolved<'a> {
    pub fn new(schemas: impl IntoIterator<Item = &'a Schema>, named: &'a [NamedSchema]) -> Self {
        let mut parts = Vec::from_iter(schemas);
        let given = parts.len();
        let mut entered = Vec::new();
        let mut next = 0;
        while let Some(&schema) = parts.get(next) {
            if let Some(index) = schema.reference.filter(|index| !entered.contains(index)) {
                entered.push(index);
                parts.push(&named[index].schema);
            }
            parts.extend(schema.all_of.iter().chain(&schema.any_of).chain(&schema.one_of));
            next += 1;
        }
        Self { parts, given, named }
    }

    /// Returns one schema for the value: the one that describes it, or a union of several.
    pub fn to_schema(&self) -> Schema {
        match self.parts[..self.given] {
            [only] => only.clone(),
            ref several => {
                Schema { any_of: several.iter().copied().cloned().collect(), ..Schema::default() }
            }
        }
    }

    /// Returns the declared field that `path` leads to through objects.
    pub fn field_at(&self, path: &Path) -> Option<Self> {
        path.keys().try_fold(self.clone(), |value, key| value.fields().remove(key))
    }

    pub fn fields(&self) -> BTreeMap<&'a str, Self> {
        let mut fields: BTreeMap<&str, Vec<&Schema>> = BTreeMap::new();
        for (name, schema) in self.parts.iter().flat_map(|part| part.fields()) {
            fields.entry(name).or_default().push(schema);
        }
        fields.into_iter().map(|(name, schemas)| (name, Self::new(schemas, self.named))).collect()
    }

    pub fn field_names(&self) -> impl Iterator<Item = &'a str> {
        self.parts.iter().flat_map(|part| part.fields()).map(|(name, _)| name.as_str())
    }

    pub fn has_fields(&self) -> bool {
        self.field_names().next().is_some()
    }

    /// Returns the items, if the value may be an array.
    pub fn items(&self) -> Option<Self> {
        let items = Vec::from_iter(self.parts.iter().filter_map(|part| part.items.as_deref()));
        (!items.is_empty() || self.may_be(Type::Array)).then(|| Self::new(items, self.named))
    }

    /// Returns the value, or for an array its innermost items.
    pub fn through_arrays(&self) -> Self {
        // An array may be its own item.
        const DEEPEST: usize = 4;
        let inner = |value: &Self| value.items().filter(|_| !value.has_fields());
        let levels = std::iter::successors(Some(self.clone()), inner);
        levels.take(DEEPEST).last().unwrap_or_else(|| self.clone())
    }

    /// Whether the value may be an object with keys that aren't declared.
    pub fn is_map(&self) -> bool {
        self.map_values().is_some()
    }

    /// Returns the values under keys that aren't declared, if the spec expects such keys.
    pub fn map_values(&self) -> Option<Self> {
        let values = self.parts.iter().flat_map(|part| {
            part.pattern_properties.values().chain(part.additional_properties.as_deref())
        });
        let values = Vec::from_iter(values.filter(|schema| !schema.is_false));
        let is_free_form = self.may_be(Type::Object)
            && !self.has_fields()
            && !self.parts.iter().any(|part| part.is_closed());
        (!values.is_empty() || is_free_form).then(|| Self::new(values, self.named))
    }

    /// Whether `steps` lead to a declared field, or to where the spec leaves fields open.
    pub fn may_have(&self, steps: &[Step]) -> bool {
        let is_in = |(key, field): (&&str, &Self)| {
            after_key(steps, key).is_some_and(|rest| field.may_have(rest))
        };
        steps.is_empty() || self.is_open_at(steps) || self.fields().iter().any(is_in)
    }

    /// Whether `steps` may lead to a field that the spec doesn't declare.
    pub fn is_open_at(&self, steps: &[Step]) -> bool {
        let value = self.through_arrays();
        let is_open = value.is_map()
            || (!value.has_fields() && value.parts.iter().all(|part| part.types.is_empty()));
        match steps {
            [] => false,
            [Step::Slice(_), rest @ ..] => value.is_open_at(rest),
            _ => {
                let fields = value.fields();
                let mut entered = fields
                    .iter()
                    .filter_map(|(key, field)| Some((field, after_key(steps, key)?)))
                    .peekable();
                (is_open && entered.peek().is_none())
                    || entered.any(|(field, rest)| field.is_open_at(rest))
            }
        }
    }

    /// Returns the names that the spec gives its schemas.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        let indices = self.parts.iter().filter_map(|part| part.reference);
        indices.map(|index| self.named[index].name.as_str())
    }

    /// Returns each schema that describes an object, with a view of it alone.
    pub fn objects(&self) -> impl Iterator<Item = (&'a Schema, Self)> {
        let views = self
            .parts
            .iter()
            .map(|&part| (part, Self { parts: vec![part], given: 1, named: self.named }));
        views.filter(|(part, view)| {
            view.has_fields() || (view.is_map() && part.branches().is_empty())
        })
    }

    pub fn may_be(&self, ty: Type) -> bool {
        self.parts.iter().any(|part| part.types.contains(ty))
    }

    pub fn has_format(&self, formats: &[&str]) -> bool {
        self.parts
            .iter()
            .any(|part| part.format.as_deref().is_some_and(|own| formats.contains(&own)))
    }

    /// Returns the outermost description, or else empty text.
    pub fn description(&self) -> &'a str {
        let found = self.parts.iter().find_map(|part| part.annotations.description.as_deref());
        found.unwrap_or_default()
    }

    pub fn default(&self) -> Option<&'a Value> {
        self.parts.iter().find_map(|part| part.annotations.default.as_ref())
    }

    pub fn examples(&self) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().flat_map(|part| &part.annotations.examples)
    }

    pub fn bound(&self, bound: Bound) -> Option<f64> {
        self.parts.iter().find_map(|part| part.bounds.get(&bound)?.as_f64())
    }

    pub fn is_deprecated(&self) -> bool {
        self.parts.iter().any(|part| part.annotations.deprecated)
    }

    pub fn is_write_only(&self) -> bool {
        self.parts.iter().any(|part| part.annotations.write_only)
    }

    /// Whether the value may be a string other than one of some constants.
    pub fn may_be_free_text(&self) -> bool {
        let is_untyped = |part: &&Schema| part.types.is_empty() && part.constants.is_none();
        let is_text =
            |part: &&Schema| part.types.contains(Type::String) && part.constants.is_none();
        self.parts.iter().any(is_text)
            || (self.parts.iter().all(is_untyped) && !self.has_fields() && self.items().is_none())
    }
}
