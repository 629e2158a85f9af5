//! Finds the fields of replies that hold live credentials, and the path arguments that do.

mod fields;
mod graph;
mod owner;
mod words;

use std::collections::BTreeSet;

use toolmill_runtime::catalogue::{PagingStyle, Replies};
use toolmill_runtime::path::{Path, Step};
use toolmill_runtime::request::Location;

use super::operations::{Operation, segments};
use super::phrase::Phrase;
use super::select::Selected;
use super::usage::Usage;
use crate::config::ConfigFile;
use crate::model::{Argument, ToolModel};
use crate::schema::{NamedSchema, Resolved, Type};
use graph::Graph;
use owner::Owner;

/// Returns the paths to the secrets in the replies of each tool, as the spec alone has them.
pub fn find(
    tools: &[ToolModel],
    selected: &[Selected],
    named: &[NamedSchema],
) -> Vec<BTreeSet<Path>> {
    let mut graph = Graph::default();
    let mut roots = Vec::new();
    for (tool, selected) in tools.iter().zip(selected) {
        let reply = Resolved::new(&tool.reply.schema, named);
        let owner = Owner::of_operation(selected.operation);
        let is_bare = is_bare_secret(&reply, owner, selected.operation);
        roots.push((!is_bare).then(|| graph.add(&reply, owner)));
    }
    graph.examine();
    let paths = |roots: Option<Vec<usize>>| match roots {
        Some(roots) => graph.paths(&roots),
        None => BTreeSet::from([Path::from(".")]),
    };
    roots.into_iter().map(paths).collect()
}

/// Whether the whole reply is one secret string, such as the token that a login returns.
fn is_bare_secret(reply: &Resolved, owner: Owner, operation: &Operation) -> bool {
    let is_text = reply.may_be(Type::String) && reply.may_be_free_text() && !reply.has_fields();
    let is_login = || {
        let action = Phrase::of_name(segments(&operation.id.path).next_back().unwrap_or_default());
        action.is(&["authenticate", "log in", "login", "sign in", "signin"])
    };
    // What the other methods return for a secret is a status message.
    let returns_it = ["GET", "POST"].contains(&operation.id.method.as_str());
    is_text
        && returns_it
        && !reply.has_format(&["binary"])
        && (fields::is_secret("value", reply, owner, &[]) || is_login())
}

/// Gives `tool` the secrets that were `found` in its reply, as the config changes them.
pub fn apply(
    tool: &mut ToolModel,
    mut found: BTreeSet<Path>,
    selected: &Selected,
    named: &[NamedSchema],
    config: &ConfigFile,
    usage: &mut Usage,
) {
    let replies = config.replies.for_catalogue();
    if let Some(PagingStyle::Cursor { next }) =
        tool.definition.paging.as_ref().map(|paging| &paging.style)
    {
        found.remove(next);
    }
    let reply = Resolved::new(&tool.reply.schema, named);
    let own = selected.entries.iter().map(|(key, entry)| (vec!["tools", key], &entry.not_secret));
    let mut kept = found.clone();
    for (table, paths) in own.chain([(vec!["replies"], &config.replies.not_secret)]) {
        for path in paths {
            let spellings = replies.in_and_around_envelope([path].into_iter());
            let is_removed = |secret: &Path| spellings.iter().any(|path| covers(path, secret));
            kept.retain(|secret| !is_removed(secret));
            // Where the spec leaves fields open, the runtime goes by their names.
            let is_open = spellings.iter().any(|path| reply.is_open_at(path.steps()));
            let keys = [&table[..], &["not_secret", path.as_str()]].concat();
            let why = "is no secret that was found: `report --all` lists them";
            usage.record(&keys, is_open || found.iter().any(is_removed), why);
        }
    }
    kept.extend(added(&replies, selected, config));
    tool.definition.reply.secrets = kept.into_iter().collect();
    tool.definition.reply.not_secret.clone_from(&selected.settings.not_secret);
}

/// Returns the secrets that the config adds, but for those of every tool that this one exempts.
fn added(replies: &Replies, selected: &Selected, config: &ConfigFile) -> Vec<Path> {
    let settings = &selected.settings;
    let shared = config.replies.secrets.iter().filter(|path| !settings.not_secret.contains(path));
    replies.in_and_around_envelope(shared.chain(&settings.secrets))
}

/// Whether `path` matches every field that `secret` does.
fn covers(path: &Path, secret: &Path) -> bool {
    let is_deep = |path: &Path| path.steps().first() == Some(&Step::AnyDepth);
    let keys = secret.steps().iter().map(|step| match step {
        Step::Key(key) => key.as_str(),
        _ => "*",
    });
    (is_deep(path) || !is_deep(secret)) && path.matches(&Vec::from_iter(keys))
}

/// Returns the names of the arguments that go into the path and are secrets.
pub fn in_path(
    tool: &ToolModel,
    named: &[NamedSchema],
    selected: &Selected,
    config: &ConfigFile,
) -> Vec<String> {
    let settings = super::arguments::Settings::new(selected, config);
    let is_secret = |argument: &&Argument| {
        let by_spec = || {
            let value = Resolved::new([&argument.schema], named);
            fields::is_secret(&argument.slot.name, &value, Owner::Other, &[])
        };
        argument.slot.location == Location::Path
            && settings.of(&argument.slot).secret.unwrap_or_else(by_spec)
    };
    tool.arguments.iter().filter(is_secret).map(|argument| argument.name.clone()).collect()
}
