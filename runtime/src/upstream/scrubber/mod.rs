//! Masks the secrets that an API echoes, in whatever spelling.

mod escapes;
mod pattern;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt;
use std::iter::from_fn;
use std::ops::Range;
use std::sync::Arc;

use http::{HeaderMap, HeaderValue};
use serde_json::Value;

use self::pattern::{Pattern, Scope};
use crate::json;
use crate::marks::REDACTED;

/// A set of secrets to mask. It is cheap to clone.
///
/// A secret that good data may hold by chance, such as `12345678` or `production`, is masked only
/// in errors and after a label such as `token`.
#[derive(Clone, Default)]
pub(crate) struct Scrubber(Arc<Vec<Arc<Pattern>>>);

impl Scrubber {
    pub(super) fn add(&mut self, secret: &str) {
        self.extend(Pattern::all(secret, REDACTED, Scope::Labelled));
    }

    /// Adds a secret whose echoes become `mark`.
    pub(crate) fn add_with_mark(&mut self, secret: &str, mark: &str) {
        self.extend(Pattern::all(secret, mark, Scope::Word));
    }

    /// Adds the secrets of `other`.
    pub(super) fn merge(&mut self, other: &Self) {
        Arc::make_mut(&mut self.0).extend_from_slice(&other.0);
    }

    /// Adds the sensitive headers, whole and as the `KEY` of `Bearer KEY` or of `sid=KEY; a=b`.
    pub(super) fn add_sensitive(&mut self, headers: &HeaderMap) {
        for value in headers.values().filter(|value| value.is_sensitive()) {
            let value = String::from_utf8_lossy(value.as_bytes());
            self.add(&value);
            for (_, key) in value.split(';').filter_map(|part| part.trim().split_once([' ', '='])) {
                self.add(key);
            }
        }
    }

    /// Returns whether `text` holds a secret, even by chance.
    pub(super) fn finds(&self, text: &str) -> bool {
        matches!(self.text(text, true), Cow::Owned(_))
    }

    /// Returns `text` with each echo masked.
    pub(crate) fn text<'a>(&self, text: &'a str, is_error: bool) -> Cow<'a, str> {
        self.field("", text, is_error)
    }

    /// Returns compact JSON with each echo masked. It stays valid, and all else keeps its spelling.
    pub(crate) fn json<'a>(&self, json: &'a str, is_error: bool) -> Cow<'a, str> {
        let mut occurrences = self.occurrences(json).into_iter().map(|(range, _)| range).peekable();
        let mut scalars = scalars(json);
        let mut previous = "";
        let edits = from_fn(|| {
            while occurrences.peek().is_some() {
                let range = scalars.next()?;
                let scalar = &json[range.clone()];
                let name = if json[..range.start].ends_with(':') { previous } else { "" };
                previous = scalar;
                while occurrences.next_if(|found| found.end <= range.start).is_some() {}
                if occurrences.peek()?.start < range.end
                    && let Some(masked) = self.scalar(name, scalar, is_error)
                {
                    return Some((range, masked));
                }
            }
            None
        });
        replace(json, edits)
    }

    pub(super) fn headers(&self, headers: &mut HeaderMap, is_error: bool) {
        for (name, value) in headers {
            let text = String::from_utf8_lossy(value.as_bytes());
            if let Cow::Owned(masked) = self.field(name.as_str(), &text, is_error) {
                *value = masked.try_into().unwrap_or(HeaderValue::from_static(REDACTED));
            }
        }
    }

    fn extend(&mut self, patterns: Vec<Pattern>) {
        Arc::make_mut(&mut self.0).extend(patterns.into_iter().map(Arc::new));
    }

    /// Returns the JSON string to put in place of a string or number that holds an echo.
    fn scalar(&self, name: &str, scalar: &str, is_error: bool) -> Option<String> {
        let masked = if scalar.starts_with('"') {
            // A string with half a surrogate pair can't be decoded, and so is searched as it is.
            let text = serde_json::from_str(scalar).unwrap_or_else(|_| scalar.to_owned());
            changed(self.field(name, &text, is_error))?
        } else {
            // A number that equals a short secret is an id, even in an error.
            changed(self.field(name, scalar, false))?
        };
        Some(Value::from(masked).to_string())
    }

    /// Masks `text`, which is the value of the field or header `name`.
    fn field<'a>(&self, name: &str, text: &'a str, is_error: bool) -> Cow<'a, str> {
        let echoes = self.occurrences(text).into_iter().filter(|(range, pattern)| {
            pattern.is_echo(name, &text[..range.start], &text[range.end..], is_error)
        });
        replace(text, echoes.map(|(range, pattern)| (range, &*pattern.mark)))
    }

    /// Returns where the patterns match, in order, with the longest first of those at one place.
    fn occurrences(&self, text: &str) -> Vec<(Range<usize>, &Pattern)> {
        let mut found = Vec::new();
        let patterns = || self.0.iter().filter(|pattern| pattern.needle.len() <= text.len());
        if patterns().next().is_none() {
            return found;
        }
        for pattern in patterns() {
            found.extend(pattern.find_literal(text).map(|range| (range, &**pattern)));
        }
        for offset in escapes::starts(text) {
            for (decoded, _) in escapes::readings(&text[offset..]).skip(1) {
                for pattern in self.0.iter().filter(|pattern| pattern.may_contain(decoded)) {
                    let range = escapes::find_around(text, offset, decoded, &pattern.needle);
                    found.extend(range.map(|range| (range, &**pattern)));
                }
            }
        }
        found.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        found
    }
}

impl fmt::Debug for Scrubber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scrubber").finish_non_exhaustive()
    }
}

fn changed(text: Cow<'_, str>) -> Option<String> {
    match text {
        Cow::Owned(text) => Some(text),
        Cow::Borrowed(_) => None,
    }
}

/// Applies sorted edits. One that overlaps the last only lengthens it.
fn replace(
    text: &str,
    edits: impl Iterator<Item = (Range<usize>, impl AsRef<str>)>,
) -> Cow<'_, str> {
    let mut edited = String::new();
    let mut copied = 0;
    for (range, replacement) in edits {
        if range.start >= copied {
            edited += &text[copied..range.start];
            edited += replacement.as_ref();
        }
        copied = copied.max(range.end);
    }
    if copied == 0 { text.into() } else { (edited + &text[copied..]).into() }
}

/// Returns the place of each string, with its quotes, and of each other scalar in compact JSON.
fn scalars(json: &str) -> impl Iterator<Item = Range<usize>> {
    let scalars = json::strings(json).flat_map(|(between, string)| {
        between.split(['{', '}', '[', ']', ':', ',']).chain([string])
    });
    scalars.filter(|scalar| !scalar.is_empty()).map(|scalar| {
        let start = scalar.as_ptr().addr() - json.as_ptr().addr();
        start..start + scalar.len()
    })
}
