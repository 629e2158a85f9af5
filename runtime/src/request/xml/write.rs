//! Writes a tree of elements as UTF-8, with no white space added.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesCData, BytesDecl, BytesStart, BytesText, Event};

use super::tree::{Child, Element};

pub fn document(root: &Element) -> io::Result<Vec<u8>> {
    let mut writer = Writer::new(Vec::new());
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    write_element(root, &mut Vec::new(), &mut writer)?;
    Ok(writer.into_inner())
}

/// `scope` has the namespace declarations of the enclosing elements, the innermost last.
fn write_element<'a>(
    element: &'a Element,
    scope: &mut Vec<(&'a str, &'a str)>,
    writer: &mut Writer<Vec<u8>>,
) -> io::Result<()> {
    let enclosing = scope.len();
    let mut start = BytesStart::new(&element.name);
    for (attribute, namespace) in &element.namespaces {
        let declaration = (attribute.as_str(), namespace.as_ref());
        if scope.iter().rfind(|(declared, _)| declared == attribute) != Some(&declaration) {
            start.push_attribute(declaration);
            scope.push(declaration);
        }
    }
    for (name, value) in &element.attributes {
        start.push_attribute((name.as_str(), value.as_ref()));
    }
    writer.write_event(Event::Start(start.borrow()))?;
    for child in &element.children {
        match child {
            Child::Element(inner) => write_element(inner, scope, writer)?,
            // A parser reads a carriage return as a line feed unless it is escaped.
            Child::Cdata(text) if !text.contains('\r') => {
                for section in BytesCData::escaped(text) {
                    writer.write_event(Event::CData(section))?;
                }
            }
            Child::Text(text) | Child::Cdata(text) => {
                writer.write_event(Event::Text(BytesText::new(text)))?;
            }
        }
    }
    scope.truncate(enclosing);
    writer.write_event(Event::End(start.to_end()))
}
