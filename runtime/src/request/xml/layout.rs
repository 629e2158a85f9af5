//! Which XML node each part of a body becomes.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// How a body is written as XML.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct XmlLayout {
    /// The node of the whole body.
    pub root: Node,
    /// The namespaces that the root element declares, for nodes that have only a prefix.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub prefixes: BTreeMap<String, String>,
    /// What the objects and arrays hold. Nodes refer to these by name, so they may recur.
    pub contents: BTreeMap<String, Content>,
}

/// The node that one value becomes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    /// The key that the value has in its object, if the spec declares one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub property: String,
    /// The kind of node.
    #[serde(skip_serializing_if = "NodeKind::is_element")]
    pub kind: NodeKind,
    /// The local name. By default it is the value's key, or for an item the name of its array.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The prefix of the name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prefix: Option<String>,
    /// The namespace of the prefix, or without one the default namespace from here on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// Whether an array has an element around its items.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wrapped: bool,
    /// A key of [`XmlLayout::contents`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
}

/// The kinds of node, as OpenAPI's `nodeType` names them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NodeKind {
    /// An element.
    #[default]
    Element,
    /// An attribute of the enclosing element.
    Attribute,
    /// Text in the enclosing element.
    Text,
    /// A CDATA section in the enclosing element.
    Cdata,
    /// No node: what the value holds goes into the enclosing element.
    None,
}

/// The nodes inside an object or an array.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Content {
    /// The declared properties, in the order in which they are written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<Node>,
    /// Any other property. These are written last, each under its key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub others: Option<Node>,
    /// The first items, by position.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub prefix_items: Vec<Node>,
    /// The remaining items.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<Node>,
}

impl XmlLayout {
    /// Returns what `node` holds, which is empty if the spec doesn't say.
    pub fn content_of(&self, node: &Node) -> &Content {
        static UNDECLARED: Content =
            Content { properties: Vec::new(), others: None, prefix_items: Vec::new(), items: None };
        node.content.as_ref().and_then(|name| self.contents.get(name)).unwrap_or(&UNDECLARED)
    }
}

impl NodeKind {
    fn is_element(&self) -> bool {
        *self == Self::Element
    }
}

/// Describes the node itself, without its key or its content.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            NodeKind::Element if self.wrapped => "wrapping element",
            NodeKind::Element => "element",
            NodeKind::Attribute => "attribute",
            NodeKind::Text => "text",
            NodeKind::Cdata => "CDATA",
            NodeKind::None => "no node",
        })?;
        let parts = [("named", &self.name), ("with prefix", &self.prefix), ("in", &self.namespace)];
        for (label, value) in parts {
            if let Some(value) = value {
                write!(f, " {label} {value}")?;
            }
        }
        Ok(())
    }
}
