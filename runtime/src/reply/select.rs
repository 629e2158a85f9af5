//! `reply_fields`: keeping only the parts of a reply that the model names.
//!
//! What a slice leaves out is marked like any cut, since the rest could be taken for the whole.

use std::borrow::Cow;

use crate::path::{Path, Slice, Step, after_key};
use crate::{json, marks};

/// The parts of a reply to keep.
#[derive(Clone, Debug, Default)]
pub struct Selector {
    /// The paths to keep. With none, everything is kept.
    pub include: Vec<Path>,
    /// The paths to leave out of that, which are written with a leading `!`.
    pub exclude: Vec<Path>,
}

/// What a [`Selector`] kept.
pub struct Selected<'a> {
    pub json: String,
    /// The paths to keep that led to nothing.
    pub unmatched: Vec<&'a Path>,
}

/// What is left to match of one path to keep.
#[derive(Clone, Copy, PartialEq)]
struct Rest<'a> {
    /// The path's position among those to keep.
    path: usize,
    steps: &'a [Step],
    /// Whether the last key was matched by name, and not by a wildcard.
    is_named: bool,
}

impl Selector {
    pub fn parse<'a>(paths: impl IntoIterator<Item = &'a str>) -> Self {
        let mut selector = Self::default();
        for path in paths.into_iter().map(str::trim).filter(|path| !path.is_empty()) {
            match path.strip_prefix('!') {
                Some(excluded) => selector.exclude.push(excluded.into()),
                None => selector.include.push(path.into()),
            }
        }
        selector
    }

    /// Returns the paths as [`parse`](Self::parse) takes them.
    pub fn to_strings(&self) -> Vec<String> {
        let excluded = self.exclude.iter().map(|path| format!("!{path}"));
        self.include.iter().map(Path::to_string).chain(excluded).collect()
    }

    /// Returns the selector for the value at `base`, with `data.id` as `id` if that is `data`.
    pub fn relative_to(self, base: &Path) -> Self {
        let strip = |path: Path| match path.steps().strip_prefix(base.steps()) {
            Some(rest) if !base.is_root() => Path::from_steps(rest.iter().cloned()),
            _ => path,
        };
        let include = self.include.into_iter().map(strip).collect();
        Self { include, exclude: self.exclude.into_iter().map(strip).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty()
    }

    pub fn select(&self, json: &str) -> Selected<'_> {
        let mut steps: Vec<_> = self.include.iter().map(Path::steps).collect();
        if steps.is_empty() {
            steps.push(&[]);
        }
        let mut selection = Selection { matched: vec![false; steps.len()] };
        let rests = steps.into_iter().enumerate();
        let rests: Vec<_> =
            rests.map(|(path, steps)| Rest { path, steps, is_named: true }).collect();
        let excluded: Vec<_> = self.exclude.iter().map(Path::steps).collect();
        let kept = selection.keep(json, &rests, &excluded, 0).unwrap_or(json.into());
        let paths = self.include.iter().zip(selection.matched);
        let unmatched = paths.filter(|(_, is_matched)| !is_matched).map(|(path, _)| path).collect();
        Selected { json: kept.into_owned(), unmatched }
    }
}

struct Selection {
    matched: Vec<bool>,
}

