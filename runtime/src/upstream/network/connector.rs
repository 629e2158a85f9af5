//! Makes a connection: TCP, then the proxy's handshake if there is one, then TLS.

use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use http::Uri;
use http::uri::Scheme;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::proxy::matcher::Intercept;
use tower::{BoxError, Service, ServiceExt};

use super::proxy::{self, Proxies};
use super::stream::{Peer, Stream};
use super::tls::{Profile, Tls};
use crate::upstream::error::root_cause;
use crate::upstream::reach::{Route, is_private};

#[derive(Clone)]
pub(super) struct Connector {
    pub(super) route: Route,
    pub(super) timeout: Duration,
    pub(super) proxies: Arc<Proxies>,
    pub(super) tls: Arc<Tls>,
}

impl Connector {
    async fn connect(&self, uri: &Uri) -> Result<Stream, BoxError> {
        let stream = match self.proxies.for_uri(uri) {
            None => self.directly(uri).await?,
            Some(proxy) => self.through(&proxy, uri).await.map_err(|error| {
                format!("the proxy {} failed: {}", proxy.uri(), root_cause(&*error))
            })?,
        };
        let profile = if self.route == Route::Api { Profile::Api } else { Profile::Anonymous };
        self.secure(stream, uri, profile).await
    }

    async fn directly(&self, uri: &Uri) -> Result<Stream, BoxError> {
        let stream = tcp(uri.clone()).await?;
        if self.route == Route::PublicOnly && !matches!(stream.peer, Peer::Public) {
            return Err("a public host redirected to it, and it is in a private network".into());
        }
        Ok(stream)
    }

    async fn through(&self, proxy: &Intercept, uri: &Uri) -> Result<Stream, BoxError> {
        let stream = tcp(proxy::address(proxy)?).await?;
        let stream = self.secure(stream, proxy.uri(), Profile::Proxy).await?;
        proxy::handshake(proxy, stream, uri).await
    }

    /// Starts TLS if `uri` asks for it.
    async fn secure(
        &self,
        stream: Stream,
        uri: &Uri,
        profile: Profile,
    ) -> Result<Stream, BoxError> {
        if uri.scheme() != Some(&Scheme::HTTPS) {
            return Ok(stream);
        }
        self.tls.handshake(stream, uri, profile).await
    }
}

impl Service<Uri> for Connector {
    type Response = Stream;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Stream, BoxError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let connector = self.clone();
        Box::pin(async move {
            let timeout = connector.timeout;
            let outcome = tokio::time::timeout(timeout, connector.connect(&uri)).await;
            outcome.map_err(|_| format!("it timed out after {timeout:?}"))?
        })
    }
}

async fn tcp(uri: Uri) -> Result<Stream, BoxError> {
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    connector.set_nodelay(true);
    let io = connector.oneshot(uri).await?;
    let peer = if is_private(io.inner().peer_addr()?.ip()) { Peer::Other } else { Peer::Public };
    Ok(Stream::new(io, peer))
}
