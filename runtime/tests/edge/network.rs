//! Servers, TLS with a private CA, and proxies.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::Bytes;
use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;
use serde_json::json;
use tempfile::NamedTempFile;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use toolmill_runtime::upstream::{Caller, Upstream};

use crate::support::*;

#[tokio::test]
async fn the_base_url_replaces_every_server() {
    let echo = tower::service_fn(async |request: http::Request<_>| {
        Ok::<_, Infallible>(http::Response::new(request.uri().to_string()))
    });
    let mut catalogue = catalogue(json!({}));
    catalogue.server = Some("https://api.invalid/v1".into());
    for (base_url, own_server, expected) in [
        (None, None, "https://api.invalid/v1/a?b"),
        (None, Some("https://files.invalid/"), "https://files.invalid/a?b"),
        (None, Some("/v2"), "https://api.invalid/v2/a?b"),
        (
            Some("http://test.invalid/x/"),
            Some("https://files.invalid"),
            "http://test.invalid/x/a?b",
        ),
    ] {
        let upstream = base_url.into_iter().fold(Upstream::through(echo), Upstream::base_url);
        let (mut definition, request) = operation("GET /a?b");
        definition.request.server = own_server.map(str::to_owned);
        let connection = upstream.connect(&catalogue).unwrap();
        let reply = connection.send(&definition, request, &Caller::default()).await.unwrap();
        assert_eq!(reply.body(), &Bytes::from(expected));
    }
}

/// TLS in front of `api`, and the file of the certificate that it uses.
async fn secured(api: &Scripted) -> (SocketAddr, NamedTempFile) {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, identity.cert.pem()).unwrap();
    let key = PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
    #[allow(deprecated, reason = "the provider is the one that the runtime turns on")]
    let config =
        ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![identity.cert.der().clone()], key).unwrap();
    let (acceptor, (listener, address)) = (TlsAcceptor::from(Arc::new(config)), listen().await);
    let behind = api.url.replace("http://", "");
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            if let Ok(mut stream) = acceptor.accept(stream).await {
                let mut api = TcpStream::connect(&behind).await.unwrap();
                tokio::spawn(async move { copy_bidirectional(&mut stream, &mut api).await });
            }
        }
    });
    (address, file)
}

#[tokio::test]
async fn a_private_ca_is_trusted_only_when_it_is_named() {
    let api = Scripted::agreeable().await;
    let (address, ca) = secured(&api).await;
    let upstream = Upstream::default().base_url(format!("https://{address}")).retries(0);
    let error = send(&connect(upstream.clone()), "GET /").await.unwrap_err().to_string();
    assert!(error.contains("certificate") && api.seen().is_empty(), "{error}");
    assert_eq!(send(&connect(upstream.ca_file(ca.path())), "GET /").await.unwrap().body(), "fine");
}

#[tokio::test]
async fn a_plain_request_goes_to_the_proxy_whole() {
    let (api, proxy) = (Scripted::agreeable().await, Scripted::agreeable().await);
    let upstream = api.upstream().proxy(proxy.url.replace("//", "//me:pw@"));
    send(&connect(upstream), "GET /a").await.unwrap();
    assert_eq!(proxy.targets(), [format!("GET {}/a", api.url)]);
    assert_eq!(proxy.header("proxy-authorization"), ["Basic bWU6cHc="]);
    assert!(api.seen().is_empty());
}

#[tokio::test]
async fn a_secure_request_tunnels_through_the_proxy() {
    let api = Scripted::agreeable().await;
    let ((address, ca), (listener, proxy)) = (secured(&api).await, listen().await);
    let greeting = tokio::spawn(async move {
        let ((mut client, _), mut greeting) = (listener.accept().await.unwrap(), Vec::new());
        while !greeting.ends_with(b"\r\n\r\n") {
            greeting.push(client.read_u8().await.unwrap());
        }
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
        let mut server = TcpStream::connect(address).await.unwrap();
        tokio::spawn(async move { copy_bidirectional(&mut client, &mut server).await });
        String::from_utf8(greeting).unwrap()
    });
    let upstream = Upstream::default().base_url(format!("https://{address}")).ca_file(ca.path());
    send(&connect(upstream.proxy(format!("http://me:pw@{proxy}"))), "GET /").await.unwrap();
    let greeting = greeting.await.unwrap();
    assert!(greeting.starts_with(&format!("CONNECT {address} ")) && greeting.contains("bWU6cHc="));
    assert_eq!(api.header("proxy-authorization"), ["-"]);
}