impl Selection {
    /// Returns what is kept of a value, or `None` if no path leads into it.
    fn keep<'a>(
        &mut self,
        json: &'a str,
        rests: &[Rest<'_>],
        excluded: &[&[Step]],
        depth: usize,
    ) -> Option<Cow<'a, str>> {
        // An empty array or a null on the way answers a path too.
        let is_dead_end = matches!(json, "[]" | "null") || depth > json::DEEPEST;
        let mut is_whole = false;
        for rest in
            rests.iter().filter(|rest| rest.steps.is_empty() || (is_dead_end && rest.is_named))
        {
            self.matched[rest.path] = true;
            is_whole = true;
        }
        // A path that goes further in is walked all the same, to learn whether it matches.
        let is_settled = is_dead_end || rests.iter().all(|rest| self.matched[rest.path]);
        match json.as_bytes()[0] {
            _ if is_whole && is_settled && (excluded.is_empty() || is_dead_end) => {
                Some(json.into())
            }
            _ if is_dead_end => None,
            b'[' => Some(self.keep_items(json, rests, excluded, depth).into()),
            b'{' => Some(self.keep_fields(json, rests, excluded, depth).into()),
            b'"' if !is_whole => self.keep_characters(json, rests).map(Cow::from),
            _ => is_whole.then_some(json.into()),
        }
    }

    fn keep_items(
        &mut self,
        json: &str,
        rests: &[Rest<'_>],
        excluded: &[&[Step]],
        depth: usize,
    ) -> String {
        let items: Vec<_> = json::items(json).collect();
        let mut kept = Vec::new();
        let mut gap = 0;
        for (position, &item) in items.iter().enumerate() {
            let enter = |steps| enter_item(steps, position, items.len());
            let inner =
                rests.iter().filter_map(|rest| Some(Rest { steps: enter(rest.steps)?, ..*rest }));
            let inner: Vec<_> = inner.collect();
            let excluded: Vec<_> = excluded
                .iter()
                .filter_map(|steps| enter_item(steps, position, items.len()))
                .collect();
            if inner.is_empty() || excluded.iter().any(|steps| steps.is_empty()) {
                gap += 1;
                continue;
            }
            if gap > 0 {
                kept.push(json::quoted(&marks::cut(gap, "earlier items")).into());
                gap = 0;
            }
            kept.push(self.keep(item, &inner, &excluded, depth + 1).unwrap_or(item.into()));
        }
        if kept.is_empty() {
            // The paths did lead to this array, whose items are all outside their slices.
            rests.iter().for_each(|rest| self.matched[rest.path] = true);
        }
        if gap > 0 {
            kept.push(json::quoted(&marks::cut(gap, "more items")).into());
        }
        json::array(kept)
    }

    fn keep_fields(
        &mut self,
        json: &str,
        rests: &[Rest<'_>],
        excluded: &[&[Step]],
        depth: usize,
    ) -> String {
        json::object(json::fields(json).filter_map(|(key, value)| {
            let name = json::name(key);
            let mut inner = Vec::new();
            for rest in rests {
                let is_named = matches!(rest.steps, [Step::Key(_), ..]);
                let entered =
                    enter_field(rest.steps, &name).map(|steps| Rest { steps, is_named, ..*rest });
                for entered in entered {
                    if !inner.contains(&entered) {
                        inner.push(entered);
                    }
                }
            }
            let mut excluded: Vec<_> =
                excluded.iter().flat_map(|steps| enter_field(steps, &name)).collect();
            excluded.sort_unstable();
            excluded.dedup();
            if inner.is_empty() || excluded.iter().any(|steps| steps.is_empty()) {
                return None;
            }
            Some((key, self.keep(value, &inner, &excluded, depth + 1)?))
        }))
    }

    fn keep_characters(&mut self, json: &str, rests: &[Rest<'_>]) -> Option<String> {
        let mut slices = Vec::new();
        for rest in rests {
            if let [Step::Slice(slice)] = rest.steps {
                self.matched[rest.path] = true;
                slices.push(*slice);
            }
        }
        (!slices.is_empty()).then(|| slice_string(json, &slices))
    }
}

/// Returns the steps that are left inside an array's item, unless a slice leaves the item out.
fn enter_item(steps: &[Step], position: usize, length: usize) -> Option<&[Step]> {
    match steps {
        [Step::Slice(slice), rest @ ..] => slice.range(length).contains(&position).then_some(rest),
        steps => Some(steps),
    }
}

/// Returns each way in which `steps` can go on inside the field `key`.
fn enter_field<'a>(steps: &'a [Step], key: &str) -> impl Iterator<Item = &'a [Step]> + use<'a> {
    let ways = match steps {
        [] | [Step::AnyDepth] => [Some(&steps[..0]), None],
        [Step::AnyDepth, rest @ ..] => [Some(steps), after_key(rest, key)],
        steps => [after_key(steps, key), None],
    };
    ways.into_iter().flatten()
}

fn slice_string(json: &str, slices: &[Slice]) -> String {
    let inner = &json[1..json.len() - 1];
    let length = json::character_ends(inner).count();
    let offset = |count| json::character_ends(inner).take(count).last().unwrap_or(0);
    let mut ranges: Vec<_> = slices.iter().map(|slice| slice.range(length)).collect();
    ranges.sort_by_key(|range| range.start);
    let mut sliced = String::from('"');
    let mut done = 0;
    for range in ranges {
        if range.start > done {
            sliced += &marks::cut(range.start - done, "earlier characters");
        }
        let start = range.start.max(done);
        done = range.end.max(start);
        sliced += &inner[offset(start)..offset(done)];
    }
    if done < length {
        sliced += &marks::cut(length - done, "more characters");
    }
    sliced + "\""
}
