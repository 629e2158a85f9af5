//! The server as an OAuth resource: it checks callers' tokens, and never passes one on.

mod claims;
mod jwt;
mod keys;
mod verifier;

use url::Url;

use self::keys::Keys;
pub(super) use self::verifier::Verifier;
use super::Access;
use super::access::Mode;
use crate::upstream::{SetupError, Upstream, http_url, is_loopback};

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
    /// Accepts JWTs that `issuer` signed for `resource`, the URL at which clients reach the server.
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

    /// Sets the audience that tokens must name, where the issuer doesn't use the resource's URL.
    pub fn audience(self, audience: impl Into<String>) -> Self {
        Self { audience: Some(audience.into()), ..self }
    }

    /// Sets the URL of the issuer's keys. By default its metadata says.
    pub fn jwks_url(self, url: impl Into<String>) -> Self {
        Self { jwks_url: Some(url.into()), ..self }
    }

    /// Turns away tokens that have neither this scope nor the one for writing.
    pub fn read_scope(self, scope: impl Into<String>) -> Self {
        Self { read_scope: Some(scope.into()), ..self }
    }

    /// Limits tokens without this scope to tools that read. A call to any other gets 403.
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
        let keys = Keys::new(
            issuer,
            jwks_url.transpose()?,
            settings.network.clone().anonymous_transport()?,
        );
        let resource = http_url("the server's public URL", &settings.resource)?;
        let metadata_url = well_known(&resource, "oauth-protected-resource");
        Ok(Self(Mode::OAuth(Verifier { settings, metadata_url, keys: keys.into() }.into())))
    }
}

/// Compares two identifiers, which people write with and without a slash at the end.
fn is_same_url(first: &str, second: &str) -> bool {
    first.trim_end_matches('/') == second.trim_end_matches('/')
}

/// Returns the URL of the well-known document about `url`, whose path goes after the document's name.
fn well_known(url: &Url, name: &str) -> String {
    let origin = url.origin().ascii_serialization();
    let path = url.path().trim_end_matches('/');
    format!("{origin}/.well-known/{name}{path}")
}

/// Parses a URL that needs TLS: whoever can change the keys on their way here can sign tokens.
fn secure_url(setting: &str, text: &str) -> Result<Url, SetupError> {
    let url = http_url(setting, text)?;
    if url.scheme() == "https" || url.host_str().is_some_and(is_loopback) {
        return Ok(url);
    }
    Err(SetupError::invalid(setting, "must start with https://, unless it is on this machine"))
}
