//! From a whole response to an outcome.

use bytes::Bytes;
use http::StatusCode;
use http::response::Parts;

use super::conceal::{Concealed, Concealer};
use super::{Audience, Call, Note, Outcome, hint};
use crate::catalogue::Envelope;
use crate::error::{ApiFailure, CallError};
use crate::media::Syntax;
use crate::paging::{NextPage, Page};
use crate::path::Path;
use crate::reply::{self, Content, Unwrapped};

/// The most that an error's body takes.
const MAX_ERROR_BYTES: usize = 8_000;

/// Returns the outcome, and whether anything in its content was hidden.
pub fn read(call: &Call<'_>, mut head: Parts, body: &Bytes) -> Result<(Outcome, bool), CallError> {
    let is_success = head.status.is_success() || head.status == StatusCode::NOT_MODIFIED;
    let is_download = matches!(call.context.audience, Audience::Download);
    let mut content = Content::decode(&head.headers, body);
    let mut failure = match is_success {
        true if is_download => None,
        true => unreadable(call, &head, &content),
        false => Some(ApiFailure::Status),
    };
    if let Content::Text(text) = &mut content
        && failure.is_some()
        && (reply::is_html_page(text) || reply::syntax_of(&head.headers) == Syntax::Html)
    {
        *text = reply::visible_text(text);
    }
    let syntax = reply::syntax_of(&head.headers);
    let concealer = Concealer::new(call, &head);
    let Concealed { mut notes, is_changed } =
        concealer.conceal(&mut head.headers, &mut content, syntax, failure.is_some());

    let envelope = call.entry.backend.catalogue.replies.envelope.as_ref();
    let unwrapped = match (envelope, &content) {
        (Some(envelope), Content::Json(json)) => reply::unwrap(envelope, json),
        _ => Unwrapped::Whole,
    };
    if let Unwrapped::Failure = unwrapped {
        failure.get_or_insert(ApiFailure::Envelope);
    }
    if let Some(failure) = failure {
        let body = content.summary(MAX_ERROR_BYTES.min(call.entry.backend.budget / 2));
        let hint = hint::hint(&head, failure, call);
        return Err(CallError::Api { status: head.status, failure, body, hint });
    }

    let definition = call.definition();
    let mut next = match (&content, &call.given) {
        (Content::Json(json), Some(arguments)) => {
            Page { definition, arguments, headers: &head.headers, json }.next()
        }
        _ => None,
    };
    if let Some(NextPage::Arguments(arguments)) = &mut next {
        call.entry.drop_supplied(arguments);
    }
    let mut items = definition.paging.as_ref().map(|paging| paging.items.clone());
    let mut verbatim = None;
    if let Unwrapped::Data { data, others } = unwrapped {
        content = Content::Json(data);
        items = items.zip(envelope).map(|(items, envelope)| inside_data(items, envelope));
        notes.extend(others.map(Note::Envelope));
    } else if call.view.is_none()
        && syntax != Syntax::Json
        && !is_changed
        && matches!(content, Content::Json(_))
    {
        verbatim = String::from_utf8(body.to_vec()).ok();
    }
    if is_download {
        // A copy, since the original counts towards the limit on all replies' memory.
        content =
            Content::Binary { media_type: String::new(), bytes: Bytes::copy_from_slice(body) };
    }
    if head.status == StatusCode::ACCEPTED && !matches!(content, Content::Empty) {
        notes.push(Note::Accepted);
    }
    let Parts { status, headers, .. } = head;
    let outcome =
        Outcome { status, headers, content, verbatim, items, next, notes, ..Outcome::default() };
    Ok((outcome, is_changed))
}

/// Returns why a response with a good status is not the API's reply, if it isn't.
fn unreadable(call: &Call<'_>, head: &Parts, content: &Content) -> Option<ApiFailure> {
    let Content::Text(text) = content else { return None };
    let declared = &call.definition().reply.media_types;
    let is_labelled_json = reply::syntax_of(&head.headers) == Syntax::Json;
    let expects_json = !declared.is_empty()
        && declared.iter().all(|media_type| Syntax::of(media_type) == Syntax::Json);
    if is_labelled_json && content.is_truncated_json() {
        Some(ApiFailure::Truncated)
    } else if (is_labelled_json || expects_json) && reply::is_html_page(text) {
        Some(ApiFailure::Html)
    } else {
        None
    }
}

/// Returns a path into the whole reply as a path into the envelope's data.
fn inside_data(path: Path, envelope: &Envelope) -> Path {
    let inner = envelope.data.as_ref().and_then(|data| path.steps().strip_prefix(data.steps()));
    inner.map(|steps| Path::from_steps(steps.iter().cloned())).unwrap_or(path)
}
