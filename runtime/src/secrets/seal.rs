//! Sealing a secret into a mark that only this server's replicas can open, for one caller.
//!
//! A mark holds a random nonce, and then under ChaCha20-Poly1305 an expiry time, where the secret
//! came from, and its JSON. No replica keeps any state.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use chacha20poly1305::ChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit};
use sha2::{Digest, Sha256};

use crate::text::clip;
use crate::upstream::Caller;
use crate::{json, marks};

/// How long a mark can be opened: longer than a conversation, and shorter than its transcript lives.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
const NONCE_BYTES: usize = 12;
const MAX_FIELD_NAME_BYTES: usize = 40;

type Binding = Box<dyn Fn(&Caller) -> String + Send + Sync>;

/// Seals secrets and opens them again.
pub struct Sealer {
    /// The key that replicas share.
    shared_key: Option<Vec<u8>>,
    /// The key of a server that has none to share. Its marks open in this process alone.
    random_key: OnceLock<Option<[u8; 32]>>,
    binding: Binding,
}

/// The content of a mark.
pub struct Secret {
    /// The tool whose reply held it.
    pub tool: String,
    /// The name of its field in that reply.
    pub field: String,
    /// The value, as JSON.
    pub json: String,
}

/// Why a mark can't be opened.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum OpenError {
    #[error("has expired")]
    Expired,
    #[error("was changed, or was sealed for another caller or by another server")]
    Invalid,
}

impl Secret {
    /// Returns the value without JSON's quotes.
    pub fn text(&self) -> Cow<'_, str> {
        if self.json.starts_with('"') { json::name(&self.json) } else { self.json.as_str().into() }
    }

    /// Returns where it came from, for a user to read.
    pub fn origin(&self) -> String {
        format!("the secret {} from `{}`", json::quoted(&self.field), self.tool)
    }
}

impl Sealer {
    pub fn new(shared_key: Option<Vec<u8>>) -> Self {
        Self { shared_key, random_key: OnceLock::new(), binding: Box::new(|_| String::new()) }
    }

    /// Binds marks to what `binding` returns for a caller, as well as to the caller's id.
    pub fn bound_to(self, binding: impl Fn(&Caller) -> String + Send + Sync + 'static) -> Self {
        Self { binding: Box::new(binding), ..self }
    }

    pub fn binding_of(&self, caller: &Caller) -> String {
        (self.binding)(caller)
    }

    /// Returns the mark for a JSON value, or `None` if the system gives no random numbers.
    pub fn seal(&self, json: &str, field: &str, tool: &str, caller: &Caller) -> Option<String> {
        self.seal_until(now() + LIFETIME, json, field, tool, caller)
    }

    fn seal_until(
        &self,
        expiry: Duration,
        json: &str,
        field: &str,
        tool: &str,
        caller: &Caller,
    ) -> Option<String> {
        let minutes = u32::try_from(expiry.as_secs() / 60).ok()?.to_be_bytes();
        let field = clip(field, MAX_FIELD_NAME_BYTES).replace('\n', " ");
        let plain = [&minutes, format!("{tool}\n{field}\n{json}").as_bytes()].concat();
        let nonce = random::<NONCE_BYTES>()?;
        let encrypted = self.cipher(caller)?.encrypt(&nonce.into(), plain.as_slice()).ok()?;
        let encoded = BASE64_URL_SAFE_NO_PAD.encode([&nonce, encrypted.as_slice()].concat());
        Some(format!("{}{encoded}]", marks::SEALED))
    }

    pub fn open(&self, mark: &str, caller: &Caller) -> Result<Secret, OpenError> {
        let (expiry, secret) = self.decrypt(mark, caller).ok_or(OpenError::Invalid)?;
        if now() < expiry { Ok(secret) } else { Err(OpenError::Expired) }
    }

    fn decrypt(&self, mark: &str, caller: &Caller) -> Option<(Duration, Secret)> {
        let encoded = mark.strip_prefix(marks::SEALED)?.strip_suffix(']')?;
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(encoded).ok()?;
        let (nonce, encrypted) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        let plain = self.cipher(caller)?.decrypt(&(*nonce).into(), encrypted).ok()?;
        let (minutes, text) = plain.split_first_chunk()?;
        let mut lines = str::from_utf8(text).ok()?.splitn(3, '\n').map(str::to_owned);
        let secret = Secret { tool: lines.next()?, field: lines.next()?, json: lines.next()? };
        Some((Duration::from_secs(60 * u64::from(u32::from_be_bytes(*minutes))), secret))
    }

    /// Returns a secret salt, so that a hash of a caller's secret can't be used to guess it.
    pub fn salt(&self, caller: &Caller) -> Option<[u8; 32]> {
        Some(
            Sha256::new_with_prefix("toolmill salt")
                .chain_update(self.key(caller)?)
                .finalize()
                .into(),
        )
    }

    fn cipher(&self, caller: &Caller) -> Option<ChaCha20Poly1305> {
        Some(ChaCha20Poly1305::new(&self.key(caller)?.into()))
    }

    /// Returns the key for one caller. A caller's own API key is secret and reaches every
    /// replica, so it does where the server has no key to share.
    fn key(&self, caller: &Caller) -> Option<[u8; 32]> {
        let callers_key = caller.key_digest();
        let servers_key = match (&self.shared_key, callers_key) {
            (Some(key), _) => key.as_slice(),
            (None, Some(_)) => &[],
            (None, None) => self.random_key.get_or_init(random).as_ref()?,
        };
        let key = Sha256::new_with_prefix("toolmill sealed secret")
            .chain_update(Sha256::digest(servers_key))
            .chain_update(callers_key.unwrap_or_default())
            .chain_update(Sha256::digest(self.binding_of(caller)))
            .chain_update(caller.id().unwrap_or_default())
            .finalize();
        Some(key.into())
    }
}

fn random<const N: usize>() -> Option<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).ok().map(|()| bytes)
}

fn now() -> Duration {
    web_time::UNIX_EPOCH.elapsed().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_expires() {
        let sealer = Sealer::new(None);
        let caller = Caller::default();
        let open = |expiry| {
            let mark = sealer.seal_until(expiry, "7", "pin", "get_card", &caller).unwrap();
            sealer.open(&mark, &caller).map(|secret| secret.json)
        };
        assert_eq!(open(now() + LIFETIME), Ok("7".to_owned()));
        assert_eq!(open(now() - Duration::from_secs(1)), Err(OpenError::Expired));
    }
}
