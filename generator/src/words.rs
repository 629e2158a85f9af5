//! Numbers and a spec's text, as the commands put them into sentences.

use std::fmt::Display;

use serde_json::Value;

/// The most characters of a spec's text that one quotation holds.
const LONGEST_QUOTATION: usize = 160;

/// Returns a number with its noun: `1 tool`, `1,024 tools`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// Returns `number` with thousands separators.
pub fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Returns `text` in backticks, escaped so that neither a terminal nor Markdown acts on anything in
/// it and nothing is invisible.
pub fn code(text: impl Display) -> String {
    let text = text.to_string();
    let mut characters = text.chars();
    let mut quoted = String::from("`");
    for character in characters.by_ref().take(LONGEST_QUOTATION) {
        match character {
            '`' => quoted.extend(character.escape_unicode()),
            '"' | '\'' | '\\' => quoted.push(character),
            _ => quoted.extend(character.escape_debug()),
        }
    }
    if characters.next().is_some() {
        quoted.push('…');
    } else if text.is_empty() {
        quoted.push(' ');
    }
    quoted + "`"
}

/// Returns a JSON value as [`code`]. A plain word loses its quotes.
pub fn literal(value: &Value) -> String {
    let is_word = |text: &&str| !text.is_empty() && text.parse::<Value>().is_err();
    value.as_str().filter(is_word).map_or_else(|| code(value), code)
}

/// Returns the first `most` of `items`, and a count of the rest.
pub fn some_of(items: &[String], most: usize) -> String {
    match items.split_at_checked(most) {
        Some((named, rest @ [_, _, ..])) => {
            format!("{} and {} more", named.join(", "), grouped(rest.len()))
        }
        _ => items.join(", "),
    }
}
