//! The HTTP client. TLS is set up by the first request that needs it.

mod connector;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use futures_util::TryFutureExt;
use http::uri::{Scheme, Uri};
use http_body_util::Full;
use hyper_rustls::{HttpsConnector, MaybeHttpsStream};
use hyper_util::client::legacy::connect::Connect;
use hyper_util::client::legacy::{self, Client};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tower::timeout::Timeout;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, Service};

use self::connector::{Connector, Stream};
use super::error::root_cause;
use super::reach::Public;
use super::transport::Transport;
use super::{Error, Secret, SetupError, Upstream};

/// Under the minute after which many load balancers drop an idle connection: a write on a
/// connection that is closing has an unknown outcome.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

impl Upstream {
    /// The deadline for making a connection, with its TLS handshake. The default is 10 seconds.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.network.connect_timeout = timeout;
        self
    }

    /// Sends every request through this HTTP proxy. By default `HTTPS_PROXY`, `HTTP_PROXY`,
    /// `ALL_PROXY` and `NO_PROXY` decide, for every host but this machine.
    pub fn proxy(mut self, url: impl Into<String>) -> Self {
        self.network.proxy = Some(Secret::new(url));
        self
    }

    /// Trusts the certificates in a PEM file, beside the system's.
    pub fn ca_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.network.ca_file = Some(path.into());
        self
    }
}

#[derive(Clone, Debug)]
pub(super) struct Settings {
    connect_timeout: Duration,
    proxy: Option<Secret>,
    ca_file: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { connect_timeout: Duration::from_secs(10), proxy: None, ca_file: None }
    }
}

impl Settings {
    pub(super) fn transport(&self) -> Result<Transport, SetupError> {
        let connector = Connector::new(self.proxy.as_ref())?;
        let private_roots = self.private_roots()?;
        let networks = Arc::new([connector.public_only(), connector].map(|connector| Network {
            plain: client(connector.clone(), self.connect_timeout),
            secure: OnceLock::new(),
            connector,
            private_roots: private_roots.clone(),
            connect_timeout: self.connect_timeout,
        }));
        Ok(Transport::client(tower::service_fn(move |request: http::Request<Full<Bytes>>| {
            let ([public, any], uri) = (&*networks, request.uri().clone());
            let network = if request.extensions().get::<Public>().is_some() { public } else { any };
            network.request(request).map_err(move |error| match uri.authority() {
                Some(host) if error.is_connect() => {
                    Error::Connect { host: host.to_string(), cause: root_cause(&error) }
                }
                _ => Error::Broken { cause: root_cause(&error) },
            })
        })))
    }

    fn private_roots(&self) -> Result<RootCertStore, SetupError> {
        let mut roots = RootCertStore::empty();
        let Some(path) = &self.ca_file else { return Ok(roots) };
        let pem = std::fs::read_to_string(path).map_err(|cause| SetupError::File {
            setting: "the CA setting".to_owned(),
            path: path.clone(),
            cause,
        })?;
        let pem = pem.trim_start_matches('\u{feff}').as_bytes();
        match roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).flatten()) {
            (1.., _) => Ok(roots),
            _ => Err(SetupError::invalid(path.display().to_string(), "holds no PEM certificate")),
        }
    }
}

type Pool<Io> = Client<BoxCloneSyncService<Uri, Io, BoxError>, Full<Bytes>>;

struct Network {
    plain: Pool<Stream>,
    secure: OnceLock<Pool<MaybeHttpsStream<Stream>>>,
    connector: Connector,
    private_roots: RootCertStore,
    connect_timeout: Duration,
}

impl Network {
    fn request(&self, mut request: http::Request<Full<Bytes>>) -> legacy::ResponseFuture {
        if request.uri().scheme() == Some(&Scheme::HTTPS) {
            return self.secure.get_or_init(|| self.secure_client()).request(request);
        }
        self.connector.authorize(&mut request);
        self.plain.request(request)
    }

    fn secure_client(&self) -> Pool<MaybeHttpsStream<Stream>> {
        let mut roots = self.private_roots.clone();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        // Named here, since a process-wide default would be the host's to choose.
        #[allow(deprecated, reason = "aws-lc is far slower both to build and to start")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions of TLS")
            .with_root_certificates(roots)
            .with_no_client_auth();
        client(HttpsConnector::from((self.connector.clone(), config)), self.connect_timeout)
    }
}

fn client<C>(connector: C, connect_timeout: Duration) -> Pool<C::Response>
where
    C: Service<Uri, Error = BoxError, Future: Send> + Clone + Send + Sync + 'static,
    BoxCloneSyncService<Uri, C::Response, BoxError>: Connect,
{
    Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(IDLE_TIMEOUT)
        .build(BoxCloneSyncService::new(Timeout::new(connector, connect_timeout)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_request_for_public_addresses_reaches_no_name_that_resolves_to_another() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://localhost:{}", listener.local_addr().unwrap().port());
        tokio::spawn(async { axum::serve(listener, axum::Router::new()).await });
        let transport = Settings::default().transport().unwrap();
        let mut request = http::Request::get(url).body(Bytes::new()).unwrap();

        let reply = transport.fetch_document(request.clone()).await.unwrap();
        assert!(reply.extensions().get::<Public>().is_none());
        request.extensions_mut().insert(Public);
        let error = transport.fetch_document(request).await.unwrap_err().to_string();
        assert!(
            error.contains("private network") && error.ends_with("Nothing was sent."),
            "{error}"
        );
    }
}
