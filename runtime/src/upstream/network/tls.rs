//! TLS, which is set up by the first connection that needs it: loading the system's roots is slow.

use std::fs;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use http::Uri;
use hyper_util::rt::TokioIo;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, RootCertStore};
use tokio_rustls::TlsConnector;
use tower::BoxError;

use super::Settings;
use super::stream::Stream;
use crate::upstream::SetupError;

const HTTP2: &[u8] = b"h2";
const HTTP1: &[u8] = b"http/1.1";

/// What a handshake offers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Profile {
    /// HTTP/2, and the client certificate.
    Api,
    /// HTTP/2, and no certificate.
    Anonymous,
    /// Neither.
    Proxy,
}

pub(super) struct Tls {
    private_roots: RootCertStore,
    identity: Option<Arc<CertifiedKey>>,
    roots: OnceLock<Arc<RootCertStore>>,
    /// One for each profile.
    connectors: [OnceLock<TlsConnector>; 3],
}

impl Tls {
    /// Reads the files that `settings` name, so that a wrong one fails at start-up.
    pub(super) fn new(settings: &Settings) -> Result<Self, SetupError> {
        let mut private_roots = RootCertStore::empty();
        if let Some(path) = &settings.ca_file {
            let (added, _) =
                private_roots.add_parsable_certificates(certificates("the CA setting", path)?);
            if added == 0 {
                return Err(SetupError::invalid(path.display().to_string(), NO_CERTIFICATE));
            }
        }
        let identity = match (&settings.client_cert, &settings.client_key) {
            (Some(chain), key) => Some(identity(chain, key.as_ref().unwrap_or(chain))?.into()),
            (None, Some(_)) => {
                return Err(SetupError::invalid("the client key", "needs a client certificate"));
            }
            (None, None) => None,
        };
        Ok(Self { private_roots, identity, roots: OnceLock::new(), connectors: Default::default() })
    }

    pub(super) async fn handshake(
        &self,
        stream: Stream,
        uri: &Uri,
        profile: Profile,
    ) -> Result<Stream, BoxError> {
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let name = ServerName::try_from(host)?.to_owned();
        let connector = self.connectors[profile as usize].get_or_init(|| self.connector(profile));
        let io = connector.connect(name, TokioIo::new(stream.io)).await?;
        let is_http2 = io.get_ref().1.alpn_protocol() == Some(HTTP2);
        Ok(Stream { is_http2, ..Stream::new(TokioIo::new(io), stream.peer) })
    }

    fn connector(&self, profile: Profile) -> TlsConnector {
        let roots = self.roots.get_or_init(|| {
            let mut roots = self.private_roots.clone();
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            roots.into()
        });
        let builder = ClientConfig::builder_with_provider(provider().into())
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions of TLS")
            .with_root_certificates(roots.clone());
        let mut config = match self.identity.clone().filter(|_| profile == Profile::Api) {
            Some(key) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(key))),
            None => builder.with_no_client_auth(),
        };
        if profile != Profile::Proxy {
            config.alpn_protocols = vec![HTTP2.into(), HTTP1.into()];
        }
        Arc::new(config).into()
    }
}

const NO_CERTIFICATE: &str = "holds no PEM certificate";

/// Named here, since a process-wide default would be the host's to choose.
#[allow(deprecated, reason = "aws-lc is far slower both to build and to start")]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn identity(chain_path: &Path, key_path: &Path) -> Result<CertifiedKey, SetupError> {
    let chain = certificates("the client certificate setting", chain_path)?;
    let invalid = |problem| SetupError::invalid(key_path.display().to_string(), problem);
    let key = PrivateKeyDer::from_pem_slice(read("the client key setting", key_path)?.as_bytes())
        .map_err(|_| {
        invalid("holds no PEM private key, or one that is encrypted".to_owned())
    })?;
    CertifiedKey::from_der(chain, key, &provider()).map_err(|error| {
        invalid(format!("holds no usable key for the client certificate: {error}"))
    })
}

fn certificates(setting: &str, path: &Path) -> Result<Vec<CertificateDer<'static>>, SetupError> {
    let pem = read(setting, path)?;
    let certificates: Vec<_> = CertificateDer::pem_slice_iter(pem.as_bytes()).flatten().collect();
    if certificates.is_empty() {
        return Err(SetupError::invalid(path.display().to_string(), NO_CERTIFICATE));
    }
    Ok(certificates)
}

fn read(setting: &str, path: &Path) -> Result<String, SetupError> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').to_owned()),
        Err(cause) => Err(SetupError::File { setting: setting.into(), path: path.into(), cause }),
    }
}
