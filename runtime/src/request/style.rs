//! How arrays and objects are written in a path, a query, a header, a cookie or a form.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::encoding::{Escape, Layout, Style};

impl Style {
    pub(super) fn is_json(self) -> bool {
        self.layout == Layout::Json
    }

    /// The value as one piece of text.
    pub(super) fn text(self, name: &str, value: &Value) -> String {
        match (self.layout, self.exploded) {
            (Layout::Json, _) => self.escaped(&value.to_string()),
            (Layout::Label, true) => format!(".{}", self.join(value, ".")),
            (Layout::Label, false) => format!(".{}", self.join(value, ",")),
            (Layout::Matrix, _) => {
                let mut pairs = Vec::new();
                self.pairs(name, value, &mut pairs);
                pairs.iter().flat_map(|pair| [";", pair]).collect()
            }
            _ => self.join(value, &self.delimiter()),
        }
    }

    /// Appends the value as `name=value` pairs.
    pub(super) fn pairs(self, name: &str, value: &Value, pairs: &mut Vec<String>) {
        self.each_pair(name, value, &mut |name, text| {
            pairs.push(format!("{}={text}", percent_encode(name, Escape::All)));
        });
    }

    /// Calls `pair` with each name, unescaped, and its escaped text.
    pub(super) fn each_pair(self, name: &str, value: &Value, pair: &mut dyn FnMut(&str, String)) {
        match (self.layout, value) {
            (Layout::Json, _) => pair(name, self.text(name, value)),
            (Layout::Brackets, _) => self.each_bracketed_pair(name, value, pair),
            (_, Value::Array(items)) if self.exploded => {
                items.iter().for_each(|item| pair(name, self.leaf(item)));
            }
            (_, Value::Object(entries)) if self.exploded => {
                for (key, entry) in entries {
                    match entry {
                        Value::Object(_) => self.each_bracketed_pair(key, entry, pair),
                        _ => self.each_pair(key, entry, pair),
                    }
                }
            }
            _ if is_empty_collection(value) => {}
            _ => pair(name, self.join(value, &self.delimiter())),
        }
    }

    fn each_bracketed_pair(self, name: &str, value: &Value, pair: &mut dyn FnMut(&str, String)) {
        match value {
            // An empty value is how such APIs are told to clear a list or a map.
            _ if is_empty_collection(value) => pair(name, String::new()),
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.each_bracketed_pair(&format!("{name}[{index}]"), item, pair);
                }
            }
            Value::Object(entries) => {
                for (key, entry) in entries {
                    self.each_bracketed_pair(&format!("{name}[{key}]"), entry, pair);
                }
            }
            _ => pair(name, self.leaf(value)),
        }
    }

    fn join(self, value: &Value, delimiter: &str) -> String {
        let between = if self.exploded { "=" } else { delimiter };
        let entry = |(key, entry): (&String, _)| self.escaped(key) + between + &self.leaf(entry);
        match value {
            Value::Array(items) => items.iter().map(|item| self.leaf(item)).collect::<Vec<_>>(),
            Value::Object(entries) => entries.iter().map(entry).collect(),
            _ => return self.leaf(value),
        }
        .join(delimiter)
    }

    fn delimiter(self) -> Cow<'static, str> {
        match self.layout {
            Layout::Spaces => self.escaped(" ").into(),
            Layout::Tabs => self.escaped("\t").into(),
            Layout::Pipes => self.escaped("|").into(),
            _ => ",".into(),
        }
    }

    fn leaf(self, value: &Value) -> String {
        self.escaped(&plain_text(value))
    }

    fn escaped(self, text: &str) -> String {
        percent_encode(text, self.escape)
    }
}

fn is_empty_collection(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        _ => false,
    }
}

/// A scalar without quotes. What is nested deeper than a style can express stays JSON.
pub(super) fn plain_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        _ => value.to_string().into(),
    }
}

const fn without(set: &AsciiSet, kept: &[u8]) -> AsciiSet {
    match kept {
        [] => set.union(AsciiSet::EMPTY),
        [first, rest @ ..] => without(&set.remove(*first), rest),
    }
}

static ALL: AsciiSet = without(NON_ALPHANUMERIC, b"-._~");
static ALL_BUT_SLASHES: AsciiSet = without(&ALL, b"/");
static ALL_BUT_RESERVED: AsciiSet = without(&ALL, b":/?@!$'()*,;=");

pub(super) fn percent_encode(text: &str, escape: Escape) -> String {
    match escape {
        Escape::All => utf8_percent_encode(text, &ALL).collect(),
        Escape::MultiSegment => utf8_percent_encode(text, &ALL_BUT_SLASHES).collect(),
        Escape::Verbatim => text.to_owned(),
        Escape::AllowReserved => {
            let mut encoded = String::new();
            for (index, piece) in text.split('%').enumerate() {
                if index > 0 {
                    let is_escape =
                        piece.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
                    encoded.push_str(if is_escape { "%" } else { "%25" });
                }
                encoded.extend(utf8_percent_encode(piece, &ALL_BUT_RESERVED));
            }
            encoded
        }
    }
}
