//! The one plain model of an API's tools. Nothing that reads it knows OpenAPI or its versions.

use std::fmt;

use serde_json::Value;
use toolmill_runtime::catalogue::{Catalogue, Definition};

use crate::refusal::Place;

pub struct Api {
    pub catalogue: Catalogue,
    /// What opens every tool's name, and no Rust name.
    pub prefix: String,
    /// In the order of their first toolset, then of their name.
    pub tools: Vec<Tool>,
    /// The schemas that have a name. A schema refers to one as `{"$ref": INDEX}`.
    pub schemas: Vec<NamedSchema>,
}

pub struct NamedSchema {
    /// As the spec spells it. Two files may use one name.
    pub name: String,
    /// Unique, and safe in a `$ref` and as a file's name.
    pub key: String,
    pub schema: Value,
    /// Whether references to it are boxed, to break a cycle.
    pub recursive: bool,
    /// What `$defs` holds for it, unless tools inline it.
    pub shared: Option<Value>,
}

pub struct Tool {
    pub id: OperationId,
    pub place: Place,
    pub definition: Definition,
    /// The path with any fixed query, percent-encoded but for each `{name}`.
    pub template: String,
    pub arguments: Vec<Argument>,
    /// The arguments that the config gives a value, which no caller sees.
    pub fixed: Vec<(Argument, Value)>,
    pub body: Option<Body>,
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
    pub schema: Value,
    pub required: bool,
    pub slot: Slot,
}

/// Where in the request a value goes.
#[derive(Clone, Debug)]
pub struct Slot {
    pub location: Location,
    /// The name that the API knows it by.
    pub name: String,
    /// Absent where it is the location's default.
    pub style: Option<Style>,
}

impl Slot {
    /// What the config and, by default, the model call it.
    pub fn key(&self) -> String {
        let suffix = if self.location == Location::Filename { "_filename" } else { "" };
        format!("{}{suffix}", self.name)
    }

    pub fn is_header(&self, name: &str) -> bool {
        self.location == Location::Header && self.name.eq_ignore_ascii_case(name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    Path,
    Query,
    QueryString,
    Header,
    Cookie,
    /// One property of the body.
    Field,
    /// The name of the file in the property of this name.
    Filename,
    Body,
}

impl Location {
    pub fn word(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Query => "query",
            Self::QueryString => "querystring",
            Self::Header => "header",
            Self::Cookie => "cookie",
            Self::Field => "field",
            Self::Filename => "filename",
            Self::Body => "body",
        }
    }
}

/// The runtime's `Style`, by the names that generated code spells it with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub layout: Layout,
    pub exploded: bool,
    pub escape: Option<Escape>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Simple,
    Form,
    Label,
    Matrix,
    Spaces,
    Tabs,
    Pipes,
    Brackets,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Escape {
    AllowReserved,
    MultiSegment,
    Verbatim,
}

impl Style {
    pub fn new(layout: Layout, exploded: bool) -> Self {
        Self { layout, exploded, escape: None }
    }

    /// The style of a value at `location` for which none is stated.
    pub fn default_at(location: Location) -> Self {
        match location {
            Location::Path | Location::Header => Self::new(Layout::Simple, false),
            _ => Self::new(Layout::Form, true),
        }
    }

    /// Its layout, then its modifiers, in snake case.
    pub fn words(self) -> Vec<String> {
        let escape = self.escape.map(|escape| format!("{escape:?}"));
        let words =
            [Some(format!("{:?}", self.layout)), self.exploded.then(|| "exploded".into()), escape];
        words.iter().flatten().map(|word| heck::ToSnakeCase::to_snake_case(word.as_str())).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Body {
    pub format: Format,
    pub media_type: String,
    /// Whether an object is sent even when no field of it is given.
    pub always_sent: bool,
    pub encodings: Vec<(String, Encoding)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Json,
    JsonLines,
    Form,
    Multipart,
    Text,
    Binary,
}

/// How one field of a form or of a multipart body is sent.
#[derive(Clone, Debug)]
pub enum Encoding {
    Styled(Style),
    Part(String),
    File(String),
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.location.word())?;
        if self.location != Location::Body {
            write!(f, " {}", self.name)?;
        }
        self.style.map_or(Ok(()), |style| write!(f, " ({})", style.words().join(", ")))
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Styled(style) => f.write_str(&style.words().join(", ")),
            Self::Part(media_type) => f.write_str(media_type),
            Self::File(media_types) => write!(f, "file, {media_types}"),
        }
    }
}
