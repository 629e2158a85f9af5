//! The spellings of one secret, and where each counts as an echo of it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use memchr::memmem::Finder;

/// A shorter secret is never masked, since it would garble any text.
const MIN_LENGTH: usize = 4;
/// A shorter secret also occurs by chance.
const MIN_UNIQUE_LENGTH: usize = 8;
/// A shorter number or word also occurs as an id or in prose.
const MIN_UNIQUE_WORD_LENGTH: usize = 16;

/// Endings of the names that label a credential. A bare `key` is missing: it often labels an id.
const LABELS: &[&str] =
    &["-key", "api_key", "apikey", "authorization", "bearer", "password", "secret", "token"];

/// One spelling of a secret. Escaped forms of it match too.
pub(super) struct Pattern {
    pub(super) needle: String,
    /// What replaces it.
    pub(super) mark: Arc<str>,
    scope: Scope,
    /// A bit for each ASCII character of the needle.
    alphabet: u128,
    /// Takes longer to build than to search a small reply.
    finder: OnceLock<Finder<'static>>,
}

/// Where an occurrence of a secret counts as an echo.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Anywhere,
    /// Where it isn't part of a longer word.
    Word,
    /// As a word, in an error or after a label such as `token`. In an error, a garbled word costs
    /// less than a leak.
    Labelled,
}

impl Pattern {
    /// Returns the patterns for `secret`. If it could occur by chance they have the scope `common`.
    pub(super) fn all(secret: &str, mark: &str, common: Scope) -> Vec<Self> {
        if secret.len() < MIN_LENGTH {
            return Vec::new();
        }
        let scope = if is_common(secret) { common } else { Scope::Anywhere };
        let mut encoded = vec![BASE64_STANDARD.encode(secret)];
        if scope == Scope::Anywhere {
            encoded.extend((0..3).map(|offset| base64_at(secret, offset)));
        }
        let mut needles = vec![secret.to_owned(), secret.replace(' ', "+")];
        needles.extend(encoded.iter().map(|text| text.replace('+', "-").replace('/', "_")));
        needles.extend(encoded);
        needles.sort();
        needles.dedup();

        let mark = Arc::<str>::from(mark);
        let pattern = |needle: String| {
            let alphabet = needle.bytes().filter(u8::is_ascii).fold(0, |set, byte| set | 1 << byte);
            Self { needle, mark: mark.clone(), scope, alphabet, finder: OnceLock::new() }
        };
        needles.into_iter().map(pattern).collect()
    }

    /// Returns where `text` holds the needle with no escape in it.
    pub(super) fn find_literal(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let finder = self.finder.get_or_init(|| Finder::new(&self.needle).into_owned());
        finder.find_iter(text.as_bytes()).map(|start| start..start + self.needle.len())
    }

    /// Returns `false` if the needle doesn't hold `character`, without a search.
    pub(super) fn may_contain(&self, character: char) -> bool {
        !character.is_ascii() || self.alphabet & 1 << character as u32 != 0
    }

    /// Returns whether an occurrence between `before` and `after` is an echo. `name` is the field
    /// or header that the text is the value of.
    pub(super) fn is_echo(&self, name: &str, before: &str, after: &str, is_error: bool) -> bool {
        if self.scope == Scope::Anywhere {
            return true;
        }
        let follows_escape = matches!(before.as_bytes(), [.., b'%', _, _]);
        let is_word = (follows_escape || !before.ends_with(char::is_alphanumeric))
            && !after.starts_with(char::is_alphanumeric);
        let label = if before.is_empty() { name } else { before };
        is_word && (is_error || self.scope == Scope::Word || ends_with_label(label))
    }
}

/// Returns whether good data may hold `secret` by chance: it is short, a number or one word.
fn is_common(secret: &str) -> bool {
    let bytes = secret.as_bytes();
    let is_number = bytes.iter().all(u8::is_ascii_digit);
    let is_word = bytes.iter().all(u8::is_ascii_uppercase)
        || bytes[0].is_ascii_alphabetic() && bytes[1..].iter().all(u8::is_ascii_lowercase);
    bytes.len() < if is_number || is_word { MIN_UNIQUE_WORD_LENGTH } else { MIN_UNIQUE_LENGTH }
}

/// Returns the base64 digits that `secret` alone decides, `offset` bytes into a longer text.
fn base64_at(secret: &str, offset: usize) -> String {
    let text = " ".repeat(offset) + secret;
    BASE64_STANDARD_NO_PAD.encode(&text)[(offset * 4).div_ceil(3)..text.len() * 4 / 3].to_owned()
}

fn ends_with_label(text: &str) -> bool {
    let ends_with = |text: &str, label: &str| {
        let start = text.len().saturating_sub(label.len());
        text.as_bytes()[start..].eq_ignore_ascii_case(label.as_bytes())
    };
    let name = text.trim_end_matches([' ', '"', '\'', ':', '=', '[', '\\']);
    ends_with(text, "key=") || LABELS.iter().any(|label| ends_with(name, label))
}
