//! The HTTP client: HTTP/1.1 and HTTP/2, direct or through a proxy.
//!
//! It is built on hyper, since reqwest adds over a tenth to the CPU of a call, and normalises URLs.

mod connector;
mod pool;
mod proxy;
mod stream;
mod tls;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::Request;
use http_body_util::Full;

use self::connector::Connector;
use self::pool::Pool;
use self::proxy::Proxies;
use self::tls::Tls;
use super::reach::Route;
use super::transport::Transport;
use super::{Secret, SetupError, Upstream};

impl Upstream {
    /// Sets the deadline for making a connection, with its TLS handshake. The default is 10 seconds.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.network.connect_timeout = timeout;
        self
    }

    /// Sends every request through this proxy, whose scheme is `http`, `https`, `socks4`, `socks4a`,
    /// `socks5` or `socks5h`. By default `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`
    /// decide, for every host but this machine.
    pub fn proxy(mut self, url: impl Into<String>) -> Self {
        self.network.proxy = Some(Secret::new(url));
        self
    }

    /// Trusts the certificates in a PEM file, beside the system's.
    pub fn ca_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.network.ca_file = Some(path.into());
        self
    }

    /// Presents a client certificate to the API and its token endpoint (mutual TLS). The PEM file
    /// holds the chain, and the private key too unless [`client_key`](Self::client_key) is set.
    ///
    /// The certificate is a credential: it doesn't follow a redirect to another origin, and a server
    /// that holds one must authenticate its callers.
    pub fn client_cert(mut self, path: impl Into<PathBuf>) -> Self {
        self.network.client_cert = Some(path.into());
        self
    }

    /// Reads the client certificate's private key from this PEM file, which is not encrypted.
    pub fn client_key(mut self, path: impl Into<PathBuf>) -> Self {
        self.network.client_key = Some(path.into());
        self
    }

    /// Returns a transport to hosts other than the API, which presents no client certificate.
    pub(crate) fn anonymous_transport(mut self) -> Result<Transport, SetupError> {
        self.network.client_cert = None;
        self.network.client_key = None;
        self.transport()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Settings {
    connect_timeout: Duration,
    proxy: Option<Secret>,
    ca_file: Option<PathBuf>,
    client_cert: Option<PathBuf>,
    client_key: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            connect_timeout: Duration::from_secs(10),
            proxy: None,
            ca_file: None,
            client_cert: None,
            client_key: None,
        }
    }
}

impl Settings {
    pub(super) fn transport(&self) -> Result<Transport, SetupError> {
        let proxies = Arc::new(Proxies::new(self.proxy.as_ref())?);
        let tls = Arc::new(Tls::new(self)?);
        // Each route has its own pool, so that no request reuses a connection it could not make.
        let pool = |route| {
            let timeout = self.connect_timeout;
            Pool::new(Connector { route, timeout, proxies: proxies.clone(), tls: tls.clone() })
        };
        let pools = Arc::new([Route::Api, Route::Elsewhere, Route::PublicOnly].map(pool));
        let service = tower::service_fn(move |request: Request<Full<Bytes>>| {
            let pools = pools.clone();
            async move {
                let [api, elsewhere, public_only] = &*pools;
                let pool = match request.extensions().get() {
                    None | Some(Route::Api) => api,
                    Some(Route::Elsewhere) => elsewhere,
                    Some(Route::PublicOnly) => public_only,
                };
                pool.send(request).await
            }
        });
        let mut transport = Transport::client(service);
        transport.has_client_cert = self.client_cert.is_some();
        transport.can_stream = true;
        Ok(transport)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::upstream::reach::FromPublicAddress;

    #[tokio::test]
    async fn a_request_for_public_addresses_reaches_no_name_that_resolves_to_another() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://localhost:{}", listener.local_addr().unwrap().port());
        tokio::spawn(async { axum::serve(listener, axum::Router::new()).await });
        let transport = Settings::default().transport().unwrap();
        let mut request = Request::get(url).body(Bytes::new()).unwrap();

        let reply = transport.fetch_document(request.clone()).await.unwrap();
        assert!(reply.extensions().get::<FromPublicAddress>().is_none());
        request.extensions_mut().insert(Route::PublicOnly);
        let error = transport.fetch_document(request).await.unwrap_err().to_string();
        assert!(
            error.contains("private network") && error.ends_with("Nothing was sent."),
            "{error}"
        );
    }
}
