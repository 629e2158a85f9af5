//! Casing, and names that stay apart.
//!
//! A name depends on its own spelling and on the set of names beside it, never on their order, so
//! that reordering a spec renames nothing.

use std::collections::{BTreeMap, BTreeSet};

use heck::{ToSnakeCase, ToUpperCamelCase};

/// The longest name that MCP clients and model APIs all accept.
pub const LONGEST: usize = 64;

#[rustfmt::skip]
const SYMBOLS: &[(char, &str)] = &[
    ('+', "plus"), ('<', "lt"), ('>', "gt"), ('=', "eq"), ('!', "not"), ('*', "star"), ('@', "at"),
    ('$', "dollar"), ('#', "hash"), ('%', "percent"), ('&', "and"), ('|', "or"), ('~', "tilde"),
    ('^', "caret"), ('?', "maybe"), ('/', "slash"), ('\\', "backslash"), (':', "colon"),
    (';', "semicolon"), (',', "comma"),
];

/// `text` in ASCII snake case, which may be empty.
pub fn snake(text: &str) -> String {
    let mut text = deunicode::deunicode(text).into_bytes();
    // The plural of an acronym, as in `IPs`, is one word.
    for index in 2..text.len() {
        let follows_acronym = text[index - 2..index].iter().all(u8::is_ascii_uppercase);
        let ends_word = !text.get(index + 1).is_some_and(u8::is_ascii_lowercase);
        if text[index] == b's' && follows_acronym && ends_word {
            let capitals = text[..index].iter().rev().take_while(|byte| byte.is_ascii_uppercase());
            let start = index - capitals.count();
            text[start + 1..index].make_ascii_lowercase();
        }
    }
    String::from_utf8_lossy(&text).to_snake_case()
}

pub fn pascal(text: &str) -> String {
    deunicode::deunicode(text).to_upper_camel_case()
}

pub fn words(text: &str) -> Vec<String> {
    snake(text).split_terminator('_').map(str::to_owned).collect()
}

/// A parameter's name with each run of characters that clients reject made one `_`.
pub fn argument(name: &str) -> String {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-');
    let pieces = name.split(|c| !is_allowed(c)).filter(|piece| !piece.is_empty());
    pieces.collect::<Vec<_>>().join("_")
}

/// Whether `name` holds only what a tool's or a toolset's name may.
pub fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}

/// Whether `name` can open an environment variable, as a server's name does.
pub fn can_name_a_server(name: &str) -> bool {
    is_plain(name) && name.starts_with(char::is_alphabetic)
}

/// `text` with a word for each symbol, so that `+1` and `-1` stay apart without their signs.
pub fn spell_symbols(text: &str) -> String {
    let mut spelt = String::new();
    for (index, character) in text.char_indices() {
        let word = match character {
            '-' if index == 0 => Some("minus"),
            '_' if index == 0 => Some("underscore"),
            '.' if index == 0 => Some("dot"),
            '[' if text[index..].starts_with("[]") => Some("list"),
            _ => SYMBOLS.iter().find(|(symbol, _)| *symbol == character).map(|(_, word)| *word),
        };
        match word {
            Some(word) => spelt.extend([" ", word, " "]),
            None => spelt.push(character),
        }
    }
    spelt
}

/// `text` with what sets it apart from its likes put into words: its symbols, or else its casing.
fn spell_out(text: &str) -> String {
    let spelt = spell_symbols(text);
    let casing = match () {
        _ if spelt != text => return spelt,
        _ if text.contains('-') => "kebab",
        _ if text.contains('.') => "dotted",
        _ if text.contains(' ') => "spaced",
        _ if !text.contains(char::is_lowercase) => "upper",
        _ if text.contains('_') => "snake",
        _ if !text.contains(char::is_uppercase) => "lower",
        _ if text.starts_with(char::is_uppercase) => "pascal",
        _ => "camel",
    };
    format!("{text} {casing}")
}

/// Something to be named.
pub struct Spelling<'a> {
    pub text: &'a str,
    /// What tells it from another of the same text.
    pub identity: &'a str,
}

impl<'a> From<&'a str> for Spelling<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, identity: text }
    }
}

/// Gives each spelling the name that `case` makes of it, unless two names are the same under
/// `fold`. Then the one that was already so spelt keeps it, and the others say how they differ.
pub fn distinct<'a>(
    spellings: impl IntoIterator<Item = impl Into<Spelling<'a>>>,
    case: impl Fn(&str) -> String,
    fold: impl Fn(&str) -> String,
) -> Vec<String> {
    let spellings: Vec<Spelling> = spellings.into_iter().map(Into::into).collect();
    let mut names: Vec<Option<String>> = vec![None; spellings.len()];
    let mut taken = BTreeSet::new();
    for attempt in 0.. {
        let mut claims: BTreeMap<String, Vec<(usize, String)>> = BTreeMap::new();
        for (index, Spelling { text, identity }) in spellings.iter().enumerate() {
            if names[index].is_none() {
                let name = match attempt {
                    0 => case(text),
                    1 => case(&spell_out(text)),
                    2 => case(&format!("{text} {}", tag(identity))),
                    _ => case(&format!("{text} {} {}", tag(identity), index + attempt)),
                };
                claims.entry(fold(&name)).or_default().push((index, name));
            }
        }
        if claims.is_empty() {
            break;
        }
        for (key, mut claimants) in claims {
            if claimants.len() > 1 {
                claimants.retain(|(index, name)| spellings[*index].text == name);
            }
            if let Ok([(index, name)]) = <[_; 1]>::try_from(claimants)
                && taken.insert(key)
            {
                names[index] = Some(name);
            }
        }
    }
    names.into_iter().flatten().collect()
}

/// The fold for names of files and modules, which some systems compare without case.
pub fn letters_only(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// A few characters of FNV-1a, which unlike std's hasher is the same in every release.
pub fn tag(text: &str) -> String {
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!("x{:04x}", text.bytes().fold(0x811c_9dc5, step) >> 16)
}
