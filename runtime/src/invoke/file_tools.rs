//! The tools behind a script's `files.read`, `files.write` and `files.list`. As calls, they are
//! logged and rehearsed like any other. Their names hold a dot, so no client is shown them.

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use serde_json::json;

use super::{Call, Handler, Metadata, Outcome};
use crate::catalogue::{Definition, Effect};
use crate::error::CallError;
use crate::files::no_folder;
use crate::reply::Content;
use crate::text::clip;

/// The largest file that a script reads into memory.
const MAX_READ_BYTES: usize = 32 << 20;

#[derive(Clone, Copy)]
pub enum FileTool {
    Read,
    /// It returns its content, which `save_to` then writes.
    Write,
    List,
}

impl Handler for FileTool {
    fn metadata(&self) -> Metadata<'_> {
        let name = match self {
            Self::Read => "files.read",
            Self::Write => "files.write",
            Self::List => "files.list",
        };
        Metadata { name, effect: Effect::Read, toolsets: &[] }
    }

    fn definition(&self) -> Definition {
        let argument = if matches!(self, Self::Write) { "content" } else { "path" };
        Definition::built_in("", json!({argument: {"type": "string"}}), &[argument])
    }

    fn run<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Outcome, CallError>> {
        let content = self.content(call).map_err(|problem| {
            let path = clip(call.arguments["path"].as_str().unwrap_or_default(), 200);
            CallError::new(format!("`{}` failed on `{path}`: {problem}.", self.metadata().name))
        });
        ready(content.map(|content| Outcome { content, ..Outcome::default() })).boxed()
    }
}

impl FileTool {
    fn content(self, call: &Call<'_>) -> Result<Content, String> {
        let files = call.invoker.files().ok_or(no_folder())?;
        let text = |name| call.arguments[name].as_str().unwrap_or_default();
        let binary =
            |bytes: Vec<u8>| Content::Binary { media_type: String::new(), bytes: bytes.into() };
        Ok(match self {
            Self::Read => {
                let bytes =
                    files.read(text("path"), MAX_READ_BYTES).map_err(|error| error.to_string())?;
                let bytes = bytes.ok_or_else(|| {
                    format!("it has over {} MiB; pass it on as `file:PATH`", MAX_READ_BYTES >> 20)
                })?;
                String::from_utf8(bytes)
                    .map_or_else(|error| binary(error.into_bytes()), Content::Text)
            }
            Self::Write => {
                binary(BASE64_STANDARD.decode(text("content")).map_err(|error| error.to_string())?)
            }
            Self::List => Content::Json(
                json!(files.list(text("path")).map_err(|error| error.to_string())?).to_string(),
            ),
        })
    }
}
