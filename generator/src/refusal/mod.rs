//! What stops a build: where it is, which operations it concerns, and what would settle it.

mod report;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

pub use report::{Excerpt, Refusals};

use crate::config::Decision;

/// The kind of a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Code {
    /// An operation has a tag that the config maps to no toolset.
    UnknownTag,
    /// Two tools, or two arguments of one tool, get one name.
    NameCollision,
    /// A tool's or an argument's name is over 64 characters.
    NameTooLong,
    /// An input reaches a cycle of references.
    CyclicRef,
    /// A path's template and its parameters disagree.
    PathParameter,
    /// A reference leads nowhere, or to a URL.
    UnresolvedRef,
    /// Something can't be sent or checked faithfully.
    Unsupported,
    /// The spec has no one reading, or is past a limit.
    InvalidSpec,
    /// An entry of the config or of an overlay matches nothing, or is unknown or ambiguous.
    StaleConfig,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&heck::ToKebabCase::to_kebab_case(format!("{self:?}").as_str()))
    }
}

/// A place in the spec, an overlay or the config. Its line is looked up only for a refusal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: Arc<Path>,
    /// A JSON pointer.
    pub pointer: String,
}

impl Place {
    pub fn root(file: &Path) -> Self {
        Self { file: file.into(), pointer: String::new() }
    }

    pub fn join(&self, key: &str) -> Self {
        let mut pointer = String::with_capacity(self.pointer.len() + key.len() + 1);
        pointer.push_str(&self.pointer);
        push_key(&mut pointer, key);
        Self { file: self.file.clone(), pointer }
    }

    /// Whether `other` is this place or inside it.
    pub fn contains(&self, other: &Self) -> bool {
        let rest = other.pointer.strip_prefix(&self.pointer);
        self.file == other.file && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn keys(&self) -> Vec<String> {
        pointer_keys(&self.pointer).collect()
    }
}

pub fn push_key(pointer: &mut String, key: &str) {
    pointer.push('/');
    for character in key.chars() {
        match character {
            '~' => pointer.push_str("~0"),
            '/' => pointer.push_str("~1"),
            _ => pointer.push(character),
        }
    }
}

pub fn pointer_keys(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~"))
}

/// One reason to stop.
#[derive(Clone, Debug)]
pub struct Refusal(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: Code,
    message: String,
    place: Place,
    /// Other places that take part, each with what it is.
    related: Vec<(Place, String)>,
    operations: Vec<String>,
    help: Option<String>,
    decisions: Vec<Decision>,
    /// Whether it is reported at its first place only.
    once: bool,
}

impl Refusal {
    pub fn new(code: Code, place: &Place, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            code,
            message: message.into(),
            place: place.clone(),
            related: Vec::new(),
            operations: Vec::new(),
            help: None,
            decisions: Vec::new(),
            once: false,
        }))
    }

    pub fn related(mut self, place: &Place, label: impl Into<String>) -> Self {
        self.0.related.extend((*place != self.0.place).then(|| (place.clone(), label.into())));
        self
    }

    /// Makes one report of all refusals with this message, wherever they are.
    pub fn once(mut self) -> Self {
        self.0.once = true;
        self
    }

    pub fn operation(mut self, operation: impl fmt::Display) -> Self {
        self.0.operations.push(operation.to_string());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub fn settled_by(mut self, decision: Decision) -> Self {
        self.0.decisions.push(decision);
        self
    }

    pub fn is_settled(&self) -> bool {
        !self.0.decisions.is_empty()
    }

    /// Concerns `operation`. Unless a decision settles it already, leaving that out does.
    pub fn stopping(mut self, operation: &crate::model::OperationId) -> Self {
        if !self.is_settled() {
            let reason = format!("{}: {}", self.0.code, self.0.message);
            self.0.decisions.push(Decision::set(["tools", &operation.key, "exclude"], reason));
            let help = "repair the spec with an overlay, or leave the operation out";
            self.0.help.get_or_insert_with(|| help.to_owned());
        }
        self.operation(operation)
    }

    /// What `refusals` propose that isn't `taken` yet.
    pub fn new_decisions(refusals: &[Self], taken: &[Decision]) -> Vec<Decision> {
        let proposed: BTreeSet<_> = refusals.iter().flat_map(|it| &it.0.decisions).collect();
        let mut seen: BTreeSet<_> = taken.iter().map(Decision::subject).collect();
        proposed.into_iter().filter(|decision| seen.insert(decision.subject())).cloned().collect()
    }
}

/// For going on past a refusal.
pub trait Collect<T> {
    /// The value, or nothing once the refusal is among `refusals`.
    fn collect_into(self, refusals: &mut Vec<Refusal>) -> Option<T>;
}

impl<T> Collect<T> for Result<T, Refusal> {
    fn collect_into(self, refusals: &mut Vec<Refusal>) -> Option<T> {
        self.map_err(|refusal| refusals.push(refusal)).ok()
    }
}

/// The help for a key that is none of `known`, and may be a misspelling of one.
pub fn correct_or_remove<'a>(key: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let distance = |other: &str| strsim::osa_distance(&key.to_lowercase(), &other.to_lowercase());
    match known.into_iter().map(|other| (distance(other), other)).min() {
        Some((distance, nearest)) if distance <= key.len().div_ceil(4) => {
            format!("did you mean `{nearest}`? If not, take it out")
        }
        _ => "correct it or take it out".to_owned(),
    }
}
