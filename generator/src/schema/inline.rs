//! Prepares a schema for a model to read: inlines references and drops keywords that add nothing.

use super::{Applicator, NamedSchema, Schema, Type, measure};
use crate::limits;

pub struct Inliner<'a> {
    named: &'a mut [NamedSchema],
    /// For each named schema that is inlined, its replacement and the size of that in bytes.
    inlined: Vec<Option<(Schema, usize)>>,
    /// The bytes that inlining may still copy.
    budget: Option<usize>,
}

impl<'a> Inliner<'a> {
    /// Decides which of `named` are inlined and which are shared. `order` has each after those
    /// that it refers to, the recursive ones aside.
    pub fn new(named: &'a mut [NamedSchema], order: &[usize], budget: usize) -> Self {
        let mut inliner = Self { inlined: vec![None; named.len()], named, budget: Some(budget) };
        for &index in order {
            let schema = inliner.inline(inliner.named[index].schema.clone());
            let json = schema.to_json(inliner.named);
            let size = measure(&json);
            let is_huge = size.bytes > limits::INLINED_SCHEMA_BYTES
                || size.depth > limits::INLINED_SCHEMA_DEPTH;
            if inliner.named[index].recursive || is_huge {
                inliner.named[index].shared = Some(json);
            } else {
                inliner.inlined[index] = Some((schema, size.bytes));
            }
        }
        inliner
    }

    /// Returns `schema` with no references but those to shared schemas.
    pub fn inline(&mut self, mut schema: Schema) -> Schema {
        self.inline_in_place(&mut schema);
        schema.annotations.title = None;
        schema
    }

    /// Returns `schema`, inlined, as JSON.
    pub fn inline_to_json(&mut self, schema: &Schema) -> serde_json::Value {
        self.inline(schema.clone()).to_json(self.named)
    }

    pub fn is_over_budget(&self) -> bool {
        self.budget.is_none()
    }

    fn inline_in_place(&mut self, schema: &mut Schema) {
        let has_own_default = schema.annotations.default.is_some();
        match schema.reference.map(|index| &self.inlined[index]) {
            Some(Some((inlined, bytes))) => {
                self.budget = self.budget.and_then(|budget| budget.checked_sub(*bytes));
                let target = self.budget.map(|_| inlined.clone()).unwrap_or_default();
                *schema = target.annotated(&schema.annotations);
            }
            Some(None) => {}
            None => {
                for subschema in schema.subschemas_mut() {
                    self.inline_in_place(subschema);
                }
                tidy(schema);
            }
        }
        if has_own_default && !self.accepts_own_default(schema) {
            schema.annotations.default = None;
        }
    }

    fn accepts_own_default(&self, schema: &Schema) -> bool {
        let json = schema.to_json(self.named);
        jsonschema::validator_for(&json).is_ok_and(|validator| validator.is_valid(&json["default"]))
    }
}

fn tidy(schema: &mut Schema) {
    // A title tells the branches of a union apart. Elsewhere it mostly repeats a property's name.
    let any_of = std::mem::take(&mut schema.any_of);
    let one_of = std::mem::take(&mut schema.one_of);
    for subschema in schema.subschemas_mut() {
        subschema.annotations.title = None;
    }
    schema.any_of = any_of;
    schema.one_of = one_of;

    if !schema.applicators.contains_key(&Applicator::UnevaluatedProperties) {
        schema.additional_properties.take_if(|others| others.accepts_anything());
    }
    if schema.types.contains(Type::Array) {
        schema.items.get_or_insert_default();
    }
    if is_standard_base64(schema) {
        schema.content_encoding = Some("base64".to_owned());
    }
    if let Some(other) = schema.beside_null() {
        let mut other = other.clone();
        other.annotations.title = None;
        *schema = other.or_null().annotated(&schema.annotations);
    }
}

/// Returns whether a string is base64 in any dialect's spelling. The runtime looks for only one.
fn is_standard_base64(schema: &Schema) -> bool {
    if let Some(encoding) = &schema.content_encoding {
        return encoding.eq_ignore_ascii_case("base64");
    }
    // `format: byte` also stands on fields of the other alphabet, and only their text says so.
    let is_url_safe = |description: &str| {
        let letters = description.to_lowercase().replace(['-', ' ', '_'], "");
        ["base64url", "urlsafe", "websafe"].iter().any(|word| letters.contains(word))
    };
    schema.types.contains(Type::String)
        && matches!(schema.format.as_deref(), Some("byte" | "base64"))
        && schema.constants.is_none()
        && !schema.annotations.description.as_deref().is_some_and(is_url_safe)
}
