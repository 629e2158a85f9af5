//! What a token says, and whether that makes it valid here and now (RFC 7519).

use std::time::UNIX_EPOCH;

use serde::Deserialize;
use serde_json::Value;

use super::is_same_url;

/// How far the issuer's clock may be from ours, in seconds.
const LEEWAY: f64 = 5.0;

#[derive(Deserialize)]
pub(super) struct Claims {
    iss: String,
    aud: Audience,
    /// Times are in seconds, and may have a fraction.
    exp: f64,
    nbf: Option<f64>,
    sub: Option<String>,
    client_id: Option<String>,
    /// Issuers write scopes under either name, as a list or with spaces between.
    #[serde(default)]
    scope: Value,
    #[serde(default)]
    scp: Value,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Audience {
    One(String),
    Many(Vec<String>),
}

/// Why a token is refused.
#[derive(Debug, thiserror::Error)]
pub(super) enum InvalidToken {
    #[error("The token is no JWT.")]
    NotJwt,
    #[error("The token is not signed by one of the issuer's keys.")]
    Signature,
    #[error("The token lacks an issuer, an audience or an expiry, or is malformed.")]
    Malformed,
    #[error("The token has expired.")]
    Expired,
    #[error("The token is not valid yet.")]
    NotYetValid,
    #[error("The token is from another issuer.")]
    Issuer,
    #[error("The token is for another audience.")]
    Audience,
}

impl Claims {
    /// Reads a payload whose signature has been checked.
    pub(super) fn validate(
        payload: &[u8],
        issuer: &str,
        audience: &str,
    ) -> Result<Self, InvalidToken> {
        let claims: Self = serde_json::from_slice(payload).or(Err(InvalidToken::Malformed))?;
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let audiences = match &claims.aud {
            Audience::One(audience) => std::slice::from_ref(audience),
            Audience::Many(audiences) => audiences,
        };
        if claims.exp + LEEWAY < now {
            Err(InvalidToken::Expired)
        } else if claims.nbf.is_some_and(|not_before| now + LEEWAY < not_before) {
            Err(InvalidToken::NotYetValid)
        } else if !is_same_url(&claims.iss, issuer) {
            Err(InvalidToken::Issuer)
        } else if !audiences.iter().any(|named| is_same_url(named, audience)) {
            Err(InvalidToken::Audience)
        } else {
            Ok(claims)
        }
    }

    /// Returns the user's id, or for a token that is no user's, the client's.
    pub(super) fn subject(&self) -> Option<&str> {
        self.sub.as_deref().or(self.client_id.as_deref())
    }

    pub(super) fn grants(&self, scope: &str) -> bool {
        [&self.scope, &self.scp].into_iter().any(|scopes| match scopes {
            Value::String(scopes) => scopes.split(' ').any(|granted| granted == scope),
            Value::Array(scopes) => scopes.iter().any(|granted| granted == scope),
            _ => false,
        })
    }
}
