//! An outcome as the content blocks of a tool's result.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock};

use super::Server;
use crate::catalogue::Expose;
use crate::error::CallError;
use crate::invoke::Outcome;
use crate::reply::Content;
use crate::search;
use crate::text::clip;

/// The formats that models can look at.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/// Models take images of up to 5 MB in base64.
const MAX_IMAGE_BYTES: usize = 3_750_000;

impl Server {
    /// Returns the result of a call of `tool`: the reply in one block, and any notes in a second.
    pub(super) fn result_of(
        &self,
        tool: &str,
        result: Result<Outcome, CallError>,
    ) -> CallToolResult {
        let registry = self.0.invoker.registry();
        let budget = registry.get(tool).map_or(registry.main(), |entry| &entry.backend).budget;
        let mut error = match result {
            Ok(outcome) => {
                let structured = self.structured_content(tool, &outcome, budget);
                let mut result = CallToolResult::success(blocks(outcome, budget));
                result.structured_content = structured;
                return result;
            }
            Err(error) => error,
        };
        // A model that found the tool by search may never have seen its schema.
        if let CallError::Arguments(errors) = &mut error
            && self.0.expose != Expose::List
            && let Some(entry) = registry.get(errors.tool).filter(|entry| !entry.is_pinned())
        {
            errors.schema = Some(search::schema_for(errors, entry));
        }
        CallToolResult::error(vec![ContentBlock::text(clip(&error.to_string(), budget))])
    }
}

fn blocks(outcome: Outcome, budget: usize) -> Vec<ContentBlock> {
    let notes = outcome.notes_text(budget / 2);
    let reply = match outcome.content {
        Content::Json(text) | Content::Text(text) => ContentBlock::text(text),
        Content::Empty => ContentBlock::text(format!("{}, with no content.", outcome.status)),
        Content::Binary { media_type, bytes }
            if IMAGE_TYPES.contains(&media_type.as_str()) && bytes.len() <= MAX_IMAGE_BYTES =>
        {
            ContentBlock::image(BASE64_STANDARD.encode(bytes), media_type)
        }
        binary => ContentBlock::text(binary.summary(budget)),
    };
    if notes.is_empty() { vec![reply] } else { vec![reply, ContentBlock::text(notes)] }
}

impl From<CallError> for CallToolResult {
    fn from(error: CallError) -> Self {
        Self::error(vec![ContentBlock::text(error.to_string())])
    }
}
