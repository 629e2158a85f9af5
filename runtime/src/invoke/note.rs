//! What a model should know about a reply besides its content.

use std::fmt;

use super::REVEAL_SECRET;
use super::collect::StreamEnd;
use crate::marks;
use crate::path::Path;
use crate::text::{clip, joined};

#[derive(Debug)]
pub enum Note {
    Header {
        name: String,
        value: String,
    },
    /// The status is 202.
    Accepted,
    /// The fields of an envelope other than its data, as JSON.
    Envelope(String),
    /// The reply holds sealed secrets.
    Sealed,
    /// These paths of `reply_fields` led to nothing in a reply of this shape.
    Unmatched {
        paths: Vec<Path>,
        shape: String,
    },
    /// `reply_fields` left out these errors or warnings, as JSON.
    ErrorsLeftOut(String),
    Cut(Cut),
    /// The reply is this many events of a stream.
    Stream {
        events: usize,
        end: StreamEnd,
        is_write: bool,
    },
    /// A later page of the list could not be fetched, for this reason.
    PageFailed(String),
    /// What a script wrote or logged, or a warning about it.
    #[cfg(feature = "script")]
    Script(String),
}

/// What was cut to fit the budget.
#[derive(Debug)]
pub struct Cut {
    /// The size before the cut.
    pub bytes: usize,
    /// Whether items or fields were dropped, and not just the middle or the end of strings.
    pub dropped_items: bool,
    /// The shape of the whole reply, if it is JSON.
    pub shape: Option<String>,
    /// A value for `reply_fields` that gets at the rest, unless the call must not be repeated.
    pub example: Option<Vec<String>>,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Header { name, value } => write!(f, "{name}: {value}"),
            Self::Accepted => f.write_str("202 Accepted: the work may not be finished yet."),
            Self::Envelope(json) => write!(f, "Beside the data: {json}"),
            Self::Sealed => write!(
                f,
                "Secrets are sealed. Give a whole {}…] mark as an argument to pass one on, or to \
                 {REVEAL_SECRET} if the user wants to see it.",
                marks::SEALED
            ),
            Self::Unmatched { paths, shape } => {
                let paths = paths.iter().map(|path| format!("`{}`", clip(path.as_str(), 80)));
                let paths = joined(paths, ", ", 200);
                write!(f, "reply_fields found nothing at {paths}. The reply's shape: {shape}")
            }
            Self::ErrorsLeftOut(json) => {
                write!(f, "Outside reply_fields, the reply reports: {json}")
            }
            #[cfg(feature = "script")]
            Self::Script(text) => f.write_str(text),
            Self::Cut(cut) => cut.fmt(f),
            Self::Stream { events, end, is_write } => {
                let plural = if *events == 1 { "" } else { "s" };
                write!(f, "After {events} event{plural} the stream {end}")?;
                if *is_write && !matches!(end, StreamEnd::Ended) {
                    f.write_str(" The work may be unfinished: check before you repeat the call.")?;
                }
                Ok(())
            }
            Self::PageFailed(reason) => write!(f, "The list stops early. {reason}"),
        }
    }
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if self.dropped_items { "items were dropped" } else { "long text was cut" };
        let Self { bytes, .. } = self;
        let mark = marks::PREFIX;
        write!(
            f,
            "The reply had {bytes} bytes, so {what} at each {mark}cut …]; never write a marked value back. "
        )?;
        match &self.example {
            Some(paths) => {
                let paths = serde_json::Value::from(paths.as_slice());
                write!(f, "To choose what you get, add reply_fields, such as {paths}.")?;
            }
            None => f.write_str(
                "The API took the call, so don't repeat it. What was cut may report failures: \
                 check with a read tool.",
            )?,
        }
        self.shape.as_ref().map_or(Ok(()), |shape| write!(f, " Its shape: {shape}"))
    }
}
