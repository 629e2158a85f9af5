//! Reaching the API: where it is, with which credentials, for whom, and within which limits.
//!
//! [`Upstream`] holds the settings, and [`Connection`] sends requests by them for a [`Caller`].

mod body;
mod buffers;
mod call;
mod caller;
mod chunks;
mod client_credentials;
mod connection;
mod credentials;
mod decompress;
mod delivery;
mod error;
mod headers;
mod limits;
#[cfg(feature = "network")]
mod network;
mod preview;
mod reach;
mod redirect;
mod retry;
mod scopes;
mod scrubber;
mod secret;

mod target;
mod transport;
mod upload;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue};
use http_body_util::Full;
use tower::{BoxError, Service};

pub use body::{Payload, ReplyBody};
pub use caller::{Caller, Forwarded};
pub(crate) use caller::{Key, ShareKey};
pub use connection::Connection;
#[cfg(feature = "cli")]
pub(crate) use credentials::variables;
pub(crate) use delivery::OutcomeUnknown;
pub use error::{Error, RedirectRefusal, SetupError, TokenFailure};
pub(crate) use scopes::drop_unused_scopes;
pub(crate) use scrubber::Scrubber;
#[cfg(feature = "cli")]
pub(crate) use secret::is_credential_header;
pub(crate) use secret::{Secret, mark_if_credential};
pub(crate) use transport::Transport;
pub(crate) use upload::StreamedBody;
pub use upload::Upload;
#[cfg(feature = "network")]
pub(crate) use {reach::is_loopback, target::http_url};

use crate::catalogue::Catalogue;
use crate::clock::Clock;

/// The settings for reaching one API. By default that is over the network, at the spec's server,
/// with no credentials.
///
/// # Examples
///
/// An API on the network, with credentials from the environment and a private CA:
///
/// ```no_run
/// use std::time::Duration;
///
/// use toolmill_runtime::upstream::Upstream;
///
/// # fn host(builder: toolmill_runtime::Builder) -> Result<(), tower::BoxError> {
/// let upstream = Upstream::default()
///     .base_url("https://staging.example.com/v1")
///     .credentials_from_env()
///     .ca_file("ca.pem")
///     .timeout(Duration::from_secs(20));
/// let server = builder.upstream(upstream).build()?;
/// # Ok(()) }
/// ```
///
/// An API in this process, called without a socket:
///
/// ```
/// use axum::Router;
/// use axum::routing::get;
/// use toolmill_runtime::upstream::Upstream;
///
/// let api = Router::new().route("/api/status", get(async || "up"));
/// let upstream = Upstream::in_process(api).base_url("/api");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Upstream {
    base_url: Option<Secret>,
    token_url: Option<String>,
    token_audience: Option<String>,
    transport: Option<Transport>,
    #[cfg(feature = "network")]
    network: network::Settings,
    secrets: BTreeMap<String, Secret>,
    reads_environment: bool,
    headers: HeaderMap,
    timeout: Duration,
    retries: u32,
    max_reply_bytes: usize,
    max_in_flight: usize,
    max_calls_per_second: Option<NonZeroU32>,
    clock: Clock,
}

impl Default for Upstream {
    fn default() -> Self {
        Self {
            base_url: None,
            token_url: None,
            token_audience: None,
            transport: None,
            #[cfg(feature = "network")]
            network: network::Settings::default(),
            secrets: BTreeMap::new(),
            reads_environment: false,
            headers: HeaderMap::new(),
            // Under the minute after which most clients give up, so that the model learns why.
            timeout: Duration::from_secs(50),
            retries: 2,
            max_reply_bytes: 16 << 20,
            max_in_flight: 256,
            max_calls_per_second: None,
            clock: Clock::default(),
        }
    }
}

impl Upstream {
    /// Calls an API in this process, such as the host's own router. No socket is involved, and a
    /// redirect to another origin is reported instead of followed.
    pub fn in_process<S, B>(service: S) -> Self
    where
        S: Service<http::Request<Full<Bytes>>, Response = http::Response<B>>,
        S: Clone + Send + Sync + 'static,
        S::Error: Into<BoxError>,
        S::Future: Send,
        B: http_body::Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
    {
        Self { transport: Some(Transport::client(service).in_process()), ..Self::default() }
    }

