//! `outputSchema` and `structuredContent`, for the clients that want a result as data.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::Server;
use crate::catalogue::Definition;
use crate::catalogue::shape::RESULT_KEY;
use crate::invoke::{Builder, Outcome};
use crate::reply::Content;

/// The size of an output schema, as the tokens that its fields take in a rendered shape.
const SCHEMA_TOKENS: usize = 400;
/// Some clients show a model the structured content alone, so it must hold the notes too.
const NOTES_KEY: &str = "toolmill:notes";

impl Builder {
    /// Lists each tool whose reply is described with an `outputSchema`, and adds
    /// `structuredContent` to results. This setting holds for merged APIs too.
    pub fn structured_output(mut self, is_on: bool) -> Self {
        self.catalogue.replies.structured = is_on;
        self
    }
}

impl Server {
    /// Returns the `outputSchema` to list a tool with, if it has one.
    pub(super) fn output_schema(&self, tool: &Definition) -> Option<Arc<Map<String, Value>>> {
        let registry = self.is_structured().then(|| self.0.invoker.registry())?;
        let backend = &registry.get(&tool.name)?.backend;
        let shape = backend.catalogue.replies.returned_shape(tool, backend.shapes())?;
        Some(Arc::new(shape.output_schema(backend.shapes(), SCHEMA_TOKENS)))
    }

    /// Returns the `structuredContent` of a successful call: an object as it is, and any other
    /// reply under [`RESULT_KEY`]. A tool with an output schema must have one, whatever it returned.
    pub(super) fn structured_content(
        &self,
        tool: &str,
        outcome: &Outcome,
        budget: usize,
    ) -> Option<Value> {
        let entry = self.is_structured().then(|| self.0.invoker.registry().get(tool))??;
        let reply = match &outcome.content {
            // JSON that a `Value` can't hold, such as `1e400`, stays text.
            Content::Json(text) => text.parse().unwrap_or_else(|_| text.as_str().into()),
            _ if entry.checker().definition.reply.shape.is_none() => return None,
            Content::Empty => Value::Null,
            Content::Text(text) => text.as_str().into(),
            binary @ Content::Binary { .. } => binary.summary(budget).to_string().into(),
        };
        let mut object = match reply {
            Value::Object(object) => object,
            other => Map::from_iter([(RESULT_KEY.to_owned(), other)]),
        };
        let notes = outcome.notes_text(budget / 2);
        if !notes.is_empty() {
            object.insert(NOTES_KEY.to_owned(), notes.into());
        }
        Some(object.into())
    }

    fn is_structured(&self) -> bool {
        self.0.invoker.registry().main().catalogue.replies.structured
    }
}
