//! From a generated tool's request to its outcome.

use std::borrow::Cow;

use bytes::Bytes;
use http::response::Parts;
use http::{HeaderValue, StatusCode};

use super::log::Record;
use super::note::Note;
use super::{Audience, Call, Outcome, headers, hint};
use crate::catalogue::Envelope;
use crate::catalogue::shape::Lookup;
use crate::error::{ApiFailure, CallError};
use crate::marks;
use crate::media::Syntax;
use crate::paging::Page;
use crate::path::Path;
use crate::reply::{self, Content, Unwrapped};
use crate::secrets::{Hider, echoes_of};
use crate::upstream::Scrubber;

/// The most that an error's body takes.
const MAX_ERROR_BYTES: usize = 8_000;

pub async fn send(
    call: &Call<'_>,
    request: http::Request<Bytes>,
    record: &mut Record<'_>,
) -> Result<Outcome, CallError> {
    let connection = &call.entry.backend.connection;
    let definition = call.definition();
    let path = if definition.secret_arguments.is_empty() && call.secrets.is_empty() {
        connection.path_of(definition, request.uri())
    } else {
        definition.request.path.clone()
    };
    record.request = Some((request.method().clone(), path));
    let response = connection.fetch(definition, request, &call.context.caller, &mut record.retries);
    let (head, body) = match response.await {
        Ok(response) => response.into_parts(),
        Err(error) => {
            // A redirect's location may repeat the request's URL.
            return Err(match echoes_of(&call.secrets).text(&error.to_string(), true) {
                Cow::Borrowed(_) => error.into(),
                Cow::Owned(message) => CallError::Other(message),
            });
        }
    };
    record.status = Some(head.status.as_u16());
    read(call, head, &body)
}

fn read(call: &Call<'_>, mut head: Parts, body: &Bytes) -> Result<Outcome, CallError> {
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
    let (mut notes, is_changed) = hide_secrets(call, &mut head, &mut content, failure.is_some());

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
    let next = match (&content, &call.given) {
        (Content::Json(json), Some(arguments)) => {
            Page { definition, arguments, headers: &head.headers, json }.next()
        }
        _ => None,
    };
    let mut items = definition.paging.as_ref().map(|paging| paging.items.clone());
    let is_labelled_json = reply::syntax_of(&head.headers) == Syntax::Json;
    let mut verbatim = None;
    if let Unwrapped::Data { data, others } = unwrapped {
        content = Content::Json(data);
        items = items.zip(envelope).map(|(items, envelope)| inside_data(items, envelope));
        notes.extend(others.map(Note::Envelope));
    } else if call.view.is_none()
        && !is_labelled_json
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
    Ok(Outcome { status, headers, content, verbatim, items, next, notes, ..Outcome::default() })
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

/// Hides what the audience may not see. Returns the notes on the headers and on sealed secrets, and
/// whether the content changed.
fn hide_secrets(
    call: &Call<'_>,
    head: &mut Parts,
    content: &mut Content,
    is_error: bool,
) -> (Vec<Note>, bool) {
    let credentials = head.extensions.remove::<Scrubber>().unwrap_or_default();
    let mut is_changed = scrub(content, &credentials, is_error);
    if matches!(call.context.audience, Audience::Host) {
        return (Vec::new(), is_changed);
    }
    let is_described = |keys: &[&str]| !is_error && is_described(call, keys);
    let fields = call.entry.hidden_fields();
    let sealer = &call.invoker.0.sealer;
    let mut hider =
        Hider::new(fields, &is_described, sealer, &call.context.caller, call.entry.name());
    is_changed |= match content {
        Content::Json(json) => update(json, |json| hider.json(json)),
        Content::Text(text) => {
            update(text, |text| hider.text(text, reply::syntax_of(&head.headers)))
        }
        Content::Empty | Content::Binary { .. } => false,
    };
    if hider.has_sealed() || !call.secrets.is_empty() {
        let echoes = hider.echoes(&call.secrets);
        is_changed |= scrub(content, &echoes, is_error);
        for value in head.headers.values_mut() {
            if let Cow::Owned(masked) =
                echoes.text(&String::from_utf8_lossy(value.as_bytes()), is_error)
            {
                *value = masked.try_into().unwrap_or(HeaderValue::from_static(marks::REDACTED));
            }
        }
    }
    let mut notes = match call.view {
        Some(_) => headers::notes(&head.headers, call.definition(), &mut hider),
        None => Vec::new(),
    };
    if hider.has_sealed() {
        notes.push(Note::Sealed);
    }
    (notes, is_changed)
}

/// Returns whether the spec describes the field at `keys` by its name.
fn is_described(call: &Call<'_>, keys: &[&str]) -> bool {
    let Some(shape) = call.definition().reply.shape.as_ref() else { return false };
    let path = Path::from_keys(keys.iter().copied());
    shape.get().lookup(&path, call.entry.backend.shapes()) == Lookup::Found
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

/// Returns a path into the whole reply as a path into the envelope's data.
fn inside_data(path: Path, envelope: &Envelope) -> Path {
    let inner = envelope.data.as_ref().and_then(|data| path.steps().strip_prefix(data.steps()));
    inner.map(|steps| Path::from_steps(steps.iter().cloned())).unwrap_or(path)
}
