//! Turns a bearer token into a caller, or into the challenge that refuses it (RFC 6750).

use std::sync::Arc;

use http::StatusCode;
use serde_json::{Value, json};

use super::OAuth;
use super::claims::{Claims, InvalidToken};
use super::jwt::Jwt;
use super::keys::Keys;
use crate::gate::{Refusal, refusal};
use crate::upstream::Caller;

#[derive(Debug)]
pub(in crate::gate) struct Verifier {
    pub(super) settings: OAuth,
    pub(super) metadata_url: String,
    pub(super) keys: Arc<Keys>,
}

impl Verifier {
    pub(in crate::gate) async fn verify(&self, token: Option<&str>) -> Result<Caller, Refusal> {
        let Some(token) = token else {
            let message = "A bearer token is needed.";
            return Err(self.challenge(StatusCode::UNAUTHORIZED, None, message));
        };
        let claims = self.claims(token).await?;
        let OAuth { read_scope, write_scope, .. } = &self.settings;
        let has_write_scope = write_scope.as_ref().map(|scope| claims.grants(scope));
        let lacks_read_scope = read_scope.as_ref().is_some_and(|scope| !claims.grants(scope));
        if lacks_read_scope && has_write_scope != Some(true) {
            return Err(self.insufficient_scope("The token lacks this server's scope."));
        }
        let id = claims.subject().map(Arc::from);
        let read_only = (has_write_scope == Some(false)).then(Default::default);
        Ok(Caller { id, read_only, ..Caller::default() })
    }

    /// Returns the 403 that tells a client which scopes to ask for.
    pub(in crate::gate) fn insufficient_scope(&self, message: &str) -> Refusal {
        self.challenge(StatusCode::FORBIDDEN, Some("insufficient_scope"), message)
    }

    pub(in crate::gate) fn resource_metadata(&self) -> Value {
        let mut metadata = json!({
            "resource": self.settings.resource,
            "authorization_servers": [self.settings.issuer],
            "bearer_methods_supported": ["header"],
        });
        if !self.scopes().is_empty() {
            metadata["scopes_supported"] = self.scopes().into();
        }
        metadata
    }

    async fn claims(&self, token: &str) -> Result<Claims, Refusal> {
        let invalid = |reason: InvalidToken| {
            self.challenge(StatusCode::UNAUTHORIZED, Some("invalid_token"), &reason.to_string())
        };
        let jwt = Jwt::parse(token).ok_or_else(|| invalid(InvalidToken::NotJwt))?;
        let keys = self.keys.named(jwt.key_id()).await.map_err(|problem| {
            tracing::error!(target: "toolmill", problem, "can't get the OAuth issuer's keys");
            refusal(StatusCode::SERVICE_UNAVAILABLE, "The issuer's keys are out of reach.", None)
        })?;
        let payload =
            jwt.verified_payload(&keys).ok_or_else(|| invalid(InvalidToken::Signature))?;
        let OAuth { issuer, resource, audience, .. } = &self.settings;
        Claims::validate(payload, issuer, audience.as_ref().unwrap_or(resource)).map_err(invalid)
    }

    fn challenge(&self, status: StatusCode, error: Option<&str>, message: &str) -> Refusal {
        let mut challenge = format!(r#"Bearer resource_metadata="{}""#, self.metadata_url);
        if !self.scopes().is_empty() {
            challenge += &format!(r#", scope="{}""#, self.scopes().join(" "));
        }
        if let Some(error) = error {
            challenge += &format!(r#", error="{error}", error_description="{message}""#);
        }
        refusal(status, message, Some(&challenge))
    }

    fn scopes(&self) -> Vec<&str> {
        let OAuth { read_scope, write_scope, .. } = &self.settings;
        read_scope.iter().chain(write_scope).map(String::as_str).collect()
    }
}
