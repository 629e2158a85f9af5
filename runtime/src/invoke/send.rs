//! Sending a generated tool's request, and choosing how its reply is read.

use std::borrow::Cow;
use std::pin::pin;
use std::sync::Mutex;

use bytes::Bytes;
use futures_util::future::{Either, select};
use http::response::Parts;

use super::collect::collect;
use super::conceal::Concealer;
use super::log::Record;
use super::save::{PROGRESS_INTERVAL, Saving};
use super::{Call, Events, OpenBody, Outcome, Streaming, events, response, shorten};
use crate::error::CallError;
use crate::reply::Framing;
use crate::secrets::echoes_of;
use crate::upstream::{Payload, StreamedBody};

/// How the body of a successful reply is read.
enum Reading {
    Whole,
    ToFile,
    Chunks,
    Events(Framing),
}

pub async fn send(
    call: &Call<'_>,
    request: http::Request<Bytes>,
    saving: Option<Saving<'_>>,
    record: &mut Record<'_>,
) -> Result<Outcome, CallError> {
    let (mut head, payload) = exchange(call, request, record).await?.into_parts();
    record.status = Some(head.status.as_u16());
    let (body, saving) = match (payload, saving) {
        (Payload::Whole(body), None) => {
            let (outcome, _) = response::read(call, head, &body)?;
            return Ok(shorten::for_audience(outcome, call));
        }
        (Payload::Whole(body), Some(saving)) => {
            return Box::pin(saving.outcome(response::read(call, head, &body)?.0)).await;
        }
        (Payload::Stream(body), saving) => (body, saving),
    };
    let length = body.length();
    let reading = reading(call, &head, length);
    let saving = match (&reading, saving) {
        (Reading::ToFile, Some(saving)) => return Box::pin(saving.stream(head, body)).await,
        (_, saving) => saving,
    };
    let concealer = Concealer::new(call, &head);
    let notes = concealer.conceal_headers(&mut head.headers);
    let mut outcome =
        Outcome { status: head.status, headers: head.headers, notes, ..Outcome::default() };
    let open = match reading {
        Reading::Events(framing) if call.context.streaming == Streaming::Collect => {
            let events = Events::new(body, framing, concealer);
            outcome = Box::pin(collect(call, events, length.is_some(), outcome)).await;
            return match saving {
                Some(saving) => Box::pin(saving.outcome(outcome)).await,
                None => Ok(outcome),
            };
        }
        Reading::Events(framing) => OpenBody::Events(Events::new(body, framing, concealer).into()),
        _ => OpenBody::Chunks(body),
    };
    outcome.open_body = Some(Mutex::new(open));
    Ok(outcome)
}

fn reading(call: &Call<'_>, response: &Parts, length: Option<usize>) -> Reading {
    let framing = events::framing(call, response, length);
    let may_never_end =
        length.is_none() && (framing == Some(Framing::ServerSent) || events::is_watching(call));
    match (call.context.streaming, framing) {
        _ if !response.status.is_success() => Reading::Whole,
        (Streaming::Collect, Some(framing)) if may_never_end => Reading::Events(framing),
        _ if call.destination.is_some() => Reading::ToFile,
        (Streaming::Chunks, _) => Reading::Chunks,
        (Streaming::Collect | Streaming::Events, Some(framing)) => Reading::Events(framing),
        _ => Reading::Whole,
    }
}

async fn exchange(
    call: &Call<'_>,
    request: http::Request<Bytes>,
    record: &mut Record<'_>,
) -> Result<http::Response<Payload>, CallError> {
    let connection = &call.entry.backend.connection;
    let definition = call.definition();
    let path = if definition.secret_arguments.is_empty() && call.secrets.is_empty() {
        connection.path_of(definition, request.uri())
    } else {
        definition.request.path.clone()
    };
    record.request = Some((request.method().clone(), path));

    let upload = request
        .extensions()
        .get::<StreamedBody>()
        .filter(|_| call.context.progress.is_some())
        .cloned();
    let streams = |head: &Parts, length| !matches!(reading(call, head, length), Reading::Whole);
    let caller = &call.context.caller;
    let response =
        pin!(connection.exchange(definition, request, caller, &mut record.retries, &streams));
    let response = match upload {
        Some(upload) => match select(response, Box::pin(report_upload(call, upload))).await {
            Either::Left((response, _)) => response,
            Either::Right((never, _)) => match never {},
        },
        None => response.await,
    };
    // A redirect's location may repeat the request's URL.
    response.map_err(|error| match echoes_of(&call.secrets).text(&error.to_string(), true) {
        Cow::Borrowed(_) => error.into(),
        Cow::Owned(message) => CallError::Other(message),
    })
}

async fn report_upload(call: &Call<'_>, upload: StreamedBody) -> std::convert::Infallible {
    let total = upload.length();
    loop {
        call.invoker.clock().sleep(PROGRESS_INTERVAL).await;
        let megabytes = |bytes: u64| bytes / 1_000_000;
        let sent = megabytes(upload.sent().min(total));
        call.context.report(&format!("{sent} of {} MB sent", megabytes(total))).await;
    }
}
