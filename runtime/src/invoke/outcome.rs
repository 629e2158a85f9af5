//! The result of a successful call, as data.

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

/// The result of a successful call. Text for a model is one way to show it.
#[derive(Default)]
pub struct Outcome {
    /// The API's status, or 200 if the tool is code.
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// The reply, out of its envelope.
    pub content: Content,
    /// The text as it came, if it was labelled as text, read as JSON, and holds no secret.
    pub verbatim: Option<String>,
    /// Where the catalogue says that the items of a page are, within the content.
    pub items: Option<Path>,
    /// The call that continues the list, unless it is complete.
    pub next: Option<NextPage>,
    /// The `reply_fields` and `reply_items` of that call.
    pub next_view: View,
    /// What else there is to know, such as what was cut.
    pub notes: Vec<Note>,
    /// In place of the content, if the context asked for that. The lock only makes it `Sync`.
    pub open_body: Option<Mutex<OpenBody>>,
}

/// A body that is still arriving.
pub enum OpenBody {
    Chunks(Box<ReplyBody>),
    Events(Box<Events>),
}

impl Outcome {
    pub fn text(text: String) -> Self {
        Self { content: Content::Text(text), ..Self::default() }
    }

    /// Returns the outcome of code that returned this JSON. A string is shown as text.
    pub fn returned(json: String) -> Self {
        if json.starts_with('"') {
            return Self::text(json::name(&json).into_owned());
        }
        // A `RawValue` in it keeps its whitespace.
        Self { content: Content::Json(json::compact(&json).unwrap_or(json)), ..Self::default() }
    }

    pub fn take_open_body(&mut self) -> Option<OpenBody> {
        self.open_body.take()?.into_inner().ok()
    }

    /// Returns the path of the reply's list and that array, if it has one.
    pub fn list(&self) -> Option<(Path, &str)> {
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
    pub fn next_arguments(&self) -> Option<Arguments> {
        let Some(NextPage::Arguments(arguments)) = &self.next else { return None };
        let mut arguments = arguments.clone();
        self.next_view.add_to(&mut arguments);
        Some(arguments)
    }

    /// Returns the notes as text, in which all but the `Next:` line take at most `bytes`.
    pub fn notes_text(&self, bytes: usize) -> String {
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
