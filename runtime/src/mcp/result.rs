//! An outcome as the content blocks of a tool's result.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};

use super::Server;
use crate::catalogue::Expose;
use crate::error::CallError;
use crate::invoke::Outcome;
use crate::reply::Content;
use crate::text::clip;
use crate::{advice, search};

/// The formats that models can look at.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/// Models take images of up to 5 MB in base64.
const MAX_IMAGE_BYTES: usize = 3_750_000;

/// Some clients hand an attachment to the model as base64, at about a token for every two bytes.
const MAX_ATTACHED_BYTES: usize = 256 << 10;

impl Server {
    /// Does what [`call_tool`](Self::call_tool) does, and saves the reply as the new file `path`.
    #[cfg(feature = "cli")]
    pub(crate) async fn call_tool_to_file(
        &self,
        name: &str,
        arguments: crate::invoke::Arguments,
        path: &std::path::Path,
    ) -> CallToolResult {
        use crate::invoke::{Consent, Context, Destination};

        let mut context = Context::for_model(Default::default(), Consent::Unavailable);
        let result = match Destination::anywhere(path) {
            Ok(output) => {
                context.output = Some(output);
                self.0.invoker.invoke(name, arguments, &context).await
            }
            Err(error) => {
                Err(CallError::new(format!("{} can't be created: {error}.", path.display())))
            }
        };
        self.result_of(name, result)
    }

    /// Returns whether calls can read and write files.
    #[cfg(feature = "mount")]
    pub(crate) fn has_folder(&self) -> bool {
        self.0.invoker.files().is_some()
    }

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
                let mut result = CallToolResult::success(blocks(
                    outcome,
                    budget,
                    self.0.invoker.files().is_some(),
                ));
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

fn blocks(outcome: Outcome, budget: usize, has_folder: bool) -> Vec<ContentBlock> {
    let notes = outcome.notes_text(budget / 2);
    let mut blocks = match outcome.content {
        Content::Json(text) | Content::Text(text) => vec![ContentBlock::text(text)],
        Content::Empty if !outcome.attachments.is_empty() => Vec::new(),
        Content::Empty => vec![ContentBlock::text(format!("{}, with no content.", outcome.status))],
        Content::Binary { media_type, bytes } => binary_blocks(media_type, &bytes, has_folder),
    };
    blocks.extend(outcome.attachments.into_iter().flat_map(serde_json::from_value));
    if !notes.is_empty() {
        blocks.push(ContentBlock::text(notes));
    }
    blocks
}

/// Returns an image as an image. Other bytes get a description, and go along with it if they are
/// few and there is no folder to save them in.
fn binary_blocks(mut media_type: String, bytes: &[u8], has_folder: bool) -> Vec<ContentBlock> {
    let data = || BASE64_STANDARD.encode(bytes);
    if IMAGE_TYPES.contains(&media_type.as_str()) && bytes.len() <= MAX_IMAGE_BYTES {
        return vec![ContentBlock::image(data(), media_type)];
    }
    if media_type.is_empty() {
        media_type = "application/octet-stream".to_owned();
    }
    let about = format!("Binary content ({}, {} bytes)", clip(&media_type, 100), bytes.len());
    let text = |rest: &str| ContentBlock::text(format!("{about}{rest}"));
    if has_folder {
        vec![text(", which is not shown. `save_to` saves such a reply as a file.")]
    } else if bytes.len() > MAX_ATTACHED_BYTES {
        vec![text(advice::either(
            ", which is too large to attach. `save_to` saves it as a file if the server is started \
             with `--files DIR`, and so does the server's command `call --output FILE`.",
            ", which is too large to attach.",
        ))]
    } else if media_type.starts_with("audio/") {
        vec![text(", attached."), ContentBlock::audio(data(), media_type)]
    } else {
        let resource =
            ResourceContents::blob(data(), "toolmill://reply").with_mime_type(media_type);
        vec![text(", attached."), ContentBlock::resource(resource)]
    }
}

impl From<CallError> for CallToolResult {
    fn from(error: CallError) -> Self {
        Self::error(vec![ContentBlock::text(error.to_string())])
    }
}
