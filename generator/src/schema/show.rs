//! A schema as a model is shown it: references inlined, and nothing that says nothing.

use serde_json::{Value, json};
use toolmill_runtime::catalogue::each_subschema_mut;

use super::{
    Object, accepts_anything, annotated, is_read_only, measure, reference, strings, unions,
};
use crate::limits;
use crate::model::NamedSchema;

pub struct Shower {
    /// What stands in for a reference to each named schema, and its size in bytes.
    inlined: Vec<(Value, usize)>,
    /// The bytes that inlining may still copy.
    budget: Option<usize>,
}

impl Shower {
    /// Decides which of `named` are inlined and which are shared. `order` has each after those
    /// that it refers to, the recursive ones aside.
    pub fn new(named: &mut [NamedSchema], order: &[usize], budget: usize) -> Self {
        let by_reference = |it: &NamedSchema| (json!({"$ref": format!("#/$defs/{}", it.key)}), 0);
        let mut shower =
            Self { inlined: named.iter().map(by_reference).collect(), budget: Some(budget) };
        for &index in order {
            let shown = shower.show(&named[index].schema);
            let size = measure(&shown);
            let is_huge = size.bytes > limits::INLINED_SCHEMA_BYTES
                || size.depth > limits::INLINED_SCHEMA_DEPTH;
            if named[index].recursive || is_huge {
                named[index].shared = Some(shown);
            } else {
                shower.inlined[index] = (shown, size.bytes);
            }
        }
        shower
    }

    pub fn show(&mut self, schema: &Value) -> Value {
        let mut shown = schema.clone();
        self.inline(&mut shown);
        if let Some(shown) = shown.as_object_mut() {
            shown.remove("title");
        }
        shown
    }

    pub fn is_over_budget(&self) -> bool {
        self.budget.is_none()
    }

    fn inline(&mut self, schema: &mut Value) {
        let brings_default = schema.get("default").is_some();
        if let Some(index) = reference(schema) {
            let (inlined, bytes) = &self.inlined[index];
            self.budget = self.budget.and_then(|budget| budget.checked_sub(*bytes));
            *schema = annotated(self.budget.map_or(json!({}), |_| inlined.clone()), schema);
        } else if let Value::Object(object) = schema {
            drop_read_only(object);
            each_subschema_mut(object).for_each(|inner| self.inline(inner));
            keep_titles_of_branches(object);
            if object.get("additionalProperties").is_some_and(accepts_anything)
                && !object.contains_key("unevaluatedProperties")
            {
                object.remove("additionalProperties");
            }
            if object.get("type").is_some_and(|types| strings(types).contains(&"array")) {
                object.entry("items").or_insert(json!({}));
            }
            if let Some(inner) = unions::beside_null(schema) {
                let mut inner = inner.clone();
                inner.as_object_mut().map(|inner| inner.remove("title"));
                *schema = annotated(unions::or_null(inner), schema);
            }
        }
        if brings_default && !meets_own_default(schema) {
            schema.as_object_mut().map(|schema| schema.remove("default"));
        }
    }
}

fn drop_read_only(schema: &mut Object) {
    let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
    let mut dropped = Vec::new();
    properties.retain(|name, property| {
        dropped.extend(is_read_only(property).then(|| Value::from(name.as_str())));
        !is_read_only(property)
    });
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|name| !dropped.contains(name));
        if required.is_empty() {
            schema.remove("required");
        }
    }
}

/// A title tells the branches of a union apart. Elsewhere it mostly repeats a property's name.
fn keep_titles_of_branches(schema: &mut Object) {
    let unions = ["anyOf", "oneOf"].map(|keyword| schema.remove_entry(keyword));
    each_subschema_mut(schema)
        .filter_map(Value::as_object_mut)
        .for_each(|it| drop(it.remove("title")));
    schema.extend(unions.into_iter().flatten());
}

fn meets_own_default(schema: &Value) -> bool {
    jsonschema::validator_for(schema).is_ok_and(|validator| validator.is_valid(&schema["default"]))
}
