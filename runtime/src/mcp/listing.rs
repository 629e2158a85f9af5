//! What a client is shown: the instructions and the tool list.

use std::borrow::Cow;
use std::sync::Arc;

use rmcp::model::{Tool, ToolAnnotations};

use super::Server;
use crate::catalogue::{Definition, Expose, make_portable};
use crate::invoke::{Destination, Entry, Kind, View};
use crate::search;
use crate::upstream::Caller;

/// Said once here, these need no description in each tool.
const ABOUT_REPLIES: &str = "reply_fields keeps only the named dotted paths of a reply, through \
    arrays. reply_items fetches pages until it has that many items. A list is complete unless a \
    Next: line gives the next call's arguments.";

const ABOUT_BYTES: &str = "A base64 argument also takes text:TEXT.";
const ABOUT_FILES: &str = "A bytes or base64 argument also takes text:TEXT or file:PATH, and any \
    call takes save_to: PATH. Paths are relative to this server's folder.";
const ABOUT_FILES_IN_SCRIPTS: &str =
    "Scripts also have files.read(path), files.write(path, data) and files.list().";

impl Server {
    pub(super) fn instructions(&self) -> String {
        let backends = self.0.invoker.registry().backends.iter();
        let own = backends.filter_map(|backend| backend.catalogue.instructions.as_deref());
        // A script gets replies whole, so in code mode only listed tools have these arguments.
        let has_replies = self.0.expose != Expose::Code
            || self.0.invoker.registry().enabled().any(Entry::is_pinned);
        let mut parts: Vec<_> = own.chain(self.0.delegated.instructions.as_deref()).collect();
        if has_replies {
            parts.push(ABOUT_REPLIES);
        }
        parts.push(if self.0.invoker.files().is_some() { ABOUT_FILES } else { ABOUT_BYTES });
        if self.0.invoker.files().is_some() && self.0.expose == Expose::Code {
            parts.push(ABOUT_FILES_IN_SCRIPTS);
        }
        parts.join("\n\n")
    }

    /// Returns the tools that this caller is shown.
    pub(crate) fn listing(&self, caller: &Caller) -> Cow<'_, [Tool]> {
        if self.varies_by_caller() {
            return self.list_for(caller).into();
        }
        self.0.listing.get_or_init(|| self.list_for(caller)).into()
    }

    /// Returns whether callers may differ in the tools that they see.
    pub(crate) fn varies_by_caller(&self) -> bool {
        self.0.invoker.registry().varies_by_caller()
    }

    fn list_for(&self, caller: &Caller) -> Vec<Tool> {
        let registry = self.0.invoker.registry();
        let is_listed = |entry: &&Entry| self.0.expose == Expose::List || entry.is_pinned();
        let api_tools = registry.enabled_for(caller).filter(is_listed).map(|entry| {
            let mut definition = entry.definition();
            View::declare_in(&mut definition);
            // Some clients decide from these hints alone whether to ask their user.
            if entry.may_destroy(&definition) {
                definition.annotations.read_only_hint = Some(false);
                definition.annotations.destructive_hint = Some(true);
            }
            definition
        });
        let own = registry.built_in_tools().iter();
        let own = own.filter(|entry| {
            matches!(entry.kind, Kind::BuiltIn(_))
                && !entry.name().contains('.')
                && entry.off().is_none()
                && entry.is_visible_to(caller)
        });
        let own = search::listing(
            registry,
            caller,
            own.map(Entry::definition).collect(),
            &self.instructions(),
        );
        let finish = |mut definition: Definition| {
            let can_save = registry.get(&definition.name).is_some_and(Entry::can_save);
            if can_save && self.0.invoker.files().is_some() {
                Destination::declare_in(&mut definition);
            }
            let output_schema = self.output_schema(&definition);
            let mut tool = listed(definition);
            tool.output_schema = output_schema;
            tool
        };
        api_tools.chain(own).map(finish).collect()
    }
}

/// Returns a definition as MCP has it.
fn listed(definition: Definition) -> Tool {
    let Definition { name, title, description, annotations: hints, mut input_schema, .. } =
        definition;
    make_portable(&mut input_schema);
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
