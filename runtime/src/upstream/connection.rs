//! A call, from a handler's request to a reply that is safe to show.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, ACCEPT_ENCODING, USER_AGENT};
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response, StatusCode};
use web_time::Instant;

use super::caller::Key;
use super::credentials::{Chosen, Credentials, attach, teach};
use super::limits::Limits;
use super::log::Record;
use super::redirect::Trail;
use super::secret::{MASK, Scrubber};
use super::target::Target;
use super::transport::Transport;
use super::{Caller, Error, Secret, SetupError, Upstream, preview, retry};
use crate::catalogue::{Catalogue, Definition, Effect, Scheme};
use crate::clock::Clock;

/// The way to one API. It is cheap to clone, and clones share their sockets and limits.
#[derive(Clone, Debug)]
pub struct Connection(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    transport: Transport,
    target: Target,
    credentials: Credentials,
    scrubber: Scrubber,
    /// For requests that don't set them.
    default_headers: HeaderMap,
    /// For every request, whatever it sets.
    fixed_headers: HeaderMap,
    limits: Limits,
    timeout: Duration,
    retries: u32,
    max_reply_bytes: usize,
    clock: Clock,
}

/// What one call has to remember between its requests.
struct Call<'a> {
    api: &'a Shared,
    credentials: Vec<Chosen<'a>>,
    scrubber: Cow<'a, Scrubber>,
    /// The bought tokens that it last sent, and those that the API turned down.
    tokens: Vec<Secret>,
    rejected: Vec<Secret>,
    record: Record<'a>,
}

impl Connection {
    /// Sends a handler's request, whose URI is a path and a query, and reads the whole reply.
    ///
    /// Any status is `Ok`. Dropping the future stops the request.
    pub async fn send(
        &self,
        definition: &Definition,
        mut request: Request<Bytes>,
        caller: &Caller,
    ) -> Result<Response<Bytes>, Error> {
        let api = &*self.0;
        let addressed = api.address(definition, &mut request, caller);
        let credentials = api.credentials.choose(&definition.request, caller);
        let mut call = Call {
            api,
            scrubber: api.scrubber_for(caller, &credentials),
            credentials,
            tokens: Vec::new(),
            rejected: Vec::new(),
            record: Record::start(caller, &definition.name, &request),
        };
        let mut outcome = match addressed.and_then(|()| api.limits.admit()) {
            Ok(_permit) => {
                // Boxed, since every future around this one would copy its kilobytes as it moves.
                let attempts = Box::pin(call.attempts(definition, &request));
                let outcome = api.clock.timeout(api.timeout, attempts).await;
                outcome.unwrap_or(Err(Error::Timeout(api.timeout)))
            }
            Err(error) => Err(error),
        };
        call.record.outcome = outcome.as_ref().map(|it| it.status().as_u16()).map_err(Error::kind);
        call.scrub(&mut outcome);
        if definition.effect == Effect::Read { outcome } else { outcome.map_err(Error::of_write) }
    }

    /// The request as it would go out, with its credentials masked.
    pub fn preview(
        &self,
        definition: &Definition,
        request: &Request<Bytes>,
        caller: &Caller,
    ) -> String {
        let mut request = request.clone();
        let dressed = self.0.address(definition, &mut request, caller).and_then(|()| {
            self.0.credentials.choose(&definition.request, caller).iter().try_for_each(|chosen| {
                match chosen {
                    Chosen::Fixed(scheme, _) => attach(scheme, MASK, &mut request),
                    Chosen::Bought(_) => attach(&Scheme::Bearer, MASK, &mut request),
                }
            })
        });
        dressed.map_or_else(|error| error.to_string(), |()| preview::render(&request))
    }

    /// How to supply a credential, if the operation takes one and none would be sent.
    pub fn credential_hint(&self, definition: &Definition, caller: &Caller) -> Option<String> {
        // Such a header is probably the credential, given another way.
        if self.0.has_credential_header() {
            return None;
        }
        self.0.credentials.hint(&definition.request, caller)
    }

    pub(crate) fn holds_credential(&self) -> bool {
        self.0.credentials.holds_any() || self.0.has_credential_header()
    }

    /// Where the API is, unless that is in this process.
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
            default_headers: default_headers(catalogue, &transport)?,
            transport,
            target,
            credentials,
            scrubber,
            fixed_headers: settings.headers,
            limits: Limits::new(settings.max_in_flight, settings.max_calls_per_second),
            timeout: settings.timeout,
            retries: settings.retries,
            max_reply_bytes: settings.max_reply_bytes,
            clock: settings.clock,
        })))
    }
}

