//! One call: its requests, with their credentials, redirects and retries.

use std::time::Duration;

use bytes::Bytes;
use futures_util::future::Either;
use http::response::Parts;
use http::{Request, Response, StatusCode};
use web_time::Instant;

use super::chunks::Chunks;
use super::connection::Shared;
use super::credentials::{Selected, attach};
use super::delivery::{Delivery, OutcomeUnknown};
use super::redirect::Redirects;
use super::{Caller, Error, Scrubber, Secret, retry};
use crate::catalogue::{Definition, Effect, Scheme};

/// Given a reply's head and its stated length, returns whether its body is read as it arrives.
pub type Streams<'a> = dyn Fn(&Parts, Option<usize>) -> bool + Sync + 'a;

/// The state that a call keeps between its requests.
pub(super) struct Call<'a> {
    api: &'a Shared,
    request: Request<Bytes>,
    credentials: Vec<Selected<'a>>,
    retries: &'a mut u32,
    started: Instant,
    /// The OAuth tokens of the last request.
    sent_tokens: Vec<Secret>,
    /// The OAuth tokens that the API answered with 401.
    rejected_tokens: Vec<Secret>,
    /// The status of the reply whose body is being read.
    status: StatusCode,
    waited_for_memory: bool,
    pub(super) delivery: Delivery,
    pub(super) scrubber: Scrubber,
}

impl<'a> Call<'a> {
    /// `request` is complete but for its credentials.
    pub(super) fn new(
        api: &'a Shared,
        definition: &Definition,
        request: Request<Bytes>,
        caller: &'a Caller,
        retries: &'a mut u32,
    ) -> Self {
        let credentials = api.credentials.select(&definition.request, caller);
        let is_write = definition.effect != Effect::Read;
        *retries = 0;
        Self {
            api,
            delivery: Delivery::new(is_write, retry::is_idempotent(definition, &request)),
            scrubber: api.scrubber_for(caller, &credentials),
            request,
            credentials,
            retries,
            started: Instant::now(),
            sent_tokens: Vec::new(),
            rejected_tokens: Vec::new(),
            status: StatusCode::OK,
            waited_for_memory: false,
        }
    }

    /// Returns the first reply that isn't worth a retry, with its headers masked.
    async fn head(&mut self) -> Result<Response<Chunks>, Error> {
        loop {
            let outcome = self.attempt().await;
            if outcome.as_ref().is_ok_and(|reply| reply.status() == StatusCode::UNAUTHORIZED)
                && self.delivery.may_send_again()
                && !self.sent_tokens.is_empty()
                && self.rejected_tokens.is_empty()
            {
                self.rejected_tokens = self.sent_tokens.clone();
                continue;
            }
            let Some(pause) = self.pause_before_retry(outcome.as_ref()) else {
                return outcome.map(|reply| self.annotate(reply));
            };
            drop(outcome);
            self.api.clock.sleep(pause).await;
            *self.retries += 1;
        }
    }

    /// Returns a reply with its whole body, or with the body unread if it `streams`. A body that
    /// breaks off may be asked for again.
    pub(super) async fn reply(
        &mut self,
        streams: &Streams<'_>,
    ) -> Result<Response<Either<Bytes, Chunks>>, Error> {
        loop {
            let (head, mut chunks) = self.head().await?.into_parts();
            if streams(&head, chunks.length()) {
                return Ok(Response::from_parts(head, Either::Right(chunks)));
            }
            self.status = head.status;
            let body = self.api.buffers.read(&mut chunks, &mut self.waited_for_memory).await;
            let error = match body {
                Ok(body) => return Ok(Response::from_parts(head, Either::Left(body))),
                Err(error) => error,
            };
            let pause = self.pause_before_retry(Err(&error)).ok_or(error)?;
            self.api.clock.sleep(pause).await;
            *self.retries += 1;
        }
    }

    /// Returns the outcome to report, given `None` if the deadline passed first.
    pub(super) fn finish<T>(&self, outcome: Option<Result<T, Error>>) -> Result<T, Error> {
        let outcome = outcome.unwrap_or(Err(if self.waited_for_memory {
            Error::OutOfMemory { status: self.status }
        } else {
            Error::Timeout(self.api.timeout)
        }));
        outcome.map_err(|error| self.delivery.explain(error.masked(&self.scrubber)))
    }

    /// Sends the request, and follows its redirects.
    async fn attempt(&mut self) -> Result<Response<Chunks>, Error> {
        let transport = &self.api.transport;
        let mut redirects = Redirects::new(!transport.is_in_process);
        let mut redirected: Option<Request<Bytes>> = None;
        loop {
            let mut outgoing = redirected.as_ref().unwrap_or(&self.request).clone();
            self.sent_tokens.clear();
            if !redirects.has_left_origin {
                self.authenticate(&mut outgoing).await?;
            }
            self.delivery.sending();
            let outcome = transport.open(outgoing).await;
            self.delivery.sent(outcome.as_ref().map(Response::status));
            let reply = outcome?;
            let request = redirected.as_ref().unwrap_or(&self.request);
            redirected = redirects.follow(request, &reply, &self.scrubber)?;
            if redirected.is_none() {
                return Ok(reply);
            }
        }
    }

    async fn authenticate(&mut self, request: &mut Request<Bytes>) -> Result<(), Error> {
        for credential in &self.credentials {
            match credential {
                Selected::Static(scheme, secret) => attach(scheme, secret.expose(), request)?,
                Selected::OAuth(source) => {
                    // Boxed, so that the calls that fetch no token don't carry its state.
                    let token = Box::pin(source.token(self.api, &self.rejected_tokens)).await?;
                    self.scrubber.merge(&token.scrubber);
                    attach(&Scheme::Bearer, token.value.expose(), request)?;
                    self.sent_tokens.push(token.value);
                }
            }
        }
        Ok(())
    }

    fn pause_before_retry(&self, outcome: Result<&Response<Chunks>, &Error>) -> Option<Duration> {
        if !self.delivery.may_send_again() || *self.retries >= self.api.retries {
            return None;
        }
        let pause = retry::pause(outcome, *self.retries)?;
        (self.started.elapsed() + pause < self.api.timeout).then_some(pause)
    }

    fn annotate(&self, mut reply: Response<Chunks>) -> Response<Chunks> {
        let is_error = !reply.status().is_success();
        self.scrubber.headers(reply.headers_mut(), is_error);
        reply.extensions_mut().insert(self.scrubber.clone());
        if is_error && self.delivery.is_in_doubt() {
            reply.extensions_mut().insert(OutcomeUnknown);
        }
        reply
    }
}
