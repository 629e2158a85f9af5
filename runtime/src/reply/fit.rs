//! Making JSON fit a number of bytes. It stays valid, and each cut is marked where it was made.
//!
//! Long strings go first, since that keeps every item. If it isn't enough, arrays lose their tails.

use std::borrow::Cow;

use super::{MARK, json};
use crate::text::folded;

/// The most that one mark takes, with its quotes and punctuation.
const MARK_ROOM: usize = 64;
/// Strings up to this long are kept at the cost of items.
const SHORT_STRING: usize = 1_000;
/// The least room in which a part of an array or an object is worth showing.
const USEFUL_ROOM: usize = 4 * MARK_ROOM;

pub struct Fitted {
    pub json: String,
    pub lost_items: bool,
}

/// At most `room` bytes of `json`. There must be room for a mark.
pub fn fit(json: &str, room: usize) -> Fitted {
    if json.len() <= room {
        return Fitted { json: json.to_owned(), lost_items: false };
    }
    let short = SHORT_STRING.min(room / 4).max(MARK_ROOM);
    let long: Vec<_> = values_that_are_strings(json).filter(|&length| length > short).collect();
    let rest = json.len() - long.iter().sum::<usize>();
    let longest = fair_share(long, room.saturating_sub(rest)).max(short);

    let json = cut_strings(json, longest);
    if json.len() <= room {
        return Fitted { json, lost_items: false };
    }
    Fitted { json: drop_items(&withhold_next_page(&json), room, 0).into_owned(), lost_items: true }
}

pub use crate::marks::cut as mark;

/// The greatest cap under which the sizes add up to at most `room`.
fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    for (taken, &size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - taken);
        if size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

/// The pieces of `json`, each with the string that follows it and whether that is a key.
fn pieces(json: &str) -> impl Iterator<Item = (&str, &str, bool)> {
    json::strings(json).scan(0, move |end, (between, string)| {
        *end += between.len() + string.len();
        Some((between, string, json[*end..].starts_with(':')))
    })
}

fn values_that_are_strings(json: &str) -> impl Iterator<Item = usize> {
    pieces(json).filter(|(_, _, is_key)| !is_key).map(|(_, string, _)| string.len())
}

fn cut_strings(json: &str, longest: usize) -> String {
    let mut cut = String::new();
    for (between, string, is_key) in pieces(json) {
        cut += between;
        if is_key || string.len() <= longest {
            cut += string;
            continue;
        }
        let inner = &string[1..string.len() - 1];
        let fitting = json::character_ends(inner).take_while(|end| end + MARK_ROOM <= longest);
        let (kept, lost) = inner.split_at(fitting.last().unwrap_or(0));
        cut.extend([
            "\"",
            kept,
            &mark(json::character_ends(lost).count(), "more characters"),
            "\"",
        ]);
    }
    cut
}

fn drop_items(json: &str, room: usize, depth: usize) -> Cow<'_, str> {
    let can_descend = room >= 2 * MARK_ROOM && depth < json::DEEPEST;
    match json.as_bytes()[0] {
        _ if json.len() <= room => json.into(),
        b'[' if can_descend => first_items(json, room - MARK_ROOM, depth).into(),
        b'{' if can_descend => fewer_fields(json, room - MARK_ROOM, depth).into(),
        _ => format!("\"{MARK}cut]\"").into(),
    }
}

fn first_items(json: &str, mut room: usize, depth: usize) -> String {
    let (mut kept, mut lost) = (Vec::new(), 0);
    for item in json::items(json) {
        if lost == 0 && (item.len() < room || kept.is_empty()) {
            let item = drop_items(item, room - 1, depth + 1);
            room -= item.len() + 1;
            kept.push(item);
        } else {
            lost += 1;
        }
    }
    kept.extend((lost > 0).then(|| format!("\"{}\"", mark(lost, "more items")).into()));
    json::array(kept)
}

/// Small fields stay whole and large ones share the rest. Only a map with too many loses some.
fn fewer_fields(json: &str, room: usize, depth: usize) -> String {
    let fields: Vec<_> = json::fields(json).collect();
    let keys: usize = fields.iter().map(|(key, _)| key.len() + 2).sum();
    let sizes = fields.iter().map(|(_, value)| value.len()).collect();
    let share = room.checked_sub(keys).map_or(0, |room| fair_share(sizes, room));
    if share >= USEFUL_ROOM {
        return json::object(fields.into_iter().map(|(k, v)| (k, drop_items(v, share, depth + 1))));
    }
    let mut left = Some(room);
    let mut kept: Vec<_> = (fields.iter().map_while(|&(key, value)| {
        let value = drop_items(value, room / 2, depth + 1);
        left = left?.checked_sub(key.len() + value.len() + 2);
        left.map(|_| (key, value))
    }))
    .collect();
    let lost = fields.len() - kept.len();
    let note = format!("\"{}\"", mark(lost, "more fields"));
    kept.extend((lost > 0).then_some((note.as_str(), "null".into())));
    json::object(kept)
}

/// Replaces what points to the next page, outside arrays: following it would skip lost items.
pub fn withhold_next_page(json: &str) -> String {
    fn withhold(json: &str, depth: usize) -> Cow<'_, str> {
        if !json.starts_with('{') || depth > 4 {
            return json.into();
        }
        let field = |(key, value): (_, &str)| {
            let is_set = !matches!(value, "null" | "\"\"" | "true" | "false");
            is_set && !value.starts_with('[') && points_to_next_page(&folded(key))
        };
        json::object(json::fields(json).map(|(key, value)| match field((key, value)) {
            true => (key, format!("\"{MARK}cut: it would skip the dropped items]\"").into()),
            false => (key, withhold(value, depth + 1)),
        }))
        .into()
    }
    withhold(json, 0).into_owned()
}

fn points_to_next_page(key: &str) -> bool {
    const NAMES: &str = "after continue continuation continuationtoken cursor endcursor lastid \
                         marker next odatanextlink pagetoken scrollid";
    const AFTER_NEXT: &str = "cursor href key link marker offset page start token uri url";
    NAMES.split(' ').any(|name| name == key)
        || (key.strip_prefix("next"))
            .is_some_and(|rest| AFTER_NEXT.split(' ').any(|word| rest.starts_with(word)))
}
