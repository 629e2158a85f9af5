//! Choosing the part of a shape that fits in a number of tokens.
//!
//! Fields are revealed one at a time, level by level, until the next one doesn't fit. So a narrow
//! shape is shown to any depth, and a wide one by its most telling fields.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::render::Notation;
use super::stored::literal;
use super::{FieldView, NamedShapes, Shape, View};

/// The bytes of a rendered shape for each token of `o200k_base`, measured on published APIs.
const BYTES_PER_TOKEN: f64 = 3.4;
/// The most bytes of a field's enum values.
const ENUM_BYTES: usize = 48;
/// The bytes to set aside for the count of an object's hidden fields.
const FOLD_BYTES: usize = ", …99 more".len();
const MAX_ARRAY_DEPTH: usize = 4;

/// The names that tell one item from another, which are shown first.
const KEY_FIELDS: &[&str] =
    &["id", "name", "title", "number", "key", "slug", "login", "type", "kind", "state", "status"];
/// How the names of links end, which are shown last.
const LINK_SUFFIXES: &[&str] = &["_url", "Url", "URL", "_uri", "Uri", "_href", "links", "Link"];

/// The shown part of a shape, as a tree whose root is the first node.
pub(super) struct Folded<'a> {
    pub nodes: Vec<Node<'a>>,
    pub notation: Notation,
    names: &'a NamedShapes,
}

/// One place in a reply.
#[derive(Default)]
pub(super) struct Node<'a> {
    /// The scalar types and values, as they are written.
    pub scalars: Vec<String>,
    /// The node of the items, if it may be an array.
    pub items: Option<usize>,
    pub is_object: bool,
    /// The object's fields, in the order in which they are revealed.
    pub fields: Vec<Entry<'a>>,
    parent: Option<usize>,
    identity: Vec<usize>,
}

/// One field of a [`Node`].
pub(super) struct Entry<'a> {
    /// Its name, or `None` for all keys that aren't declared.
    pub name: Option<&'a str>,
    pub field: FieldView<'a>,
    /// The node of its value, if it is shown.
    pub node: Option<usize>,
}

impl<'a> Folded<'a> {
    pub fn new(shape: &'a Shape, names: &'a NamedShapes, tokens: usize) -> Self {
        Self::in_bytes(shape, names, (tokens as f64 * BYTES_PER_TOKEN) as usize, Notation::Full)
    }

    pub fn in_bytes(
        shape: &'a Shape,
        names: &'a NamedShapes,
        budget: usize,
        notation: Notation,
    ) -> Self {
        let mut folded = Self { nodes: Vec::new(), notation, names };
        folded.add(&[shape], None, budget, 0);
        let mut used = folded.text(0).len();
        // By depth, then by a field's position, so that objects at one depth take turns.
        let mut queue =
            BinaryHeap::from_iter(folded.objects_from(0).map(|node| Reverse((0, 0, node))));
        while let Some(Reverse((depth, position, parent))) = queue.pop() {
            let entry = &folded.nodes[parent].fields[position];
            let node = folded.add(&entry.field.shapes.clone(), Some(parent), ENUM_BYTES, 0);
            let field = folded.field(&folded.nodes[parent].fields[position], node);
            used +=
                field.len() + notation.comma().len() + if position == 0 { FOLD_BYTES } else { 0 };
            if position + 1 < folded.nodes[parent].fields.len() {
                queue.push(Reverse((depth, position + 1, parent)));
            } else {
                used -= FOLD_BYTES;
            }
            if used > budget {
                break;
            }
            folded.nodes[parent].fields[position].node = Some(node);
            queue.extend(folded.objects_from(node).map(|node| Reverse((depth + 1, 0, node))));
        }
        folded
    }

    /// Adds a node with no field shown, and the nodes of its items. Returns its index.
    fn add(
        &mut self,
        shapes: &[&'a Shape],
        parent: Option<usize>,
        enum_bytes: usize,
        arrays: usize,
    ) -> usize {
        let view = View::of(shapes, self.names);
        let index = self.nodes.len();
        if view.is_any || arrays > MAX_ARRAY_DEPTH {
            self.nodes.push(Node { scalars: vec!["any".to_owned()], ..Node::default() });
            return index;
        }
        self.nodes.push(Node {
            scalars: scalars(&view, enum_bytes),
            items: None,
            is_object: !view.objects.is_empty(),
            fields: entries(&view),
            parent,
            identity: view.identity(),
        });
        if !view.items.is_empty() {
            self.nodes[index].items =
                Some(self.add(&view.items, Some(index), enum_bytes, arrays + 1));
        }
        index
    }

    /// Returns the nodes from `first` on that have fields and aren't inside themselves.
    fn objects_from(&self, first: usize) -> impl Iterator<Item = usize> {
        (first..self.nodes.len()).filter(|&index| {
            let node = &self.nodes[index];
            let mut ancestors = std::iter::successors(node.parent, |&up| self.nodes[up].parent);
            !node.fields.is_empty() && ancestors.all(|up| self.nodes[up].identity != node.identity)
        })
    }
}

fn scalars(view: &View, enum_bytes: usize) -> Vec<String> {
    let mut words = Vec::new();
    let mut used = 0;
    for scalar in &view.scalars {
        let word = match scalar {
            Shape::Null => "null".to_owned(),
            Shape::Boolean => "boolean".to_owned(),
            Shape::Integer => "integer".to_owned(),
            Shape::Number => "number".to_owned(),
            Shape::Literal(value) => {
                let word = literal(value);
                used += word.len() + 1;
                if used <= enum_bytes { word } else { "…".to_owned() }
            }
            _ => "string".to_owned(),
        };
        words.push(word);
    }
    words.dedup();
    words
}

fn entries<'a>(view: &View<'a>) -> Vec<Entry<'a>> {
    let mut fields = Vec::from_iter(view.fields());
    // A short name is more often a main field than a long one.
    fields.sort_by_cached_key(|(name, _)| {
        let is_link = LINK_SUFFIXES.iter().any(|suffix| name.ends_with(suffix));
        (key_rank(name), is_link, name.len())
    });
    let declared = fields.into_iter().map(|(name, field)| (Some(name), field));
    let rest = Some(view.rest()).filter(|shapes| !shapes.is_empty());
    let rest = rest.map(|shapes| (None, FieldView { shapes, optional: false }));
    declared.chain(rest).map(|(name, field)| Entry { name, field, node: None }).collect()
}

/// Returns the position of `name` among the key fields, or a greater number.
pub(super) fn key_rank(name: &str) -> usize {
    KEY_FIELDS.iter().position(|key| key.eq_ignore_ascii_case(name)).unwrap_or(KEY_FIELDS.len())
}
