//! The server as an OAuth resource: it checks callers' tokens, and never passes one on.

mod keys;

use std::sync::Arc;

use bytes::Bytes;
use http::{Response, StatusCode};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, Validation};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use self::keys::Keys;
use super::{Access, Way, refusal};
use crate::upstream::{Caller, SetupError, Upstream, http_url, is_loopback};

/// Which tokens a server accepts.
#[derive(Clone, Debug)]
#[must_use]
pub struct OAuth {
    issuer: String,
    resource: String,
    audience: Option<String>,
    jwks_url: Option<String>,
    read_scope: Option<String>,
    write_scope: Option<String>,
    network: Upstream,
}

impl OAuth {
    /// JWTs that `issuer` signed for `resource`, the URL at which clients reach the server.
    pub fn new(issuer: impl Into<String>, resource: impl Into<String>) -> Self {
        Self {
            issuer: issuer.into(),
            resource: resource.into(),
            audience: None,
            jwks_url: None,
            read_scope: None,
            write_scope: None,
            network: Upstream::default(),
        }
    }

    /// The audience that tokens must name, where the issuer doesn't use the resource's URL.
    pub fn audience(self, audience: impl Into<String>) -> Self {
        Self { audience: Some(audience.into()), ..self }
    }

    /// Where the issuer's keys are. By default its metadata says.
    pub fn jwks_url(self, url: impl Into<String>) -> Self {
        Self { jwks_url: Some(url.into()), ..self }
    }

    /// Turns away tokens that have neither this scope nor the one for writing.
    pub fn read_scope(self, scope: impl Into<String>) -> Self {
        Self { read_scope: Some(scope.into()), ..self }
    }

    /// Limits tokens without this scope to tools that read.
    pub fn write_scope(self, scope: impl Into<String>) -> Self {
        Self { write_scope: Some(scope.into()), ..self }
    }

    /// Reaches the issuer by the proxy, CA and client of these settings. No credential goes there.
    pub fn network(self, network: Upstream) -> Self {
        Self { network, ..self }
    }
}

impl Access {
    /// Callers bring a token from an OAuth issuer, and then use the server's credential.
    pub fn oauth(settings: OAuth) -> Result<Self, SetupError> {
        let issuer = secure_url("the OAuth issuer", &settings.issuer)?;
        let jwks_url = settings.jwks_url.as_deref().map(|url| secure_url("the JWKS URL", url));
        let keys = Keys::new(issuer, jwks_url.transpose()?, settings.network.transport()?);
        let resource = http_url("the server's public URL", &settings.resource)?;
        let metadata_url = well_known(&resource, "oauth-protected-resource");
        Ok(Self(Way::OAuth(Arc::new(Verifier { settings, metadata_url, keys }))))
    }
}

#[derive(Debug)]
pub(super) struct Verifier {
    settings: OAuth,
    metadata_url: String,
    keys: Keys,
}

#[derive(Deserialize)]
struct Claims {
    sub: Option<String>,
    client_id: Option<String>,
    /// Issuers write scopes under either name, as a list or with spaces between.
    #[serde(default)]
    scope: Value,
    #[serde(default)]
    scp: Value,
    /// Typed here because the library skips a time that isn't a whole number.
    #[serde(rename = "nbf")]
    _not_before: Option<u64>,
}

impl Claims {
    fn grants(&self, scope: &str) -> bool {
        [&self.scope, &self.scp].into_iter().any(|scopes| match scopes {
            Value::String(scopes) => scopes.split(' ').any(|it| it == scope),
            Value::Array(scopes) => scopes.iter().any(|it| it == scope),
            _ => false,
        })
    }
}

type Refusal = Box<Response<Bytes>>;

