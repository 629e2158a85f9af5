//! Replies that are streams of events, which may never end.

use http::HeaderMap;
use http::header::CONTENT_TYPE;
use http::response::Parts;

use super::conceal::Concealer;
use super::{Call, Note};
use crate::error::CallError;
use crate::media::Syntax;
use crate::reply::{Event, EventParser, Framing};
use crate::upstream::{self, ReplyBody};

/// The largest event that is read.
const MAX_EVENT_BYTES: usize = 16 << 20;

/// The arguments that ask an API to keep its reply open.
const WATCH_ARGUMENTS: [&str; 3] = ["watch", "follow", "stream"];

/// The events of a reply, each with its secrets hidden.
pub struct Events {
    /// `None` once it has ended.
    body: Option<Box<ReplyBody>>,
    parser: EventParser,
    pub(super) framing: Framing,
    concealer: Concealer,
    has_sealed: bool,
}

/// Returns how a response separates its events, if it is a stream. JSON or text is one only if it
/// has no stated length and the call asked to watch.
pub fn framing(call: &Call<'_>, response: &Parts, length: Option<usize>) -> Option<Framing> {
    let media_type = response.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let media_type = media_type.unwrap_or_default();
    match Syntax::of(media_type) {
        Syntax::Lines if media_type.contains("event-stream") => Some(Framing::ServerSent),
        Syntax::Lines => Some(Framing::Json),
        _ if length.is_some() => None,
        Syntax::Json if media_type.contains("stream") || is_watching(call) => Some(Framing::Json),
        Syntax::Other
            if is_watching(call)
                && (media_type.starts_with("text/")
                    || media_type.is_empty()
                    || media_type.ends_with("-stream")) =>
        {
            Some(Framing::Lines).filter(|_| !media_type.ends_with("octet-stream"))
        }
        _ => None,
    }
}

/// Returns whether a call asks for a reply that stays open.
pub fn is_watching(call: &Call<'_>) -> bool {
    let is_on = |name: &&str| call.arguments[name] == true || call.arguments[name] == "true";
    let is_watch = |segment| matches!(segment, "watch" | "stream" | "events");
    WATCH_ARGUMENTS.iter().any(is_on)
        || (call.definition().request.path.split('/').any(is_watch) && call.declares_stream())
}

impl Call<'_> {
    fn declares_stream(&self) -> bool {
        let is_stream = |media_type: &String| {
            Syntax::of(media_type) == Syntax::Lines || media_type.contains("stream=")
        };
        self.definition().reply.media_types.iter().any(is_stream)
    }
}

impl Events {
    pub(super) fn new(body: Box<ReplyBody>, framing: Framing, concealer: Concealer) -> Self {
        Self {
            body: Some(body),
            parser: EventParser::new(framing),
            framing,
            concealer,
            has_sealed: false,
        }
    }

    /// Waits for the next event, and returns `None` at the end. Nothing is lost if the future is
    /// dropped.
    pub async fn next(&mut self) -> Result<Option<Event>, CallError> {
        loop {
            if let Some(event) = self.next_ready() {
                return Ok(Some(event));
            }
            let Some(body) = &mut self.body else { return Ok(None) };
            match body.chunk().await? {
                Some(_) if self.parser.partial_bytes() > MAX_EVENT_BYTES => {
                    let status = http::StatusCode::OK;
                    return Err(upstream::Error::TooLarge { status, limit: MAX_EVENT_BYTES }.into());
                }
                Some(chunk) => self.parser.push(&chunk),
                None => {
                    self.body = None;
                    self.parser.finish();
                }
            }
        }
    }

    /// Returns the next event if it has arrived.
    pub fn next_ready(&mut self) -> Option<Event> {
        let mut event = self.parser.pop()?;
        let concealed =
            self.concealer.conceal(&mut HeaderMap::new(), &mut event.data, Syntax::Other, false);
        self.has_sealed |= !concealed.notes.is_empty();
        Some(event)
    }

    /// Returns the note on sealed secrets, if any event so far had one.
    pub fn sealed_note(&self) -> Option<Note> {
        self.has_sealed.then_some(Note::Sealed)
    }
}
