//! Reads a signed JWT, and checks its signature with a public key (RFC 7515, 7517 and 7518).

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use p521::ecdsa::signature::Verifier;
use ring::signature::{self, RsaPublicKeyComponents, UnparsedPublicKey};
use serde::Deserialize;
use serde::de::IgnoredAny;

/// A token whose signature has not been checked.
pub(super) struct Jwt<'a> {
    header: Header,
    /// The header and the payload, as they are signed.
    message: &'a str,
    payload: Vec<u8>,
    signature: Vec<u8>,
}

#[derive(Deserialize)]
struct Header {
    alg: String,
    kid: Option<String>,
    /// Extensions that a reader must understand. None is understood here.
    crit: Option<IgnoredAny>,
}

/// One of an issuer's public keys.
#[derive(Clone, Deserialize)]
pub(super) struct Jwk {
    pub(super) kid: Option<String>,
    r#use: Option<String>,
    #[serde(flatten)]
    material: Material,
}

#[derive(Clone, Deserialize)]
#[serde(tag = "kty", rename_all = "UPPERCASE")]
enum Material {
    Rsa { n: String, e: String },
    Ec { crv: String, x: String, y: String },
    Okp { crv: String, x: String },
}

impl<'a> Jwt<'a> {
    pub(super) fn parse(token: &'a str) -> Option<Self> {
        let (message, signature) = token.rsplit_once('.')?;
        let (header, payload) = message.split_once('.')?;
        let header: Header = serde_json::from_slice(&decode(header)?).ok()?;
        if header.crit.is_some() {
            return None;
        }
        Some(Self { header, message, payload: decode(payload)?, signature: decode(signature)? })
    }

    pub(super) fn key_id(&self) -> Option<&str> {
        self.header.kid.as_deref()
    }

    /// Returns the payload, if one of `keys` signed it.
    pub(super) fn verified_payload(&self, keys: &[Jwk]) -> Option<&[u8]> {
        let mut signing_keys = keys.iter().filter(|key| key.r#use.as_deref() != Some("enc"));
        signing_keys.find_map(|key| self.verify(&key.material)).map(|()| &*self.payload)
    }

    /// Only the pairs of algorithm and key that are listed here verify, so `none` and HMAC never do.
    fn verify(&self, key: &Material) -> Option<()> {
        let algorithm = self.header.alg.as_str();
        let message = self.message.as_bytes();
        match key {
            Material::Rsa { n, e } => {
                let parameters = match algorithm {
                    "RS256" => &signature::RSA_PKCS1_2048_8192_SHA256,
                    "RS384" => &signature::RSA_PKCS1_2048_8192_SHA384,
                    "RS512" => &signature::RSA_PKCS1_2048_8192_SHA512,
                    "PS256" => &signature::RSA_PSS_2048_8192_SHA256,
                    "PS384" => &signature::RSA_PSS_2048_8192_SHA384,
                    "PS512" => &signature::RSA_PSS_2048_8192_SHA512,
                    _ => return None,
                };
                let key = RsaPublicKeyComponents { n: decode(n)?, e: decode(e)? };
                key.verify(parameters, message, &self.signature).ok()
            }
            Material::Ec { crv, x, y } => {
                let point = [vec![UNCOMPRESSED_POINT], decode(x)?, decode(y)?].concat();
                let parameters = match (algorithm, crv.as_str()) {
                    ("ES256", "P-256") => &signature::ECDSA_P256_SHA256_FIXED,
                    ("ES384", "P-384") => &signature::ECDSA_P384_SHA384_FIXED,
                    // ring lacks this curve.
                    ("ES512", "P-521") => {
                        let key = p521::ecdsa::VerifyingKey::from_sec1_bytes(&point).ok()?;
                        let signature = p521::ecdsa::Signature::from_slice(&self.signature).ok()?;
                        return key.verify(message, &signature).ok();
                    }
                    _ => return None,
                };
                UnparsedPublicKey::new(parameters, point).verify(message, &self.signature).ok()
            }
            Material::Okp { crv, x } => {
                let ("EdDSA" | "Ed25519", "Ed25519") = (algorithm, crv.as_str()) else {
                    return None;
                };
                let key = UnparsedPublicKey::new(&signature::ED25519, decode(x)?);
                key.verify(message, &self.signature).ok()
            }
        }
    }
}

/// The first byte of a point that is given by both coordinates (SEC 1).
const UNCOMPRESSED_POINT: u8 = 4;

fn decode(text: &str) -> Option<Vec<u8>> {
    BASE64_URL_SAFE_NO_PAD.decode(text).ok()
}
