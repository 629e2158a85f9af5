//! The environment variables that arguments default from.

use std::collections::BTreeMap;
use std::env;
use std::sync::{Mutex, PoisonError};

/// The variables that were given, and those that have been read. Each is read once.
pub struct Variables(Mutex<BTreeMap<String, String>>);

impl Variables {
    pub fn new(given: BTreeMap<String, String>) -> Self {
        Self(Mutex::new(given))
    }

    /// Returns a variable's value, unless it is unset or empty.
    pub(super) fn get(&self, name: &str) -> Option<String> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || env::var(name).unwrap_or_default();
        let value = known.entry(name.to_owned()).or_insert_with(read);
        Some(value.clone()).filter(|value| !value.is_empty())
    }
}
