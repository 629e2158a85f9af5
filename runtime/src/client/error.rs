//! Why a call failed.

use std::fmt::Display;

use http::StatusCode;

use crate::upstream;

/// Why a call failed. Its `Display` is what a model reads.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The server has no such tool.
    #[error("{0}")]
    UnknownTool(String),
    /// The tool is off, or this caller may not run it. Nothing was sent.
    #[error("{0}")]
    Refused(String),
    /// The arguments break the tool's schema. Nothing was sent.
    #[error("{0}")]
    Arguments(String),
    /// The API gave no whole response.
    #[error(transparent)]
    Upstream(#[from] upstream::Error),
    /// The API answered with an error, by its status or in its envelope.
    #[error("{message}")]
    Api {
        /// The response's status.
        status: StatusCode,
        /// The status, the API's own words and a hint.
        message: String,
    },
    /// The reply doesn't fit the type that was asked for.
    #[error("The reply to `{tool}` is not as expected: {source}")]
    Reply {
        /// The tool that was called.
        tool: &'static str,
        /// What didn't fit.
        source: serde_json::Error,
    },
    /// [`Client::poll`](super::Client::poll) ran out of time.
    #[error("{0}")]
    Deadline(String),
    /// A hand-written tool's own failure.
    #[error("{0}")]
    Other(String),
}

impl CallError {
    /// A hand-written tool's own failure, in words for the model.
    pub fn new(message: impl Display) -> Self {
        Self::Other(message.to_string())
    }

    /// The response's status, if the API answered with an error.
    pub fn status(&self) -> Option<StatusCode> {
        match self {
            Self::Api { status, .. } => Some(*status),
            _ => None,
        }
    }
}
