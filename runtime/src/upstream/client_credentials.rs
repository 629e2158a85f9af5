//! OAuth 2's client credentials grant: fetches a bearer token, and another when it expires.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures_util::lock::Mutex;
use http::header::{AUTHORIZATION, CONTENT_TYPE, USER_AGENT};
use http::{HeaderValue, Method, Request, Response, StatusCode, Uri};
use serde_json::Value;
use web_time::Instant;

use super::connection::Shared;
use super::{Error, Scrubber, Secret, TokenFailure, retry};
use crate::request::escape;

/// How long before it expires a token is replaced, at most, so that none expires on the way.
const MARGIN: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub(super) struct TokenSource {
    url: Uri,
    form: String,
    /// The client's id and secret, as an `Authorization` header and as form fields.
    client_header: HeaderValue,
    client_fields: Secret,
    /// Locked during a fetch, so that calls which start together fetch one token.
    last_fetch: Mutex<Option<Fetch>>,
}

#[derive(Debug)]
struct Fetch {
    outcome: Result<Token, TokenFailure>,
    ended: Instant,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) value: Secret,
    /// Masks this token.
    pub(super) scrubber: Scrubber,
    stale_at: Option<Instant>,
}

impl TokenSource {
    pub(super) fn new(
        url: Uri,
        form: String,
        id: Secret,
        secret: Secret,
        scrubber: &mut Scrubber,
    ) -> Self {
        let id = escape(id.expose());
        let secret = escape(secret.expose());
        let pair = format!("{id}:{secret}");
        scrubber.add(&pair);
        let basic = format!("Basic {}", BASE64_STANDARD.encode(pair));
        let mut client_header = HeaderValue::try_from(basic).expect("base64 is ASCII");
        client_header.set_sensitive(true);
        let client_fields = Secret::new(format!("client_id={id}&client_secret={secret}"));
        Self { url, form, client_header, client_fields, last_fetch: Mutex::new(None) }
    }

    /// Returns a token that is fresh, and isn't one that the API has just `rejected`.
    pub(super) async fn token(&self, api: &Shared, rejected: &[Secret]) -> Result<Token, Error> {
        let asked = Instant::now();
        let mut last_fetch = self.last_fetch.lock().await;
        let usable = last_fetch.take().filter(|fetch| match &fetch.outcome {
            Ok(token) => {
                !rejected.contains(&token.value)
                    && token.stale_at.is_none_or(|at| Instant::now() < at)
            }
            // Otherwise the calls that waited for it would each try in turn, until their deadlines.
            Err(_) => asked < fetch.ended,
        });
        let fetch = match usable {
            Some(fetch) => fetch,
            None => Fetch { outcome: self.fetch(api).await, ended: Instant::now() },
        };
        let outcome = last_fetch.insert(fetch).outcome.clone();
        outcome.map_err(|failure| Error::Token { url: self.url.clone().into(), failure })
    }

    async fn fetch(&self, api: &Shared) -> Result<Token, TokenFailure> {
        let mut request = self.request(api, self.form.clone());
        request.headers_mut().insert(AUTHORIZATION, self.client_header.clone());
        let mut reply = send(api, request).await?;
        // The standard allows the client's secret in either place, and many issuers know one.
        if matches!(reply.status(), StatusCode::BAD_REQUEST | StatusCode::UNAUTHORIZED) {
            let form = format!("{}&{}", self.form, self.client_fields.expose());
            reply = send(api, self.request(api, form)).await?;
        }

        let status = reply.status();
        let body: Value = serde_json::from_slice(reply.body()).unwrap_or_default();
        let Some(value) = body["access_token"].as_str().filter(|_| status.is_success()) else {
            let masked = |field| Some(api.scrubber.text(body[field].as_str()?, true).into_owned());
            let code = masked("error");
            let description = masked("error_description");
            return Err(TokenFailure::Refused { status, code, description });
        };
        let seconds = &body["expires_in"];
        let lifetime = seconds.as_u64().or_else(|| seconds.as_str()?.parse().ok());
        let stale_at = lifetime
            .map(Duration::from_secs)
            .and_then(|lifetime| Instant::now().checked_add(lifetime - MARGIN.min(lifetime / 2)));
        let mut scrubber = Scrubber::default();
        scrubber.add(value);
        Ok(Token { value: Secret::new(value), scrubber, stale_at })
    }

    fn request(&self, api: &Shared, form: String) -> Request<Bytes> {
        let mut request = Request::new(form.into());
        *request.method_mut() = Method::POST;
        *request.uri_mut() = self.url.clone();
        let headers = request.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        headers.insert(USER_AGENT, api.default_headers[USER_AGENT].clone());
        request
    }
}

/// Returns the body of a token request, without the client's id and secret.
pub(super) fn token_form(scopes: &[String], audience: Option<&str>) -> String {
    let mut form = "grant_type=client_credentials".to_owned();
    if !scopes.is_empty() {
        form += &format!("&scope={}", escape(&scopes.join(" ")));
    }
    if let Some(audience) = audience {
        form += &format!("&audience={}", escape(audience));
    }
    form
}

/// Sends a token request, which is always safe to retry: a token that is lost just expires.
async fn send(api: &Shared, request: Request<Bytes>) -> Result<Response<Bytes>, TokenFailure> {
    let mut retries = 0;
    loop {
        let outcome = api.transport.fetch_document(request.clone()).await;
        let Some(pause) = retry::pause(outcome.as_ref(), retries).filter(|_| retries < api.retries)
        else {
            return outcome
                .map_err(|error| TokenFailure::Unanswered(error.masked(&api.scrubber).into()));
        };
        api.clock.sleep(pause).await;
        retries += 1;
    }
}
