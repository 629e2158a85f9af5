//! The shape of a reply: which fields it has, and of which types.
//!
//! A shape describes and never validates, so it has no bounds, patterns or descriptions.

mod fold;
mod infer;
mod lookup;
mod output_schema;
mod render;
mod stored;
#[cfg(test)]
mod tests;
mod view;

use std::collections::BTreeMap;

use serde_json::Value;

pub use lookup::Lookup;
pub use output_schema::RESULT_KEY;
pub use render::DEFAULT_TOKENS;
#[doc(hidden)]
pub use stored::top_field_names;
pub use stored::{LazyShape, NamedShapes};
pub use view::{FieldView, View};

/// The type of a JSON value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// Any value: nothing is known.
    #[default]
    Any,
    /// `null`.
    Null,
    /// `true` or `false`.
    Boolean,
    /// A number without a fraction.
    Integer,
    /// Any number.
    Number,
    /// Any string.
    String,
    /// One string, number or boolean. An enum is a union of these.
    Literal(Value),
    /// An array whose items have this shape.
    Array(Box<Shape>),
    /// An object or a map.
    Object(Object),
    /// Any of these, as [`Shape::union`] builds it. With none, there is no such value.
    Union(Vec<Shape>),
    /// The shape that [`NamedShapes`] has under this name. It may refer to itself.
    Named(String),
}

/// The shape of an object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Object {
    /// The declared fields.
    pub fields: BTreeMap<String, Field>,
    /// The values under all other keys, if the object is a map or is said to have other keys.
    pub rest: Option<Box<Shape>>,
}

/// One declared field of an [`Object`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its value.
    pub shape: Shape,
    /// Whether it may be absent.
    pub optional: bool,
}

impl Shape {
    /// Returns the shape of an array of `items`.
    pub fn array(items: Self) -> Self {
        Self::Array(Box::new(items))
    }

    /// Returns the shape of an object with any keys and these `values`.
    pub fn map(values: Self) -> Self {
        Self::Object(Object { fields: BTreeMap::new(), rest: Some(Box::new(values)) })
    }

    /// Returns the union of `shapes`: flat, without repeats, and with `null` last.
    pub fn union(shapes: impl IntoIterator<Item = Self>) -> Self {
        let mut members = Vec::new();
        for member in shapes.into_iter().flat_map(Self::into_members) {
            match member {
                Self::Any => return Self::Any,
                _ if members.contains(&member) => {}
                _ => members.push(member),
            }
        }
        members.sort_by_key(|member| *member == Self::Null);
        match <[Self; 1]>::try_from(members) {
            Ok([only]) => only,
            Err(members) => Self::Union(members),
        }
    }

    /// Returns the union of this shape and `null`.
    #[must_use]
    pub fn nullable(self) -> Self {
        Self::union([self, Self::Null])
    }

    fn into_members(self) -> Vec<Self> {
        match self {
            Self::Union(members) => members,
            other => vec![other],
        }
    }
}
