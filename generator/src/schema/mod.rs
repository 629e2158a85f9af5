//! Schemas, from any dialect of a spec to one typed model of JSON Schema 2020-12.
//!
//! ```text
//! read -> view (as a request or a reply) -> simplify (allOf, unions) -> inline -> JSON
//! ```

mod dialect;
mod graph;
mod inline;
pub mod json;
mod keywords;
mod merge;
mod names;
mod null;
mod pattern;
mod read;
mod resolved;
mod simplify;
mod type_set;
mod unions;
mod view;

pub use dialect::declares_bytes;
pub use graph::Graph;
pub use inline::Inliner;
pub use json::{measure, strings};
pub use keywords::{Annotations, Applicator, Bound, Constants, Schema, Tag};
pub use names::{is_component, name_of};
pub use pattern::literal_pattern;
pub use read::{Reader, Target};
pub use resolved::Resolved;
pub use simplify::Simplifier;
pub use type_set::{Type, TypeSet};
pub use view::{Direction, View};

/// A schema that others refer to. [`Schema::reference`] is an index into a list of these.
pub struct NamedSchema {
    /// The name in the spec. Two files may use one name.
    pub name: String,
    /// A unique name that is safe in a `$ref` and as a file name.
    pub key: String,
    pub schema: Schema,
    /// Whether references to it are boxed, to break a cycle.
    pub recursive: bool,
    /// Its entry in `$defs`, if tools don't inline it.
    pub shared: Option<serde_json::Value>,
}
