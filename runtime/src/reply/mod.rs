//! The body of a reply: decoding it, taking it out of its envelope, narrowing it and cutting it.
//!
//! JSON stays text throughout, so every number and the order of every object's keys survive.

mod content;
mod envelope;
mod events;
mod fit;
mod html;
mod select;

pub use content::{Content, syntax_of};
pub use envelope::{Unwrapped, unwrap};
pub use events::{Event, EventParser, Framing};
pub use fit::{fit, fit_text};
pub use html::{is_html_page, visible_text};
pub use select::{Selected, Selector};

/// The default for the most bytes of text in a result. Some clients cut the middle out of more.
pub const DEFAULT_BUDGET: usize = 32_000;
pub const MIN_BUDGET: usize = 2_000;
