//! Matching several paths at once while walking down a value or a schema.

use super::{Path, Step, after_key};

/// What is left to match of some paths at one place in a value.
///
/// Arrays are passed through and slices are ignored, so `items[0].key` matches the key of every
/// item: a path that hides data errs on the side of hiding more.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PathSet<'a>(Vec<&'a [Step]>);

impl<'a> PathSet<'a> {
    /// Starts at the root of a value.
    pub fn new(paths: impl IntoIterator<Item = &'a Path>) -> Self {
        Self(paths.into_iter().map(|path| skip_slices(path.steps())).collect())
    }

    /// Returns whether a path ends here.
    pub fn is_match(&self) -> bool {
        self.0.iter().any(|steps| steps.is_empty())
    }

    /// Returns whether no path can match here or further down.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns what is left of the paths inside the field `key`.
    #[must_use]
    pub fn enter(&self, key: &str) -> Self {
        let mut rests = Vec::new();
        for mut steps in self.0.iter().copied() {
            while let [Step::AnyDepth, rest @ ..] = steps {
                rests.push(steps);
                steps = skip_slices(rest);
                if steps.is_empty() {
                    rests.push(steps);
                }
            }
            rests.extend(after_key(steps, key).map(skip_slices));
        }
        rests.sort_unstable();
        rests.dedup();
        Self(rests)
    }

    /// Returns whether a path ends on the way through `keys`.
    pub fn covers(&self, keys: &[&str]) -> bool {
        match keys {
            _ if self.is_match() => true,
            [key, rest @ ..] if !self.is_empty() => self.enter(key).covers(rest),
            _ => false,
        }
    }
}

fn skip_slices(mut steps: &[Step]) -> &[Step] {
    while let [Step::Slice(_), rest @ ..] = steps {
        steps = rest;
    }
    steps
}
