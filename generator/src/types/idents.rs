//! Rust identifiers. They are ours to choose, so their clashes are settled without asking.

use proc_macro2::{Ident, Span};

use crate::naming::{self, Spelling};
use crate::schema::Direction;

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];
/// Keywords that `r#` can't make identifiers of.
const PATH_KEYWORDS: &[&str] = &["self", "super", "crate"];
/// A setter can't share these names.
const METHODS: &[&str] = &["new", "clone"];
/// What a generated module refers to, and what the generated crate's root holds.
#[rustfmt::skip]
const MODULES: &[&str] = &[
    "schemas", "runtime", "generated", "toolmill_runtime", "core", "std", "alloc", "lib", "main",
    "bool", "str", "i64", "u64", "usize",
];
/// The types that fields are made of, and the traits that are derived.
const VALUE_TYPES: &[&str] = &[
    "Self",
    "Option",
    "Vec",
    "Box",
    "String",
    "Map",
    "Value",
    "Integer",
    "Number",
    "Nullable",
    "Binary",
    "Uuid",
    "Date",
    "DateTime",
    "MissingField",
];
/// The types that handlers name.
const HANDLER_TYPES: &[&str] = &["Operation", "Tool", "Effect", "Request", "Body", "Style"];

/// The types that a name must not shadow, and what follows it if it would.
pub type Suffix = (&'static [&'static [&'static str]], &'static str);
pub const SCHEMA_SUFFIX: Suffix = (&[VALUE_TYPES], "Schema");
pub const NESTED_SUFFIX: Suffix = (&[VALUE_TYPES], "Field");
pub const ARGS_SUFFIX: Suffix = (&[VALUE_TYPES, HANDLER_TYPES], "Args");

/// A type, and the module for the types that only it uses.
#[derive(Clone)]
pub struct Owner {
    pub ty: Ident,
    pub module: Ident,
}

pub fn ident(name: &str) -> Ident {
    match name.strip_prefix("r#") {
        Some(raw) => Ident::new_raw(raw, Span::call_site()),
        None => Ident::new(name, Span::call_site()),
    }
}

pub fn owners<'a>(spellings: impl IntoIterator<Item = Spelling<'a>>, suffix: Suffix) -> Vec<Owner> {
    let names = naming::distinct(spellings, |text| type_name(text, suffix), naming::letters_only);
    let modules = naming::distinct(names.iter().map(String::as_str), module, str::to_owned);
    names
        .iter()
        .zip(&modules)
        .map(|(ty, module)| Owner { ty: ident(ty), module: ident(module) })
        .collect()
}

pub fn types<'a>(spellings: impl IntoIterator<Item = Spelling<'a>>) -> Vec<Ident> {
    idents(naming::distinct(spellings, |text| type_name(text, NESTED_SUFFIX), str::to_owned))
}

pub fn variants<'a>(names: impl IntoIterator<Item = &'a str>, direction: Direction) -> Vec<Ident> {
    let suffix: Suffix = match direction {
        Direction::Request => (&[&["Self"]], "Value"),
        Direction::Reply => (&[&["Self", "Unrecognized"]], "Value"),
    };
    idents(naming::distinct(names, |text| type_name(text, suffix), str::to_owned))
}

pub fn fields<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Ident> {
    let field = |text: &str| match words(text).join("_") {
        name if KEYWORDS.contains(&name.as_str()) => format!("r#{name}"),
        name if PATH_KEYWORDS.contains(&name.as_str()) || METHODS.contains(&name.as_str()) => {
            name + "_"
        }
        name if starts_with_digit(&name) => format!("n{name}"),
        name => name,
    };
    idents(naming::distinct(names, field, str::to_owned))
}

/// Returns a name for the field of undeclared entries that isn't among `taken`.
pub fn undeclared(taken: Vec<&Ident>) -> Ident {
    let mut name = "extra".to_owned();
    while taken.iter().any(|field| **field == name) {
        name.push('_');
    }
    ident(&name)
}

pub fn module(text: &str) -> String {
    match words(text).join("_") {
        name if [KEYWORDS, PATH_KEYWORDS, MODULES]
            .iter()
            .any(|list| list.contains(&name.as_str())) =>
        {
            name + "_"
        }
        name if starts_with_digit(&name) => format!("n{name}"),
        name => file_stem(&name),
    }
}

/// Returns `name`, with a prefix if Windows reserves it for a device.
pub fn file_stem(name: &str) -> String {
    let first = name.split('.').next().unwrap_or_default().to_lowercase();
    let is_port = first.len() == 4
        && matches!(first.trim_end_matches(|c: char| c.is_ascii_digit()), "com" | "lpt");
    if is_port || matches!(first.as_str(), "con" | "prn" | "aux" | "nul") {
        format!("_{name}")
    } else {
        name.to_owned()
    }
}

fn type_name(text: &str, (reserved, suffix): Suffix) -> String {
    let mut name = String::new();
    for word in words(text) {
        // `1.2` must not read as twelve.
        if starts_with_digit(&word) && name.ends_with(|c: char| c.is_ascii_digit()) {
            name.push('_');
        }
        name.push_str(&naming::pascal(&word));
    }
    match name {
        name if starts_with_digit(&name) => format!("N{name}"),
        name if reserved.iter().any(|list| list.contains(&name.as_str())) => name + suffix,
        name => name,
    }
}

/// Splits `text` into at least one word. Symbols are spelt out if they are a sign or all of it.
fn words(text: &str) -> Vec<String> {
    let words = naming::words(text);
    if !words.is_empty() && !text.starts_with(['+', '-']) {
        return words;
    }
    let spelt = naming::words(&naming::spell_symbols(text));
    if spelt.is_empty() { vec!["empty".to_owned()] } else { spelt }
}

fn idents(names: Vec<String>) -> Vec<Ident> {
    names.iter().map(|name| ident(name)).collect()
}

fn starts_with_digit(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit())
}
