//! The entries under `[tools]` that apply to an operation: its own, and those whose key is a glob.

use std::cmp::Reverse;

use globset::{Glob, GlobMatcher};

use super::describe;
use super::operations::Operation;
use crate::config::{self, ConfigFile};
use crate::refusal::Refusal;

/// An entry under `[tools]`, and its key.
pub type Entry<'a> = (&'a str, &'a config::Tool);

pub struct Entries<'a> {
    config: &'a ConfigFile,
    /// The most specific first.
    globs: Vec<(GlobMatcher, Entry<'a>)>,
}

pub fn is_glob(key: &str) -> bool {
    key.contains('*')
}

impl<'a> Entries<'a> {
    /// Reads the globs, and refuses those that match nothing or that set what only one tool can.
    pub fn new(
        operations: &[Operation],
        config: &'a ConfigFile,
        refusals: &mut Vec<Refusal>,
    ) -> Self {
        let is_exact = |key: &str| operations.iter().any(|operation| operation.id.key == key);
        let mut globs = Vec::new();
        for (key, entry) in config.tools.iter().filter(|(key, _)| is_glob(key) && !is_exact(key)) {
            let pattern = Vec::from_iter(key.split('*').map(globset::escape)).join("*");
            let glob = Glob::new(&pattern).ok().map(|glob| glob.compile_matcher());
            let is_used = |glob: &GlobMatcher| {
                operations.iter().any(|operation| matches(glob, operation, config))
            };
            match glob.filter(is_used) {
                Some(glob) => globs.push((glob, (key.as_str(), entry))),
                None => refusals
                    .push(config.stale(&["tools", key], format!("`{key}` matches no operation"))),
            }
            for setting in entry.keys_for_one_tool() {
                let why = format!("`{setting}` is for one tool, and can't be set by a glob");
                refusals.push(config.refuse(["tools", key, setting], why));
            }
        }
        globs.sort_by_key(|(_, (key, _))| Reverse(key.replace('*', "").len()));
        Self { config, globs }
    }

    /// Returns the entries for `operation`, from the highest rank to the lowest.
    pub fn of(&self, operation: &Operation) -> Vec<Entry<'a>> {
        let exact = self.config.tools.get_key_value(&operation.id.key);
        let globs = self.globs.iter().filter(|(glob, _)| matches(glob, operation, self.config));
        let exact = exact.map(|(key, entry)| (key.as_str(), entry));
        exact.into_iter().chain(globs.map(|(_, entry)| *entry)).collect()
    }
}

/// Whether `glob` matches the operationId, the route, or the tool's name with or without its prefix.
fn matches(glob: &GlobMatcher, operation: &Operation, config: &ConfigFile) -> bool {
    let default = config::Tool::default();
    let name =
        describe::name(operation, config.tools.get(&operation.id.key).unwrap_or(&default), config);
    glob.is_match(&name)
        || glob.is_match(&name[config.prefix.len()..])
        || glob.is_match(operation.id.route())
        || operation.operation_id.as_ref().is_some_and(|id| glob.is_match(id))
}
