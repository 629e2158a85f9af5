//! OAuth 2's client credentials grant: buying a bearer token, and another when it runs out.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures_util::lock::Mutex;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{StatusCode, Uri};
use serde_json::Value;
use web_time::Instant;

use super::secret::Scrubber;
use super::transport::Transport;
use super::{Error, Secret};
use crate::request::escape;

const MAX_REPLY_BYTES: usize = 1 << 20;
/// How long before its end a token is replaced, at most, so that none runs out on the way.
const MARGIN: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub(super) struct TokenSource {
    url: Uri,
    form: String,
    basic: Secret,
    in_form: Secret,
    /// Locked while a token is bought, so that calls which start together buy one.
    token: Mutex<Option<Token>>,
}

#[derive(Debug)]
struct Token {
    value: Secret,
    stale_at: Option<Instant>,
}

impl TokenSource {
    pub(super) fn new(
        url: Uri,
        id: Secret,
        secret: Secret,
        scopes: &[String],
        scrubber: &mut Scrubber,
    ) -> Self {
        let mut form = "grant_type=client_credentials".to_owned();
        if !scopes.is_empty() {
            form += &format!("&scope={}", escape(&scopes.join(" ")));
        }
        let (id, secret) = (escape(id.expose()), escape(secret.expose()));
        let pair = format!("{id}:{secret}");
        scrubber.add(&pair);
        let basic = Secret::new(format!("Basic {}", BASE64_STANDARD.encode(pair)));
        let in_form = Secret::new(format!("{form}&client_id={id}&client_secret={secret}"));
        Self { url, form, basic, in_form, token: Mutex::new(None) }
    }

    /// A token that is fresh, and isn't one that the API has just `rejected`.
    pub(super) async fn token(
        &self,
        transport: &Transport,
        rejected: &[Secret],
    ) -> Result<Secret, Error> {
        let mut slot = self.token.lock().await;
        let usable = slot.take().filter(|token| {
            !rejected.contains(&token.value) && token.stale_at.is_none_or(|at| Instant::now() < at)
        });
        let token = match usable {
            Some(token) => token,
            None => self.buy(transport).await.map_err(|problem| {
                Error::Credential(format!("asked {} for a token, but {problem}", self.url))
            })?,
        };
        Ok(slot.insert(token).value.clone())
    }

    async fn buy(&self, transport: &Transport) -> Result<Token, String> {
        let mut reply = self.ask(transport, Some(&self.basic), &self.form).await?;
        // The standard allows the client's secret in either place, and many issuers know one.
        if matches!(reply.status(), StatusCode::BAD_REQUEST | StatusCode::UNAUTHORIZED) {
            reply = self.ask(transport, None, self.in_form.expose()).await?;
        }
        let body: Value = serde_json::from_slice(reply.body()).unwrap_or_default();
        let Some(value) = body["access_token"].as_str().filter(|_| reply.status().is_success())
        else {
            let words = ["error", "error_description"].map(|field| body[field].as_str());
            let words: String = words.iter().flatten().map(|it| format!(": {it:.300}")).collect();
            return Err(format!("it answered {} and gave none{words}", reply.status()));
        };
        let seconds = &body["expires_in"];
        let lifetime = seconds.as_u64().or_else(|| seconds.as_str()?.parse().ok());
        let stale_at = lifetime
            .map(Duration::from_secs)
            .and_then(|lifetime| Instant::now().checked_add(lifetime - MARGIN.min(lifetime / 2)));
        Ok(Token { value: Secret::new(value), stale_at })
    }

    async fn ask(
        &self,
        transport: &Transport,
        authorization: Option<&Secret>,
        form: &str,
    ) -> Result<http::Response<Bytes>, String> {
        let mut request = http::Request::post(&self.url)
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        if let Some(authorization) = authorization {
            request = request.header(AUTHORIZATION, authorization.expose());
        }
        let request = request.body(form.to_owned().into()).map_err(|error| error.to_string())?;
        let reply = transport.exchange(request, MAX_REPLY_BYTES).await;
        reply.map_err(|error| error.to_string().trim_end_matches('.').to_owned())
    }
}