    /// Calls the API through an HTTP client of your own, which gets absolute URLs and must neither
    /// retry nor follow redirects. If it decompresses a reply, it must remove `Content-Encoding`.
    pub fn through<S, B>(client: S) -> Self
    where
        S: Service<http::Request<Full<Bytes>>, Response = http::Response<B>>,
        S: Clone + Send + Sync + 'static,
        S::Error: Into<BoxError>,
        S::Future: Send,
        B: http_body::Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
    {
        Self { transport: Some(Transport::client(client)), ..Self::default() }
    }

    /// Replaces every server in the spec. For an API in this process a path will do: `/api/v1`.
    pub fn base_url(self, url: impl Into<String>) -> Self {
        // Until it is checked it may hold a password.
        Self { base_url: Some(Secret::new(url)), ..self }
    }

    /// Replaces the spec's URL for OAuth 2 tokens.
    pub fn token_url(self, url: impl Into<String>) -> Self {
        Self { token_url: Some(url.into()), ..self }
    }

    /// Sets the `audience` of requests for OAuth 2 tokens, in place of the config's.
    pub fn token_audience(self, audience: impl Into<String>) -> Self {
        Self { token_audience: Some(audience.into()), ..self }
    }

    /// Sets the value of one of the catalogue's variables, such as `TOOLBOX_API_KEY`.
    pub fn credential(mut self, variable: impl Into<String>, secret: impl Into<String>) -> Self {
        self.secrets.insert(variable.into(), Secret::new(secret));
        self
    }

    /// Reads the other credentials from the catalogue's variables, or for each from the file that
    /// `<VARIABLE>_FILE` names.
    pub fn credentials_from_env(self) -> Self {
        Self { reads_environment: true, ..self }
    }

    /// Adds a header to every request. One that is marked sensitive or is named like a credential
    /// (`X-Auth-Token`) is guarded as one.
    pub fn header(mut self, name: HeaderName, mut value: HeaderValue) -> Self {
        mark_if_credential(&name, &mut value);
        self.headers.append(name, value);
        self
    }

    /// Sets the deadline for a whole call, with retries and redirects. The default is 50 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how often a call is tried again. The default is 2.
    ///
    /// A write that may have arrived is sent again only if the config calls it `idempotent`, or it
    /// carries an idempotency key that the spec declares.
    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Sets the size of the largest reply, after decompression. The default is 16 MiB.
    ///
    /// Large replies together take at most eight times this much memory. Others wait their turn.
    pub fn max_reply_bytes(self, max_reply_bytes: usize) -> Self {
        Self { max_reply_bytes, ..self }
    }

    /// Sets the most calls that may be in flight at once. The default is 256.
    ///
    /// Over HTTP, one caller gets at most three quarters of the places that the others leave.
    pub fn max_in_flight(self, max_in_flight: usize) -> Self {
        Self { max_in_flight, ..self }
    }

    /// Sets the most calls that may start in a second. By default there is no limit.
    pub fn max_calls_per_second(self, calls: NonZeroU32) -> Self {
        Self { max_calls_per_second: Some(calls), ..self }
    }

    /// Sets the timers for deadlines, retries and polling, as `Builder::clock` does.
    pub fn clock(self, clock: Clock) -> Self {
        Self { clock, ..self }
    }

    /// Checks the settings against the API's catalogue. Nothing is sent until the first call.
    pub fn connect(self, catalogue: &Catalogue) -> Result<Connection, SetupError> {
        Connection::new(self, catalogue)
    }

    fn transport(&self) -> Result<Transport, SetupError> {
        match &self.transport {
            Some(transport) => Ok(transport.clone()),
            #[cfg(feature = "network")]
            None => self.network.transport(),
            #[cfg(not(feature = "network"))]
            None => Err(SetupError::NoTransport),
        }
    }
}
