//! A schema whose references can be followed.

use std::ptr;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use toolmill_runtime::catalogue::{attach_shared_schemas, each_subschema_mut};

/// The keywords that no validator acts on.
const ANNOTATIONS: [&str; 7] = [
    "title",
    "description",
    "default",
    "deprecated",
    "format",
    "contentEncoding",
    "contentMediaType",
];

/// A schema, and the document that its references point into.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    pub value: &'a Value,
    root: &'a Value,
}

impl<'a> Schema<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { value, root: value }
    }

    pub fn address(self) -> usize {
        ptr::from_ref(self.value).addr()
    }

    pub fn get(self, key: &str) -> Option<Self> {
        Some(Self { value: self.value.get(key)?, ..self })
    }

    pub fn list(self, keyword: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.value[keyword]
            .as_array()
            .into_iter()
            .flatten()
            .map(move |value| Self { value, ..self })
    }

    pub fn entries(self, keyword: &str) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let entries = self.value[keyword].as_object().into_iter().flatten();
        entries.map(move |(name, value)| (name.as_str(), Self { value, ..self }))
    }

    /// The schemas that a value must meet as well as this one.
    pub fn conjuncts(self) -> impl Iterator<Item = Self> {
        self.target().into_iter().chain(self.list("allOf"))
    }

    pub fn target(self) -> Option<Self> {
        let pointer = percent_decode_str(self.value["$ref"].as_str()?.strip_prefix('#')?);
        Some(Self { value: self.root.pointer(&pointer.decode_utf8_lossy())?, ..self })
    }

    /// The schema of the array's item at `index`.
    pub fn item(self, index: usize) -> Option<Self> {
        self.list("prefixItems").nth(index).or_else(|| self.get("items"))
    }

    pub fn asserts_nothing(self) -> bool {
        let is_annotation = |key: &String| ANNOTATIONS.contains(&key.as_str());
        *self.value == true
            || self.value.as_object().is_some_and(|keywords| keywords.keys().all(is_annotation))
    }

    /// A copy that holds the shared schemas that it refers to, and no annotations.
    pub fn bare(self) -> Value {
        fn strip(schema: &mut Value) {
            if let Value::Object(schema) = schema {
                schema.retain(|key, _| !ANNOTATIONS.contains(&key.as_str()));
                each_subschema_mut(schema).for_each(strip);
            }
        }
        let mut copy = self.value.clone();
        if let Value::Object(copy) = &mut copy {
            attach_shared_schemas(copy, |key| self.root["$defs"].get(key).cloned());
        }
        strip(&mut copy);
        copy
    }
}
