//! Patterns, respelt so that our validator and a client's read them alike.
//!
//! Specs hold what JavaScript accepts without its `u` flag, and some of what Java and Ruby do.
//! Clients compile patterns with that flag, under which one needless escape fails every call.

use std::iter::Peekable;
use std::str::Chars;

/// Java's `\p{Name}` and POSIX's `[:name:]`, which are ASCII only.
const NAMED_CLASSES: [(&str, &str); 13] = [
    ("alnum", "0-9A-Za-z"),
    ("alpha", "A-Za-z"),
    ("ascii", r"\x00-\x7F"),
    ("blank", r" \t"),
    ("cntrl", r"\x00-\x1F\x7F"),
    ("digit", "0-9"),
    ("graph", "!-~"),
    ("lower", "a-z"),
    ("print", " -~"),
    ("punct", r"!-\/:-@\[-`{-~"),
    ("space", r" \t-\r"),
    ("upper", "A-Z"),
    ("xdigit", "0-9A-Fa-f"),
];

/// The characters that mean something in a pattern, and the only ones that may be escaped.
const SYNTAX: &str = r"^$\.*+?()[]{}|/";

/// Returns a pattern that matches `text`.
pub fn literal_pattern(text: &str) -> String {
    text.chars().flat_map(|c| [SYNTAX.contains(c).then_some('\\'), Some(c)]).flatten().collect()
}

/// Returns a pattern of the same meaning that compiles, or why there is none.
pub fn portable(source: &str) -> Result<String, String> {
    // No string could match `/^...$/` as it stands, so the slashes can only be delimiters.
    let delimited = source
        .strip_prefix('/')
        .and_then(|rest| rest.trim_end_matches(['g', 'u']).strip_suffix('/'));
    let source =
        delimited.filter(|inner| inner.starts_with('^') || inner.ends_with('$')).unwrap_or(source);
    let respelt = Respeller { rest: source.chars().peekable(), out: String::new() }.pattern();
    match jsonschema::validator_for(&serde_json::json!({"pattern": respelt})) {
        Ok(_) => Ok(respelt),
        Err(_) => Err(format!("the pattern `{source}` can't be checked: it doesn't compile")),
    }
}

struct Respeller<'a> {
    rest: Peekable<Chars<'a>>,
    out: String,
}

impl Respeller<'_> {
    fn pattern(mut self) -> String {
        while let Some(character) = self.rest.next() {
            match character {
                '\\' => drop(self.escape(false)),
                '[' if self.eat("^]") => self.out.push_str(r"[\s\S]"),
                '[' => self.class(),
                '(' if self.eat("?P<") => self.out.push_str("(?<"),
                '{' => self.brace(),
                '}' | ']' => self.out.extend(['\\', character]),
                _ => self.out.push(character),
            }
        }
        self.out
    }

    /// Reads a quantifier, or else a literal brace. `{,3}` is the quantifier that its authors mean.
    fn brace(&mut self) {
        let inside: String =
            self.rest.clone().take_while(|c| c.is_ascii_digit() || *c == ',').collect();
        let is_count = inside.contains(|c| c != ',') && inside.matches(',').count() <= 1;
        if is_count && self.eat(&format!("{inside}}}")) {
            self.out.extend(["{", if inside.starts_with(',') { "0" } else { "" }, &inside, "}"]);
        } else {
            self.out.push_str(r"\{");
        }
    }

    fn class(&mut self) {
        self.out.push('[');
        let mut follows_set = false;
        while let Some(character) = self.rest.next() {
            follows_set = match character {
                ']' => return self.out.push(']'),
                '\\' => self.escape(true),
                '[' => self.named_class(":", ":]", true) || self.push(r"\["),
                // Beside a set such as `\w` a hyphen makes no range.
                '-' if self.rest.peek() != Some(&']') && (follows_set || self.precedes_set()) => {
                    self.push(r"\-")
                }
                _ => self.push(character.encode_utf8(&mut [0; 4])),
            };
        }
    }

    fn precedes_set(&self) -> bool {
        let mut ahead = self.rest.clone();
        ahead.next() == Some('\\') && ahead.next().is_some_and(|letter| "dDsSwWpP".contains(letter))
    }

    /// Reads what follows a backslash. Returns whether that was a set of characters.
    fn escape(&mut self, in_class: bool) -> bool {
        let Some(character) = self.rest.next() else { return self.push(r"\") };
        match character {
            'p' if self.named_class("{", "}", in_class) => return true,
            'p' | 'P' | 'u' | 'x' if self.rest.peek() == Some(&'{') => {
                let name: String = self.rest.by_ref().take_while(|c| *c != '}').collect();
                let letter = if character == 'x' { 'u' } else { character };
                self.out.push_str(&format!("\\{letter}{}}}", name.replace("{Is", "{")));
            }
            '0' => {
                let digits = std::iter::from_fn(|| {
                    self.rest.next_if(|digit| digit.is_digit(8))?.to_digit(8)
                });
                let code = digits.take(2).fold(0, |code, digit| 8 * code + digit);
                self.out.push_str(&format!(r"\x{code:02X}"));
            }
            'A' if !in_class => self.out.push('^'),
            'z' | 'Z' if !in_class => self.out.push('$'),
            '-' if in_class => self.out.push_str(r"\-"),
            _ if character.is_ascii_alphanumeric() || SYNTAX.contains(character) => {
                self.out.extend(['\\', character]);
            }
            _ => self.out.push(character),
        }
        "dDsSwWpP".contains(character)
    }

    fn named_class(&mut self, open: &str, close: &str, in_class: bool) -> bool {
        let found =
            NAMED_CLASSES.iter().find(|(name, _)| self.eat(&format!("{open}{name}{close}")));
        let Some((_, members)) = found else { return false };
        self.out.extend(if in_class { ["", members, ""] } else { ["[", members, "]"] });
        true
    }

    /// Takes `text`, in either case, if it comes next.
    fn eat(&mut self, text: &str) -> bool {
        let mut ahead = self.rest.clone();
        let is_next = text
            .chars()
            .all(|wanted| ahead.next().is_some_and(|next| next.eq_ignore_ascii_case(&wanted)));
        if is_next {
            self.rest = ahead;
        }
        is_next
    }

    /// Appends `text`. Returns `false`, since it isn't a set of characters.
    fn push(&mut self, text: &str) -> bool {
        self.out.push_str(text);
        false
    }
}
