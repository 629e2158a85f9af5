//! Turns a JSON value into a tree of elements, and refuses what XML can't hold.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{Content, Node, NodeKind, SCHEMA_INSTANCE, XmlError, XmlLayout};
use crate::request::style::plain_text;

#[derive(Default)]
pub struct Element<'a> {
    pub name: String,
    /// The namespaces that its names need, by the attribute that declares each.
    pub namespaces: BTreeMap<String, Cow<'a, str>>,
    pub attributes: Vec<(String, Cow<'a, str>)>,
    pub children: Vec<Child<'a>>,
}

pub enum Child<'a> {
    Element(Element<'a>),
    Text(Cow<'a, str>),
    Cdata(Cow<'a, str>),
}

#[derive(Clone, Copy, Default)]
struct Name<'a> {
    local: &'a str,
    prefix: Option<&'a str>,
    namespace: Option<&'a str>,
}

const NIL: Name = Name { local: "nil", prefix: Some("xsi"), namespace: Some(SCHEMA_INSTANCE) };

/// The node of a value that the spec says nothing of.
static UNDECLARED: Node = Node {
    property: String::new(),
    kind: NodeKind::Element,
    name: None,
    prefix: None,
    namespace: None,
    wrapped: false,
    content: None,
};

/// Returns the root element, if there is one. An error comes with the keys that lead to its cause.
pub fn build<'a>(
    layout: &'a XmlLayout,
    value: &'a Value,
) -> Result<Option<Element<'a>>, (Vec<&'a str>, XmlError)> {
    let mut builder = Builder { layout, keys: Vec::new() };
    let mut document = Element::default();
    let added = builder.add(&layout.root, Name::default(), value, &mut document);
    added.map_err(|error| (builder.keys, error))?;
    match (document.children.pop(), document.children.len() + document.attributes.len()) {
        (None, 0) => Ok(None),
        (Some(Child::Element(mut root)), 0) => {
            for (prefix, namespace) in &layout.prefixes {
                root.namespaces.entry(format!("xmlns:{prefix}")).or_insert(namespace.into());
            }
            Ok(Some(root))
        }
        _ => Err((Vec::new(), XmlError::Root)),
    }
}

struct Builder<'a> {
    layout: &'a XmlLayout,
    /// The keys that lead to the current value. An error leaves them as they are.
    keys: Vec<&'a str>,
}

impl<'a> Builder<'a> {
    /// Adds the nodes of `value` to `parent`. `inferred` is its name, unless `node` has one.
    fn add(
        &mut self,
        node: &'a Node,
        inferred: Name<'a>,
        value: &'a Value,
        parent: &mut Element<'a>,
    ) -> Result<(), XmlError> {
        let name = inferred.overridden_by(node);
        let content = self.layout.content_of(node);
        let is_bare_list = content.items.is_some() && !node.wrapped;
        match (node.kind, value) {
            (NodeKind::Element, Value::Null) if !is_bare_list => {
                let mut element = Element::new(name)?;
                element.add_attribute(NIL, "true".into())?;
                parent.children.push(Child::Element(element));
            }
            (_, Value::Null) => {}
            (NodeKind::Attribute, _) => parent.add_attribute(name, text(value)?)?,
            (NodeKind::Text, _) => parent.children.push(Child::Text(text(value)?)),
            (NodeKind::Cdata, _) => parent.children.push(Child::Cdata(text(value)?)),
            (NodeKind::Element, _) if node.wrapped || !value.is_array() => {
                let mut element = Element::new(name)?;
                self.fill(content, name, value, &mut element)?;
                parent.children.push(Child::Element(element));
            }
            (NodeKind::Element | NodeKind::None, _) => self.fill(content, name, value, parent)?,
        }
        Ok(())
    }

