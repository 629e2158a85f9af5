//! Finds text in which any character may be percent-encoded, JSON-escaped or an HTML entity.

use std::iter::successors;
use std::ops::Range;

/// The most layers of escaping that are undone, as in a URL inside JSON inside a JSON string.
const MAX_LAYERS: usize = 8;

/// HTML's names for the punctuation that is found in keys and passwords.
const ENTITIES: &[(&str, char)] = &[
    ("amp", '&'),
    ("apos", '\''),
    ("ast", '*'),
    ("bsol", '\\'),
    ("colon", ':'),
    ("comma", ','),
    ("commat", '@'),
    ("dollar", '$'),
    ("equals", '='),
    ("excl", '!'),
    ("gt", '>'),
    ("lowbar", '_'),
    ("lpar", '('),
    ("lt", '<'),
    ("num", '#'),
    ("percnt", '%'),
    ("period", '.'),
    ("plus", '+'),
    ("quest", '?'),
    ("quot", '"'),
    ("rpar", ')'),
    ("semi", ';'),
    ("sol", '/'),
];

/// Returns the offset of each character that may start an escape.
pub(super) fn starts(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr3_iter(b'%', b'\\', b'&', text.as_bytes())
}

/// Returns the characters that the start of `text` may stand for, each with the text after it:
/// first the literal one, then one for each layer of escaping.
pub(super) fn readings(text: &str) -> impl Iterator<Item = (char, &str)> {
    let decode_layer = |&(introducer, rest): &(char, _)| match introducer {
        '%' => percent(rest),
        '\\' => backslash(rest),
        '&' => entity(rest),
        _ => None,
    };
    successors(split_char(text), decode_layer).take(1 + MAX_LAYERS)
}

/// Returns the occurrence of `needle` whose first escape is at `offset` and stands for `decoded`.
pub(super) fn find_around(
    text: &str,
    offset: usize,
    decoded: char,
    needle: &str,
) -> Option<Range<usize>> {
    let (before, after) = text.split_at(offset);
    needle.match_indices(decoded).find_map(|(index, _)| {
        let (literal, escaped) = needle.split_at(index);
        let start = before.strip_suffix(literal)?.len();
        Some(start..text.len() - strip_prefix(after, escaped)?.len())
    })
}

/// Returns what follows the longest spelling of `prefix` that `text` starts with.
fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    // A `%` of the prefix matches both `%` and `%25`, so there may be several ways to go on.
    let mut rests = vec![text];
    for expected in prefix.chars() {
        let candidates = rests.iter().flat_map(|rest| readings(rest));
        rests = candidates.filter(|(found, _)| *found == expected).map(|(_, rest)| rest).collect();
        rests.sort_by_key(|rest| rest.len());
        rests.dedup_by_key(|rest| rest.len());
        rests.first()?;
    }
    rests.first().copied()
}

/// Decodes one character of UTF-8, whose first `%` has been read.
fn percent(text: &str) -> Option<(char, &str)> {
    let (first, mut rest) = hex(text, 2)?;
    let mut bytes = [first as u8, 0, 0, 0];
    let length = bytes[0].leading_ones().max(1) as usize;
    for byte in bytes.get_mut(1..length)? {
        let (value, after) = hex(rest.strip_prefix('%')?, 2)?;
        *byte = value as u8;
        rest = after;
    }
    Some((str::from_utf8(&bytes[..length]).ok()?.chars().next()?, rest))
}

fn backslash(text: &str) -> Option<(char, &str)> {
    match split_char(text)? {
        ('u', digits) => {
            let (first, rest) = hex(digits, 4)?;
            if let Some(decoded) = char::from_u32(first.into()) {
                return Some((decoded, rest));
            }
            let (second, rest) = hex(rest.trim_start_matches('\\').strip_prefix('u')?, 4)?;
            Some((char::decode_utf16([first, second]).next()?.ok()?, rest))
        }
        ('n', rest) => Some(('\n', rest)),
        ('r', rest) => Some(('\r', rest)),
        ('t', rest) => Some(('\t', rest)),
        (escaped, rest) => escaped.is_ascii_punctuation().then_some((escaped, rest)),
    }
}

fn entity(text: &str) -> Option<(char, &str)> {
    let Some(number) = text.strip_prefix('#') else {
        let (name, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_lowercase).count());
        let rest = rest.strip_prefix(';')?;
        return ENTITIES.iter().find(|(known, _)| *known == name).map(|&(_, value)| (value, rest));
    };
    let (radix, digits) = number.strip_prefix(['x', 'X']).map_or((10, number), |hex| (16, hex));
    let (digits, rest) = digits.split_at(digits.find(|c: char| !c.is_digit(radix))?);
    let decoded = char::from_u32(u32::from_str_radix(digits, radix).ok()?)?;
    Some((decoded, rest.strip_prefix(';')?))
}

fn hex(text: &str, digits: usize) -> Option<(u16, &str)> {
    let (digits, rest) = text.split_at_checked(digits)?;
    Some((u16::from_str_radix(digits, 16).ok()?, rest))
}

fn split_char(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    Some((chars.next()?, chars.as_str()))
}
