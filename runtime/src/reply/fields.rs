//! `reply_fields`: keeping only the parts of a reply that the model names.
//!
//! A path is matched against keys as text, so that a key may hold dots. A step may end in a slice,
//! such as `[-20:]`, which is how a model gets what a cut left out.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::{Map, Value, json};

use super::{fit, json};
use crate::client::CallError;
use crate::text::{clip, joined};

const MOST_PATHS: usize = 200;

#[derive(Default)]
pub struct Fields(Vec<String>);

/// What is left to match of the path at this position.
type Rest<'a> = (usize, &'a str);

struct Selection<'a> {
    matched: Vec<bool>,
    /// For each path, how much of it was left where it got furthest, and the keys that were there.
    dead_ends: Vec<(usize, BTreeSet<&'a str>)>,
}

impl Fields {
    pub const ARGUMENT: &str = "reply_fields";

    pub fn schema() -> Value {
        json!({"type": "array", "items": {"type": "string"}})
    }

    pub fn take_from(arguments: &mut Map<String, Value>) -> Result<Self, CallError> {
        let paths = match arguments.remove(Self::ARGUMENT) {
            None => return Ok(Self::default()),
            Some(Value::String(text)) => Ok(serde_json::from_str(&text)
                .unwrap_or_else(|_| Some(text.split(',').map(str::to_owned).collect()))),
            Some(other) => serde_json::from_value::<Option<Vec<String>>>(other),
        };
        match paths.map(Option::unwrap_or_default) {
            Ok(paths) if paths.len() <= MOST_PATHS => {
                let paths = paths.iter().map(|path| path.trim()).filter(|path| !path.is_empty());
                Ok(Self(paths.map(str::to_owned).collect()))
            }
            _ => Err(CallError::Arguments(format!(
                "`reply_fields` must be an array of up to {MOST_PATHS} dotted paths, such as \
                 [\"id\", \"owner.name\"]; nothing was sent."
            ))),
        }
    }

    pub fn or(self, other: Self) -> Self {
        if self.0.is_empty() { other } else { self }
    }

    /// The selected parts, and a note on the paths that led nowhere. If all did, the whole reply.
    pub(super) fn select(&self, json: String) -> (String, Option<String>) {
        if self.0.is_empty() || json == "[]" {
            return (json, None);
        }
        let mut selection = Selection {
            matched: vec![false; self.0.len()],
            dead_ends: vec![(usize::MAX, BTreeSet::new()); self.0.len()],
        };
        let rests: Vec<Rest> = self.0.iter().map(String::as_str).enumerate().collect();
        let selected = selection.keep(&json, &rests, 0).map(Cow::into_owned);

        let missed = || rests.iter().filter(|(path, _)| !selection.matched[*path]);
        let note = missed().next().map(|_| {
            let paths = joined(missed().map(|(_, it)| format!("`{}`", clip(it, 80))), ", ", 200);
            let keys: BTreeSet<_> =
                missed().flat_map(|(it, _)| &selection.dead_ends[*it].1).collect();
            match joined(keys, ", ", 600) {
                keys if keys.is_empty() => format!("reply_fields found nothing at {paths}."),
                keys => format!("reply_fields found nothing at {paths}. The fields there: {keys}."),
            }
        });
        let is_useful = selection.matched.contains(&true);
        (selected.filter(|_| is_useful).unwrap_or(json), note)
    }
}

