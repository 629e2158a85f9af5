//! Settings that can't be used.

use std::io;
use std::path::PathBuf;

use crate::advice::either;

/// Why settings can't be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// Neither the spec nor the settings say where the API is.
    #[error(
        "the spec names no absolute server: {}",
        either(format!("pass --base-url, or set {}", .0), "call `Upstream::base_url`".to_owned())
    )]
    NoBaseUrl(String),
    /// A setting's value is wrong.
    #[error("{setting} {problem}")]
    Invalid {
        /// The setting, or the variable that holds it.
        setting: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A file that a setting names can't be read.
    #[error("{setting} names {path}, which can't be read: {cause}")]
    File {
        /// The setting.
        setting: String,
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The server holds a credential, and callers would not have to authenticate.
    #[error("this server holds a credential for the API, so its callers must authenticate")]
    UnguardedCredential,
    /// A caller's one key would go to several hosts.
    #[error("callers' keys can't be forwarded, since one API's key would reach another's host")]
    SeveralHosts,
    /// There is no way to send a request.
    #[error("turn on the feature `network`, or use `Upstream::in_process` or `Upstream::through`")]
    NoTransport,
    /// There are no timers.
    #[error("turn on the feature `mount` or `network`, or give the server a `Clock`")]
    NoClock,
}

impl SetupError {
    pub(crate) fn invalid(setting: impl Into<String>, problem: impl ToString) -> Self {
        Self::Invalid { setting: setting.into(), problem: problem.to_string() }
    }
}
