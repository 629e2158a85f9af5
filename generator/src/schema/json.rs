//! Schemas as JSON: writing the typed model, and reading schemas that the catalogue holds.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{Constants, NamedSchema, Schema};

pub type Object = Map<String, Value>;

impl Schema {
    /// Returns the schema as a tool shows it. References point into `$defs`.
    pub fn to_json(&self, named: &[NamedSchema]) -> Value {
        if self.is_false {
            return false.into();
        }
        let one = |schema: &Self| schema.to_json(named);
        let list =
            |schemas: &[Self]| (!schemas.is_empty()).then(|| schemas.iter().map(one).collect());
        let map = |schemas: &BTreeMap<String, Self>| -> Value {
            schemas.iter().map(|(name, schema)| (name.clone(), one(schema))).collect()
        };
        let text = |text: &Option<String>| text.as_deref().map(Value::from);
        let flag = |is_set: bool| is_set.then_some(Value::Bool(true));

        let types = match self.types.single() {
            Some(only) => Some(only.name().into()),
            None if self.types.is_empty() => None,
            None => Some(self.types.iter().map(super::Type::name).collect()),
        };
        let constants = match &self.constants {
            Some(Constants::Const(value)) => ("const", Some(value.clone())),
            Some(Constants::Enum(values)) => ("enum", Some(values.as_slice().into())),
            None => ("enum", None),
        };
        let required = Vec::from_iter(self.required.difference(&self.omitted).map(String::as_str));
        let dependent_required = (self.dependent_required.iter())
            .map(|(name, others)| (name.clone(), Value::from_iter(others.iter().cloned())));
        let keywords = [
            ("title", text(&self.annotations.title)),
            ("description", text(&self.annotations.description)),
            ("default", self.annotations.default.clone()),
            ("deprecated", flag(self.annotations.deprecated)),
            ("$ref", self.reference.map(|index| format!("#/$defs/{}", named[index].key).into())),
            ("type", types),
            constants,
            ("format", text(&self.format)),
            ("pattern", text(&self.pattern)),
            ("contentEncoding", text(&self.content_encoding)),
            ("contentMediaType", text(&self.content_media_type)),
            ("prefixItems", list(&self.prefix_items)),
            ("items", self.items.as_deref().map(one)),
            ("uniqueItems", flag(self.unique_items)),
            ("properties", self.declares_properties().then(|| map(&self.properties))),
            ("required", (!required.is_empty()).then(|| required.into())),
            ("patternProperties", non_empty(map(&self.pattern_properties))),
            ("additionalProperties", self.additional_properties.as_deref().map(one)),
            ("dependentRequired", non_empty(dependent_required.collect())),
            ("dependentSchemas", non_empty(map(&self.dependent_schemas))),
            ("allOf", list(&self.all_of)),
            ("anyOf", list(&self.any_of)),
            ("oneOf", list(&self.one_of)),
        ];
        let present = keywords.into_iter().filter_map(|(keyword, value)| Some((keyword, value?)));
        let bounds =
            self.bounds.iter().map(|(bound, limit)| (bound.keyword(), limit.clone().into()));
        let applicators = self.applicators.iter().map(|(key, schema)| (key.keyword(), one(schema)));
        present.chain(bounds).chain(applicators).collect()
    }
}

fn non_empty(object: Value) -> Option<Value> {
    object.as_object().is_some_and(|entries| !entries.is_empty()).then_some(object)
}

pub fn is_binary(schema: &Value) -> bool {
    schema["format"] == "binary" && schema["contentEncoding"] == "base64"
}

/// Returns the strings of a keyword such as `type` or `required`.
pub fn strings(keyword: &Value) -> Vec<&str> {
    one_or_many(keyword).iter().filter_map(Value::as_str).collect()
}

pub fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        _ => std::slice::from_ref(value),
    }
}

/// Returns the values of `const` or `enum`.
pub fn constants(schema: &Value) -> Option<&[Value]> {
    let constant = schema.get("const").map(std::slice::from_ref);
    constant.or_else(|| Some(schema.get("enum")?.as_array()?.as_slice()))
}

/// Returns the branches of `oneOf` or `anyOf`.
pub fn branches(schema: &Value) -> Option<&[Value]> {
    Some(schema.get("oneOf").or_else(|| schema.get("anyOf"))?.as_array()?)
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    /// The approximate length as compact JSON.
    pub bytes: usize,
    pub depth: usize,
}

pub fn measure(value: &Value) -> Size {
    let add = |size: Size, (key, inner): (usize, &Value)| {
        let inner = measure(inner);
        Size { bytes: size.bytes + key + inner.bytes + 1, depth: size.depth.max(inner.depth + 1) }
    };
    let empty = Size { bytes: 2, depth: 1 };
    match value {
        Value::Array(items) => items.iter().map(|item| (0, item)).fold(empty, add),
        Value::Object(entries) => {
            entries.iter().map(|(key, entry)| (key.len() + 3, entry)).fold(empty, add)
        }
        Value::String(text) => Size { bytes: text.len() + 2, depth: 0 },
        _ => Size { bytes: 4, depth: 0 },
    }
}
