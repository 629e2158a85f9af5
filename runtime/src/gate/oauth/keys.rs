//! An issuer's public keys: found through its metadata, kept, and fetched again as they rotate.

use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use jsonwebtoken::DecodingKey;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, timeout};
use url::Url;

use super::{secure_url, well_known};
use crate::upstream::Transport;

/// How long a key that the issuer has withdrawn may still be trusted.
const MAX_AGE: Duration = Duration::from_secs(600);
/// The least time between fetches, so that made-up key names can't flood the issuer.
const MIN_INTERVAL: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Keys {
    issuer: Url,
    jwks_url: Option<Url>,
    transport: Transport,
    known: Mutex<Option<(Instant, Vec<Jwk>)>>,
    /// When keys were last asked for, and how that went. It is locked during a fetch.
    last_fetch: futures_util::lock::Mutex<Option<(Instant, Result<(), String>)>>,
}

impl Keys {
    pub(super) fn new(issuer: Url, jwks_url: Option<Url>, transport: Transport) -> Self {
        Self { issuer, jwks_url, transport, known: Mutex::default(), last_fetch: None.into() }
    }

    /// The keys that may have signed a token which names `id`.
    pub(super) async fn named(&self, id: Option<&str>) -> Result<Vec<DecodingKey>, String> {
        let keys = self.known(id);
        if !keys.is_empty() {
            return Ok(keys);
        }
        let mut last_fetch = self.last_fetch.lock().await;
        let fetch = match last_fetch.take().filter(|(at, _)| at.elapsed() < MIN_INTERVAL) {
            Some(recent) => recent,
            None => {
                let outcome = timeout(TIMEOUT, self.fetch()).await;
                (Instant::now(), outcome.unwrap_or_else(|_| Err("it did not answer".to_owned())))
            }
        };
        last_fetch.insert(fetch).1.clone().map(|()| self.known(id))
    }

    fn known(&self, id: Option<&str>) -> Vec<DecodingKey> {
        let known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let fresh = known.iter().filter(|(at, _)| at.elapsed() < MAX_AGE).flat_map(|(_, it)| it);
        fresh
            .filter(|key| id.is_none() || key.common.key_id.as_deref() == id)
            .filter(|key| key.common.public_key_use != Some(PublicKeyUse::Encryption))
            .filter_map(|key| DecodingKey::from_jwk(key).ok())
            .collect()
    }

    async fn fetch(&self) -> Result<(), String> {
        let url = match &self.jwks_url {
            Some(url) => url.clone(),
            None => self.discover().await?,
        };
        let set = self.get(url.as_str()).await?;
        let keys = set["keys"].as_array().ok_or_else(|| format!("{url} lists no keys"))?;
        // A key of a kind that we don't know is no reason to drop the others.
        let keys = keys.iter().filter_map(|key| Jwk::deserialize(key).ok()).collect();
        *self.known.lock().unwrap_or_else(PoisonError::into_inner) = Some((Instant::now(), keys));
        Ok(())
    }

    async fn discover(&self) -> Result<Url, String> {
        let issuer = self.issuer.as_str().trim_end_matches('/');
        let mut problems = Vec::new();
        for url in [
            well_known(&self.issuer, "oauth-authorization-server"),
            format!("{issuer}/.well-known/openid-configuration"),
        ] {
            match self.get(&url).await.as_ref().map(|metadata| metadata["jwks_uri"].as_str()) {
                Ok(Some(url)) => return secure_url("jwks_uri", url).map_err(|it| it.to_string()),
                Ok(None) => problems.push(format!("{url} has no jwks_uri")),
                Err(problem) => problems.push(problem.clone()),
            }
        }
        Err(problems.join("; "))
    }

    async fn get(&self, url: &str) -> Result<Value, String> {
        let request =
            http::Request::get(url).body(Bytes::new()).map_err(|error| error.to_string())?;
        let reply = self.transport.fetch_document(request).await.map_err(|it| it.to_string())?;
        if !reply.status().is_success() {
            return Err(format!("{url} answered {}", reply.status()));
        }
        serde_json::from_slice(reply.body()).map_err(|error| format!("{url} is no JSON: {error}"))
    }
}

impl fmt::Debug for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Keys").field("issuer", &self.issuer.as_str()).finish_non_exhaustive()
    }
}
