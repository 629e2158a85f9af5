//! Self-signed certificates for 127.0.0.1, and TLS in front of a plain server.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use rcgen::{CertifiedKey, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tempfile::TempDir;
use tokio::io::copy_bidirectional;
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;

use crate::support::listen;

pub struct Identity {
    pair: CertifiedKey<KeyPair>,
    folder: TempDir,
}

impl Identity {
    pub fn new() -> Self {
        let pair = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        Self { pair, folder: TempDir::new().unwrap() }
    }

    pub fn cert_file(&self) -> PathBuf {
        self.write("cert.pem", self.pair.cert.pem())
    }

    pub fn key_file(&self) -> PathBuf {
        self.write("key.pem", self.pair.signing_key.serialize_pem())
    }

    pub fn combined_file(&self) -> PathBuf {
        self.write("both.pem", self.pair.cert.pem() + &self.pair.signing_key.serialize_pem())
    }

    /// Accepts connections that speak `protocol`, from `client` alone if there is one.
    pub fn acceptor(&self, client: Option<&Self>, protocol: &[u8]) -> TlsAcceptor {
        #[allow(deprecated, reason = "the provider is the one that the runtime turns on")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let verifier = client.map_or_else(WebPkiClientVerifier::no_client_auth, |client| {
            let mut roots = RootCertStore::empty();
            roots.add(client.pair.cert.der().clone()).unwrap();
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
                .build()
                .unwrap()
        });
        let key = PrivateKeyDer::Pkcs8(self.pair.signing_key.serialize_der().into());
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_client_cert_verifier(verifier)
            .with_single_cert(vec![self.pair.cert.der().clone()], key)
            .unwrap();
        config.alpn_protocols = vec![protocol.into()];
        Arc::new(config).into()
    }

    /// Returns an `https://` URL for the server at the `http://` URL `plain`.
    pub async fn in_front_of(&self, plain: &str, client: Option<&Self>) -> String {
        let acceptor = self.acceptor(client, b"http/1.1");
        let (listener, address) = listen().await;
        let behind = plain.replace("http://", "");
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                if let Ok(mut stream) = acceptor.accept(stream).await {
                    let mut server = TcpStream::connect(&behind).await.unwrap();
                    tokio::spawn(async move { copy_bidirectional(&mut stream, &mut server).await });
                }
            }
        });
        format!("https://{address}")
    }

    fn write(&self, name: &str, pem: String) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::write(&path, pem).unwrap();
        path
    }
}