impl<'a> Selection<'a> {
    fn keep(&mut self, json: &'a str, rests: &[Rest<'_>], depth: usize) -> Option<Cow<'a, str>> {
        let can_be_sliced = json.starts_with(['[', '"']);
        let slice =
            rests.iter().find_map(|(_, rest)| Slice::opening(rest).filter(|_| can_be_sliced));
        let rests: Vec<Rest> = rests
            .iter()
            .map(|&(path, rest)| match Slice::opening(rest).filter(|_| can_be_sliced) {
                Some((_, after)) => (path, after.strip_prefix('.').unwrap_or(after)),
                None => (path, rest),
            })
            .collect();
        let slice = slice.map(|(slice, _)| slice);

        // An empty array or a null on the way answers the path too.
        let is_whole = rests.iter().any(|(_, rest)| rest.is_empty());
        let is_end = is_whole || matches!(json, "[]" | "null") || depth > json::DEEPEST;
        if is_end {
            rests.iter().for_each(|&(path, _)| self.matched[path] = true);
        }
        match (json.as_bytes()[0], slice) {
            (_, None) if is_end => Some(json.into()),
            (b'"', Some(slice)) if is_end => Some(slice.of_string(json).into()),
            (b'[', slice) => {
                let range = slice.map_or(0..usize::MAX, |it| it.within(json::items(json).count()));
                let items = json::items(json).take(range.end).skip(range.start);
                let keep = |item| self.keep(item, &rests, depth + 1).unwrap_or(item.into());
                Some(json::array(items.map(keep)).into())
            }
            (b'{', _) => Some(self.keep_fields(json, &rests, depth).into()),
            _ => None,
        }
    }

    fn keep_fields(&mut self, json: &'a str, rests: &[Rest<'_>], depth: usize) -> String {
        let kept = json::object(json::fields(json).filter_map(|(key, value)| {
            let name = json::name(key);
            let inner: Vec<Rest> = rests
                .iter()
                .filter_map(|&(path, rest)| Some((path, after(&name, rest)?)))
                .collect();
            if inner.is_empty() { None } else { Some((key, self.keep(value, &inner, depth + 1)?)) }
        }));
        for &(path, rest) in rests.iter().filter(|(path, _)| !self.matched[*path]) {
            if rest.len() < self.dead_ends[path].0 {
                self.dead_ends[path] =
                    (rest.len(), json::fields(json).map(|(key, _)| key).collect());
            }
        }
        kept
    }
}

/// The rest of `path`, if it leads through `key`.
fn after<'a>(key: &str, path: &'a str) -> Option<&'a str> {
    after_step(path, key).or_else(|| after_step(path, "*"))
}

/// `[start:end]`, where a negative bound counts from the end.
#[derive(Clone, Copy)]
struct Slice(Option<isize>, Option<isize>);

impl Slice {
    /// The slice that `path` opens with, and what follows it.
    fn opening(path: &str) -> Option<(Self, &str)> {
        let (inside, after) = path.strip_prefix('[')?.split_once(']')?;
        let bound =
            |text: &str| if text.is_empty() { Some(None) } else { text.parse().ok().map(Some) };
        let slice = match inside.split_once(':') {
            Some((start, end)) => Self(bound(start)?, bound(end)?),
            None if matches!(inside, "" | "*") => Self(None, None),
            None => {
                let index: isize = inside.parse().ok()?;
                Self(Some(index), index.checked_add(1).filter(|&end| end != 0))
            }
        };
        Some((slice, after))
    }

    fn within(self, length: usize) -> Range<usize> {
        let place = |bound: isize| match bound {
            ..0 => length.saturating_sub(bound.unsigned_abs()),
            _ => length.min(bound.unsigned_abs()),
        };
        let start = self.0.map_or(0, place);
        start..self.1.map_or(length, place).max(start)
    }

    /// A part of a string could be taken for the whole, so it is marked like any cut.
    fn of_string(self, json: &str) -> String {
        let inner = &json[1..json.len() - 1];
        let length = json::character_ends(inner).count();
        let Range { start, end } = self.within(length);
        let offset = |count| json::character_ends(inner).take(count).last().unwrap_or(0);
        let mark = |count, what| if count > 0 { fit::mark(count, what) } else { String::new() };
        let (before, after) =
            (mark(start, "earlier characters"), mark(length - end, "more characters"));
        format!("\"{before}{}{after}\"", &inner[offset(start)..offset(end)])
    }
}

/// The rest of a dotted path that opens with the whole of `step`, which may itself hold dots.
fn after_step<'a>(path: &'a str, step: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(step)?;
    rest.strip_prefix('.').or((rest.is_empty() || rest.starts_with('[')).then_some(rest))
}
