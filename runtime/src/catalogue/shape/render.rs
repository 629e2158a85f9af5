//! A shape in a notation like TypeScript's, for a model to read.

use super::fold::{Entry, Folded, Node, key_rank};
use super::stored::quote;
use super::{NamedShapes, Shape};

/// The size of a shape that comes with something else, such as a tool's description or an error.
pub const DEFAULT_TOKENS: usize = 150;

impl Shape {
    /// Returns the shape in about `tokens` tokens: `{id: integer, owner?: {…}|null, …12 more}[]`.
    ///
    /// Each `…` is a fold, which [`Shape::at`] opens by the path of its field. The objects of a
    /// union are shown as one, whose fields are optional unless all have them.
    pub fn render(&self, names: &NamedShapes, tokens: usize) -> String {
        Folded::new(self, names, tokens).text(0)
    }
}

impl Folded<'_> {
    pub(super) fn text(&self, node: usize) -> String {
        match self.members(node).as_slice() {
            [] => "never".to_owned(),
            members => members.join("|"),
        }
    }

    /// Returns the members of a node's union.
    fn members(&self, node: usize) -> Vec<String> {
        let node = &self.nodes[node];
        let object = node.is_object.then(|| self.object(node));
        let array = node.items.map(|items| match self.members(items).as_slice() {
            [] => "[]".to_owned(),
            [only] => format!("{only}[]"),
            members => format!("({})[]", members.join("|")),
        });
        object.into_iter().chain(array).chain(node.scalars.iter().cloned()).collect()
    }

    fn object(&self, node: &Node) -> String {
        let mut shown =
            Vec::from_iter(node.fields.iter().filter_map(|entry| Some((entry, entry.node?))));
        shown.sort_by_key(|(entry, _)| (entry.name.map_or(usize::MAX, key_rank), entry.name));
        let mut parts = Vec::from_iter(
            shown.iter().map(|(entry, node)| field_label(entry) + &self.text(*node)),
        );
        match node.fields.len() - shown.len() {
            0 => {}
            _ if shown.is_empty() => parts.push("…".to_owned()),
            hidden => parts.push(format!("…{hidden} more")),
        }
        format!("{{{}}}", parts.join(", "))
    }
}

/// Returns what stands before a field's type, such as `note?: `.
pub(super) fn field_label(entry: &Entry) -> String {
    let Some(name) = entry.name else { return "[key: string]: ".to_owned() };
    let is_word = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_$".contains(c));
    let name = if is_word { name.to_owned() } else { quote(name) };
    name + if entry.field.optional { "?: " } else { ": " }
}