    /// Adds what `value` holds to `element`.
    fn fill(
        &mut self,
        content: &'a Content,
        name: Name<'a>,
        value: &'a Value,
        element: &mut Element<'a>,
    ) -> Result<(), XmlError> {
        match value {
            Value::Object(entries) => self.add_entries(content, entries, element)?,
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    let node = content.prefix_items.get(index).or(content.items.as_ref());
                    let node = node.unwrap_or(&UNDECLARED);
                    if item.is_array() && node.kind == NodeKind::Element && node.content.is_none() {
                        return Err(XmlError::NestedList);
                    }
                    self.add(node, name, item, element)?;
                }
            }
            _ => element.children.push(Child::Text(text(value)?)),
        }
        Ok(())
    }

    fn add_entries(
        &mut self,
        content: &'a Content,
        entries: &'a Map<String, Value>,
        element: &mut Element<'a>,
    ) -> Result<(), XmlError> {
        let mut others = BTreeMap::from_iter(entries);
        for node in &content.properties {
            if let Some(value) = others.remove(&node.property) {
                self.keys.push(&node.property);
                self.add(node, Name { local: &node.property, ..Name::default() }, value, element)?;
                self.keys.pop();
            }
        }
        for (key, value) in others {
            self.keys.push(key);
            if !super::is_name(key) || key == "xmlns" {
                return Err(XmlError::Name);
            }
            // Otherwise a value could pass by the schema of that property, or by its fixed value.
            if let Some(node) =
                content.properties.iter().find(|node| node.name.as_ref() == Some(key))
            {
                return Err(XmlError::Declared(node.property.clone()));
            }
            let node = content.others.as_ref().unwrap_or(&UNDECLARED);
            self.add(node, Name { local: key, ..Name::default() }, value, element)?;
            self.keys.pop();
        }
        Ok(())
    }
}

impl<'a> Name<'a> {
    fn overridden_by(self, node: &'a Node) -> Self {
        if node.name.is_none() && node.prefix.is_none() && node.namespace.is_none() {
            return self;
        }
        Self {
            local: node.name.as_deref().unwrap_or(self.local),
            prefix: node.prefix.as_deref(),
            namespace: node.namespace.as_deref(),
        }
    }

    fn qualified(self) -> String {
        self.prefix
            .map_or_else(|| self.local.to_owned(), |prefix| format!("{prefix}:{}", self.local))
    }
}

impl<'a> Element<'a> {
    fn new(name: Name<'a>) -> Result<Self, XmlError> {
        let mut element = Self { name: name.qualified(), ..Self::default() };
        element.declare_namespace_of(name)?;
        Ok(element)
    }

    fn add_attribute(&mut self, name: Name<'a>, value: Cow<'a, str>) -> Result<(), XmlError> {
        let qualified = name.qualified();
        // Some specs model a namespace's declaration as a property.
        if name.prefix.unwrap_or(name.local) == "xmlns" {
            return self.declare(qualified, value);
        }
        if self.attributes.iter().any(|(taken, _)| *taken == qualified) {
            return Err(XmlError::DuplicateAttribute(qualified));
        }
        self.attributes.push((qualified, value));
        self.declare_namespace_of(name)
    }

    fn declare_namespace_of(&mut self, name: Name<'a>) -> Result<(), XmlError> {
        let Some(namespace) = name.namespace else { return Ok(()) };
        let attribute = name.prefix.map_or("xmlns".to_owned(), |prefix| format!("xmlns:{prefix}"));
        self.declare(attribute, namespace.into())
    }

    fn declare(&mut self, attribute: String, namespace: Cow<'a, str>) -> Result<(), XmlError> {
        if self.namespaces.get(&attribute).is_some_and(|declared| *declared != namespace) {
            return Err(XmlError::DuplicateAttribute(attribute));
        }
        self.namespaces.insert(attribute, namespace);
        Ok(())
    }
}

/// Returns a plain value as text, and a list as XML Schema writes one: with spaces between.
fn text(value: &Value) -> Result<Cow<'_, str>, XmlError> {
    let is_word = |item: &Value| match item {
        Value::String(word) => !word.is_empty() && !word.contains([' ', '\t', '\n', '\r']),
        _ => item.is_number() || item.is_boolean(),
    };
    let text = match value {
        Value::Array(items) if items.iter().all(is_word) => {
            Vec::from_iter(items.iter().map(plain_text)).join(" ").into()
        }
        Value::Array(_) | Value::Object(_) => return Err(XmlError::Structure),
        _ => plain_text(value),
    };
    match text.chars().find(|letter| !super::is_character(*letter)) {
        Some(letter) => Err(XmlError::Character(letter)),
        None => Ok(text),
    }
}