impl Shared {
    /// Gives a request its absolute URL and everything else but its credentials.
    fn address(
        &self,
        definition: &Definition,
        request: &mut Request<Bytes>,
        caller: &Caller,
    ) -> Result<(), Error> {
        *request.uri_mut() = self.target.locate(&definition.request, request.uri())?;
        let headers = request.headers_mut();
        for (name, value) in &self.default_headers {
            headers.entry(name).or_insert_with(|| value.clone());
        }
        headers.extend(self.fixed_headers.clone());
        if let Some(traceparent) = &caller.traceparent {
            headers.insert("traceparent", traceparent.clone());
        }
        if let Some(forwarded) = &caller.forwarded {
            headers.extend(forwarded.headers.clone());
            request.extensions_mut().extend(forwarded.extensions.clone());
        }
        Ok(())
    }

    /// Knows the server's secrets and the caller's.
    fn scrubber_for(&self, caller: &Caller, chosen: &[Chosen<'_>]) -> Cow<'_, Scrubber> {
        let mut scrubber = Cow::Borrowed(&self.scrubber);
        if let (Key::Callers(_), [Chosen::Fixed(scheme, key)]) = (&caller.key, chosen) {
            teach(scrubber.to_mut(), scheme, key);
        }
        if let Some(forwarded) = &caller.forwarded {
            scrubber.to_mut().add_sensitive(&forwarded.headers);
        }
        scrubber
    }

    fn has_credential_header(&self) -> bool {
        self.fixed_headers.values().any(HeaderValue::is_sensitive)
    }
}

impl Call<'_> {
    async fn attempts(
        &mut self,
        definition: &Definition,
        request: &Request<Bytes>,
    ) -> Result<Response<Bytes>, Error> {
        let is_repeatable = retry::is_repeatable(request.method(), definition);
        let started = Instant::now();
        loop {
            let mut trail = Trail::default();
            let outcome = self.attempt(request, &mut trail).await;
            let is_rejected = matches!(&outcome, Ok(it) if it.status() == StatusCode::UNAUTHORIZED);
            if is_rejected && !self.tokens.is_empty() && self.rejected.is_empty() {
                self.rejected = self.tokens.clone();
                continue;
            }
            // A request that was redirected did arrive, whatever became of the next one.
            let may_retry = self.record.retries < self.api.retries
                && (is_repeatable || !trail.was_redirected());
            let pause = retry::pause(&outcome, is_repeatable, self.record.retries)
                .filter(|pause| may_retry && started.elapsed() + *pause < self.api.timeout);
            let Some(pause) = pause else { return outcome };
            drop(outcome);
            self.api.clock.sleep(pause).await;
            self.record.retries += 1;
        }
    }

    /// Sends the request, and on to wherever it is redirected.
    async fn attempt(
        &mut self,
        request: &Request<Bytes>,
        trail: &mut Trail,
    ) -> Result<Response<Bytes>, Error> {
        let transport = &self.api.transport;
        let mut request = Cow::Borrowed(request);
        loop {
            let mut outgoing = Request::clone(&request);
            self.tokens.clear();
            if !trail.has_left {
                self.authenticate(&mut outgoing).await?;
            }
            let reply = transport.exchange(outgoing, self.api.max_reply_bytes).await?;
            if !reply.status().is_redirection()
                || !trail.follow(
                    request.to_mut(),
                    &reply,
                    !transport.is_in_process,
                    &self.scrubber,
                )?
            {
                return Ok(reply);
            }
        }
    }

    async fn authenticate(&mut self, request: &mut Request<Bytes>) -> Result<(), Error> {
        for chosen in &self.credentials {
            match chosen {
                Chosen::Fixed(scheme, secret) => attach(scheme, secret.expose(), request)?,
                Chosen::Bought(source) => {
                    // Boxed, so that the calls that buy no token don't carry its state.
                    let token = Box::pin(source.token(&self.api.transport, &self.rejected)).await?;
                    self.scrubber.to_mut().add(token.expose());
                    attach(&Scheme::Bearer, token.expose(), request)?;
                    self.tokens.push(token);
                }
            }
        }
        Ok(())
    }

    fn scrub(&self, outcome: &mut Result<Response<Bytes>, Error>) {
        match outcome {
            Ok(reply) => self.scrubber.reply(reply),
            Err(
                Error::Connect { cause: text, .. }
                | Error::Redirect { location: text, .. }
                | Error::Broken(text)
                | Error::Credential(text),
            ) => *text = self.scrubber.text(text),
            Err(_) => {}
        }
    }
}

fn default_headers(catalogue: &Catalogue, transport: &Transport) -> Result<HeaderMap, SetupError> {
    const AGENT: &str = concat!("toolmill/", env!("CARGO_PKG_VERSION"));
    let mut headers = HeaderMap::new();
    headers.insert(ACCEPT, HeaderValue::from_static("application/json, */*;q=0.8"));
    headers.insert(USER_AGENT, HeaderValue::from_static(AGENT));
    if !transport.is_in_process {
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
    }
    for (name, value) in &catalogue.headers {
        let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value))
        else {
            return Err(SetupError::invalid(format!("the header {name:?}"), "can't be sent"));
        };
        headers.insert(name, value);
    }
    Ok(headers)
}
