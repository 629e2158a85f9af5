//! The call that goes on where a model's view of a list ends.
//!
//! Following such calls gives every item exactly once. If a slice or the budget left items of a
//! page out, the next call fetches that page again, and excludes the items that were seen.

use std::ops::Range;

use super::Arguments;
use crate::path::{Path, Slice, Step};
use crate::reply::Selector;
use crate::{json, marks};

/// One page, and the positions of its items among those of all pages that were fetched.
pub struct PageSpan {
    pub arguments: Arguments,
    pub items: Range<usize>,
}

/// What is left of the pages that were fetched.
pub struct Continuation<'a> {
    /// The first page that has an item which wasn't seen, if one does.
    pub page: Option<&'a PageSpan>,
    /// The `reply_fields` of the next call.
    pub fields: Selector,
}

/// Returns where to go on, given the array that the model gets in place of the list at `path`.
pub fn after<'a>(
    pages: &'a [PageSpan],
    fields: &Selector,
    path: &Path,
    shown: &str,
) -> Continuation<'a> {
    let length = pages.last().map_or(0, |page| page.items.end);
    let (excluded, others): (Vec<_>, Vec<_>) =
        fields.exclude.iter().partition(|excluded| slice_of_list(excluded, path).is_some());
    // An exclusion may reach into pages that are yet to be fetched.
    let extent =
        |slice: Slice| slice.range(length.max(slice.end.unwrap_or(0).max(0).unsigned_abs()));
    let mut seen: Vec<_> =
        excluded.iter().filter_map(|excluded| slice_of_list(excluded, path)).map(extent).collect();
    let mut position = 0;
    for item in json::items(shown) {
        let skipped = marks::cut_items(item);
        if skipped.is_none() {
            seen.push(position..position + 1);
        }
        position += skipped.unwrap_or(1);
    }
    let seen = merged(seen);

    let first_unseen = seen.first().filter(|range| range.start == 0).map_or(0, |range| range.end);
    let page = pages.iter().find(|page| page.items.contains(&first_unseen));
    let offset = page.map_or(length, |page| page.items.start);
    let ahead = seen.into_iter().filter(|range| range.end > offset);
    let exclusions = ahead.map(|range| {
        let slice = Slice::from(range.start.saturating_sub(offset)..range.end - offset);
        path.join(&Path::from_steps([Step::Slice(slice)]))
    });
    let mut include = Vec::new();
    for included in fields.include.iter().map(|included| without_slice(included, path)) {
        if !include.contains(&included) {
            include.push(included);
        }
    }
    if include.iter().any(Path::is_root) {
        include.clear();
    }
    let exclude = others.into_iter().cloned().chain(exclusions).collect();
    Continuation { page, fields: Selector { include, exclude } }
}

/// Returns whether `fields` exclude the item at this position of a reply that is an array.
pub fn is_excluded(fields: &Selector, position: usize) -> bool {
    let root = Path::default();
    let mut slices = fields.exclude.iter().filter_map(|excluded| slice_of_list(excluded, &root));
    slices.any(|slice| slice.range(isize::MAX.unsigned_abs()).contains(&position))
}

/// Returns the path of the list that `fields` exclude items of, if they do.
pub fn continued_list(fields: &Selector) -> Option<Path> {
    fields.exclude.iter().find_map(|excluded| match excluded.steps() {
        [list @ .., Step::Slice(_)] => Some(Path::from_steps(list.iter().cloned())),
        _ => None,
    })
}

/// Returns the slice that `path` takes of the list at `list`, if that is all that it does.
fn slice_of_list(path: &Path, list: &Path) -> Option<Slice> {
    match path.steps().strip_prefix(list.steps())? {
        [Step::Slice(slice)] => Some(*slice),
        _ => None,
    }
}

fn without_slice(path: &Path, list: &Path) -> Path {
    match path.steps().strip_prefix(list.steps()) {
        Some([Step::Slice(_), rest @ ..]) => {
            Path::from_steps(list.steps().iter().chain(rest).cloned())
        }
        _ => path.clone(),
    }
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
    ranges
}
