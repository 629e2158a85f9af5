//! What is wrong with a call's arguments.

use std::collections::BTreeSet;
use std::fmt;

use crate::text::{clip, joined};

/// The most bytes of errors in one message.
const MAX_MESSAGE_BYTES: usize = 6_000;

/// Everything that is wrong with one call's arguments.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub struct ArgumentErrors {
    /// The tool that was called.
    pub tool: &'static str,
    /// The errors, of which there is at least one.
    pub errors: Vec<ArgumentError>,
    /// The part of the tool's schema that they concern, for a model that may not have seen it.
    pub schema: Option<String>,
}

/// One thing that is wrong with a call's arguments.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ArgumentError {
    /// The argument that it is in, unless it concerns them as a whole.
    pub argument: Option<String>,
    /// What is wrong, and what would be right.
    pub message: String,
}

impl ArgumentError {
    pub(crate) fn at(argument: &str, message: String) -> Self {
        Self { argument: Some(argument.to_owned()), message }
    }
}

impl ArgumentErrors {
    pub(crate) fn new(tool: &'static str, errors: Vec<ArgumentError>) -> Self {
        Self { tool, errors, schema: None }
    }

    /// Returns one error about the arguments as a whole.
    pub(crate) fn single(tool: &'static str, message: &dyn fmt::Display) -> Self {
        Self::new(tool, vec![ArgumentError { argument: None, message: message.to_string() }])
    }

    /// Returns the names of the wrong arguments, unless an error concerns them as a whole.
    pub fn arguments(&self) -> Option<BTreeSet<&str>> {
        self.errors.iter().map(|error| error.argument.as_deref()).collect()
    }
}

impl fmt::Display for ArgumentErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut seen = BTreeSet::new();
        let messages = self.errors.iter().map(|error| &error.message);
        let distinct = messages.filter(|message| seen.insert(*message));
        let lines = distinct.map(|message| clip(message, MAX_MESSAGE_BYTES));
        let lines = joined(lines, "\n- ", MAX_MESSAGE_BYTES);
        write!(f, "Wrong arguments for `{}`; nothing was sent.\n- {lines}", self.tool)?;
        match &self.schema {
            Some(schema) => write!(f, "\nFrom its schema (describe_tools has all of it): {schema}"),
            None => Ok(()),
        }
    }
}
