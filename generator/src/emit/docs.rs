//! Plain text as a doc comment, where it must stay text: no doctest, no link, no HTML.

use proc_macro2::TokenStream;
use quote::quote;

use crate::prose;

/// With its marker and its indentation, a line of this width stays under 100 columns.
const WIDTH: usize = 84;

pub fn attributes(text: &str) -> TokenStream {
    let lines = lines(text);
    quote!(#(#[doc = #lines])*)
}

pub fn of_module(text: &str) -> String {
    lines(text).iter().map(|line| format!("//!{line}\n")).collect()
}

/// Each line of `text` becomes a paragraph, or an item of a list.
fn lines(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut was_item = false;
    for paragraph in prose::tidy(text).lines() {
        let item = paragraph.strip_prefix("- ");
        let continues_list = was_item && item.is_some();
        if !lines.is_empty() && !continues_list {
            lines.push(String::new());
        }
        was_item = item.is_some();
        let escaped = escape_inline(item.unwrap_or(paragraph));
        let options = textwrap::Options::new(WIDTH)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for (index, line) in textwrap::wrap(&escaped, options).iter().enumerate() {
            let indent = match (was_item, index) {
                (true, 0) => "- ",
                (true, _) => "  ",
                _ => "",
            };
            lines.push(format!(" {indent}{}", escape_start(line)));
        }
    }
    lines
}

/// Escapes what would make a link, a tag or a fence, outside well-formed `code`.
fn escape_inline(text: &str) -> String {
    let has_code = !text.contains("``") && text.matches('`').count().is_multiple_of(2);
    let mut escaped = String::with_capacity(text.len());
    let mut in_code = false;
    for character in text.chars() {
        if character == '`' && has_code {
            in_code = !in_code;
        } else if !in_code && matches!(character, '`' | '[' | ']' | '<' | '\\') {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Escapes what would open a block, wherever wrapping has put it at the start of a line.
fn escape_start(line: &str) -> String {
    let digits = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let (number, rest) = line.split_at(digits);
    let opens_block = match digits {
        0 => rest.starts_with(['-', '+', '*', '>', '#', '=', '~', '|', '_']),
        _ => matches!(rest.split(' ').next(), Some("." | ")")),
    };
    if opens_block { format!("{number}\\{rest}") } else { line.to_owned() }
}
