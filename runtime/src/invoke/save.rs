//! `save_to`: a reply that goes to a file and not to the model.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use http::HeaderMap;
use http::header::CONTENT_TYPE;
use http::response::Parts;
use serde_json::{Value, json};
use web_time::{Duration, Instant};

use super::conceal::Concealer;
use super::{Arguments, Call, Entry, Outcome, response};
use crate::catalogue::{Definition, Effect};
use crate::error::{ArgumentError, ArgumentErrors, CallError};
use crate::files::{Files, NewFile, no_folder};
use crate::media::Syntax;
use crate::reply::{self, Content};
use crate::text::clip;
use crate::upstream::ReplyBody;

/// The largest reply in which secrets are looked for, since that takes all of it in memory.
const MAX_SEARCHED_BYTES: usize = 16 << 20;
pub(super) const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

/// Where a reply is saved.
#[derive(Clone)]
pub struct Destination {
    pub files: Arc<dyn Files>,
    pub path: String,
}

impl Destination {
    pub const ARGUMENT: &str = "save_to";

    /// Returns the destination that the user of a command line names, which no folder confines.
    #[cfg(feature = "cli")]
    pub fn anywhere(path: &std::path::Path) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        let files = crate::files::Folder::new(path.parent().unwrap_or(&path))?;
        let path = path.to_string_lossy().into_owned();
        files.check_new(&path)?;
        Ok(Self { files: Arc::new(files), path })
    }

    /// Adds `save_to` to a tool's schema.
    pub fn declare_in(definition: &mut Definition) {
        if let Some(Value::Object(properties)) = definition.input_schema.get_mut("properties") {
            properties.entry(Self::ARGUMENT).or_insert_with(|| json!({"type": "string"}));
        }
    }

    /// Takes `save_to` out of a call's arguments, unless the tool has its own of that name.
    pub(super) fn take_from(
        arguments: &mut Arguments,
        entry: &Entry,
        files: Option<&Arc<dyn Files>>,
    ) -> Result<Option<Self>, ArgumentErrors> {
        let given =
            (!entry.checker().declares(Self::ARGUMENT)).then(|| arguments.remove(Self::ARGUMENT));
        let error = |problem: &str| {
            let message = format!("`{}` can't be used: {problem}.", Self::ARGUMENT);
            ArgumentErrors::new(entry.name(), vec![ArgumentError::at(Self::ARGUMENT, message)])
        };
        let path = match given.flatten() {
            None | Some(Value::Null) => return Ok(None),
            Some(Value::String(path)) if path.is_empty() => return Ok(None),
            Some(Value::String(path)) => path.strip_prefix("file:").unwrap_or(&path).to_owned(),
            Some(_) => return Err(error("it takes a path")),
        };
        let files = files.ok_or_else(|| error(no_folder()))?.clone();
        files.check_new(&path).map_err(|problem| error(&problem.to_string()))?;
        Ok(Some(Self { files, path }))
    }
}

/// A file that a call's reply is being written to.
pub(super) struct Saving<'a> {
    call: &'a Call<'a>,
    path: &'a str,
    file: Box<dyn NewFile>,
    bytes: u64,
}

impl<'a> Saving<'a> {
    /// Creates the file. That is done before the request goes out, which may not be repeatable.
    pub fn start(call: &'a Call<'a>, to: &'a Destination) -> Result<Self, CallError> {
        let file = to.files.create(&to.path).map_err(|error| {
            CallError::new(format!(
                "`{}` can't be created: {error}. Nothing was sent.",
                clip(&to.path, 200)
            ))
        })?;
        Ok(Self { call, path: &to.path, file, bytes: 0 })
    }

