//! Changes to a tool's input schema.
//!
//! One question is asked both ways: what may this schema refuse that the other accepts? Asked of the
//! new one, each answer is a breaking change, and asked of the old one, an additive change.

mod assertions;
mod case;
mod gap;
mod objects;
mod properties;
mod prover;
mod types;
mod view;

use std::collections::BTreeSet;

use serde_json::Value;

use super::Class;
use gap::{Gap, Reason};
use properties::PropertyChanges;
use prover::Prover;
use view::Schema;

/// Each change, with the path of the argument that it is in.
pub fn compare(old: &Value, new: &Value) -> Vec<(String, Class, String)> {
    if old == new {
        return Vec::new();
    }
    let old = Schema::root(old);
    let new = Schema::root(new);
    let PropertyChanges { added, removed, mut changes } = PropertyChanges::between(old, new);
    let (narrowed, widened) = match old.bare() == new.bare() {
        true => Default::default(),
        false => (Prover::gaps_between(old, new), Prover::gaps_between(new, old)),
    };

    // An argument that was added or removed gets one line, whatever else changed.
    let is_listed = |gap: &&Gap| added.contains(&gap.path) || removed.contains(&gap.path);
    changes.extend(removed.iter().map(|path| (path.clone(), Class::Breaking, "removed".into())));
    // An open object took any value under a new property's name, but no caller had cause to send
    // one. A shared schema has that gap at each place where it is used.
    let name = |path: &str| path.rsplit('.').next().unwrap_or_default().to_owned();
    let added_names = BTreeSet::from_iter(added.iter().map(|path| name(path)));
    let (declared, narrowed): (Vec<_>, Vec<_>) = (narrowed.into_iter())
        .partition(|gap| gap.reason == Reason::Declared && added_names.contains(&name(&gap.path)));
    for path in &added {
        let reasons =
            Vec::from_iter(narrowed.iter().filter(|gap| gap.path == *path).map(|gap| &gap.reason));
        let (class, message) = match reasons[..] {
            [] if declared.iter().any(|gap| name(&gap.path) == name(path)) => {
                (Class::Additive, "new, in an open object".to_owned())
            }
            [] => (Class::Additive, "new".to_owned()),
            _ if reasons.contains(&&Reason::Required) => {
                (Class::Breaking, "new and required".to_owned())
            }
            [reason, ..] => (
                Class::Breaking,
                format!("new, and {}", reason.narrowing().trim_start_matches("now ")),
            ),
        };
        changes.push((path.clone(), class, message));
    }
    for gap in narrowed.iter().filter(|gap| !is_listed(gap)) {
        changes.push((gap.path.clone(), Class::Breaking, gap.reason.narrowing()));
    }
    for gap in widened.iter().filter(|gap| !is_listed(gap)) {
        if !narrowed.iter().any(|other| other.path == gap.path && other.reason.mirrors(&gap.reason))
        {
            changes.push((gap.path.clone(), Class::Additive, gap.reason.widening()));
        }
    }
    // Each step of a path opens with a dot, which the first doesn't need.
    for (path, ..) in &mut changes {
        path.drain(..usize::from(path.starts_with('.')));
    }
    changes
}
