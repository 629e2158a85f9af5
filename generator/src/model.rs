//! The one plain model of an API's tools. Nothing that reads it knows OpenAPI or its versions.

use std::fmt;

use serde_json::Value;
use toolmill_runtime::catalogue::shape::NamedShapes;
use toolmill_runtime::catalogue::{Catalogue, Definition, Slot, WireBody};
use toolmill_runtime::path::Path;

use crate::refusal::Place;
use crate::schema::{NamedSchema, Schema};

/// An API's settings, tools and named schemas.
pub struct Model {
    pub catalogue: Catalogue,
    /// What opens every tool's name, and no Rust name.
    pub prefix: String,
    /// In the order of their first toolset, then of their name.
    pub tools: Vec<ToolModel>,
    /// The named schemas that arguments refer to.
    pub schemas: Vec<NamedSchema>,
    /// The named schemas that replies refer to. They may form cycles.
    pub reply_schemas: Vec<NamedSchema>,
    /// The shapes that replies refer to. Their names are like [`NamedSchema::key`].
    pub shapes: NamedShapes,
}

/// One operation as a tool: its definition, and what its Rust code is made from.
pub struct ToolModel {
    pub id: OperationId,
    pub place: Place,
    pub definition: Definition,
    /// The path with any fixed query, percent-encoded but for each `{name}`.
    pub template: String,
    pub arguments: Vec<Argument>,
    /// The arguments that the config gives a value, which no caller sees.
    pub fixed: Vec<(Argument, Value)>,
    pub body: Option<WireBody>,
    pub reply: ReplyModel,
    /// The argument that seems to select a page, and why the tool has no paging all the same.
    pub paging_doubt: Option<(Path, &'static str)>,
    /// The keys of the entries under `[tools]` that apply to it.
    pub entries: Vec<String>,
}

/// The body of an operation's successful replies.
pub struct ReplyModel {
    /// Refers to [`Model::reply_schemas`]. Several statuses make a union, in their order.
    pub schema: Option<Schema>,
    pub kind: BodyKind,
    /// Whether some successful status has no body that `schema` describes.
    pub may_be_empty: bool,
}

/// How a reply's body is read.
#[derive(Clone, Copy, PartialEq)]
pub enum BodyKind {
    /// JSON, or nothing that the spec describes.
    Json,
    /// Any other text, such as XML or a stream of events.
    Text,
    Bytes,
}

impl ReplyModel {
    /// Returns the schema, unless it describes another format than JSON.
    pub fn json_schema(&self) -> Option<&Schema> {
        self.schema.as_ref().filter(|_| self.kind == BodyKind::Json)
    }
}

/// How people and the config refer to an operation.
#[derive(Clone, Debug)]
pub struct OperationId {
    pub method: String,
    pub path: String,
    /// Its key under `[tools]`: the operationId, or else `METHOD /path`.
    pub key: String,
}

impl OperationId {
    pub fn route(&self) -> String {
        format!("{} {}", self.method, self.path)
    }
}

impl fmt::Display for OperationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let route = self.route();
        if self.key == route { f.write_str(&route) } else { write!(f, "{route} ({})", self.key) }
    }
}

pub struct Argument {
    pub name: String,
    /// Its key under the tool's `arguments` in the config.
    pub key: String,
    pub place: Place,
    pub schema: Schema,
    pub required: bool,
    pub slot: Slot,
}
