//! Text that must not be shown.

use std::{env, fmt, fs};

use http::{HeaderName, HeaderValue};
use sha2::{Digest, Sha256};

use super::SetupError;

pub(super) const MASK: &str = "[redacted]";

/// Text that `Debug` doesn't print.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Secret(String);

impl Secret {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self(text.into().trim_start_matches('\u{feff}').trim().to_owned())
    }

    /// Reads `variable`, or the file that `<variable>_FILE` names. Blank means unset.
    pub(crate) fn from_env(variable: &str) -> Result<Option<Self>, SetupError> {
        let given = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
        let file_variable = format!("{variable}_FILE");
        let text = match (given(variable), given(&file_variable)) {
            (None, None) => return Ok(None),
            (Some(_), Some(_)) => {
                return Err(SetupError::invalid(
                    variable,
                    format!("and {file_variable} are both set"),
                ));
            }
            (Some(value), None) => {
                value.into_string().map_err(|_| SetupError::invalid(variable, "is not UTF-8"))?
            }
            (None, Some(path)) => match fs::read_to_string(&path) {
                Ok(text) if text.trim().is_empty() => {
                    return Err(SetupError::invalid(file_variable, "names an empty file"));
                }
                Ok(text) => text,
                Err(cause) => {
                    return Err(SetupError::File {
                        setting: file_variable,
                        path: path.into(),
                        cause,
                    });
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

/// Returns whether a header's name says that it carries a credential.
pub(crate) fn is_credential_header(name: &HeaderName) -> bool {
    const ENDINGS: &[&str] =
        &["auth", "authorization", "cookie", "key", "password", "secret", "token"];
    name != "idempotency-key" && ENDINGS.iter().any(|ending| name.as_str().ends_with(ending))
}

/// Marks `value` as sensitive if its header is named like a credential.
pub(crate) fn mark_if_credential(name: &HeaderName, value: &mut HeaderValue) {
    value.set_sensitive(value.is_sensitive() || is_credential_header(name));
}
