//! A way in which one schema may refuse what another accepts, and how to say so either way round.

use serde_json::Value;

use crate::diff::went;
use crate::words::{code, some_of};

#[derive(Clone, PartialEq)]
pub struct Gap {
    /// Where in the value, in steps of `.name`, `.*` and `[]`.
    pub path: String,
    pub reason: Reason,
    /// The address of the schema that refuses. Recursion gives one schema many paths.
    pub origin: usize,
}

#[derive(Clone, PartialEq)]
pub enum Reason {
    /// These types, values or branches are refused.
    Refuses(Vec<String>),
    /// Only these values are accepted, where there was no list.
    Only(Vec<String>),
    /// A keyword's value in the schema that accepts, and in the one that refuses.
    Keyword(&'static str, Option<Value>, Value),
    Required,
    /// Required once this other property is given.
    RequiredWith(String),
    Forbidden,
    /// A property is checked that an open object let through.
    Declared,
    Closed,
    /// A value may meet two branches of a `oneOf`.
    Overlap,
    /// This keyword differs in a way that can't be judged.
    Unproven(&'static str),
    TooInvolved,
}

impl Reason {
    /// The change, if it is the new schema that refuses.
    pub fn narrowing(&self) -> String {
        match self {
            Self::Refuses(what) => format!("no longer takes {}", list(what)),
            Self::Only(values) => format!("now takes only {}", list(values)),
            Self::Keyword(keyword, before, after) => went(keyword, before, after),
            Self::Required => "now required".into(),
            Self::RequiredWith(other) => format!("now required with {}", code(other)),
            Self::Forbidden => "removed".into(),
            Self::Declared => "now checked, where its open object took any value".into(),
            Self::Closed => "no longer takes undeclared properties".into(),
            Self::Overlap => "may now meet two branches of its `oneOf`, and be refused".into(),
            Self::Unproven(keyword) => {
                format!("its {} changed, and may refuse more", code(keyword))
            }
            Self::TooInvolved => "changed in a way too involved to judge".into(),
        }
    }

    /// The change, if it is the old schema that refuses.
    pub fn widening(&self) -> String {
        match self {
            Self::Refuses(what) => format!("now takes {}", list(what)),
            Self::Only(values) => format!("no longer limited to {}", list(values)),
            Self::Keyword(keyword, after, before) => went(keyword, before, after),
            Self::Required => "no longer required".into(),
            Self::RequiredWith(other) => format!("no longer required with {}", code(other)),
            Self::Forbidden => "new".into(),
            Self::Declared => "no longer checked".into(),
            Self::Closed => "now takes undeclared properties".into(),
            Self::Overlap => "may now meet several branches".into(),
            Self::Unproven(keyword) => format!("its {} changed, and may take more", code(keyword)),
            Self::TooInvolved => "may take more".into(),
        }
    }

    /// Whether `other`, found the other way round, is the same change over again.
    pub fn mirrors(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Keyword(one, ..), Self::Keyword(other, ..)) => one == other,
            _ => self == other,
        }
    }
}

fn list(items: &[String]) -> String {
    some_of(items, 8)
}
