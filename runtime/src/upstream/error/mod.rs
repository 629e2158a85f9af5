//! What can go wrong on the way to the API. No message here holds a credential or a query.

mod message;
mod setup;

use std::iter::successors;
use std::time::Duration;

use http::{StatusCode, Uri};
use tower::BoxError;

pub use self::setup::SetupError;
use super::Scrubber;

pub(super) const UNSENDABLE: &str =
    "holds a line break, or another character that can't be sent there";

/// Why a call got no reply to pass on. Its `Display` is written for the model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// No connection could be made.
    Connect {
        /// The host and port.
        host: String,
        /// What the network said.
        cause: String,
    },
    /// The connection broke before the whole reply was in.
    Broken {
        /// What the network said.
        cause: String,
    },
    /// The deadline passed.
    Timeout(Duration),
    /// The reply is over the limit.
    TooLarge {
        /// The reply's status.
        status: StatusCode,
        /// The limit, in bytes.
        limit: usize,
    },
    /// The deadline passed after the reply had waited for memory that others filled.
    OutOfMemory {
        /// The reply's status.
        status: StatusCode,
    },
    /// The reply's body could not be decompressed.
    Undecodable {
        /// The reply's status.
        status: StatusCode,
        /// What is wrong with the body.
        cause: String,
    },
    /// The API redirected, and the redirect was not followed.
    Redirect {
        /// The reply's status.
        status: StatusCode,
        /// Where it points.
        location: String,
        /// Why it was not followed.
        reason: RedirectRefusal,
    },
    /// A write failed after it may have arrived.
    OutcomeUnknown(Box<Error>),
    /// A write succeeded, but its reply was lost.
    TookEffect(Box<Error>),
    /// This many calls are in flight, which is the limit.
    Busy(usize),
    /// The caller has this many calls in flight, and the other places are kept for others.
    OverShare(usize),
    /// This many calls started in the last second, which is the limit.
    TooFast(u32),
    /// The key holds a character that its scheme can't carry.
    UnsendableKey,
    /// No OAuth token could be fetched.
    Token {
        /// The token endpoint.
        url: Box<Uri>,
        /// What went wrong there.
        failure: TokenFailure,
    },
    /// The request has no valid URL.
    InvalidUrl {
        /// What is wrong with it.
        cause: String,
    },
}

/// Why a redirect was not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RedirectRefusal {
    /// The location is not an `http` or `https` URL.
    #[error("it is no HTTP URL")]
    NotHttp,
    /// The status asks for a GET, and the request is not one.
    #[error("that would turn the request into a GET")]
    ChangesMethod,
    /// Too many redirects came before it.
    #[error("there were too many redirects in a row")]
    TooMany,
    /// It leaves the origin, which only a GET or HEAD over the network may.
    #[error("it is on another origin")]
    OtherOrigin,
    /// It leads from a public host to a private address.
    #[error("it leads from a public host into a private network")]
    PrivateNetwork,
    /// The location is on another origin and holds a credential.
    #[error("it would take a credential to another origin")]
    LeaksCredential,
}

/// Why a token endpoint gave no token.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TokenFailure {
    /// It gave no answer that could be read.
    Unanswered(Box<Error>),
    /// It answered without a token.
    Refused {
        /// The reply's status.
        status: StatusCode,
        /// The reply's `error`, such as `invalid_client`.
        code: Option<String>,
        /// The reply's `error_description`.
        description: Option<String>,
    },
}

impl Error {
    /// Converts the error of an HTTP client, which may already be one of these.
    pub(super) fn from_transport(error: BoxError) -> Self {
        match error.downcast() {
            Ok(error) => *error,
            Err(error) => Self::Broken { cause: root_cause(&*error) },
        }
    }

    /// Returns the error with the secrets in its text masked.
    pub(super) fn masked(mut self, scrubber: &Scrubber) -> Self {
        match &mut self {
            Self::Connect { cause: text, .. }
            | Self::Broken { cause: text }
            | Self::Redirect { location: text, .. } => *text = scrubber.text(text, true).into(),
            _ => {}
        }
        self
    }

    /// Returns one word for the log.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Connect { .. } => "unreachable",
            Self::Broken { .. } => "broken",
            Self::Timeout(_) => "timeout",
            Self::TooLarge { .. } => "too-large",
            Self::OutOfMemory { .. } => "out-of-memory",
            Self::Undecodable { .. } => "undecodable",
            Self::Redirect { .. } => "redirect",
            Self::OutcomeUnknown(cause) | Self::TookEffect(cause) => cause.kind(),
            Self::Busy(_) | Self::OverShare(_) => "busy",
            Self::TooFast(_) => "too-fast",
            Self::UnsendableKey | Self::Token { .. } => "credential",
            Self::InvalidUrl { .. } => "unsendable",
        }
    }
}

impl std::error::Error for Error {}

/// Returns the text of the innermost error, which is the one that names the cause.
pub(super) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
