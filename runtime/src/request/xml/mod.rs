//! XML bodies: the layout that the catalogue holds, and how a JSON value is written by it.

mod layout;
mod tree;
mod write;

use serde::Deserialize;
use serde_json::Value;

pub use layout::{Content, Node, NodeKind, XmlLayout};

use super::Unsendable;
use crate::path::Path;

/// The namespace of `xsi:nil` and `xsi:type`.
pub const SCHEMA_INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

/// Why a value can't be written as XML.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum XmlError {
    /// Text holds a character that XML 1.0 has no way to write.
    #[error("XML can't carry the character U+{:04X}", u32::from(*.0))]
    Character(char),
    /// A key that the spec doesn't declare can't name an element.
    #[error("an XML name is a letter or `_`, followed by letters, digits, `_`, `-` or `.`")]
    Name,
    /// A key that the spec doesn't declare is the XML name of this property.
    #[error("that is the XML name of `{0}`")]
    Declared(String),
    /// An attribute or a text node was given a structure.
    #[error("it is sent as text, so it can only be a plain value or a list of single words")]
    Structure,
    /// A list holds a list, and the spec names no element for it.
    #[error("XML has no form for a list in a list")]
    NestedList,
    /// An element would have an attribute, or bind a prefix, twice.
    #[error("its element would have the attribute `{0}` twice")]
    DuplicateAttribute(String),
    /// The value doesn't make exactly one element.
    #[error("an XML document has exactly one root element")]
    Root,
}

/// Returns `value` as a document, by the layout in a tool's stored `definition`. Returns `None` if
/// the value makes no element.
pub(super) fn encode(definition: &str, value: &Value) -> Result<Option<Vec<u8>>, Unsendable> {
    let layout = stored_layout(definition).map_err(super::malformed)?;
    let root = tree::build(&layout, value).map_err(|(keys, cause)| {
        let field = if keys.is_empty() { "body".into() } else { Path::from_keys(keys) };
        Unsendable::Xml { field, cause }
    })?;
    root.map(|root| write::document(&root).map_err(super::malformed)).transpose()
}

/// Reads `request.body.xml`, and passes over the rest of the definition.
fn stored_layout(definition: &str) -> serde_json::Result<XmlLayout> {
    #[derive(Deserialize)]
    struct Definition {
        request: Request,
    }
    #[derive(Deserialize)]
    struct Request {
        body: Body,
    }
    #[derive(Deserialize)]
    struct Body {
        xml: XmlLayout,
    }
    serde_json::from_str(definition).map(|stored: Definition| stored.request.body.xml)
}

/// Returns whether `text` is an XML name without a prefix.
pub fn is_name(text: &str) -> bool {
    let can_start = |letter: char| {
        matches!(letter,
            'A'..='Z' | '_' | 'a'..='z' | '\u{C0}'..='\u{D6}' | '\u{D8}'..='\u{F6}'
            | '\u{F8}'..='\u{2FF}' | '\u{370}'..='\u{37D}' | '\u{37F}'..='\u{1FFF}'
            | '\u{200C}'..='\u{200D}' | '\u{2070}'..='\u{218F}' | '\u{2C00}'..='\u{2FEF}'
            | '\u{3001}'..='\u{D7FF}' | '\u{F900}'..='\u{FDCF}' | '\u{FDF0}'..='\u{FFFD}'
            | '\u{10000}'..='\u{EFFFF}')
    };
    let can_follow = |letter: char| {
        matches!(letter,
            '-' | '.' | '0'..='9' | '\u{B7}' | '\u{300}'..='\u{36F}' | '\u{203F}'..='\u{2040}')
    };
    text.starts_with(can_start)
        && text.chars().all(|letter| can_start(letter) || can_follow(letter))
}

/// Returns whether an XML 1.0 document may hold `letter`, escaped or not.
pub fn is_character(letter: char) -> bool {
    matches!(letter, '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'..)
}
