//! Why a call failed.

mod arguments;
mod refusal;

use std::fmt::Display;
use std::time::Duration;

use http::StatusCode;

pub use arguments::{ArgumentError, ArgumentErrors};
pub use refusal::{Refusal, Setting};

pub use crate::consent::Question;
use crate::text::ticked;
use crate::upstream;

/// Why a call failed. Its `Display` is what a model reads.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The server has no such tool.
    #[error("There is no tool `{name}`.{}", suggestion(nearest))]
    #[non_exhaustive]
    UnknownTool {
        /// The name that was asked for.
        name: String,
        /// The names that may have been meant.
        nearest: Vec<&'static str>,
    },
    /// The call is not allowed. Nothing was sent.
    #[error("{}", reason.explain(tool))]
    #[non_exhaustive]
    Refused {
        /// The tool that was called.
        tool: String,
        /// Why it is not allowed.
        reason: Refusal,
    },
    /// The call waits for the user's answer to a question. Nothing was sent.
    #[error("`{}` needs the user's confirmation. Nothing was sent.", .0.tool)]
    Unconfirmed(Box<Question>),
    /// The arguments are wrong. Nothing was sent.
    #[error(transparent)]
    Arguments(#[from] ArgumentErrors),
    /// The API gave no whole response.
    #[error(transparent)]
    Upstream(#[from] upstream::Error),
    /// The API's response is an error.
    #[error("The API answered {status}{failure}.{}{}", line(body), line(hint.as_deref().unwrap_or("")))]
    #[non_exhaustive]
    Api {
        /// The response's status.
        status: StatusCode,
        /// What makes it an error.
        failure: ApiFailure,
        /// The body as text, shortened and with its secrets hidden.
        body: String,
        /// What to do about it.
        hint: Option<String>,
    },
    /// The reply doesn't fit the type that was asked for.
    #[error("The reply to `{tool}` is not as expected at `{path}`: {source}")]
    #[non_exhaustive]
    Reply {
        /// The tool that was called.
        tool: &'static str,
        /// Where in the reply it doesn't fit, or `.` for the reply as a whole.
        path: String,
        /// What didn't fit.
        source: serde_json::Error,
        /// The whole reply, so that the result of a write isn't lost.
        body: String,
    },
    /// A list can't be read to its end.
    #[error("The pages of `{tool}` {problem}.")]
    #[non_exhaustive]
    Paging {
        /// The tool that returns the list.
        tool: &'static str,
        /// What is wrong with its pages.
        problem: PagingProblem,
    },
    /// [`Client::poll`](crate::Client::poll) ran out of time.
    #[error(
        "Still not finished after {after:?} (last status: {status}). It may yet finish: ask again."
    )]
    #[non_exhaustive]
    Deadline {
        /// How long it waited.
        after: Duration,
        /// The last status that was reported.
        status: String,
    },
    /// A hand-written or built-in tool's own failure.
    #[error("{0}")]
    Other(String),
}

/// What makes a response an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ApiFailure {
    /// Its status.
    #[error("")]
    Status,
    /// The success field of its envelope.
    #[error(", but reports a failure")]
    Envelope,
    /// Its JSON ends in the middle of a value.
    #[error(", but its JSON ends early")]
    Truncated,
    /// It is an HTML page, where the spec declares JSON.
    #[error(", but with an HTML page in place of JSON")]
    Html,
}

/// Why a list can't be read to its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PagingProblem {
    /// After this many pages, one came again.
    #[error("repeat after {0}")]
    Repeated(usize),
    /// There are more pages than this limit.
    #[error("number more than {0}")]
    TooMany(usize),
    /// The reply holds no array of items.
    #[error("hold no list")]
    NoList,
    /// This part of the reply points to a next page, but no known argument leads there.
    #[error("go on ({0}), but no known argument leads to the next")]
    Unreachable(String),
}

impl CallError {
    /// Returns a hand-written tool's own failure, in words for the model.
    pub fn new(message: impl Display) -> Self {
        Self::Other(message.to_string())
    }

    /// Returns the response's status, if the API answered with an error.
    pub fn status(&self) -> Option<StatusCode> {
        match self {
            Self::Api { status, .. } => Some(*status),
            _ => None,
        }
    }

    pub(crate) fn refused(tool: &str, reason: Refusal) -> Self {
        Self::Refused { tool: tool.to_owned(), reason }
    }

    /// Returns one word for a log or a metric's label, such as `refused` or `arguments`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::UnknownTool { .. } => "unknown-tool",
            Self::Refused { .. } => "refused",
            Self::Unconfirmed(_) => "unconfirmed",
            Self::Arguments(_) => "arguments",
            Self::Upstream(error) => error.kind(),
            _ => "failed",
        }
    }
}

fn suggestion(nearest: &[&str]) -> String {
    match nearest {
        [] => String::new(),
        names => format!(" The nearest names: {}.", ticked(names)),
    }
}

fn line(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("\n{text}") }
}
