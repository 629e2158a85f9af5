//! Sends a tool's request to the API, within the limits of its settings.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::Either;
use http::header::ACCEPT;
use http::{HeaderMap, HeaderValue, Request, Response, Uri};

use super::buffers::Buffers;
use super::call::{Call, Streams};
use super::caller::Key;
use super::credentials::{Credentials, Selected, attach, register_secret};
use super::limits::Limits;
use super::secret::MASK;
use super::target::Target;
use super::transport::Transport;
use super::{
    Caller, Error, Payload, ReplyBody, Scrubber, Secret, SetupError, StreamedBody, Upstream,
    headers, preview,
};
use crate::catalogue::{Catalogue, Definition, Scheme};
use crate::clock::Clock;

/// A client for one API. It is cheap to clone, and clones share their sockets and limits.
#[derive(Clone, Debug)]
pub struct Connection(Arc<Shared>);

#[derive(Debug)]
pub(super) struct Shared {
    pub(super) transport: Transport,
    target: Target,
    pub(super) credentials: Credentials,
    /// Holds the server's own secrets.
    pub(super) scrubber: Scrubber,
    /// For requests that don't set them.
    pub(super) default_headers: HeaderMap,
    /// For every request, whatever it sets.
    fixed_headers: HeaderMap,
    limits: Limits,
    pub(super) buffers: Buffers,
    pub(super) timeout: Duration,
    pub(super) retries: u32,
    pub(super) clock: Clock,
}

impl Connection {
    /// Sends a request whose URI is a path and a query. Given the reply's head and its length, if
    /// that is stated, `streams` says whether to return at once and leave the body to the caller.
    ///
    /// Any status is `Ok`. Secrets are masked in headers and errors, but not in the body. A large
    /// body that was read counts towards the limit on all replies' memory until it is dropped.
    /// `retries` is kept up to date, so that it is right even if the future is dropped, which stops
    /// the request.
    pub async fn exchange(
        &self,
        definition: &Definition,
        request: Request<Bytes>,
        caller: &Caller,
        retries: &mut u32,
        streams: &Streams<'_>,
    ) -> Result<Response<Payload>, Error> {
        let api = &*self.0;
        let request = api.prepare(definition, request, caller)?;
        let permit = api.limits.admit(caller.share)?;
        let upload = request.extensions().get::<StreamedBody>().cloned();
        let mut call = Call::new(api, definition, request, caller, retries);
        // Boxed, since every future around this one would copy its kilobytes as it moves.
        let mut reply = Box::pin(call.reply(streams));
        let mut sent = 0;
        let outcome = loop {
            let outcome = api.clock.timeout(api.timeout, &mut reply).await;
            // An upload may take as long as it keeps moving.
            let before =
                std::mem::replace(&mut sent, upload.as_ref().map_or(0, StreamedBody::sent));
            if outcome.is_some() || sent == before {
                break outcome;
            }
        };
        drop(reply);
        Ok(call.finish(outcome)?.map(|body| match body {
            Either::Left(whole) => Payload::Whole(whole),
            Either::Right(chunks) => Payload::Stream(Box::new(ReplyBody {
                chunks,
                clock: api.clock.clone(),
                timeout: api.timeout,
                delivery: call.delivery,
                scrubber: call.scrubber,
                _permit: permit,
            })),
        }))
    }

    /// Returns the request as it would go out, with its credentials masked.
    pub fn preview(
        &self,
        definition: &Definition,
        request: &Request<Bytes>,
        caller: &Caller,
    ) -> String {
        let render = || {
            let mut request = self.0.prepare(definition, request.clone(), caller)?;
            for credential in self.0.credentials.select(&definition.request, caller) {
                match credential {
                    Selected::Static(scheme, _) => attach(scheme, MASK, &mut request)?,
                    Selected::OAuth(_) => attach(&Scheme::Bearer, MASK, &mut request)?,
                }
            }
            Ok(preview::render(&request))
        };
        render().unwrap_or_else(|error: Error| error.to_string())
    }

