//! The result of a successful call, as data.

use std::fmt;
use std::sync::Mutex;

use http::{HeaderMap, StatusCode};
use serde_json::Value;

use super::note::Note;
use super::{Arguments, Events, View};
use crate::json;
use crate::paging::{NextPage, find_list};
use crate::path::Path;
use crate::reply::Content;
use crate::text::clip;
use crate::upstream::ReplyBody;

/// The result of a successful call, as a [hook](crate::Builder::hook) gets it: out of its envelope
/// and with its secrets hidden, but not yet narrowed by `reply_fields` or cut to the budget.
///
/// A reply that holds its secrets in the clear, as one for the host's own [`Client`](crate::Client)
/// does, shows a hook no content.
#[derive(Default)]
pub struct Outcome {
    /// The API's status, or 200 if the tool is code.
    pub(crate) status: StatusCode,
    pub(crate) headers: HeaderMap,
    /// The reply, out of its envelope.
    pub(crate) content: Content,
    /// The text as it came, if it was labelled as text, read as JSON, and holds no secret.
    pub(crate) verbatim: Option<String>,
    /// Where the catalogue says that the items of a page are, within the content.
    pub(crate) items: Option<Path>,
    /// The call that continues the list, unless it is complete.
    pub(crate) next: Option<NextPage>,
    /// The `reply_fields` and `reply_items` of that call.
    pub(crate) next_view: View,
    /// What else there is to know, such as what was cut.
    pub(crate) notes: Vec<Note>,
    /// In place of the content, if the context asked for that. The lock only makes it `Sync`.
    pub(crate) open_body: Option<Mutex<OpenBody>>,
    /// A hand-written tool's images and other MCP content, each as its JSON.
    pub(crate) attachments: Vec<Value>,
    /// Whether it was narrowed and cut as it was read, as a stream is.
    pub(crate) is_shortened: bool,
    /// Whether no secret in the content is hidden, so that hooks may not read it.
    pub(crate) has_open_secrets: bool,
}

/// A body that is still arriving.
pub enum OpenBody {
    Chunks(Box<ReplyBody>),
    Events(Box<Events>),
}

impl Outcome {
    /// Returns an outcome that is this text.
    pub fn text(text: impl Into<String>) -> Self {
        Self { content: Content::Text(text.into()), ..Self::default() }
    }

    /// Returns an outcome that is this JSON.
    pub fn json(value: &Value) -> Self {
        Self { content: Content::Json(value.to_string()), ..Self::default() }
    }

    /// Returns the API's status, or 200 if the tool is code.
    pub fn status(&self) -> StatusCode {
        self.status
    }

    /// Returns the content, if it is text or JSON.
    pub fn as_str(&self) -> Option<&str> {
        match &self.content {
            Content::Json(text) | Content::Text(text) if !self.has_open_secrets => Some(text),
            _ => None,
        }
    }

    /// Returns the content, if it is JSON.
    pub fn to_json(&self) -> Option<Value> {
        self.as_str().filter(|_| matches!(self.content, Content::Json(_)))?.parse().ok()
    }

    /// Replaces the content. The status and the way to the next page stay.
    pub fn set_json(&mut self, value: &Value) {
        self.set_content(Content::Json(value.to_string()));
    }

    /// Replaces the content. The status and the way to the next page stay.
    pub fn set_text(&mut self, text: impl Into<String>) {
        self.set_content(Content::Text(text.into()));
    }

    fn set_content(&mut self, content: Content) {
        self.content = content;
        self.verbatim = None;
        self.attachments.clear();
        self.open_body = None;
    }

    /// Returns the outcome of code that returned this JSON. A string is shown as text.
    pub(crate) fn returned(json: String) -> Self {
        if json.starts_with('"') {
            return Self::text(json::name(&json).into_owned());
        }
        // A `RawValue` in it keeps its whitespace.
        Self { content: Content::Json(json::compact(&json).unwrap_or(json)), ..Self::default() }
    }

    pub(crate) fn take_open_body(&mut self) -> Option<OpenBody> {
        self.open_body.take()?.into_inner().ok()
    }

    /// Returns the path of the reply's list and that array, if it has one.
    pub(crate) fn list(&self) -> Option<(Path, &str)> {
        let Content::Json(json) = &self.content else { return None };
        let at = |path: Path| {
            let items = json::get(json, path.steps()).filter(|items| items.starts_with('['))?;
            Some((path, items))
        };
        match self.items.clone() {
            // Many APIs leave an empty list out, or send null for it.
            Some(path)
                if !json.starts_with('[')
                    && json::get(json, path.steps()).is_none_or(|items| items == "null") =>
            {
                find_list(json).and_then(at).or(Some((path, "[]")))
            }
            declared => declared.and_then(at).or_else(|| at(find_list(json)?)),
        }
    }

    /// Returns all the arguments of the call that continues the list.
    pub(crate) fn next_arguments(&self) -> Option<Arguments> {
        let Some(NextPage::Arguments(arguments)) = &self.next else { return None };
        let mut arguments = arguments.clone();
        self.next_view.add_to(&mut arguments);
        Some(arguments)
    }

    /// Returns the notes as text, in which all but the `Next:` line take at most `bytes`.
    pub(crate) fn notes_text(&self, bytes: usize) -> String {
        let notes: Vec<_> = self.notes.iter().map(Note::to_string).collect();
        let mut text = clip(&notes.join("\n"), bytes).into_owned();
        let next = match (&self.next, self.next_arguments()) {
            (_, Some(arguments)) => format!("Next: {}", Value::from(arguments)),
            (Some(NextPage::Unreachable(pointer)), _) => {
                format!("Next page: {}", clip(pointer, 2_000))
            }
            _ => return text,
        };
        if !text.is_empty() {
            text.push('\n');
        }
        text + &next
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome").field("status", &self.status).finish_non_exhaustive()
    }
}
