//! Changes to which values in a reply are hidden from the model.

use std::collections::BTreeMap;

use toolmill_runtime::catalogue::Definition;
use toolmill_runtime::catalogue::shape::{Lookup, Shape};
use toolmill_runtime::path::{Path, Step};

use super::Class::{Breaking, Security};
use super::{Log, Snapshot, missing_from};
use crate::words::{code, some_of};

/// One tool in one catalogue.
struct Side<'a> {
    snapshot: &'a Snapshot,
    tool: &'a Definition,
    /// The paths that are sealed or redacted.
    hidden: Vec<Path>,
}

impl<'a> Side<'a> {
    fn new(snapshot: &'a Snapshot, tool: &'a Definition) -> Self {
        let mut hidden = snapshot.catalogue.replies.redacted_paths(tool);
        hidden.extend(tool.reply.secrets.iter().cloned());
        Self { snapshot, tool, hidden }
    }

    fn lookup(&self, path: &Path) -> Lookup {
        let shape = self.tool.reply.shape.as_ref();
        shape.map_or(Lookup::Open, |shape| shape.get().lookup(path, &self.snapshot.shapes))
    }

    /// Returns those of `paths` that the reply doesn't declare.
    fn undeclared<'p>(&self, paths: &'p [Path]) -> impl Iterator<Item = &'p Path> {
        let names = &self.snapshot.shapes;
        let reply = self.tool.reply.shape.iter().filter(|_| !paths.is_empty());
        let parts = Vec::from_iter(reply.flat_map(|shape| shape.get().descendants(names)));
        // A reply may reach most of an API's shapes, and looking up `**` walks them all each time.
        // It is quicker to try the rest of the path on the objects that have its first key.
        let is_in_a_part = move |path: &Path| {
            let [Step::AnyDepth, rest @ ..] = path.steps() else { return false };
            let Some(Step::Key(key)) = rest.first() else { return false };
            let rest = Path::from_steps(rest.iter().cloned());
            parts.iter().any(|part| {
                matches!(part, Shape::Object(object) if object.fields.contains_key(key))
                    && part.lookup(&rest, names) == Lookup::Found
            })
        };
        (paths.iter()).filter(move |path| !is_in_a_part(path) && self.lookup(path) != Lookup::Found)
    }

    fn hides(&self, path: &Path) -> bool {
        let keys = Vec::from_iter(path.steps().iter().filter_map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            Step::AnyKey => Some("*"),
            Step::AnyDepth => Some("**"),
            Step::Slice(_) => None,
        }));
        self.hidden
            .iter()
            .any(|hidden| hidden == path || (!keys.contains(&"**") && hidden.matches(&keys)))
    }

    /// Returns how many objects in the reply declare each name.
    fn field_counts(&self) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        if let Some(shape) = &self.tool.reply.shape {
            for name in shape.get().field_names(&self.snapshot.shapes) {
                *counts.entry(name).or_default() += 1;
            }
        }
        counts
    }
}

/// Returns whether anything in the replies of `tool` is sealed or redacted.
pub fn hides_anything(snapshot: &Snapshot, tool: &Definition) -> bool {
    !Side::new(snapshot, tool).hidden.is_empty()
}

pub fn compare(snapshots: [&Snapshot; 2], old: &Definition, new: &Definition, log: &mut Log) {
    let old = Side::new(snapshots[0], old);
    let new = Side::new(snapshots[1], new);
    for path in old.tool.reply.secrets.iter().filter(|path| !new.hides(path)) {
        if new.lookup(path) != Lookup::Missing {
            log.note(Security, format!("{} in replies is no longer sealed", code(path)));
        }
    }
    for path in new.tool.reply.secrets.iter().filter(|path| !old.hides(path)) {
        if old.lookup(path) != Lookup::Missing {
            log.note(Breaking, format!("{} in replies is now sealed", code(path)));
        }
    }
    for path in new.undeclared(&old.hidden).filter(|path| old.lookup(path) == Lookup::Found) {
        let successors = new_unhidden_fields(&old, &new);
        if !successors.is_empty() {
            let successors = some_of(&successors, 4);
            let message = format!(
                "hidden {} is gone from replies, and may now be shown as {successors}",
                code(path)
            );
            log.note(Security, message);
        }
    }
}

/// Returns the fields that a hidden one may have been renamed to.
fn new_unhidden_fields(old: &Side, new: &Side) -> Vec<String> {
    let before = old.field_counts();
    let is_hidden =
        |name: &str| new.hidden.iter().any(|path| path.keys().next_back() == Some(name));
    let added =
        new.field_counts().into_iter().filter(|(name, count)| before.get(name) < Some(count));
    added.filter(|(name, _)| !is_hidden(name)).map(|(name, _)| code(name)).collect()
}

/// Notes each path that is no longer redacted, and each that now is.
pub fn compare_redactions(old: &[Path], new: &[Path], log: &mut Log) {
    for path in missing_from(new, old) {
        log.note(Security, format!("{} in replies is no longer redacted", code(path)));
    }
    for path in missing_from(old, new) {
        log.note(Breaking, format!("{} in replies is now redacted", code(path)));
    }
}

/// Notes each path that the config now says is no secret, and each of which it no longer does.
pub fn compare_exemptions(old: &[Path], new: &[Path], log: &mut Log) {
    for path in missing_from(old, new) {
        log.note(Security, format!("{} in replies is now said to be no secret", code(path)));
    }
    for path in missing_from(new, old) {
        log.note(Breaking, format!("{} in replies is no longer said to be no secret", code(path)));
    }
}
