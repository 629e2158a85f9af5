//! What changed between two catalogues, and whether it breaks anyone.
//!
//! It compares tools as a model sees them, requests as the API gets them and replies as a caller
//! reads them, so the way in which a spec is written never shows. What can't be proved harmless
//! counts as breaking.
//!
//! ```no_run
//! use toolmill::diff::{Diff, Snapshot};
//!
//! # fn main() -> Result<(), toolmill::Error> {
//! let now = toolmill::Project::open("spec/toolmill.toml")?.generate()?;
//! let diff = Diff::between(&Snapshot::read("src/generated")?, &Snapshot::of(&now));
//! print!("{}", diff.to_markdown());
//! # Ok(())
//! # }
//! ```

mod format1;
mod hidden;
mod render;
mod reply;
mod request;
mod schema;
mod settings;
mod shape;
mod snapshot;
mod tool;
mod xml;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use serde::Serialize;
use toolmill_runtime::catalogue::Definition;

pub use snapshot::Snapshot;

use crate::project::with_deep_stack;
use crate::tokens;
use crate::words::literal;

/// All that differs between two catalogues.
pub struct Diff {
    server: String,
    changes: Vec<Change>,
    /// The tools whose replies hold each named shape that changed.
    shapes: BTreeMap<String, Vec<String>>,
    /// How many tools there were, and are.
    tools: [usize; 2],
    /// The old and the new definitions of the tools that differ.
    touched: [Vec<Definition>; 2],
    tokens: OnceLock<isize>,
}

/// One difference.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What it means for those who use the server.
    pub class: Class,
    /// The tool that it is in, by its old name. Without one, it is about a named shape or
    /// about the whole server.
    pub tool: Option<String>,
    /// The argument that it is in, such as `filter.tags[]`.
    pub argument: Option<String>,
    /// The named shape of replies that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<String>,
    /// The field of the tool's reply, or of the shape, that it is in. The whole is `.`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// What happened. Text from the spec stands between backticks, and holds none itself.
    pub message: String,
}

impl Change {
    fn in_reply(
        class: Class,
        tool: Option<&str>,
        shape: Option<&str>,
        field: String,
        message: String,
    ) -> Self {
        Self {
            class,
            tool: tool.map(str::to_owned),
            argument: None,
            shape: shape.map(str::to_owned),
            field: Some(if field.is_empty() { ".".to_owned() } else { field }),
            message,
        }
    }
}

/// What a change means for those who use the server, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// A credential would go elsewhere, or a model could see a secret or do more unasked.
    Security,
    /// A call that worked may be refused, do something else, or return something else.
    Breaking,
    /// More is possible, and all else is as it was.
    Additive,
    /// Only what a model reads is different.
    Wording,
}

impl Diff {
    /// Compares two catalogues.
    pub fn between(old: &Snapshot, new: &Snapshot) -> Self {
        let mut changes = BTreeSet::new();
        let mut touched = [Vec::new(), Vec::new()];
        settings::compare(
            &old.catalogue,
            &new.catalogue,
            &mut Log { changes: &mut changes, tool: None },
        );
        with_deep_stack(|| {
            for pair in snapshot::differing_tools(old, new) {
                let tool = pair.iter().flatten().next().map(|tool| tool.name.as_str());
                tool::compare([old, new], &pair, &mut Log { changes: &mut changes, tool });
                touched.iter_mut().zip(pair).for_each(|(side, tool)| side.extend(tool));
            }
        });
        let shapes = reply::compare_named([old, new], &mut changes);
        Self {
            shapes,
            server: new.catalogue.name.clone(),
            changes: Vec::from_iter(changes),
            tools: [old.tools.len(), new.tools.len()],
            touched,
            tokens: OnceLock::new(),
        }
    }

    /// The changes, the gravest first.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Whether there is a breaking or a security change.
    pub fn is_breaking(&self) -> bool {
        self.changes.first().is_some_and(|change| change.class <= Class::Breaking)
    }

    /// How many more tokens the tools' definitions take now.
    pub fn tokens(&self) -> isize {
        let sum = |tools: &Vec<Definition>| {
            tokens::count(&Vec::from_iter(tools)).iter().sum::<usize>() as isize
        };
        let [old, new] = &self.touched;
        *self.tokens.get_or_init(|| if self.changes.is_empty() { 0 } else { sum(new) - sum(old) })
    }
}

/// Where the changes to one tool, or to the server, are noted.
struct Log<'a> {
    changes: &'a mut BTreeSet<Change>,
    tool: Option<&'a str>,
}

impl Log<'_> {
    fn note(&mut self, class: Class, message: impl Into<String>) {
        self.note_at("", class, message);
    }

    fn note_at(&mut self, argument: &str, class: Class, message: impl Into<String>) {
        let tool = self.tool.map(str::to_owned);
        let argument = (!argument.is_empty()).then(|| argument.to_owned());
        self.changes.insert(Change {
            class,
            tool,
            argument,
            shape: None,
            field: None,
            message: message.into(),
        });
    }

    /// Notes that `what` went from one value to another, if it did.
    fn value<T: Serialize + PartialEq>(&mut self, class: Class, what: &str, old: T, new: T) {
        if old != new {
            self.note(class, went(what, old, new));
        }
    }

    fn wording<T: PartialEq>(&mut self, what: &str, old: T, new: T) {
        if old != new {
            self.note(Class::Wording, format!("reworded {what}"));
        }
    }
}

/// Says that `what` went from one value to another, either of which may be none.
fn went(what: &str, old: impl Serialize, new: impl Serialize) -> String {
    let values = [serde_json::json!(old), serde_json::json!(new)];
    match values.map(|value| (!value.is_null()).then(|| literal(&value))) {
        [Some(old), Some(new)] => format!("{what} was {old}, is {new}"),
        [None, Some(new)] => format!("{what} is now {new}"),
        [old, None] => format!("{what} is no longer {}", old.unwrap_or("set".to_owned())),
    }
}

/// Those of `items` that `list` lacks.
fn missing_from<'a, T: PartialEq>(list: &'a [T], items: &'a [T]) -> impl Iterator<Item = &'a T> {
    items.iter().filter(|item| !list.contains(item))
}

/// Each key of either map, with what the two hold for it.
fn side_by_side<'a, V>(
    old: &'a BTreeMap<String, V>,
    new: &'a BTreeMap<String, V>,
) -> impl Iterator<Item = (&'a str, Option<&'a V>, Option<&'a V>)> {
    let keys = BTreeSet::from_iter(old.keys().chain(new.keys()));
    keys.into_iter().map(|key| (key.as_str(), old.get(key), new.get(key)))
}
