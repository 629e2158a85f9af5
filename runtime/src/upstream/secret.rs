//! Text that must not be shown, and taking it out of what the API sends back.

use std::{env, fmt, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue};
use memchr::memmem;
use sha2::{Digest, Sha256};

use super::SetupError;
use crate::marks;
use crate::request::escape;

pub(super) const MASK: &str = "[redacted]";

/// Text that `Debug` doesn't print.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Secret(String);

impl Secret {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self(text.into().trim_start_matches('\u{feff}').trim().to_owned())
    }

    /// The value of `variable`, or of the file that its `_FILE` twin names. Blank means unset.
    pub(crate) fn from_env(variable: &str) -> Result<Option<Self>, SetupError> {
        let given = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
        let twin = format!("{variable}_FILE");
        let text = match (given(variable), given(&twin)) {
            (None, None) => return Ok(None),
            (Some(_), Some(_)) => {
                return Err(SetupError::invalid(variable, format!("and {twin} are both set")));
            }
            (Some(value), None) => {
                value.into_string().map_err(|_| SetupError::invalid(variable, "is not UTF-8"))?
            }
            (None, Some(path)) => match fs::read_to_string(&path) {
                Ok(text) if text.trim().is_empty() => {
                    return Err(SetupError::invalid(twin, "names an empty file"));
                }
                Ok(text) => text,
                Err(cause) => {
                    return Err(SetupError::File { setting: twin, path: path.into(), cause });
                }
            },
        };
        Ok(Some(Self::new(text)).filter(|secret| !secret.0.is_empty()))
    }

    pub(crate) fn expose(&self) -> &str {
        &self.0
    }

    pub(crate) fn digest(&self) -> [u8; 32] {
        Sha256::digest(&self.0).into()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

/// Whether a header's name says that it carries a credential.
pub(crate) fn is_credential_header(name: &HeaderName) -> bool {
    const ENDINGS: &[&str] =
        &["auth", "authorization", "cookie", "key", "password", "secret", "token"];
    name != "idempotency-key" && ENDINGS.iter().any(|ending| name.as_str().ends_with(ending))
}

pub(crate) fn mark_if_credential(name: &HeaderName, value: &mut HeaderValue) {
    value.set_sensitive(value.is_sensitive() || is_credential_header(name));
}

/// The spellings in which an API might echo some secrets.
#[derive(Clone, Debug, Default)]
pub(super) struct Scrubber(Vec<Secret>);

impl Scrubber {
    /// Shorter text also occurs by chance, and replacing it would corrupt good data.
    const DISTINCTIVE: usize = 8;
    /// In an error a garbled word costs less than a leak.
    const DISTINCTIVE_IN_ERRORS: usize = 4;

    pub(super) fn add(&mut self, secret: &str) {
        let quoted = serde_json::Value::from(secret).to_string();
        let json = &quoted[1..quoted.len() - 1];
        let spellings = [
            secret.to_owned(),
            escape(secret),
            json.to_owned(),
            json.replace('/', "\\/"),
            // As the JSON writers of Go and .NET, which guard against HTML, spell it.
            json.replace('&', "\\u0026").replace('<', "\\u003c").replace('>', "\\u003e"),
            json.replace('+', "\\u002B"),
            BASE64_STANDARD.encode(secret),
        ];
        for spelling in spellings.map(Secret) {
            if !self.0.contains(&spelling) {
                self.0.push(spelling);
            }
        }
        // One secret may hold another, as `Bearer KEY` does, and must go first.
        self.0.sort_by_key(|spelling| usize::MAX - spelling.0.len());
    }

    /// Adds the sensitive headers, whole and as the `KEY` of `Bearer KEY` or of `sid=KEY; a=b`.
    pub(super) fn add_sensitive(&mut self, headers: &HeaderMap) {
        for value in headers.values().filter(|value| value.is_sensitive()) {
            let value = String::from_utf8_lossy(value.as_bytes());
            self.add(&value);
            for (_, key) in value.split(';').filter_map(|part| part.trim().split_once([' ', '='])) {
                self.add(key);
            }
        }
    }

    pub(super) fn finds(&self, text: &str) -> bool {
        self.spellings(Self::DISTINCTIVE_IN_ERRORS).any(|spelling| text.contains(spelling))
    }

    pub(super) fn text(&self, text: &str) -> String {
        self.spellings(Self::DISTINCTIVE_IN_ERRORS)
            .fold(text.to_owned(), |text, spelling| text.replace(spelling, &mark()))
    }

    pub(super) fn reply(&self, reply: &mut http::Response<Bytes>) {
        let shortest = if reply.status().is_success() {
            Self::DISTINCTIVE
        } else {
            Self::DISTINCTIVE_IN_ERRORS
        };
        for spelling in self.spellings(shortest) {
            let finder = memmem::Finder::new(spelling);
            if let Some(body) = masked(reply.body(), &finder) {
                *reply.body_mut() = body.into();
            }
            for value in reply.headers_mut().values_mut() {
                if let Some(text) = masked(value.as_bytes(), &finder) {
                    *value = text.try_into().unwrap_or(HeaderValue::from_static(MASK));
                }
            }
        }
    }

    fn spellings(&self, shortest: usize) -> impl Iterator<Item = &str> {
        self.0.iter().map(Secret::expose).filter(move |spelling| spelling.len() >= shortest)
    }
}

/// A write that holds this mark is refused, so a model can't store it in the secret's place.
fn mark() -> String {
    marks::REDACTED.to_owned()
}

/// `bytes` with each match masked, if there is any.
fn masked(bytes: &[u8], finder: &memmem::Finder<'_>) -> Option<Vec<u8>> {
    let (mut masked, mut kept) = (Vec::new(), 0);
    for start in finder.find_iter(bytes) {
        masked.extend_from_slice(&bytes[kept..start]);
        masked.extend_from_slice(mark().as_bytes());
        kept = start + finder.needle().len();
    }
    (kept > 0).then(|| {
        masked.extend_from_slice(&bytes[kept..]);
        masked
    })
}
