//! An issuer's public keys: found through its metadata, cached, and fetched again as they rotate.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, timeout};
use url::Url;

use super::jwt::Jwk;
use super::{is_same_url, secure_url, well_known};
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
    cache: Mutex<Option<(Instant, Vec<Jwk>)>>,
    /// Locked during a fetch.
    last_fetch: Arc<tokio::sync::Mutex<Option<Fetch>>>,
}

struct Fetch {
    ended: Instant,
    /// A failure is text for the log.
    outcome: Result<(), String>,
}

impl Keys {
    pub(super) fn new(issuer: Url, jwks_url: Option<Url>, transport: Transport) -> Self {
        Self { issuer, jwks_url, transport, cache: Mutex::default(), last_fetch: Arc::default() }
    }

    /// Returns the keys that may have signed a token which names `id`.
    pub(super) async fn named(self: &Arc<Self>, id: Option<&str>) -> Result<Vec<Jwk>, String> {
        let cached = self.cached(id);
        if !cached.is_empty() {
            return Ok(cached);
        }
        let mut last_fetch = self.last_fetch.clone().lock_owned().await;
        if let Some(recent) =
            last_fetch.as_ref().filter(|fetch| fetch.ended.elapsed() < MIN_INTERVAL)
        {
            return recent.outcome.clone().map(|()| self.cached(id));
        }
        let keys = self.clone();
        // In a task of its own, the fetch ends and is counted even if this caller disconnects.
        let fetch = tokio::spawn(async move {
            let outcome = timeout(TIMEOUT, keys.fetch()).await;
            let outcome = outcome.unwrap_or_else(|_| Err("it did not answer".to_owned()));
            last_fetch.insert(Fetch { ended: Instant::now(), outcome }).outcome.clone()
        });
        fetch.await.map_err(|error| error.to_string())?.map(|()| self.cached(id))
    }

    fn cached(&self, id: Option<&str>) -> Vec<Jwk> {
        let cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let fresh = cache.iter().filter(|(fetched, _)| fetched.elapsed() < MAX_AGE);
        let keys = fresh.flat_map(|(_, keys)| keys);
        keys.filter(|key| id.is_none() || key.kid.as_deref() == id).cloned().collect()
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
        *self.cache.lock().unwrap_or_else(PoisonError::into_inner) = Some((Instant::now(), keys));
        Ok(())
    }

    /// Returns the URL of the keys, from metadata in the places of RFC 8414 or OpenID Connect.
    async fn discover(&self) -> Result<Url, String> {
        let issuer = self.issuer.as_str().trim_end_matches('/');
        let mut places = vec![
            well_known(&self.issuer, "oauth-authorization-server"),
            well_known(&self.issuer, "openid-configuration"),
            format!("{issuer}/.well-known/openid-configuration"),
        ];
        places.dedup();
        let mut problems = Vec::new();
        for place in places {
            match self.jwks_url_at(&place).await {
                Ok(url) => return Ok(url),
                Err(problem) => problems.push(problem),
            }
        }
        Err(problems.join("; "))
    }

    async fn jwks_url_at(&self, place: &str) -> Result<Url, String> {
        let metadata = self.get(place).await?;
        if let Some(named) = metadata["issuer"].as_str()
            && !Url::parse(named)
                .is_ok_and(|named| is_same_url(named.as_str(), self.issuer.as_str()))
        {
            return Err(format!("{place} describes another issuer, {named:?}"));
        }
        let url =
            metadata["jwks_uri"].as_str().ok_or_else(|| format!("{place} has no jwks_uri"))?;
        secure_url("jwks_uri", url).map_err(|error| error.to_string())
    }

    async fn get(&self, url: &str) -> Result<Value, String> {
        let request = http::Request::get(url).body(Bytes::new());
        let reply =
            self.transport.fetch_document(request.map_err(|error| error.to_string())?).await;
        let reply = reply.map_err(|error| error.to_string())?;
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
