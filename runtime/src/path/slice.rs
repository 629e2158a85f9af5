//! A range of items or characters, as a path writes it.

use std::fmt;
use std::ops::Range;

/// `[start:end]`. A negative bound counts from the end, and a missing one is that end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slice {
    /// The first position.
    pub start: Option<isize>,
    /// The position after the last.
    pub end: Option<isize>,
}

impl Slice {
    /// Parses the text between the brackets.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let bound = |text: &str| match text.trim() {
            "" => Some(None),
            number => number.parse().ok().map(Some),
        };
        match text.split_once(':') {
            Some((start, end)) => Some(Self { start: bound(start)?, end: bound(end)? }),
            None if matches!(text, "" | "*") => Some(Self::default()),
            None => {
                let index = bound(text)??;
                let end = index.checked_add(1).filter(|&end| end != 0);
                Some(Self { start: Some(index), end })
            }
        }
    }

    /// Returns the positions that the slice selects from `length` items.
    pub fn range(self, length: usize) -> Range<usize> {
        let position = |bound: isize| match bound {
            ..0 => length.saturating_sub(bound.unsigned_abs()),
            _ => length.min(bound.unsigned_abs()),
        };
        let start = self.start.map_or(0, position);
        start..self.end.map_or(length, position).max(start)
    }
}

impl From<Range<usize>> for Slice {
    fn from(range: Range<usize>) -> Self {
        let start = range.start.try_into().ok().filter(|&start| start > 0);
        Self { start, end: range.end.try_into().ok() }
    }
}

impl fmt::Display for Slice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.start, self.end) {
            (None, None) => f.write_str("[]"),
            (Some(start), None) => write!(f, "[{start}:]"),
            (None, Some(end)) => write!(f, "[:{end}]"),
            (Some(start), Some(end)) => write!(f, "[{start}:{end}]"),
        }
    }
}
