//! From the API's response to what the model reads.
//!
//! ```text
//! response -> compact -> redact -> unwrap the envelope -> reply_fields -> fit the budget
//! ```
//!
//! JSON stays text throughout, so every number and the order of every object's keys survive.

mod content;
mod fields;
mod fit;
mod headers;
mod hint;
mod redact;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use rmcp::model::{CallToolResult, ContentBlock};

pub use content::{Content, Opened};
pub use fields::Fields;
pub use fit::fit;
pub use headers::next_page;

use crate::catalogue::{Definition, Effect};
use crate::client::CallError;
use crate::server::Backend;
use crate::text::clip;
use crate::upstream::Caller;

use crate::json;
pub use crate::marks::PREFIX as MARK;

pub const DEFAULT_BUDGET: usize = 48_000;
pub const LEAST_BUDGET: usize = 2_000;

/// The most that an error's body takes: it is often a whole web page.
const LONGEST_ERROR: usize = 8_000;
/// Models take images of up to 5 MB in base64.
const LARGEST_IMAGE: usize = 3_750_000;
/// What [`cut_note`] may take.
const CUT_NOTE_ROOM: usize = 520;

/// Where a response comes from.
pub struct Source<'a> {
    pub backend: &'a Backend,
    pub definition: &'a Definition,
    pub caller: &'a Caller,
}

/// What a result has to look like.
pub struct Shape {
    pub fields: Fields,
    pub budget: usize,
    pub effect: Effect,
}

/// What goes into the second text block.
#[derive(Default)]
struct Notes {
    always: Vec<String>,
    /// The ways to the next page, which would skip the items that a cut dropped.
    if_whole: Vec<String>,
}

/// The result of a generated tool.
pub fn present(
    response: &http::Response<Bytes>,
    source: &Source<'_>,
    shape: &Shape,
) -> CallToolResult {
    let Opened { content, beside } = match source.open(response, true) {
        Ok(opened) => opened,
        Err(error) => return error.into(),
    };
    let mut notes = headers::notes(response, &source.definition.request.method);
    if let Some(beside) = beside {
        let say = |json: &str| format!("Beside the data: {}", fit(json, shape.budget / 8).json);
        let (whole, without_next) = (say(&beside), say(&fit::withhold_next_page(&beside)));
        if whole == without_next { notes.always.push(whole) } else { notes.if_whole.push(whole) }
    }
    let status = response.status();
    match content {
        Content::Empty => {
            fitted(Content::Text(format!("{status}, with no content.")), notes, shape)
        }
        _ if status == http::StatusCode::ACCEPTED => {
            notes.always.push(format!("{status}: the work may not be finished yet."));
            fitted(content, notes, shape)
        }
        _ => fitted(content, notes, shape),
    }
}

/// The result of a hand-written tool, given the JSON that it returned.
pub fn present_outcome(outcome: Result<String, CallError>, shape: &Shape) -> CallToolResult {
    let json = match outcome {
        Ok(json) => json,
        Err(error) => return CallError::new(clip(&error.to_string(), shape.budget)).into(),
    };
    let content = match serde_json::from_str(&json) {
        Ok(text) => Content::Text(text),
        // A `RawValue` in it keeps its whitespace.
        Err(_) => Content::Json(json::compact(&json).unwrap_or(json)),
    };
    fitted(content, Notes::default(), shape)
}

/// A result of one text block.
pub fn text(text: String) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(text)])
}

fn fitted(content: Content, mut notes: Notes, shape: &Shape) -> CallToolResult {
    let first = match content {
        Content::Image(media_type, bytes) if bytes.len() <= LARGEST_IMAGE => {
            ContentBlock::image(BASE64_STANDARD.encode(bytes), media_type)
        }
        Content::Json(json) => ContentBlock::text(fit_json(json, &mut notes, shape)),
        Content::Text(text) => {
            let json = fit_json(serde_json::Value::from(text).to_string(), &mut notes, shape);
            ContentBlock::text(serde_json::from_str(&json).unwrap_or(json))
        }
        other => ContentBlock::text(other.words(shape.budget)),
    };
    let notes = Some(notes.text(shape.budget)).filter(|notes| !notes.is_empty());
    CallToolResult::success([first].into_iter().chain(notes.map(ContentBlock::text)).collect())
}

fn fit_json(json: String, notes: &mut Notes, shape: &Shape) -> String {
    let (json, unmatched) = shape.fields.select(json);
    notes.always.extend(unmatched);
    let room = shape.budget - notes.text(shape.budget).len();
    if json.len() <= room {
        return json;
    }
    let room = room.saturating_sub(CUT_NOTE_ROOM).max(shape.budget / 2);
    let cut = fit(&json, room);
    if cut.lost_items {
        notes.if_whole.clear();
    }
    notes.always.insert(0, cut_note(json.len(), cut.lost_items, shape.effect));
    cut.json
}

fn cut_note(bytes: usize, lost_items: bool, effect: Effect) -> String {
    let what = if lost_items { "items were dropped" } else { "long strings were cut" };
    let how = match (effect, lost_items) {
        (Effect::Read, true) => {
            "Any pointer to the next page is withheld, since it would skip them. Call again with \
             a smaller page, a filter, or reply_fields: dotted paths such as \"items.id\", where \
             \"items[-20:]\" gives the last 20 items and \"[-20:]\" does so at the top."
        }
        (Effect::Read, false) => {
            "For the rest, call again with reply_fields: dotted paths such as \"file.text\", \
             where \"file.text[-900:]\" gives the last 900 characters and \"[-900:]\" does so at \
             the top."
        }
        _ => "The call itself succeeded: don't repeat it, and use a read tool for the rest.",
    };
    format!(
        "The reply had {bytes} bytes, so {what}. Each cut is marked {MARK}cut …]; never write a \
         marked value back. {how}"
    )
}

impl Notes {
    /// Notes take at most half of the budget.
    fn text(&self, budget: usize) -> String {
        clip(&[self.always.as_slice(), &self.if_whole].concat().join("\n"), budget / 2).into_owned()
    }
}

impl From<CallError> for CallToolResult {
    fn from(error: CallError) -> Self {
        Self::error(vec![ContentBlock::text(error.to_string())])
    }
}
