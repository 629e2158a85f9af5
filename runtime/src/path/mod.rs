//! Dotted paths into JSON values: the one syntax of `redact`, `reply_fields`, secrets, envelopes
//! and paging.

mod set;
mod slice;

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

pub use set::PathSet;
pub use slice::Slice;

/// A parsed path, such as `items[-20:].owner.name`. It passes through arrays, and `.` is the root.
///
/// Any text is a path: what isn't syntax is part of a key. Two paths are equal if their steps are.
///
/// ```
/// use toolmill_runtime::path::Path;
///
/// let path = Path::from("**.password");
/// assert!(path.matches(&["users", "password"]));
/// assert!(!path.matches(&["users", "name"]));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Path {
    text: String,
    steps: Vec<Step>,
}

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// A key, written as it is or as `["key"]`. Several in a row also match one key with dots.
    Key(String),
    /// `*`: any key.
    AnyKey,
    /// `**`: any number of keys.
    AnyDepth,
    /// `[2]`, `[10:20]`, `[-20:]`, `[*]` or `[]`: a part of an array or a string.
    Slice(Slice),
}

impl Path {
    /// Returns the path of these steps.
    pub fn from_steps(steps: impl IntoIterator<Item = Step>) -> Self {
        let mut text = String::new();
        for step in steps {
            let dot = if text.is_empty() { "" } else { "." };
            // Writing to a string can't fail.
            let _ = match step {
                Step::Key(key) if is_plain(&key) => write!(text, "{dot}{key}"),
                Step::Key(key) => write!(text, "[{}]", serde_json::Value::from(key)),
                Step::AnyKey => write!(text, "{dot}*"),
                Step::AnyDepth => write!(text, "{dot}**"),
                Step::Slice(slice) => write!(text, "{slice}"),
            };
        }
        Self::from(if text.is_empty() { ".".to_owned() } else { text })
    }

    /// Returns the path through these keys, whatever characters they hold.
    pub fn from_keys(keys: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::from_steps(keys.into_iter().map(|key| Step::Key(key.into())))
    }

    /// Returns the path as it was written.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Returns the steps, of which the root has none.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Returns whether this is `.`, the whole value.
    pub fn is_root(&self) -> bool {
        self.steps.is_empty()
    }

    /// Returns this path followed by `rest`.
    #[must_use]
    pub fn join(&self, rest: &Self) -> Self {
        Self::from_steps(self.steps.iter().chain(&rest.steps).cloned())
    }

    /// Returns the keys that the path names, without wildcards and slices.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.steps.iter().filter_map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            _ => None,
        })
    }

    /// Returns whether the value that `keys` lead to is at this path, or inside a value that is.
    pub fn matches(&self, keys: &[&str]) -> bool {
        PathSet::new([self]).covers(keys)
    }
}

/// Returns the steps that are left after entering the field `key`, if the first steps name it.
/// `**` is left to the caller, since it can be matched in two ways.
pub fn after_key<'a>(steps: &'a [Step], mut key: &str) -> Option<&'a [Step]> {
    let mut steps = match steps {
        [Step::AnyKey, rest @ ..] => return Some(rest),
        steps => steps,
    };
    while let [Step::Key(part), rest @ ..] = steps {
        match key.strip_prefix(part.as_str())? {
            "" => return Some(rest),
            remainder => key = remainder.strip_prefix('.')?,
        }
        steps = rest;
    }
    None
}

/// Returns whether `key` reads back as itself when it is written without quotes.
fn is_plain(key: &str) -> bool {
    !key.contains('[') && !key.split('.').any(|part| matches!(part, "" | "*" | "**"))
}

fn parse(mut text: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    loop {
        text = text.trim_start_matches('.');
        if let Some((step, rest)) = parse_brackets(text) {
            steps.push(step);
            text = rest;
            continue;
        }
        let ends_key = |&at: &usize| {
            text[at..].starts_with('.') || (at > 0 && parse_brackets(&text[at..]).is_some())
        };
        let end = text.match_indices(['.', '[']).map(|(at, _)| at).find(ends_key);
        let (key, rest) = text.split_at(end.unwrap_or(text.len()));
        steps.push(match key {
            "" => return steps,
            "*" => Step::AnyKey,
            "**" => Step::AnyDepth,
            key => Step::Key(key.to_owned()),
        });
        text = rest;
    }
}

/// Returns the slice or the quoted key that `text` starts with, and the text after it.
fn parse_brackets(text: &str) -> Option<(Step, &str)> {
    let inside = text.strip_prefix('[')?;
    if inside.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(inside).into_iter::<String>();
        let key = strings.next()?.ok()?;
        return Some((Step::Key(key), inside[strings.byte_offset()..].strip_prefix(']')?));
    }
    let end = inside.find(|c: char| !c.is_ascii_digit() && !matches!(c, '-' | ':' | '*' | ' '))?;
    let rest = inside[end..].strip_prefix(']')?;
    Some((Step::Slice(Slice::parse(&inside[..end])?), rest))
}

impl Default for Path {
    fn default() -> Self {
        Self::from(".")
    }
}

impl From<String> for Path {
    fn from(text: String) -> Self {
        Self { steps: parse(&text), text }
    }
}

impl From<&str> for Path {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Path> for String {
    fn from(path: Path) -> Self {
        path.text
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl PartialEq for Path {
    fn eq(&self, other: &Self) -> bool {
        self.steps == other.steps
    }
}

impl Eq for Path {}

impl Ord for Path {
    fn cmp(&self, other: &Self) -> Ordering {
        self.steps.cmp(&other.steps)
    }
}

impl PartialOrd for Path {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Path {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.steps.hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_path_matches_its_field() {
        for text in ["a.b", "a[].b", "a[*].b", "a[0].b", "[].a.b", "*.b", "**.b", "a", "a.**", "."]
        {
            assert!(Path::from(text).matches(&["a", "b"]), "{text}");
        }
        for text in ["b", "a.c", "a.b.c", "**.c", "*.*.b", "ab"] {
            assert!(!Path::from(text).matches(&["a", "b"]), "{text}");
        }
    }

    #[test]
    fn any_key_can_be_named() {
        for key in ["@odata.nextLink", "page[size]", "tags[]", "*", "", ".hidden", "a\"]"] {
            let path = Path::from(Path::from_keys(["data", key]).as_str());
            assert!(path.matches(&["data", key]) && !path.matches(&["data", "other"]), "{path}");
        }
        assert!(Path::from("page[size]").matches(&["page[size]"]));
    }
}
