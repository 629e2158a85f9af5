//! How callers authenticate.

#[cfg(feature = "network")]
use std::sync::Arc;

use http::header::AUTHORIZATION;
use http::{HeaderMap, StatusCode};

use super::{Refusal, refusal};
use crate::upstream::{Caller, Connection, Key, Secret, SetupError};

const MIN_SECRET_LENGTH: usize = 16;

/// How callers over HTTP authenticate.
#[derive(Clone, Debug)]
pub struct Access(pub(super) Mode);

#[derive(Clone, Debug)]
pub(super) enum Mode {
    ForwardKeys,
    SharedSecret(Secret),
    #[cfg(feature = "network")]
    OAuth(Arc<super::oauth::Verifier>),
    Open,
}

impl Access {
    /// Each caller's own API key, from `X-API-Key` or `Authorization: Bearer`, goes to the API for
    /// that call alone, and the API checks it. The server may hold no credential of its own.
    pub fn forward_keys() -> Self {
        Self(Mode::ForwardKeys)
    }

    /// Callers send this secret, in either of those headers, and then use the server's credential.
    pub fn shared_secret(secret: impl Into<String>) -> Self {
        Self(Mode::SharedSecret(Secret::new(secret)))
    }

    /// Whoever can connect uses the server's credential. Something in front must keep others out.
    pub fn open() -> Self {
        Self(Mode::Open)
    }

    /// Checks that this is a safe way to reach `connections`.
    pub(super) fn check(&self, connections: &[&Connection]) -> Result<(), SetupError> {
        match &self.0 {
            Mode::ForwardKeys if connections.iter().any(|api| api.holds_credential()) => {
                Err(SetupError::UnguardedCredential)
            }
            Mode::ForwardKeys
                if connections
                    .iter()
                    .any(|api| api.remote_origin() != connections[0].remote_origin()) =>
            {
                Err(SetupError::SeveralHosts)
            }
            Mode::SharedSecret(secret) if secret.expose().len() < MIN_SECRET_LENGTH => {
                let problem = format!("must have at least {MIN_SECRET_LENGTH} characters");
                Err(SetupError::invalid("the shared secret", problem))
            }
            _ => Ok(()),
        }
    }

    pub(super) async fn authenticate(&self, headers: &HeaderMap) -> Result<Caller, Refusal> {
        let mut keys = api_key(headers).into_iter().chain(bearer_token(headers));
        match &self.0 {
            Mode::Open => Ok(Caller::default()),
            Mode::ForwardKeys => Ok(match keys.next() {
                Some(key) => Caller::with_key(key),
                None => Caller { key: Key::Missing, ..Caller::default() },
            }),
            // Comparing digests takes a time that says nothing about the secret.
            Mode::SharedSecret(secret)
                if keys.any(|key| Secret::new(key).digest() == secret.digest()) =>
            {
                Ok(Caller::default())
            }
            Mode::SharedSecret(_) => {
                let message = "Send the server's secret, in X-API-Key or as Authorization: Bearer.";
                Err(refusal(StatusCode::UNAUTHORIZED, message, Some("Bearer")))
            }
            #[cfg(feature = "network")]
            Mode::OAuth(verifier) => Box::pin(verifier.verify(bearer_token(headers))).await,
        }
    }
}

fn api_key(headers: &HeaderMap) -> Option<&str> {
    headers.get("x-api-key")?.to_str().ok().filter(|key| !key.is_empty())
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    Some(token.trim()).filter(|token| scheme.eq_ignore_ascii_case("bearer") && !token.is_empty())
}
