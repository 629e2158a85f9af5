//! Which operations become tools, and which entry of the config belongs to each.

use std::collections::HashSet;

use globset::{GlobBuilder, GlobMatcher};

use super::entries::{self, Entries, Entry};
use super::extension::Extension;
use super::operations::Operation;
use crate::config::{self, ConfigFile, Select};
use crate::refusal::{Refusal, correct_or_remove};

pub struct Selected<'a, 's> {
    pub operation: &'a Operation<'s>,
    /// The operation's own entry, filled in from the globs that match it.
    pub settings: config::Tool,
    /// The entries that `settings` was made from.
    pub entries: Vec<Entry<'a>>,
}

pub fn select<'a, 's>(
    operations: &'a [Operation<'s>],
    config: &'a ConfigFile,
    refusals: &mut Vec<Refusal>,
) -> Vec<Selected<'a, 's>> {
    refuse_stale_tools(operations, config, refusals);
    let excluded = excluded_by_rule(operations, config, refusals);
    let entries = Entries::new(operations, config, refusals);
    let is_selected = |(operation, excluded): (&'a Operation<'s>, bool)| {
        let own = config.tools.get(&operation.id.key).cloned();
        let globs_from = usize::from(own.is_some());
        let own = own.or_else(|| (config.select == Select::All).then(config::Tool::default))?;
        let entries = entries.of(operation);
        let settings = entries[globs_from..].iter().fold(own, |own, (_, glob)| own.over(glob));
        if excluded || settings.exclude.is_some() {
            return None;
        }
        match Extension::of(operation) {
            Ok(extension) if extension.exclude => return None,
            Ok(_) => {}
            Err(refusal) => refusals.push(refusal),
        }
        Some(Selected { operation, settings, entries })
    };
    operations.iter().zip(excluded).filter_map(is_selected).collect()
}

fn refuse_stale_tools(operations: &[Operation], config: &ConfigFile, refusals: &mut Vec<Refusal>) {
    let known: HashSet<&str> =
        operations.iter().map(|operation| operation.id.key.as_str()).collect();
    let exact_keys = config.tools.keys().filter(|key| !entries::is_glob(key));
    for key in exact_keys.filter(|key| !known.contains(key.as_str())) {
        let meant =
            operations.iter().filter(|operation| operation.operation_id.as_ref() == Some(key));
        let routes: Vec<String> =
            meant.map(|operation| format!("`{}`", operation.id.route())).collect();
        refusals.push(match routes.as_slice() {
            [] => {
                let refusal =
                    config.stale(&["tools", key], format!("no operation is called `{key}`"));
                refusal.help(correct_or_remove(key, known.iter().copied()))
            }
            [route] => config
                .refuse(
                    ["tools", key],
                    format!("`{key}` and {route} are entries for one operation"),
                )
                .help("merge them"),
            _ => config
                .refuse(["tools", key], format!("several operations are called `{key}`"))
                .help(format!("name one as {}", routes.join(" or "))),
        });
    }
}

/// For each operation, whether `[exclude]` leaves it out.
fn excluded_by_rule(
    operations: &[Operation],
    config: &ConfigFile,
    refusals: &mut Vec<Refusal>,
) -> Vec<bool> {
    let rules = &config.exclude;
    let mut excluded: Vec<_> = operations
        .iter()
        .map(|operation| rules.deprecated && operation.node.is("deprecated"))
        .collect();
    let mut apply = |list: &str, rule: &str, matches: &dyn Fn(&Operation) -> bool| {
        let mut matched = false;
        for (operation, excluded) in operations.iter().zip(&mut excluded) {
            if matches(operation) {
                (*excluded, matched) = (true, true);
            }
        }
        // A rule may also stand for a path whose operations can't be read.
        let paths = || {
            operations
                .first()
                .and_then(|operation| operation.node.spec.root().map("paths").ok())
                .unwrap_or_default()
        };
        matched = matched
            || (list == "paths" && paths().iter().any(|(path, _)| globset::escape(path) == rule));
        if !matched {
            refusals.push(
                config.stale(&["exclude", list, rule], format!("`{rule}` excludes no operation")),
            );
        }
    };
    for tag in &rules.tags {
        apply("tags", tag, &|operation| operation.tags.contains(tag));
    }
    for method in &rules.methods {
        apply("methods", method, &|operation| operation.id.method.eq_ignore_ascii_case(method));
    }
    for pattern in &rules.paths {
        let glob = glob(pattern);
        apply("paths", pattern, &|operation| {
            glob.as_ref().is_some_and(|glob| glob.is_match(&operation.id.path))
        });
    }
    excluded
}

pub fn excludes_path(config: &ConfigFile, path: &str) -> bool {
    config.exclude.paths.iter().filter_map(|pattern| glob(pattern)).any(|glob| glob.is_match(path))
}

/// `*` stays within a segment and `**` doesn't. Braces are a path's own, and no alternatives.
fn glob(pattern: &str) -> Option<GlobMatcher> {
    let pattern =
        pattern.replace("[{]", "{").replace("[}]", "}").replace('{', "[{]").replace('}', "[}]");
    Some(GlobBuilder::new(&pattern).literal_separator(true).build().ok()?.compile_matcher())
}
