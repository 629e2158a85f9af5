//! Which proxy a request goes through, and the handshake of each kind.

use std::future::ready;
use std::io;

use http::header::PROXY_AUTHORIZATION;
use http::uri::Scheme;
use http::{Request, Uri};
use hyper_util::client::legacy::connect::proxy::{SocksV4, SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tower::{BoxError, ServiceExt};

use super::stream::{Peer, Stream};
use crate::upstream::reach::is_loopback;
use crate::upstream::{Secret, SetupError};

const SOCKS_PORT: u16 = 1080;

pub(super) struct Proxies {
    matcher: Matcher,
    /// A proxy from the environment is meant for the way out, and can't reach this machine.
    skips_loopback: bool,
}

impl Proxies {
    /// Uses the proxy at `url` for every host, or else those that the environment names.
    pub(super) fn new(url: Option<&Secret>) -> Result<Self, SetupError> {
        let Some(url) = url.map(Secret::expose) else {
            return Ok(Self { matcher: Matcher::from_env(), skips_loopback: true });
        };
        match Matcher::builder().all(url).build_strict() {
            Ok(matcher) if url.contains("://") => Ok(Self { matcher, skips_loopback: false }),
            _ => Err(SetupError::invalid(
                "the proxy",
                "must be a URL that starts with http://, https://, socks4://, socks4a://, \
                 socks5:// or socks5h://",
            )),
        }
    }

    pub(super) fn for_uri(&self, uri: &Uri) -> Option<Intercept> {
        let proxy = self.matcher.intercept(uri)?;
        (!self.skips_loopback || !uri.host().is_some_and(is_loopback)).then_some(proxy)
    }

    /// Adds the proxy's password to a plain request, which reaches the proxy with no tunnel.
    pub(super) fn authorize<B>(&self, request: &mut Request<B>) {
        if request.uri().scheme() == Some(&Scheme::HTTP)
            && let Some(proxy) = self.for_uri(request.uri())
            && let Some(password) = proxy.basic_auth()
        {
            request.headers_mut().insert(PROXY_AUTHORIZATION, password.clone());
        }
    }
}

/// Returns where to connect to `proxy`.
pub(super) fn address(proxy: &Intercept) -> Result<Uri, BoxError> {
    let uri = proxy.uri();
    match (uri.scheme_str(), uri.host(), uri.port()) {
        (Some("http" | "https"), ..) | (_, None, _) | (.., Some(_)) => Ok(uri.clone()),
        (_, Some(host), None) => Ok(format!("socks://{host}:{SOCKS_PORT}").parse()?),
    }
}

/// Asks `proxy`, at the other end of `stream`, for a connection to `destination`.
pub(super) async fn handshake(
    proxy: &Intercept,
    stream: Stream,
    destination: &Uri,
) -> Result<Stream, BoxError> {
    let address = proxy.uri().clone();
    let protocol = proxy.uri().scheme_str().unwrap_or_default();
    if matches!(protocol, "http" | "https") && destination.scheme() == Some(&Scheme::HTTP) {
        return Ok(Stream { peer: Peer::Proxy, ..stream });
    }
    let destination = match protocol {
        "socks4" | "socks5" => resolve(destination).await?,
        _ => destination.clone(),
    };
    // hyper's handshakes take a connector, and call it once.
    let mut stream = Some(Stream { peer: Peer::Other, ..stream });
    let connected = tower::service_fn(move |_| {
        ready(stream.take().ok_or_else(|| io::Error::from(io::ErrorKind::NotConnected)))
    });
    Ok(match protocol {
        "socks4" | "socks4a" => SocksV4::new(address, connected).oneshot(destination).await?,
        "socks5" | "socks5h" => {
            let mut socks = SocksV5::new(address, connected);
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.to_owned(), password.to_owned());
            }
            socks.oneshot(destination).await?
        }
        _ => {
            let mut tunnel = Tunnel::new(address, connected);
            if let Some(password) = proxy.basic_auth() {
                tunnel = tunnel.with_auth(password.clone());
            }
            tunnel.oneshot(destination).await?
        }
    })
}

/// Replaces the host with its address. hyper would block the thread for the lookup.
async fn resolve(uri: &Uri) -> Result<Uri, BoxError> {
    let host = uri.host().unwrap_or_default();
    let port =
        uri.port_u16().unwrap_or(if uri.scheme() == Some(&Scheme::HTTPS) { 443 } else { 80 });
    let addresses = tokio::net::lookup_host(format!("{host}:{port}")).await?;
    // SOCKS4 has no IPv6.
    let address = addresses.min_by_key(|address| address.is_ipv6());
    Ok(format!("http://{}", address.ok_or("the host has no address")?).parse()?)
}
