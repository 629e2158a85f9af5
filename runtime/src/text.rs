//! Small tools for the messages that a model reads.

use std::borrow::Cow;
use std::fmt::Display;

/// At most `bytes` of `text`, ending in an ellipsis if that isn't all.
pub fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    let room = bytes.saturating_sub('…'.len_utf8());
    let end = (0..=room).rfind(|&end| text.is_char_boundary(end)).unwrap_or_default();
    format!("{}…", &text[..end]).into()
}

/// The names in backticks, with commas between.
pub fn ticked(names: impl IntoIterator<Item = impl Display>) -> String {
    joined(names.into_iter().map(|name| format!("`{name}`")), ", ", usize::MAX)
}

/// As many items as fit in about `bytes`, and the count of the others.
pub fn joined(
    items: impl IntoIterator<Item = impl AsRef<str>>,
    between: &str,
    bytes: usize,
) -> String {
    let mut items = items.into_iter();
    let mut text =
        items.next().map_or_else(String::new, |item| clip(item.as_ref(), bytes).into_owned());
    while let Some(item) = items.next() {
        text += between;
        if text.len() + item.as_ref().len() > bytes {
            return format!("{text}and {} more", 1 + items.count());
        }
        text += item.as_ref();
    }
    text
}

/// The letters and digits alone, in lower case, so that `owner_id` equals `ownerId`.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// How alike two [`folded`] names are, from 0 to 1.
pub fn likeness(a: &str, b: &str) -> f64 {
    let (shorter, longer) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let share = shorter.len() as f64 / longer.len().max(1) as f64;
    let is_part = shorter.len() > 1 && longer.contains(shorter);
    let as_part = if is_part { NEAR + 0.3 * share } else { 0.0 };
    // With lengths this far apart the distance can't be near, and takes long to find.
    let as_typo = if share < NEAR { 0.0 } else { strsim::normalized_damerau_levenshtein(a, b) };
    as_typo.max(as_part)
}

/// The least [`likeness`] of a name that is worth offering.
pub const NEAR: f64 = 0.55;

/// Up to `limit` names that `wanted` may be a slip for, the likeliest first.
pub fn nearest<'a>(
    wanted: &str,
    names: impl IntoIterator<Item = &'a str>,
    limit: usize,
) -> Vec<&'a str> {
    let wanted = folded(wanted);
    let scored = names.into_iter().map(|name| (likeness(&wanted, &folded(name)), name));
    let mut near: Vec<_> = scored.filter(|(score, _)| *score >= NEAR).collect();
    near.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    near.into_iter().take(limit).map(|(_, name)| name).collect()
}

/// The runs of letters and digits in `text`, split again where a capital follows a small letter.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let is_hump =
                |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
            let end = rest.as_bytes().windows(2).position(is_hump).map_or(rest.len(), |at| at + 1);
            let word;
            (word, rest) = rest.split_at(end);
            (!word.is_empty()).then_some(word)
        })
    })
}

/// The first sentence or line of `text`, in at most `bytes`.
pub fn first_sentence(text: &str, bytes: usize) -> Cow<'_, str> {
    let line = text.trim_start().lines().next().unwrap_or_default();
    clip(line.find(". ").map_or(line, |stop| &line[..=stop]).trim_end(), bytes)
}
