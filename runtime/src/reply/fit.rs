//! Making JSON fit a number of bytes. It stays valid, and each cut is marked where it was made.
//!
//! Long strings go first, since that keeps every item. If it isn't enough, arrays lose their tails.

use std::borrow::Cow;

use crate::{json, marks};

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

/// Returns at most `room` bytes of `json`. There must be room for a mark.
pub fn fit(json: &str, room: usize) -> Fitted {
    if json.len() <= room {
        return Fitted { json: json.to_owned(), lost_items: false };
    }
    let short = SHORT_STRING.min(room / 4).max(MARK_ROOM);
    let lengths =
        pieces(json).filter(|piece| piece.may_be_cut(room)).map(|piece| piece.string.len());
    let long: Vec<_> = lengths.filter(|&length| length > short).collect();
    let rest = json.len() - long.iter().sum::<usize>();
    let longest = fair_share(long, room.saturating_sub(rest)).max(short);

    let json = cut_strings(json, longest, room);
    if json.len() <= room {
        return Fitted { json, lost_items: false };
    }
    Fitted { json: drop_items(&json, room, 0).into_owned(), lost_items: true }
}

/// Returns at most `room` bytes of `text`, with a mark where it was cut.
pub fn fit_text(text: &str, room: usize) -> String {
    if text.len() <= room {
        return text.to_owned();
    }
    let cut = cut_string(&json::quoted(text), room);
    json::name(&cut).into_owned()
}

/// Returns the greatest cap under which the sizes add up to at most `room`.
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

/// A string of a JSON text, with its quotes, and what stands between it and the string before.
struct Piece<'a> {
    between: &'a str,
    string: &'a str,
    is_key: bool,
}

impl Piece<'_> {
    /// A part of a sealed secret is of no use, and the API may never show the secret again.
    fn may_be_cut(&self, room: usize) -> bool {
        !self.is_key && (self.string.len() > room / 2 || !marks::is_sealed(self.string))
    }
}

fn pieces(json: &str) -> impl Iterator<Item = Piece<'_>> {
    json::strings(json).scan(0, move |end, (between, string)| {
        *end += between.len() + string.len();
        Some(Piece { between, string, is_key: json[*end..].starts_with(':') })
    })
}

fn cut_strings(json: &str, longest: usize, room: usize) -> String {
    let mut cut = String::new();
    for piece in pieces(json) {
        cut += piece.between;
        if piece.string.len() > longest && piece.may_be_cut(room) {
            cut += &cut_string(piece.string, longest);
        } else {
            cut += piece.string;
        }
    }
    cut
}

/// Cuts a JSON string to `longest` bytes. Text of several lines keeps both ends, and whole lines
/// where they are short: a log or a list of results says at its end how things went.
fn cut_string(string: &str, longest: usize) -> String {
    let inner = &string[1..string.len() - 1];
    let room = longest.saturating_sub(MARK_ROOM);
    let tail_room = if inner.contains("\\n") { room / 3 } else { 0 };
    let head_room = room - tail_room;
    let tail_limit = inner.len().saturating_sub(tail_room);

    // Each is a character's end, with the count of characters up to it.
    let mut head = (0, 0);
    let mut head_line = None;
    let mut tail = None;
    let mut tail_line = None;
    let mut start = 0;
    for (end, count) in json::character_ends(inner).zip(1..) {
        let ends_line = tail_room > 0 && &inner[start..end] == "\\n";
        start = end;
        if end <= head_room {
            head = (end, count);
            if ends_line && end > head_room / 2 {
                head_line = Some(head);
            }
        } else if end >= tail_limit {
            tail.get_or_insert((end, count));
            if ends_line && end < tail_limit + tail_room / 2 {
                tail_line.get_or_insert((end, count));
            }
        }
    }
    let (head_end, before) = head_line.unwrap_or(head);
    let Some((tail_start, through)) = tail_line.or(tail) else { return string.to_owned() };
    let mark = marks::cut(through - before, "more characters");
    let line_break = if tail_line.is_some() { "\\n" } else { "" };
    format!("\"{}{mark}{line_break}{}\"", &inner[..head_end], &inner[tail_start..])
}

fn drop_items(json: &str, room: usize, depth: usize) -> Cow<'_, str> {
    let can_descend = room >= 2 * MARK_ROOM && depth < json::DEEPEST;
    match json.as_bytes()[0] {
        _ if json.len() <= room => json.into(),
        b'[' if can_descend => first_items(json, room - MARK_ROOM, depth).into(),
        b'{' if can_descend => fewer_fields(json, room - MARK_ROOM, depth).into(),
        _ => format!("\"{}cut]\"", marks::PREFIX).into(),
    }
}

fn first_items(json: &str, mut room: usize, depth: usize) -> String {
    let mut kept = Vec::new();
    let mut lost = 0;
    let mut has_item = false;
    for item in json::items(json) {
        let stands_for = marks::cut_items(item);
        if lost == 0 && (item.len() < room || (!has_item && room > MARK_ROOM)) {
            has_item |= stands_for.is_none();
            let item = drop_items(item, room - 1, depth + 1);
            room -= item.len() + 1;
            kept.push(item);
        } else {
            lost += stands_for.unwrap_or(1);
        }
    }
    if lost > 0 {
        kept.push(json::quoted(&marks::cut(lost, "more items")).into());
    }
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
    let mark = json::quoted(&marks::cut(lost, "more fields"));
    if lost > 0 {
        kept.push((&mark, "null".into()));
    }
    json::object(kept)
}
