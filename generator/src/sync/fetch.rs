//! One GET, with its redirects, deadline and limit.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use fluent_uri::{Uri, UriRef};
use http::{HeaderMap, HeaderName, HeaderValue, header};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::config::SourceHeader;
use crate::words::code;
use crate::{Error, limits, load};

const MAX_REDIRECTS: usize = 10;
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
const DEADLINE: Duration = Duration::from_secs(300);

pub fn is_url(text: &str) -> bool {
    text.split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].contains(&scheme.to_lowercase().as_str()))
}

/// `url` without the parts that may hold a secret.
pub fn shown(url: &str) -> String {
    let url = url.split(['?', '#']).next().unwrap_or_default();
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let user = rest.split('/').next().and_then(|authority| authority.rfind('@'));
    format!("{scheme}://{}", &rest[user.map_or(0, |at| at + 1)..])
}

/// The URL that `reference` stands for in a document that came from `base`.
pub fn resolve(base: &str, reference: &str) -> Option<String> {
    let base = Uri::parse(base).ok()?;
    Some(UriRef::parse(reference).ok()?.resolve_against(&base.strip_fragment()).ok()?.into_string())
}

/// The config's headers, with their values from the environment.
pub fn headers(configured: &BTreeMap<String, SourceHeader>) -> Result<HeaderMap, Error> {
    let header = |(name, SourceHeader { env, prefix }): (&String, &SourceHeader)| {
        let fault =
            |why: &str| Error::Source(format!("the header {} of `[source]` {why}", code(name)));
        // An unset secret of a workflow arrives as an empty variable.
        let secret = std::env::var(env).ok().filter(|secret| !secret.trim().is_empty());
        let secret =
            secret.ok_or_else(|| fault(&format!("needs {}, which isn't set", code(env))))?;
        let mut value = HeaderValue::try_from(format!("{prefix}{}", secret.trim()))
            .map_err(|_| fault(&format!("can't hold what is in {}", code(env))))?;
        value.set_sensitive(true);
        Ok((HeaderName::try_from(name).map_err(|_| fault("has no valid name"))?, value))
    };
    configured.iter().map(header).collect()
}

/// The text at `url`. The headers go to its origin alone, wherever it redirects.
pub fn get(url: &str, headers: &HeaderMap) -> Result<String, Error> {
    let fail = |why: String| Error::Source(why);
    let first = origin(url).ok_or_else(|| fail("is no valid http or https URL".to_owned()))?;
    let mut url = url.to_owned();
    for _ in 0..=MAX_REDIRECTS {
        let is_secure = url.to_lowercase().starts_with("https:");
        let mut request = agent(is_secure).get(&url);
        for (name, value) in headers.iter().filter(|_| origin(&url).as_ref() == Some(&first)) {
            request = request.header(name, value);
        }
        let response =
            request.call().map_err(|error| fail(format!("can't be fetched: {error}")))?;
        let status = response.status();
        let location =
            response.headers().get(header::LOCATION).and_then(|value| value.to_str().ok());
        match location.filter(|_| status.is_redirection()).and_then(|target| resolve(&url, target))
        {
            Some(next) if is_secure && !next.to_lowercase().starts_with("https:") => {
                return Err(fail(format!("redirects to {}, which isn't secure", shown(&next))));
            }
            Some(next) => url = next,
            None if status == 200 => return read(response.into_body()).map_err(fail),
            None => return Err(fail(format!("answered {status}"))),
        }
    }
    Err(fail(format!("redirects more than {MAX_REDIRECTS} times")))
}

fn origin(url: &str) -> Option<String> {
    let uri = Uri::parse(url).ok().filter(|_| is_url(url))?.normalize();
    Some(format!("{}://{}", uri.scheme(), uri.authority()?))
}

fn read(body: ureq::Body) -> Result<String, String> {
    match load::decode(body.into_reader()) {
        Ok(text) if text.len() > limits::SPEC_BYTES => {
            Err(format!("sent more than {} MiB", limits::SPEC_BYTES >> 20))
        }
        Ok(text) => Ok(text),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            Err(format!("sent no text: {error}"))
        }
        Err(error) => Err(format!("was cut off: {error}")),
    }
}

/// Trusts what the system trusts, so that a company's own authority needs no setting.
fn agent(is_secure: bool) -> ureq::Agent {
    let roots = if is_secure { rustls_native_certs::load_native_certs().certs } else { Vec::new() };
    #[allow(deprecated, reason = "aws-lc is far slower to build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::from(
            roots.iter().map(|root| Certificate::from_der(root).to_owned()),
        ))
        .unversioned_rustls_crypto_provider(provider);
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("toolmill/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_connect(Some(IDLE_TIMEOUT))
        .timeout_per_read(Some(IDLE_TIMEOUT))
        .timeout_global(Some(DEADLINE));
    config.build().new_agent()
}
