//! HTTP, HTTPS and SOCKS proxies.

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::TcpStream;
use tokio::task::JoinHandle;
use toolmill_runtime::upstream::Upstream;

use crate::certificates::Identity;
use crate::support::*;

type Client = BufReader<TcpStream>;

/// Starts a proxy for one connection, which it relays to `url` whatever the client asked for.
/// Returns its address, and what the client said in its handshake.
async fn proxy(protocol: &'static str, url: &str) -> (String, JoinHandle<Vec<u8>>) {
    let (listener, address) = listen().await;
    let server = url.split_once("://").unwrap().1.to_owned();
    let handshake = tokio::spawn(async move {
        let mut client = BufReader::new(listener.accept().await.unwrap().0);
        let handshake = match protocol {
            "socks4" => exchange(&mut client, &[&[0, 90, 0, 0, 0, 0, 0, 0]]).await,
            "socks5" => {
                exchange(&mut client, &[&[5, 2], &[1, 0], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]]).await
            }
            _ => tunnel(&mut client).await,
        };
        let mut server = TcpStream::connect(server).await.unwrap();
        tokio::spawn(async move { copy_bidirectional(&mut client, &mut server).await });
        handshake
    });
    (address.to_string(), handshake)
}

/// Reads one short message before each of `answers`.
async fn exchange(client: &mut Client, answers: &[&[u8]]) -> Vec<u8> {
    let mut heard = Vec::with_capacity(1024);
    for answer in answers {
        client.read_buf(&mut heard).await.unwrap();
        client.write_all(answer).await.unwrap();
    }
    heard
}

async fn tunnel(client: &mut Client) -> Vec<u8> {
    let mut heard = Vec::new();
    while !heard.ends_with(b"\r\n\r\n") {
        assert!(client.read_until(b'\n', &mut heard).await.unwrap() > 0);
    }
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
    heard
}

#[tokio::test]
async fn a_plain_request_goes_to_the_proxy_whole() {
    let api = Scripted::agreeable().await;
    let proxy = Scripted::agreeable().await;
    let server = Identity::new();
    for url in [proxy.url.clone(), server.in_front_of(&proxy.url, None).await] {
        let upstream = api.upstream().proxy(url.replace("//", "//me:pw@"));
        send(&connect(upstream.ca_file(server.cert_file())), "GET /a").await.unwrap();
    }
    assert_eq!(proxy.targets(), vec![format!("GET {}/a", api.url); 2]);
    assert_eq!(proxy.header("proxy-authorization"), ["Basic bWU6cHc="; 2]);
    assert!(api.seen().is_empty());
}

#[tokio::test]
async fn a_secure_request_tunnels_through_the_proxy() {
    let api = Scripted::agreeable().await;
    let server = Identity::new();
    let url = server.in_front_of(&api.url, None).await;
    for is_secure in [false, true] {
        let (address, handshake) = proxy("http", &url).await;
        let plain = format!("http://{address}");
        let proxy = if is_secure { server.in_front_of(&plain, None).await } else { plain };
        let upstream = Upstream::default().base_url(&url).ca_file(server.cert_file());
        send(&connect(upstream.proxy(proxy.replace("//", "//me:pw@"))), "GET /").await.unwrap();
        let handshake = String::from_utf8(handshake.await.unwrap()).unwrap();
        assert!(handshake.starts_with(&url.replace("https://", "CONNECT ")));
        assert!(handshake.contains("bWU6cHc="));
    }
    assert_eq!(api.header("proxy-authorization"), ["-", "-"]);
}

#[tokio::test]
async fn a_socks_proxy_is_given_a_name_or_an_address_as_its_scheme_says() {
    for (protocol, start, expected) in [
        ("socks5", "socks5h://me:pw@", &b"\x02me\x02pw\x05\x01\x00\x03\x09localhost"[..]),
        ("socks5", "socks5://me:pw@", b"\x02me\x02pw\x05\x01\x00\x01\x7f\x00\x00\x01"),
        ("socks4", "socks4a://", b"\x00localhost\x00"),
        ("socks4", "socks4://", b"\x7f\x00\x00\x01\x00"),
    ] {
        let api = Scripted::agreeable().await;
        let (address, handshake) = proxy(protocol, &api.url).await;
        let upstream = Upstream::default().base_url(api.url.replace("127.0.0.1", "localhost"));
        send(&connect(upstream.proxy(format!("{start}{address}"))), "GET /a").await.unwrap();
        let handshake = handshake.await.unwrap();
        assert!(handshake.windows(expected.len()).any(|part| part == expected), "{handshake:?}");
        assert_eq!(api.targets(), ["GET /a"]);
        assert_eq!(api.header("proxy-authorization"), ["-"]);
    }
}

#[tokio::test]
async fn a_proxy_that_is_down_is_named_without_its_password() {
    let api = Scripted::agreeable().await;
    let (_socket, address) = refusing_address();
    for scheme in ["http", "https", "socks5"] {
        let upstream = api.upstream().proxy(format!("{scheme}://me:planted@{address}")).retries(0);
        let error = send(&connect(upstream), "POST /").await.unwrap_err().to_string();
        assert!(error.contains(&format!("the proxy {scheme}://{address}")), "{error}");
        assert!(error.contains("refused") && error.ends_with("Nothing was sent."), "{error}");
    }
    assert!(api.seen().is_empty());
}
