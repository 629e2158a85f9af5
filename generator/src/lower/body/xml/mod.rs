//! The layout of an XML body, from the `xml` keywords of its schemas and the order of their
//! properties.
//!
//! It reads the spec and not the simplified schemas, which have neither.

mod combine;
mod names;

use std::collections::{HashMap, VecDeque};

use toolmill_runtime::request::xml::{self, Content, NodeKind, XmlLayout};

use crate::load::Node;
use crate::refusal::{Code, Place, Refusal};
use combine::{Combined, Combiner, Part};
use names::Names;

pub fn layout(schema: &Node) -> Result<XmlLayout, Refusal> {
    let mut builder = Builder {
        combiner: Combiner::new(schema),
        names: Names::default(),
        layout: XmlLayout::default(),
        content_names: HashMap::new(),
        pending: VecDeque::new(),
    };
    let mut root = builder.combiner.all(&[Part { schema: schema.clone(), is_branch: false }])?;
    let keywords = &mut root.keywords;
    keywords.name = keywords.name.take().or(root.component.clone());
    keywords.wrapped = Some(true);
    if keywords.name.is_none() {
        keywords.kind = Some(NodeKind::None);
    }
    builder.layout.root = builder.node(root, "", "body", &schema.place)?;
    while let Some((name, parts)) = builder.pending.pop_front() {
        let content = builder.content(&name, &parts)?;
        builder.layout.contents.insert(name, content);
    }
    if !has_root_element(&builder.layout) {
        let refusal = unsendable(&schema.place, "it names no root element");
        return Err(refusal
            .help("give its schema an `xml.name` with an overlay, or leave the operation out"));
    }
    Ok(XmlLayout { prefixes: builder.names.finish()?, ..builder.layout })
}

fn unsendable(place: &Place, why: &str) -> Refusal {
    Refusal::new(Code::Unsupported, place, format!("this body can't be sent as XML: {why}"))
}

/// Returns whether the body is an element, or only holds one that has properties.
fn has_root_element(layout: &XmlLayout) -> bool {
    match (layout.root.kind, &layout.content_of(&layout.root).properties[..]) {
        (NodeKind::Element, _) => layout.root.content.is_some(),
        (NodeKind::None, [only]) => {
            only.kind == NodeKind::Element
                && (only.wrapped || !layout.content_of(only).properties.is_empty())
        }
        _ => false,
    }
}

struct Builder<'s> {
    combiner: Combiner,
    names: Names,
    layout: XmlLayout,
    /// The name of each content, by the places of the schemas that describe it.
    content_names: HashMap<Vec<Place>, String>,
    /// The contents that have a name and are still to be read.
    pending: VecDeque<(String, Vec<Part<'s>>)>,
}

impl<'s> Builder<'s> {
    /// `label` names the node's content if that is no component.
    fn node(
        &mut self,
        combined: Combined<'s>,
        property: &str,
        label: &str,
        place: &Place,
    ) -> Result<xml::Node, Refusal> {
        let Combined { keywords, component, is_array, parts, .. } = combined;
        let kind = match keywords.kind {
            // Its items may still be named after it.
            Some(NodeKind::None) if is_array && keywords.wrapped != Some(true) => NodeKind::Element,
            kind => kind.unwrap_or_default(),
        };
        let has_content = !parts.is_empty() && matches!(kind, NodeKind::Element | NodeKind::None);
        let mut node = xml::Node {
            property: property.to_owned(),
            kind,
            name: keywords.name,
            prefix: keywords.prefix,
            namespace: keywords.namespace,
            wrapped: is_array && keywords.wrapped == Some(true),
            content: has_content
                .then(|| self.name_content(component.as_deref().unwrap_or(label), parts)),
        };
        self.names.settle(&mut node, place)?;
        Ok(node)
    }

    fn name_content(&mut self, label: &str, parts: Vec<Part<'s>>) -> String {
        let places = Vec::from_iter(parts.iter().map(|part| part.schema.place.clone()));
        let name = self.content_names.entry(places).or_insert_with(|| {
            let mut name = label.to_owned();
            while self.layout.contents.contains_key(&name) {
                name = format!("{name}{}", self.layout.contents.len());
            }
            self.layout.contents.insert(name.clone(), Content::default());
            self.pending.push_back((name.clone(), parts));
            name
        });
        name.clone()
    }

    fn content(&mut self, name: &str, parts: &[Part<'s>]) -> Result<Content, Refusal> {
        let inner = |select: &dyn Fn(&Node<'s>) -> Option<Node<'s>>| {
            let selected = parts.iter().filter_map(|part| {
                Some(Part { schema: select(&part.schema)?, is_branch: part.is_branch })
            });
            Vec::from_iter(selected)
        };
        let place = &parts[0].schema.place;
        let mut content = Content::default();
        for key in property_order(parts) {
            let schemas = inner(&|schema| schema.find(&["properties"])?.get(key));
            let combined = self.combiner.all(&schemas)?;
            let place = schemas.first().map_or(place, |part| &part.schema.place);
            if !combined.is_read_only {
                content.properties.push(self.node(
                    combined,
                    key,
                    &format!("{name}.{key}"),
                    place,
                )?);
            }
        }

        let mut others = self.combiner.all(&inner(&|schema| schema.get("additionalProperties")))?;
        others.keywords.name = None;
        let others = self.node(others, "", &format!("{name}.*"), place)?;
        content.others = Some(others).filter(|others| *others != xml::Node::default());

        for index in 0.. {
            let schemas = inner(&|schema| schema.list("prefixItems").ok()?.get(index).cloned());
            if schemas.is_empty() {
                break;
            }
            let item = self.combiner.all(&schemas)?;
            content.prefix_items.push(self.node(item, "", &format!("{name}[{index}]"), place)?);
        }
        if parts.iter().any(|part| combine::is_array(&part.schema)) {
            let mut items = self.combiner.all(&inner(&|schema| schema.get("items")))?;
            // The items of the root have no property to be named after.
            if self.layout.root.content.as_deref() == Some(name) && items.keywords.name.is_none() {
                items.keywords.name.clone_from(&items.component);
            }
            content.items = Some(self.node(items, "", &format!("{name}[]"), place)?);
        }
        Ok(content)
    }
}

/// Returns the properties of `parts` in an order that keeps that of each.
fn property_order<'s>(parts: &[Part<'s>]) -> Vec<&'s str> {
    let mut order: Vec<&str> = Vec::new();
    for part in parts {
        let keys =
            part.schema.find(&["properties"]).map(|map| map.keys_as_written()).unwrap_or_default();
        for (index, key) in keys.iter().enumerate() {
            if !order.contains(key) {
                // A child's properties follow its parent's, even if it declares some of those again.
                let mut later = keys[index..].iter().filter(|_| part.is_branch);
                let before =
                    later.find_map(|later| order.iter().position(|placed| placed == later));
                order.insert(before.unwrap_or(order.len()), key);
            }
        }
    }
    order
}
