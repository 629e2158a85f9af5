//! What a client is shown: the instructions and the tool list.

use std::sync::Arc;

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Value, json};

use super::{Entry, Server};
use crate::catalogue::{Definition, Effect, Expose};
use crate::reply::Fields;
use crate::search::BuiltIn;

impl Server {
    pub(crate) fn instructions(&self) -> String {
        let catalogues = self.0.registry.backends.iter().map(|backend| &backend.catalogue);
        let own = catalogues.filter_map(|catalogue| catalogue.instructions.as_deref());
        // Said once here, it needs no description in each tool.
        let fields = "reply_fields keeps only the named dotted paths of a reply, through arrays.";
        own.chain([fields]).collect::<Vec<_>>().join("\n\n")
    }

    pub(super) fn listing(&self) -> &[Tool] {
        self.0.listing.get_or_init(|| {
            let is_listed = |entry: &&Entry| match self.0.expose {
                Expose::List => true,
                Expose::Search => entry.is_pinned() && BuiltIn::named(entry.name()).is_none(),
            };
            let entries = self.0.registry.enabled().filter(is_listed);
            let tools = entries.map(|entry| listed(with_reply_fields(entry.definition())));
            tools.chain(BuiltIn::listing(self)).collect()
        })
    }
}

fn with_reply_fields(mut definition: Definition) -> Definition {
    let properties = definition.input_schema.entry("properties").or_insert_with(|| json!({}));
    if let (Effect::Read, Value::Object(properties)) = (definition.effect, properties) {
        properties.entry(Fields::ARGUMENT).or_insert_with(Fields::schema);
    }
    definition
}

/// A definition as MCP has it.
pub fn listed(definition: Definition) -> Tool {
    let Definition { name, title, description, annotations: hints, input_schema, .. } = definition;
    let mut tool = Tool::new(name, description, Arc::new(input_schema));
    tool.title = title;
    tool.with_annotations(ToolAnnotations::from_raw(
        None,
        hints.read_only_hint,
        hints.destructive_hint,
        hints.idempotent_hint,
        hints.open_world_hint,
    ))
}
