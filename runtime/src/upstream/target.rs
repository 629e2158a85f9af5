//! Where requests go: the base URL, and an operation's own server.

use http::Uri;
use http::uri::PathAndQuery;
use url::Url;

use super::{Error, SetupError};
use crate::catalogue::{Catalogue, Wire};

/// The origin of an API in this process, which nothing ever connects to.
const IN_PROCESS: &str = "http://localhost";

#[derive(Debug)]
pub(super) struct Target {
    base: Url,
    /// The spec's own server, whether or not the settings replace it.
    published: Option<Url>,
    is_replaced: bool,
}

impl Target {
    pub(super) fn new(
        given: Option<&str>,
        catalogue: &Catalogue,
        is_in_process: bool,
    ) -> Result<Self, SetupError> {
        let published = catalogue.server.as_deref().and_then(|url| Url::parse(url).ok());
        let base = match (given, catalogue.server.as_deref()) {
            (Some(path), _) if is_in_process && path.starts_with('/') => {
                &format!("{IN_PROCESS}{path}")
            }
            (Some(url), _) | (None, Some(url)) => url,
            (None, None) if is_in_process => IN_PROCESS,
            (None, None) => return Err(SetupError::NoBaseUrl(catalogue.variable("MCP_BASE_URL"))),
        };
        let base = http_url("the base URL", base)?;
        if base.query().is_some() || base.fragment().is_some() {
            return Err(SetupError::invalid("the base URL", "can't have a query or a fragment"));
        }
        Ok(Self { base, published, is_replaced: given.is_some() })
    }

    pub(super) fn origin(&self) -> url::Origin {
        self.base.origin()
    }

    /// Returns the absolute URL of a request whose URI is a path and a query.
    pub(super) fn locate(&self, wire: &Wire, relative: &Uri) -> Result<Uri, Error> {
        let own = wire.server.as_deref().filter(|_| !self.is_replaced);
        let own = own.map(|server| self.base.join(server)).transpose().map_err(unsendable)?;
        let base = own.as_ref().unwrap_or(&self.base).as_str().trim_end_matches('/');
        // The slash is ours, so that nothing after it can be read as part of the host.
        let rest = relative.path_and_query().map_or("", PathAndQuery::as_str);
        let rest = rest.strip_prefix('/').unwrap_or(rest);
        Uri::try_from([base, "/", rest].concat()).map_err(unsendable)
    }

    /// Returns the token endpoint. An issuer on the spec's own server moves with the base URL.
    pub(super) fn token_url(&self, given: Option<&str>, declared: &str) -> Result<Uri, SetupError> {
        let invalid = |error: &dyn ToString| {
            SetupError::invalid("the token URL", format!("is wrong: {}", error.to_string()))
        };
        let mut url = self.base.join(given.unwrap_or(declared)).map_err(|error| invalid(&error))?;
        if given.is_none()
            && self.published.as_ref().is_some_and(|server| server.origin() == url.origin())
        {
            url = self
                .base
                .join(&url[url::Position::BeforePath..])
                .map_err(|error| invalid(&error))?;
        }
        Uri::try_from(http_url("the token URL", url.as_str())?.as_str())
            .map_err(|error| invalid(&error))
    }
}

/// Reads a URL from the settings. The error doesn't repeat it, since it may hold a password.
pub(crate) fn http_url(setting: &str, text: &str) -> Result<Url, SetupError> {
    let problem = match Url::parse(text) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            "can't hold a user or a password: credentials come from the environment".to_owned()
        }
        Ok(url) if matches!(url.scheme(), "http" | "https") => return Ok(url),
        Ok(_) | Err(url::ParseError::RelativeUrlWithoutBase) => {
            "must start with http:// or https://".to_owned()
        }
        Err(error) => format!("is no URL: {error}"),
    };
    Err(SetupError::invalid(setting, problem))
}

/// Returns `uri` with `name=value` in its query, in place of any other value. Both are already escaped.
pub(super) fn with_query_pair(uri: &Uri, name: &str, value: &str) -> Result<Uri, Error> {
    let text = uri.to_string();
    let pair = format!("{name}={value}");
    let (resource, query) = text.split_once('?').unwrap_or((&text, ""));
    let others =
        query.split('&').filter(|other| !other.is_empty() && other.split('=').next() != Some(name));
    let query = others.chain([pair.as_str()]).collect::<Vec<_>>().join("&");
    Uri::try_from(format!("{resource}?{query}")).map_err(unsendable)
}

fn unsendable(error: impl ToString) -> Error {
    Error::InvalidUrl { cause: error.to_string() }
}
