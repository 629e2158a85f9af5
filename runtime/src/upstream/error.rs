//! What can go wrong on the way to the API. No message here holds a credential or a query.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use http::StatusCode;

/// Why a call got no reply to pass on. Its `Display` is written for the model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No connection could be made.
    #[error("could not connect to {host}: {cause}. Nothing was sent.")]
    Connect {
        /// The host and port.
        host: String,
        /// What the network said.
        cause: String,
    },
    /// The connection broke before the whole reply was in.
    #[error("the connection to the API broke: {0}.")]
    Broken(String),
    /// The deadline passed.
    #[error("the API did not answer in full within {0:?}, the server's limit (--timeout).")]
    Timeout(Duration),
    /// The reply is over the cap.
    #[error(
        "the API answered {status} with more than {limit} bytes, the server's limit \
         (--max-reply-bytes). Ask for less, with a filter or a smaller page."
    )]
    TooLarge {
        /// The reply's status.
        status: StatusCode,
        /// The cap, in bytes.
        limit: usize,
    },
    /// The reply's body could not be decompressed.
    #[error("the API answered {status} with a body that can't be read: {cause}.")]
    Undecodable {
        /// The reply's status.
        status: StatusCode,
        /// What is wrong with the body.
        cause: String,
    },
    /// The API redirected, and the redirect was not followed.
    #[error(
        "the API answered {status} with the location {location}, which was not followed: {reason}."
    )]
    Redirect {
        /// The reply's status.
        status: StatusCode,
        /// Where it points.
        location: String,
        /// Why it was not followed.
        reason: &'static str,
    },
    /// A call that changes something failed after it may have arrived.
    #[error(
        "{0} The request may have arrived, so its outcome is unknown and it was not sent again. \
         Check whether it took effect before you repeat it."
    )]
    OutcomeUnknown(Box<Error>),
    /// A call that changes something succeeded, but its reply was lost.
    #[error("{0} By that status the call took effect, so don't repeat it.")]
    TookEffect(Box<Error>),
    /// Too many calls are under way.
    #[error(
        "{0} calls are under way, the server's limit (--max-in-flight). Nothing was sent; try \
         again when one has ended."
    )]
    Busy(usize),
    /// Too many calls started in the last second.
    #[error(
        "calls are coming faster than {0} a second, the server's limit (--max-calls-per-second). \
         Nothing was sent; try again in a second."
    )]
    TooFast(u32),
    /// The request could not be given its credential.
    #[error("could not authenticate to the API: {0}. The call was not made.")]
    Credential(String),
    /// The request has no valid URL.
    #[error("the request can't be sent: {0}.")]
    Unsendable(String),
}

impl Error {
    /// The error as it reads for a call that changes something.
    pub(super) fn of_write(self) -> Self {
        match &self {
            Self::TooLarge { status, .. } | Self::Undecodable { status, .. }
                if status.is_success() =>
            {
                Self::TookEffect(Box::new(self))
            }
            Self::Redirect { status: StatusCode::FOUND | StatusCode::SEE_OTHER, .. }
            | Self::Broken(_)
            | Self::Timeout(_) => Self::OutcomeUnknown(Box::new(self)),
            _ => self,
        }
    }

    /// One word for the log.
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Connect { .. } => "unreachable",
            Self::Broken(_) => "broken",
            Self::Timeout(_) => "timeout",
            Self::TooLarge { .. } => "too-large",
            Self::Undecodable { .. } => "undecodable",
            Self::Redirect { .. } => "redirect",
            Self::OutcomeUnknown(cause) | Self::TookEffect(cause) => cause.kind(),
            Self::Busy(_) => "busy",
            Self::TooFast(_) => "too-fast",
            Self::Credential(_) => "credential",
            Self::Unsendable(_) => "unsendable",
        }
    }
}

/// Why settings can't be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// Neither the spec nor the settings say where the API is.
    #[error("the spec names no absolute server: pass --base-url, or set {0}")]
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