    /// Returns how to supply a credential, if the operation takes one and none would be sent.
    pub fn credential_hint(&self, definition: &Definition, caller: &Caller) -> Option<String> {
        // Such a header is probably the credential, given another way.
        if self.0.has_credential_header() {
            return None;
        }
        self.0.credentials.hint(&definition.request, caller)
    }

    /// Returns the path that the API sees for a request to `relative`, with the base URL's.
    pub(crate) fn path_of(&self, definition: &Definition, relative: &Uri) -> String {
        let absolute = self.0.target.locate(&definition.request, relative);
        absolute.as_ref().unwrap_or(relative).path().to_owned()
    }

    /// Returns the clock of its settings, which always has timers.
    pub(crate) fn clock(&self) -> &Clock {
        &self.0.clock
    }

    pub(crate) fn holds_credential(&self) -> bool {
        self.0.credentials.holds_any()
            || self.0.has_credential_header()
            || self.0.transport.has_client_cert
    }

    /// Returns the API's origin, unless the API is in this process.
    pub(crate) fn remote_origin(&self) -> Option<url::Origin> {
        (!self.0.transport.is_in_process).then(|| self.0.target.origin())
    }

    pub(super) fn new(settings: Upstream, catalogue: &Catalogue) -> Result<Self, SetupError> {
        if !settings.clock.has_timers() {
            return Err(SetupError::NoClock);
        }
        let transport = settings.transport()?;
        let base_url = settings.base_url.as_ref().map(Secret::expose);
        let target = Target::new(base_url, catalogue, transport.is_in_process)?;
        let mut scrubber = Scrubber::default();
        let credentials = Credentials::new(&settings, catalogue, &target, &mut scrubber)?;
        scrubber.add_sensitive(&settings.headers);
        Ok(Self(Arc::new(Shared {
            default_headers: headers::defaults(catalogue, transport.is_in_process)?,
            transport,
            target,
            credentials,
            scrubber,
            fixed_headers: settings.headers,
            limits: Limits::new(settings.max_in_flight, settings.max_calls_per_second),
            buffers: Buffers::new(settings.max_reply_bytes),
            timeout: settings.timeout,
            retries: settings.retries,
            clock: settings.clock,
        })))
    }
}

impl Shared {
    /// Gives a request its absolute URL and everything else but its credentials.
    fn prepare(
        &self,
        definition: &Definition,
        mut request: Request<Bytes>,
        caller: &Caller,
    ) -> Result<Request<Bytes>, Error> {
        *request.uri_mut() = self.target.locate(&definition.request, request.uri())?;
        let headers = request.headers_mut();
        for (name, value) in &self.default_headers {
            headers.entry(name).or_insert_with(|| value.clone());
        }
        headers.entry(ACCEPT).or_insert_with(|| headers::accept(&definition.reply.media_types));
        headers.extend(self.fixed_headers.clone());
        if let Some(traceparent) = &caller.traceparent {
            headers.insert("traceparent", traceparent.clone());
        }
        if let Some(forwarded) = &caller.forwarded {
            headers.extend(forwarded.headers.clone());
            request.extensions_mut().extend(forwarded.extensions.clone());
        }
        Ok(request)
    }

    /// Returns a scrubber for the server's secrets and the caller's.
    pub(super) fn scrubber_for(&self, caller: &Caller, selected: &[Selected<'_>]) -> Scrubber {
        let mut scrubber = self.scrubber.clone();
        if let (Key::Callers(_), [Selected::Static(scheme, key)]) = (&caller.key, selected) {
            register_secret(&mut scrubber, scheme, key);
        }
        if let Some(forwarded) = &caller.forwarded {
            scrubber.add_sensitive(&forwarded.headers);
        }
        scrubber
    }

    fn has_credential_header(&self) -> bool {
        self.fixed_headers.values().any(HeaderValue::is_sensitive)
    }
}
