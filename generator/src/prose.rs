//! A spec's Markdown and HTML, reduced to the words that a model needs.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[rustfmt::skip]
const BLOCK_TAGS: &[&str] = &[
    "p", "br", "div", "li", "ul", "ol", "tr", "table", "h1", "h2", "h3", "h4", "h5", "h6", "hr",
    "pre", "blockquote", "dl", "dt", "dd", "details", "summary", "note", "important", "para",
    "fullname", "section",
];
#[rustfmt::skip]
const INLINE_TAGS: &[&str] = &[
    "a", "b", "i", "u", "s", "em", "strong", "code", "tt", "kbd", "span", "font", "sup", "sub",
    "small", "img", "td", "th", "thead", "tbody", "center", "mark", "abbr", "samp", "cite", "ins",
    "del",
];

/// `text` without markup, link targets or invisible characters, with a line for each paragraph.
pub fn plain(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut html = String::new();
    let mut links = Vec::new();
    let mut link_start = 0;
    for (event, source) in
        Parser::new_ext(text, Options::ENABLE_GFM | Options::ENABLE_TABLES).into_offset_iter()
    {
        match event {
            Event::Text(words) => out.push_str(&words),
            Event::Code(code) => out.extend(["`", &code, "`"]),
            Event::Html(line) => html.push_str(&line),
            Event::InlineHtml(tag) => out.push_str(&without_tags(&tag)),
            Event::End(TagEnd::HtmlBlock) => {
                let words = without_tags(&std::mem::take(&mut html).replace('\n', " "));
                // What stood between the tags may hold entities and Markdown of its own.
                let lines = words
                    .lines()
                    .map(|line| if line.contains('<') { line.into() } else { plain(line) });
                lines.for_each(|line: String| out.extend([&line, "\n"]));
            }
            Event::SoftBreak => out.push(' '),
            Event::Start(Tag::Item) => out.push_str("\n- "),
            Event::End(TagEnd::TableCell) => out.push_str(" | "),
            // In a glob or a dunder, what Markdown takes for emphasis is text.
            Event::Start(Tag::Emphasis | Tag::Strong)
            | Event::End(TagEnd::Emphasis | TagEnd::Strong)
                if is_literal_emphasis(text, &source) =>
            {
                let width =
                    if matches!(event, Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)) {
                        2
                    } else {
                        1
                    };
                out.push_str(&text[source.start..][..width]);
            }
            Event::Start(Tag::Link { .. }) => link_start = out.len(),
            Event::End(TagEnd::Link) => links.push(link_start..out.len()),
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Image) => {}
            Event::End(_) | Event::HardBreak | Event::Rule | Event::Start(Tag::CodeBlock(_)) => {
                out.push('\n')
            }
            _ => {}
        }
    }
    for link in links.into_iter().rev() {
        if let Some(sentence) = mere_pointer(&out, link) {
            out.replace_range(sentence, "");
        }
    }
    tidy(&out)
}

/// The sentence around `link`, if it only says where to read on. Without the target it says
/// nothing.
fn mere_pointer(text: &str, link: Range<usize>) -> Option<Range<usize>> {
    const OPENINGS: [&str; 7] = [
        "For more info",
        "For more detail",
        "For details",
        "For further ",
        "To learn more",
        "Learn more",
        "Read more",
    ];
    let before = text.get(..link.start)?;
    let after = text.get(link.end..)?;
    let ends = [". ", ".\" ", "\n"].map(|end| before.rfind(end).map_or(0, |at| at + end.len()));
    let start = ends.into_iter().max()?;
    let rest = after.trim_start_matches(['.', '"']);
    let is_closed = after[..after.len() - rest.len()].contains('.')
        || rest.is_empty()
        || rest.starts_with('\n');
    let is_pointer = OPENINGS.iter().any(|opening| text[start..].starts_with(opening));
    (is_pointer && is_closed).then(|| start..text.len() - rest.len())
}

fn is_literal_emphasis(text: &str, source: &Range<usize>) -> bool {
    let joins =
        |neighbour: Option<char>| neighbour.is_some_and(|c| c.is_alphanumeric() || c == '/');
    let inside = &text[source.clone()];
    let is_one_word = !inside.contains(' ');
    let is_joined =
        joins(text[..source.start].chars().next_back()) || joins(text[source.end..].chars().next());
    let is_dunder = inside.starts_with("__") && !inside.contains(char::is_uppercase);
    let is_pattern = inside[1..].starts_with(['/', '.', ',']);
    is_pattern || (is_one_word && (is_dunder || (is_joined && !inside.starts_with("**"))))
}

/// Takes out HTML's own tags and comments. Others, such as `<owner>`, are placeholders and stay.
fn without_tags(html: &str) -> String {
    let mut out = String::new();
    let mut rest = html;
    while let Some((before, opened)) = rest.split_once('<') {
        out.push_str(before);
        let name =
            opened.trim_start_matches('/').split([' ', '>', '/', '\n']).next().unwrap_or_default();
        let is_among = |tags: &[&str]| tags.contains(&name.to_lowercase().as_str());
        let (end, replacement) = match () {
            _ if opened.starts_with("!--") => ("-->", ""),
            _ if is_among(BLOCK_TAGS) => (">", "\n"),
            _ if is_among(&["td", "th"]) => (">", " "),
            _ if is_among(INLINE_TAGS) => (">", ""),
            _ => ("", "<"),
        };
        out.push_str(replacement);
        rest = opened.split_once(end).map_or("", |(_, after)| after);
    }
    out + rest
}

/// Single spaces, no empty lines, and nothing that a reviewer can't see but a model would read.
pub fn tidy(text: &str) -> String {
    let is_invisible = |c: char| {
        (c.is_control() && !c.is_whitespace())
            || matches!(
                c,
                '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{feff}'
            )
            || matches!(c, '\u{2060}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
    };
    let mut out = String::with_capacity(text.len());
    for line in text.replace(is_invisible, "").lines() {
        let words = line.trim_end_matches([' ', '|']).split_whitespace();
        for (index, word) in words.enumerate() {
            if !out.is_empty() {
                out.push(if index == 0 { '\n' } else { ' ' });
            }
            out.push_str(word);
        }
    }
    out
}

/// Plain text up to the end of its first sentence or line.
pub fn first_sentence(text: &str) -> &str {
    let line = text.lines().next().unwrap_or_default();
    let ends_sentence = |index: &usize| {
        let word = line[..*index].rsplit([' ', '(']).next().unwrap_or_default();
        let is_abbreviation = ["e.g", "i.e", "etc", "vs", "eg", "ie", "Inc"].contains(&word);
        !is_abbreviation && line[..*index].matches('`').count().is_multiple_of(2)
    };
    let end = line.match_indices(". ").map(|(index, _)| index).find(ends_sentence);
    end.map_or(line, |index| &line[..=index])
}

/// A description as tools show it: plain, and cut to a sentence if the config says `brief`.
pub fn description(text: &str, brief: bool) -> Option<String> {
    let plain = plain(text);
    let shown = if brief { first_sentence(&plain).to_owned() } else { plain };
    (!shown.is_empty()).then_some(shown)
}
