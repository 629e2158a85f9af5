//! Looking into compact JSON without building a tree of it.

use std::borrow::Cow;
use std::iter;

use serde::de::IgnoredAny;

use crate::path::{Step, after_key};

/// How far any rewrite descends. Each level scans its text once, so this keeps the time linear.
pub const DEEPEST: usize = 64;

/// `text` without whitespace between its tokens, if it is JSON.
pub fn compact(text: &str) -> Option<String> {
    serde_json::from_str::<IgnoredAny>(text).ok()?;
    let (mut bytes, mut is_in_string) = (text.as_bytes().to_vec(), in_string());
    bytes.retain(|&byte| is_in_string(byte) || !byte.is_ascii_whitespace());
    String::from_utf8(bytes).ok()
}

/// Given each byte of JSON in turn, says whether a string is open after it.
fn in_string() -> impl FnMut(u8) -> bool {
    let (mut is_open, mut is_escaped) = (false, false);
    move |byte| {
        is_open ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_open
    }
}

/// Valid JSON as pairs: what comes before a string, and that string with its quotes. The last
/// pair's string may be empty.
pub fn strings(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    iter::from_fn(move || {
        let start = rest.bytes().position(|byte| byte == b'"').unwrap_or(rest.len());
        let (between, after) = rest.split_at(start);
        let mut is_in_string = in_string();
        let length = after.bytes().position(|byte| !is_in_string(byte)).map_or(0, |last| last + 1);
        let string;
        (string, rest) = after.split_at(length);
        (start + string.len() > 0).then_some((between, string))
    })
}

/// The items of an array. Any other value has none.
pub fn items(json: &str) -> impl Iterator<Item = &str> {
    parts(json.strip_prefix('['))
}

/// The keys, in their quotes, and the values of an object. Any other value has none.
pub fn fields(json: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut parts = parts(json.strip_prefix('{'));
    iter::from_fn(move || Some((parts.next()?, parts.next()?)))
}

/// Values that are each followed by one byte of punctuation.
fn parts(mut rest: Option<&str>) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let text = rest.filter(|text| text.len() > 1)?;
        let part = first_value(text)?;
        rest = text.get(part.len() + 1..);
        Some(part)
    })
}

fn first_value(text: &str) -> Option<&str> {
    // A `RawValue` would be parsed twice.
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| &text[..values.byte_offset()])
}

/// What a key or a string says.
pub fn name(quoted: &str) -> Cow<'_, str> {
    let inner = &quoted[1..quoted.len() - 1];
    if inner.contains('\\') {
        serde_json::from_str::<String>(quoted).map_or(inner.into(), Cow::Owned)
    } else {
        inner.into()
    }
}

/// Where each character of a string's inside ends. An escape, or a surrogate pair, is one.
pub fn character_ends(inner: &str) -> impl Iterator<Item = usize> {
    let mut end = 0;
    iter::from_fn(move || {
        end += match inner.as_bytes()[end..] {
            [
                b'\\',
                b'u',
                b'd' | b'D',
                b'8'..=b'9' | b'a'..=b'b' | b'A'..=b'B',
                _,
                _,
                b'\\',
                b'u',
                ..,
            ] => 12,
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            _ => inner[end..].chars().next()?.len_utf8(),
        };
        Some(end)
    })
}

/// Returns a JSON array of these values.
pub fn array(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut json = String::from("[");
    for item in items {
        json.extend([if json.len() > 1 { "," } else { "" }, item.as_ref()]);
    }
    json + "]"
}

/// Returns a JSON object of these quoted keys and values.
pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, impl AsRef<str>)>) -> String {
    let mut json = String::from("{");
    for (key, value) in fields {
        json.extend([if json.len() > 1 { "," } else { "" }, key, ":", value.as_ref()]);
    }
    json + "}"
}

/// Returns `text` as a JSON string.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Returns whether a value says nothing: null, or an empty string, array or object.
pub fn is_blank(json: &str) -> bool {
    matches!(json, "null" | "\"\"" | "[]" | "{}")
}

/// Returns the one value at a path. Only a slice enters an array, at its first position.
pub fn get<'a>(json: &'a str, path: &[Step]) -> Option<&'a str> {
    match path {
        [] => Some(json),
        [Step::Slice(slice), rest @ ..] => {
            get(items(json).nth(slice.range(items(json).count()).next()?)?, rest)
        }
        _ => fields(json).find_map(|(key, value)| get(value, after_key(path, &name(key))?)),
    }
}

/// Returns `whole` with some of its parts replaced, or `None` if none is. The parts must be slices
/// of it, in order.
pub fn replace_all<'a>(
    whole: &'a str,
    parts: impl IntoIterator<Item = (&'a str, Option<String>)>,
) -> Option<String> {
    let mut replaced = String::new();
    let mut copied = 0;
    for (part, replacement) in parts {
        if let Some(replacement) = replacement {
            let start = offset(whole, part);
            replaced.extend([&whole[copied..start], &replacement]);
            copied = start + part.len();
        }
    }
    (!replaced.is_empty()).then(|| replaced + &whole[copied..])
}

/// Returns where `part`, which must be a slice of `whole`, starts in it.
pub fn offset(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}
