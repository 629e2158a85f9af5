//! An error as a model reads it: the problem, and then what follows from it.
//!
//! The two are apart because a write that may have arrived keeps the problem of its last request,
//! but not that request's "Nothing was sent".

use std::fmt::{self, Display};

use super::{Error, TokenFailure, UNSENDABLE};
use crate::advice::either;

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.", Problem(self))?;
        self.consequence().map_or(Ok(()), |consequence| write!(f, " {consequence}"))
    }
}

impl Error {
    fn consequence(&self) -> Option<&'static str> {
        Some(match self {
            Self::Connect { .. } => "Nothing was sent.",
            Self::TooLarge { .. } => either(
                "Ask for less, with a filter or a smaller page. A file can be saved with \
                     `save_to` under `--files DIR`, or with `call --output FILE`.",
                "Ask for less, with a filter or a smaller page. A file can be saved with \
                 `save_to` under `Builder::files`, or read with `Client::download_stream`.",
            ),
            Self::OutOfMemory { .. } => "Try again later, or ask for less.",
            Self::OutcomeUnknown(_) => {
                "The request may have arrived, so its outcome is unknown. Check whether it took \
                 effect before you repeat it."
            }
            Self::TookEffect(_) => "By that status the call took effect, so don't repeat it.",
            Self::Busy(_) | Self::OverShare(_) => "Nothing was sent; try again when one has ended.",
            Self::TooFast(_) => "Nothing was sent; try again in a second.",
            Self::UnsendableKey | Self::Token { .. } => "The call was not made.",
            Self::Broken { .. }
            | Self::Timeout(_)
            | Self::Undecodable { .. }
            | Self::Redirect { .. }
            | Self::InvalidUrl { .. } => return None,
        })
    }
}

struct Problem<'a>(&'a Error);

impl Display for Problem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Error::Connect { host, cause } => write!(f, "could not connect to {host}: {cause}"),
            Error::Broken { cause } => write!(f, "the connection to the API broke: {cause}"),
            Error::Timeout(limit) => write!(
                f,
                "the API did not answer in full within {limit:?}, the server's limit ({})",
                either("--timeout", "Upstream::timeout")
            ),
            Error::TooLarge { status, limit } => write!(
                f,
                "the API answered {status} with more than {limit} bytes, the server's limit \
                 ({})",
                either("--max-reply-bytes", "Upstream::max_reply_bytes")
            ),
            Error::OutOfMemory { status } => write!(
                f,
                "the API answered {status} with a large body, which waited for memory behind other \
                 large replies and missed the deadline ({})",
                either("--timeout", "Upstream::timeout")
            ),
            Error::Undecodable { status, cause } => {
                write!(f, "the API answered {status} with a body that can't be read: {cause}")
            }
            Error::Redirect { status, location, reason } => write!(
                f,
                "the API answered {status} with the location {location}, which was not followed: \
                 {reason}"
            ),
            Error::OutcomeUnknown(cause) | Error::TookEffect(cause) => Problem(cause).fmt(f),
            Error::Busy(limit) => {
                write!(
                    f,
                    "{limit} calls are under way, the server's limit ({})",
                    either("--max-in-flight", "Upstream::max_in_flight")
                )
            }
            Error::OverShare(calls) => write!(
                f,
                "{calls} of your calls are under way, your share of the server's limit \
                 ({})",
                either("--max-in-flight", "Upstream::max_in_flight")
            ),
            Error::TooFast(limit) => write!(
                f,
                "calls are coming faster than {limit} a second, the server's limit \
                 ({})",
                either("--max-calls-per-second", "Upstream::max_calls_per_second")
            ),
            Error::UnsendableKey => {
                write!(f, "could not authenticate to the API: the key {UNSENDABLE}")
            }
            Error::Token { url, failure } => {
                write!(
                    f,
                    "could not authenticate to the API: asked {url} for a token, but {failure}"
                )
            }
            Error::InvalidUrl { cause } => write!(f, "the request can't be sent: {cause}"),
        }
    }
}

impl Display for TokenFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unanswered(cause) => Problem(cause).fmt(f),
            Self::Refused { status, code, description } => {
                write!(f, "it answered {status} and gave none")?;
                code.iter().chain(description).try_for_each(|text| write!(f, ": {text:.300}"))
            }
        }
    }
}