impl Verifier {
    pub(super) async fn verify(&self, token: Option<&str>) -> Result<Caller, Refusal> {
        let Some(token) = token else {
            return Err(self.challenge(
                StatusCode::UNAUTHORIZED,
                None,
                "A bearer token is needed.",
            ));
        };
        let claims = self.claims(token).await?;
        let OAuth { read_scope, write_scope, .. } = &self.settings;
        let has_write_scope = write_scope.as_ref().map(|scope| claims.grants(scope));
        if read_scope.as_ref().is_some_and(|it| !claims.grants(it)) && has_write_scope != Some(true)
        {
            let message = "The token lacks this server's scope.";
            return Err(self.challenge(StatusCode::FORBIDDEN, Some("insufficient_scope"), message));
        }
        let id = claims.sub.or(claims.client_id).map(Arc::from);
        Ok(Caller { id, read_only: has_write_scope == Some(false), ..Caller::default() })
    }

    pub(super) fn resource_metadata(&self) -> Value {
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
        let invalid = |why| self.challenge(StatusCode::UNAUTHORIZED, Some("invalid_token"), why);
        let header =
            jsonwebtoken::decode_header(token).map_err(|_| invalid("The token is no JWT."))?;
        if matches!(header.alg, Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512) {
            return Err(invalid(UNSIGNED));
        }
        let keys = self.keys.named(header.kid.as_deref()).await.map_err(|problem| {
            tracing::error!(target: "toolmill", problem, "can't get the OAuth issuer's keys");
            refusal(StatusCode::SERVICE_UNAVAILABLE, "The issuer's keys are out of reach.", None)
        })?;
        let OAuth { issuer, resource, audience, .. } = &self.settings;
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["aud", "exp", "iss"]);
        validation.set_issuer(&with_and_without_slash(issuer));
        validation.set_audience(&with_and_without_slash(audience.as_ref().unwrap_or(resource)));
        validation.validate_nbf = true;
        validation.leeway = 5;
        for key in &keys {
            let error = match jsonwebtoken::decode(token, key, &validation) {
                Ok(token) => return Ok(token.claims),
                Err(error) => error,
            };
            return Err(invalid(match error.kind() {
                ErrorKind::InvalidSignature | ErrorKind::InvalidAlgorithm => continue,
                ErrorKind::ExpiredSignature => "The token has expired.",
                ErrorKind::ImmatureSignature => "The token is not valid yet.",
                ErrorKind::InvalidAudience => "The token is for another audience.",
                ErrorKind::InvalidIssuer => "The token is from another issuer.",
                _ => "The token lacks an issuer, an audience or an expiry, or is malformed.",
            }));
        }
        Err(invalid(UNSIGNED))
    }

    fn challenge(&self, status: StatusCode, error: Option<&str>, message: &str) -> Refusal {
        let mut challenge = format!("Bearer resource_metadata={:?}", self.metadata_url);
        if !self.scopes().is_empty() {
            challenge += &format!(", scope={:?}", self.scopes().join(" "));
        }
        if let Some(error) = error {
            challenge += &format!(", error={error:?}, error_description={message:?}");
        }
        refusal(status, message, Some(&challenge))
    }

    fn scopes(&self) -> Vec<&str> {
        let OAuth { read_scope, write_scope, .. } = &self.settings;
        read_scope.iter().chain(write_scope).map(String::as_str).collect()
    }
}

const UNSIGNED: &str = "The token is not signed by one of the issuer's keys.";

fn with_and_without_slash(url: &str) -> [String; 2] {
    let url = url.trim_end_matches('/');
    [url.to_owned(), format!("{url}/")]
}

/// The well-known document about `url`, whose path goes after the document's name.
fn well_known(url: &Url, name: &str) -> String {
    let (origin, path) = (url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
    format!("{origin}/.well-known/{name}{path}")
}

/// Whoever can change the keys on their way here can sign tokens.
fn secure_url(setting: &str, text: &str) -> Result<Url, SetupError> {
    let url = http_url(setting, text)?;
    if url.scheme() == "https" || url.host_str().is_some_and(is_loopback) {
        return Ok(url);
    }
    Err(SetupError::invalid(setting, "must start with https://, unless it is on this machine"))
}
