//! A shape in a notation like TypeScript's, for a model to read.

use super::fold::{Entry, Folded, Node, key_rank};
use super::stored::quote;
use super::{NamedShapes, Shape};

/// The size of a shape that comes with something else, such as a tool's description or an error.
pub const DEFAULT_TOKENS: usize = 150;

/// How much a rendered shape says about each field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Notation {
    Full,
    /// Without spaces, `?` and `null`. A string or an id has no type.
    Brief,
}

impl Notation {
    pub fn comma(self) -> &'static str {
        match self {
            Self::Full => ", ",
            Self::Brief => ",",
        }
    }
}

impl Shape {
    /// Returns the shape in about `tokens` tokens: `{id: integer, owner?: {…}|null, …12 more}[]`.
    ///
    /// Each `…` is a fold, which [`Shape::at`] opens by the path of its field. The objects of a
    /// union are shown as one, whose fields are optional unless all have them.
    pub fn render(&self, names: &NamedShapes, tokens: usize) -> String {
        Folded::new(self, names, tokens).text(0)
    }

    /// Returns the shape in about `bytes` bytes, at half the cost for each field:
    /// `{id,name,count:int,owner:{…},…}[]`.
    pub fn render_brief(&self, names: &NamedShapes, bytes: usize) -> String {
        Folded::in_bytes(self, names, bytes, Notation::Brief).text(0)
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
        let has_other = object.is_some() || array.is_some() || node.scalars.len() > 1;
        let scalars = node.scalars.iter().filter_map(|scalar| match (self.notation, &**scalar) {
            (Notation::Brief, "null") if has_other => None,
            (Notation::Brief, "integer") => Some("int"),
            (Notation::Brief, "boolean") => Some("bool"),
            (_, scalar) => Some(scalar),
        });
        object.into_iter().chain(array).chain(scalars.map(str::to_owned)).collect()
    }

    fn object(&self, node: &Node) -> String {
        let mut shown =
            Vec::from_iter(node.fields.iter().filter_map(|entry| Some((entry, entry.node?))));
        shown.sort_by_key(|(entry, _)| (entry.name.map_or(usize::MAX, key_rank), entry.name));
        let mut parts = Vec::from_iter(shown.iter().map(|(entry, node)| self.field(entry, *node)));
        match node.fields.len() - shown.len() {
            0 => {}
            _ if shown.is_empty() || self.notation == Notation::Brief => parts.push("…".to_owned()),
            hidden => parts.push(format!("…{hidden} more")),
        }
        format!("{{{}}}", parts.join(self.notation.comma()))
    }

    /// Returns a field with its type, such as `note?: string`.
    pub(super) fn field(&self, entry: &Entry, node: usize) -> String {
        let value = self.text(node);
        let is_word = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_$".contains(c))
        };
        let name = match entry.name {
            None => "[key: string]".to_owned(),
            Some(name) if is_word(name) => name.to_owned(),
            Some(name) => quote(name),
        };
        match self.notation {
            Notation::Full if entry.field.optional => format!("{name}?: {value}"),
            Notation::Full => format!("{name}: {value}"),
            Notation::Brief if value == "string" || name == "id" => name,
            Notation::Brief => format!("{name}:{value}"),
        }
    }
}
