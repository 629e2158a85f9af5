//! A shape as MCP's `outputSchema`.
//!
//! Clients fail a call whose `structuredContent` breaks the schema, and a good reply may hold a
//! mark in place of any value, lack any field, or break its spec. So the schema asserts only that
//! the root is an object. Each value's type is in its `description`.

use serde_json::{Map, Value, json};

use super::fold::Folded;
use super::{NamedShapes, Shape};

/// The key under which `structuredContent` holds a reply that is no object.
pub const RESULT_KEY: &str = "result";

impl Shape {
    /// Returns a JSON Schema that every object meets, and that names the fields which
    /// [`Shape::render`] shows in `tokens`. What is no object stands under [`RESULT_KEY`].
    pub fn output_schema(&self, names: &NamedShapes, tokens: usize) -> Map<String, Value> {
        let folded = Folded::new(self, names, tokens);
        let root = &folded.nodes[0];
        let mut properties = folded.properties(0);
        if !root.is_object || root.items.is_some() {
            properties.insert(RESULT_KEY.to_owned(), folded.schema(0));
        }
        let entries = [("type", json!("object")), ("properties", properties.into())];
        entries.into_iter().map(|(keyword, value)| (keyword.to_owned(), value)).collect()
    }
}

impl Folded<'_> {
    fn schema(&self, index: usize) -> Value {
        let node = &self.nodes[index];
        let kinds = [node.is_object.then_some("object"), node.items.map(|_| "array")];
        let kinds = kinds.into_iter().flatten().chain(node.scalars.iter().map(String::as_str));
        let mut schema = json!({"description": Vec::from_iter(kinds).join("|")});
        if let Some(items) = node.items {
            schema["items"] = self.schema(items);
        }
        let properties = self.properties(index);
        if !properties.is_empty() {
            schema["properties"] = properties.into();
        }
        if let Some(rest) =
            node.fields.last().filter(|entry| entry.name.is_none()).and_then(|entry| entry.node)
        {
            schema["additionalProperties"] = self.schema(rest);
        }
        schema
    }

    fn properties(&self, index: usize) -> Map<String, Value> {
        let fields = self.nodes[index].fields.iter();
        fields
            .filter_map(|entry| Some((entry.name?.to_owned(), self.schema(entry.node?))))
            .collect()
    }
}
