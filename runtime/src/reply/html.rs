//! Error pages, which proxies and login walls send in place of an API's reply.

use html5gum::{DefaultEmitter, Token, Tokenizer};

/// Returns whether `text` is a whole HTML page.
pub fn is_html_page(text: &str) -> bool {
    let text = text.trim_start().as_bytes();
    let starts_with = |start: &str| {
        text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start.as_bytes()))
    };
    starts_with("<!doctype html") || starts_with("<html")
}

/// Returns the words that a browser would show of a page.
pub fn visible_text(html: &str) -> String {
    let is_invisible = |name: &[u8]| matches!(name, b"script" | b"style" | b"svg" | b"template");
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut words = Vec::new();
    let mut depth = 0_usize;
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) if is_invisible(&tag.name) && !tag.self_closing => depth += 1,
            Token::EndTag(tag) if is_invisible(&tag.name) => depth = depth.saturating_sub(1),
            Token::String(text) if depth == 0 => {
                words.extend(String::from_utf8_lossy(&text).split_whitespace().map(str::to_owned));
            }
            _ => {}
        }
    }
    words.join(" ")
}
