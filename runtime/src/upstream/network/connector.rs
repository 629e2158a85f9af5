//! TCP connections, made directly or through an HTTP proxy.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use http::Uri;
use http::header::PROXY_AUTHORIZATION;
use http::uri::Scheme;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tower::{BoxError, Service, ServiceExt};

use crate::upstream::reach::{Public, is_loopback, is_private};
use crate::upstream::{Secret, SetupError};

#[derive(Clone)]
pub(super) struct Connector {
    tcp: HttpConnector,
    proxies: Arc<Matcher>,
    /// A proxy from the environment is meant for the way out, and can't reach this machine.
    spares_loopback: bool,
    is_public_only: bool,
}

impl Connector {
    pub(super) fn new(proxy: Option<&Secret>) -> Result<Self, SetupError> {
        let proxies = match proxy.map(Secret::expose) {
            None => Matcher::from_env(),
            Some(url) => {
                let proxies = Matcher::builder().all(url).build_strict().ok();
                proxies.filter(|_| url.starts_with("http://")).ok_or_else(|| {
                    SetupError::invalid("the proxy", "must be a URL that starts with http://")
                })?
            }
        };
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        Ok(Self {
            tcp,
            proxies: Arc::new(proxies),
            spares_loopback: proxy.is_none(),
            is_public_only: false,
        })
    }

    /// A connector that gives up a direct connection to a private address, with nothing sent.
    pub(super) fn public_only(&self) -> Self {
        Self { is_public_only: true, ..self.clone() }
    }

    /// Adds the proxy's password to a plain request, which reaches the proxy with no tunnel.
    pub(super) fn authorize<B>(&self, request: &mut http::Request<B>) {
        if let Some(password) =
            self.proxy_for(request.uri()).as_ref().and_then(Intercept::basic_auth)
        {
            request.headers_mut().insert(PROXY_AUTHORIZATION, password.clone());
        }
    }

    fn proxy_for(&self, uri: &Uri) -> Option<Intercept> {
        let proxy = self.proxies.intercept(uri)?;
        (!self.spares_loopback || !uri.host().is_some_and(is_loopback)).then_some(proxy)
    }

    async fn connect(self, uri: Uri) -> Result<Stream, BoxError> {
        let Some(proxy) = self.proxy_for(&uri) else {
            let io = self.tcp.oneshot(uri).await?;
            let is_public = !is_private(io.inner().peer_addr()?.ip());
            if self.is_public_only && !is_public {
                return Err("a public host redirected to it, and it is in a private network".into());
            }
            return Ok(Stream { io, peer: if is_public { Peer::Public } else { Peer::Other } });
        };
        if proxy.uri().scheme() != Some(&Scheme::HTTP) {
            return Err("the environment names a proxy that is not an http:// one".into());
        }
        let address = proxy.uri().clone();
        let connected = if uri.scheme() == Some(&Scheme::HTTPS) {
            let mut tunnel = Tunnel::new(address.clone(), self.tcp);
            if let Some(password) = proxy.basic_auth() {
                tunnel = tunnel.with_auth(password.clone());
            }
            tunnel.oneshot(uri).await.map(|io| Stream { io, peer: Peer::Other }).map_err(Into::into)
        } else {
            let io = self.tcp.oneshot(address.clone()).await;
            io.map(|io| Stream { io, peer: Peer::Proxy }).map_err(BoxError::from)
        };
        connected.map_err(|error| {
            let cause = crate::upstream::error::root_cause(&*error);
            format!("the proxy {address} failed: {cause}").into()
        })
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
        Box::pin(self.clone().connect(uri))
    }
}

/// A connection that tells hyper who is at its other end.
pub(super) struct Stream {
    io: TokioIo<TcpStream>,
    peer: Peer,
}

enum Peer {
    /// It needs whole URLs.
    Proxy,
    Public,
    Other,
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        match self.peer {
            Peer::Proxy => Connected::new().proxy(true),
            Peer::Public => Connected::new().extra(Public),
            Peer::Other => Connected::new(),
        }
    }
}

impl Read for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_read(cx, buffer)
    }
}

impl Write for Stream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(cx, buffer)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffers: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write_vectored(cx, buffers)
    }

    fn is_write_vectored(&self) -> bool {
        self.io.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}