    /// Writes a reply as it arrives. One that may hold secrets is saved with them hidden.
    pub async fn stream(
        mut self,
        mut head: Parts,
        mut body: Box<ReplyBody>,
    ) -> Result<Outcome, CallError> {
        let hidden = self.call.entry.hidden_fields();
        let has_paths = !hidden.redacted.is_empty()
            || !hidden.sealed.is_empty()
            || !self.call.secrets.is_empty();
        let mut start = body.chunk().await?.map_or_else(Vec::new, Vec::from);
        let is_text = reply::syntax_of(&head.headers) != Syntax::Other
            || (has_paths
                && !matches!(
                    Content::decode(&head.headers, &start[..start.len().min(512)].to_vec().into()),
                    Content::Binary { .. }
                ));
        while is_text && start.len() <= MAX_SEARCHED_BYTES {
            let Some(chunk) = body.chunk().await? else {
                let whole = Bytes::from(start);
                let (outcome, is_changed) = response::read(self.call, head, &whole)?;
                return if is_changed {
                    self.outcome(outcome).await
                } else {
                    self.finish(whole, outcome).await
                };
            };
            start.extend_from_slice(&chunk);
        }
        if is_text && has_paths {
            let limit = MAX_SEARCHED_BYTES >> 20;
            return Err(self.failure(&io::Error::other(format!(
                "it has fields to hide, which can't be done past {limit} MiB"
            ))));
        }
        self.write(start.into()).await?;
        let mut reported = Instant::now();
        while let Some(chunk) = body.chunk().await? {
            self.write(chunk).await?;
            if reported.elapsed() >= PROGRESS_INTERVAL {
                reported = Instant::now();
                self.call.context.report(&format!("{} MB saved", self.bytes / 1_000_000)).await;
            }
        }
        let notes = Concealer::new(self.call, &head).conceal_headers(&mut head.headers);
        let outcome =
            Outcome { status: head.status, headers: head.headers, notes, ..Outcome::default() };
        self.finish(Bytes::new(), outcome).await
    }

    /// Writes the content of an outcome.
    pub async fn outcome(self, mut outcome: Outcome) -> Result<Outcome, CallError> {
        let (media_type, bytes) = match std::mem::take(&mut outcome.content) {
            Content::Empty => (None, Bytes::new()),
            Content::Json(json) => (Some("application/json"), json.into()),
            Content::Text(text) => {
                (outcome.headers.is_empty().then_some("text/plain"), text.into())
            }
            Content::Binary { bytes, .. } => (None, bytes),
        };
        if let Some(media_type) = media_type {
            outcome.headers.insert(CONTENT_TYPE, http::HeaderValue::from_static(media_type));
        }
        self.finish(bytes, outcome).await
    }

    async fn write(&mut self, bytes: Bytes) -> Result<(), CallError> {
        self.bytes += bytes.len() as u64;
        self.file.write(bytes).await.map_err(|error| self.failure(&error))
    }

    /// Writes the last bytes, and returns the outcome with the file's path, size and type.
    async fn finish(mut self, last: Bytes, mut outcome: Outcome) -> Result<Outcome, CallError> {
        self.write(last).await?;
        let Self { call, path, file, bytes } = self;
        file.commit().await.map_err(|error| failure(call, path, &error))?;
        let saved = json!({"path": path, "bytes": bytes, "type": media_type(&outcome.headers)});
        outcome.content = Content::Json(saved.to_string());
        outcome.verbatim = None;
        outcome.items = None;
        outcome.is_shortened = true;
        Ok(outcome)
    }

    fn failure(&self, error: &io::Error) -> CallError {
        failure(self.call, self.path, error)
    }
}

fn failure(call: &Call<'_>, path: &str, error: &io::Error) -> CallError {
    let warning = if call.effect() == Effect::Read {
        ""
    } else {
        " The call took effect, so don't repeat it."
    };
    CallError::new(format!("The reply can't be saved as `{}`: {error}.{warning}", clip(path, 200)))
}

fn media_type(headers: &HeaderMap) -> Option<&str> {
    headers.get(CONTENT_TYPE)?.to_str().ok()?.split(';').next()
}
