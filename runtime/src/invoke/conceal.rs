//! Hiding from a call's audience what it may not see, in a reply or in each event of a stream.

use std::borrow::Cow;

use http::response::Parts;
use http::{HeaderMap, HeaderValue};

use super::{Audience, Call, Entry, Invoker, Note, headers};
use crate::catalogue::shape::Lookup;
use crate::marks;
use crate::media::Syntax;
use crate::path::Path;
use crate::reply::Content;
use crate::secrets::{Hider, echoes_of};
use crate::upstream::{Caller, Scrubber};

/// Hides the secrets of one call's reply. It borrows nothing, since a stream outlives its call.
pub struct Concealer {
    invoker: Invoker,
    tool: &'static str,
    caller: Caller,
    /// The host's own code sees all but the credentials.
    is_for_host: bool,
    is_for_model: bool,
    credentials: Scrubber,
    /// Seals the secrets that the call sent again, if it sent any.
    sent: Option<Scrubber>,
}

/// What was done to a reply.
#[derive(Default)]
pub struct Concealed {
    pub is_changed: bool,
    /// The notes on the headers and on sealed secrets.
    pub notes: Vec<Note>,
}

impl Concealer {
    pub fn new(call: &Call<'_>, response: &Parts) -> Self {
        Self {
            invoker: call.invoker.clone(),
            tool: call.entry.name(),
            caller: call.context.caller.clone(),
            is_for_host: matches!(call.context.audience, Audience::Host),
            is_for_model: call.view.is_some(),
            credentials: response.extensions.get().cloned().unwrap_or_default(),
            sent: (!call.secrets.is_empty()).then(|| echoes_of(&call.secrets)),
        }
    }

    pub fn conceal(
        &self,
        headers: &mut HeaderMap,
        content: &mut Content,
        syntax: Syntax,
        is_error: bool,
    ) -> Concealed {
        let mut is_changed = scrub(content, &self.credentials, is_error);
        let Some(entry) =
            self.invoker.registry().operation(self.tool).filter(|_| !self.is_for_host)
        else {
            return Concealed { is_changed, notes: Vec::new() };
        };
        let is_described = |keys: &[&str]| !is_error && is_described(entry, keys);
        let sealer = &self.invoker.0.sealer;
        let mut hider =
            Hider::new(entry.hidden_fields(), &is_described, sealer, &self.caller, self.tool);
        is_changed |= match content {
            Content::Json(json) => update(json, |json| hider.json(json)),
            Content::Text(text) => update(text, |text| hider.text(text, syntax)),
            Content::Empty | Content::Binary { .. } => false,
        };
        if hider.has_sealed() || self.sent.is_some() {
            let echoes = hider.echoes(self.sent.clone().unwrap_or_default());
            is_changed |= scrub(content, &echoes, is_error);
            for value in headers.values_mut() {
                if let Cow::Owned(masked) =
                    echoes.text(&String::from_utf8_lossy(value.as_bytes()), is_error)
                {
                    *value = masked.try_into().unwrap_or(HeaderValue::from_static(marks::REDACTED));
                }
            }
        }
        let mut notes = Vec::new();
        if self.is_for_model {
            notes = headers::notes(headers, &entry.checker().definition, &mut hider);
        }
        if hider.has_sealed() {
            notes.push(Note::Sealed);
        }
        Concealed { is_changed, notes }
    }

    /// Returns the notes on the headers of a reply whose body is read later.
    pub fn conceal_headers(&self, headers: &mut HeaderMap) -> Vec<Note> {
        self.conceal(headers, &mut Content::Empty, Syntax::Other, false).notes
    }
}

/// Returns whether the spec describes the field at `keys` by its name.
fn is_described(entry: &Entry, keys: &[&str]) -> bool {
    let Some(shape) = &entry.checker().definition.reply.shape else { return false };
    let path = Path::from_keys(keys.iter().copied());
    shape.get().lookup(&path, entry.backend.shapes()) == Lookup::Found
}

fn scrub(content: &mut Content, scrubber: &Scrubber, is_error: bool) -> bool {
    match content {
        Content::Json(json) => update(json, |json| scrubber.json(json, is_error)),
        Content::Text(text) => update(text, |text| scrubber.text(text, is_error)),
        Content::Empty | Content::Binary { .. } => false,
    }
}

/// Replaces `text` if `change` makes a new one, and returns whether it did.
fn update(text: &mut String, change: impl FnOnce(&str) -> Cow<'_, str>) -> bool {
    let Cow::Owned(changed) = change(text) else { return false };
    let is_changed = changed != *text;
    *text = changed;
    is_changed
}
