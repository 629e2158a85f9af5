//! The error of a conversion.

use std::fmt;

/// Where a JSON value and its type don't fit each other, and what would fit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Mismatch(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    /// From the value outwards, each as `.key` or `[index]`.
    steps: Vec<String>,
    expected: String,
}

impl Mismatch {
    /// Returns where the value is, such as `items[2].id`, or `.` for the outermost value.
    pub fn path(&self) -> String {
        let path: String = self.0.steps.iter().rev().map(String::as_str).collect();
        if path.is_empty() {
            ".".to_owned()
        } else {
            path.strip_prefix('.').unwrap_or(&path).into()
        }
    }

    /// Returns what would fit, such as "a string".
    pub fn expected(&self) -> &str {
        &self.0.expected
    }

    #[cold]
    pub(super) fn new(expected: impl Into<String>) -> Self {
        Self(Box::new(Details { steps: Vec::new(), expected: expected.into() }))
    }

    #[cold]
    pub(crate) fn inside(mut self, key: &str) -> Self {
        self.0.steps.push(format!(".{key}"));
        self
    }

    #[cold]
    pub(super) fn at(mut self, index: usize) -> Self {
        self.0.steps.push(format!("[{index}]"));
        self
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.steps.is_empty() {
            write!(f, "`{}`: ", self.path())?;
        }
        write!(f, "expected {}", self.expected())
    }
}
