//! Keeping secrets from the model: redacting them for good, or sealing them so that they can
//! still be passed on.

mod in_arguments;
mod in_json;
mod in_text;
mod seal;

use std::collections::HashMap;

pub use in_arguments::{SecretUse, find_in_arguments, open_in_arguments, redact_arguments};
pub use seal::{Sealer, Secret};

use crate::catalogue::{Definition, Paging, PagingStyle, Replies};
use crate::path::Path;
use crate::upstream::{Caller, Scrubber};
use crate::{json, marks};

/// Echoes are looked for only for this many of a reply's secrets, which keeps the time linear.
const MAX_ECHOED_SECRETS: usize = 100;

/// Which values of one tool's replies are hidden.
#[derive(Debug, Default)]
pub struct HiddenFields {
    pub redacted: Vec<Path>,
    pub sealed: Vec<Path>,
    /// The paths at which a name such as `password` doesn't make a value a secret.
    pub not_secret: Vec<Path>,
}

impl HiddenFields {
    pub fn of(replies: &Replies, tool: &Definition) -> Self {
        let not_secret = replies.not_secret.iter().chain(&tool.reply.not_secret);
        let mut not_secret = replies.in_and_around_envelope(not_secret);
        // A cursor is often called a token.
        if let Some(Paging { style: PagingStyle::Cursor { next }, .. }) = &tool.paging {
            not_secret.push(next.clone());
        }
        Self {
            redacted: replies.redacted_paths(tool),
            sealed: tool.reply.secrets.clone(),
            not_secret,
        }
    }
}

/// Hides the secrets of one reply.
pub struct Hider<'a> {
    fields: &'a HiddenFields,
    /// Returns whether the spec describes the field at these keys, so that the generator has
    /// already decided whether it is a secret.
    is_described: &'a dyn Fn(&[&str]) -> bool,
    sealer: &'a Sealer,
    caller: &'a Caller,
    tool: &'a str,
    /// The mark of each JSON value that was sealed.
    sealed: HashMap<String, String>,
}

impl<'a> Hider<'a> {
    pub fn new(
        fields: &'a HiddenFields,
        is_described: &'a dyn Fn(&[&str]) -> bool,
        sealer: &'a Sealer,
        caller: &'a Caller,
        tool: &'a str,
    ) -> Self {
        Self { fields, is_described, sealer, caller, tool, sealed: HashMap::new() }
    }

    /// Returns whether any value was sealed.
    pub fn has_sealed(&self) -> bool {
        !self.sealed.is_empty()
    }

    /// Returns a scrubber that finds the secrets where they stand a second time, as a password does
    /// in a connection string: those that the call sent, and those that were sealed in its reply.
    pub fn echoes(&self, sent: Scrubber) -> Scrubber {
        let mut scrubber = sent;
        let texts = self.sealed.iter().filter(|(value, _)| value.starts_with('"'));
        let texts = texts.map(|(value, mark)| (json::name(value), mark));
        for (text, mark) in texts.filter(|(text, _)| is_distinctive(text)).take(MAX_ECHOED_SECRETS)
        {
            scrubber.add_with_mark(&text, mark);
        }
        scrubber
    }

    /// Returns the mark that stands for `text`, the value of the field `name`.
    pub fn seal_text(&mut self, name: &str, text: &str) -> String {
        self.seal(name, &json::quoted(text))
    }

    fn seal(&mut self, name: &str, value: &str) -> String {
        let seal = || {
            // A secret that can't be sealed must not be shown in its place.
            let mark = self.sealer.seal(value, name, self.tool, self.caller);
            mark.unwrap_or_else(|| marks::REDACTED.to_owned())
        };
        self.sealed.entry(value.to_owned()).or_insert_with(seal).clone()
    }
}

/// Returns a scrubber that seals these secrets again.
pub fn echoes_of(sent: &[SecretUse]) -> Scrubber {
    let mut scrubber = Scrubber::default();
    for SecretUse { secret, mark, .. } in sent {
        scrubber.add_with_mark(&secret.text(), mark);
    }
    scrubber
}

/// Returns whether `text` is unlikely to occur by chance. The value of a variable is often an
/// ordinary word, such as `production` or `us-east-1`.
fn is_distinctive(text: &str) -> bool {
    let is_word = |part: &str| {
        part.bytes().all(|byte| byte.is_ascii_lowercase())
            || (part.len() < 5 && part.bytes().all(|byte| byte.is_ascii_digit()))
    };
    text.len() >= 8 && !text.split(['-', '_', '.', '/', ':']).all(is_word)
}

/// Returns whether `text` is nothing worth hiding: empty, or masked already.
fn is_masked(text: &str) -> bool {
    text == marks::REDACTED || text.chars().all(|c| matches!(c, '*' | '•'))
}
