//! What several schemas say of one value's XML, through `$ref`, `allOf` and unions.

use toolmill_runtime::request::xml::NodeKind;

use super::unsendable;
use crate::limits;
use crate::load::Node;
use crate::refusal::{Code, Place, Refusal};
use crate::schema::{is_component, name_of, strings};

/// The fields of an XML Object.
#[derive(Clone, Default, PartialEq)]
pub struct Keywords {
    pub kind: Option<NodeKind>,
    pub name: Option<String>,
    pub prefix: Option<String>,
    pub namespace: Option<String>,
    pub wrapped: Option<bool>,
}

/// A schema that applies to a value.
#[derive(Clone)]
pub struct Part<'s> {
    pub schema: Node<'s>,
    /// Whether it applies only under one branch of a union.
    pub is_branch: bool,
}

#[derive(Default)]
pub struct Combined<'s> {
    pub keywords: Keywords,
    /// The name of the component that the value is.
    pub component: Option<String>,
    pub is_array: bool,
    pub is_read_only: bool,
    /// The schemas that have properties or items: parents first, and branches last.
    pub parts: Vec<Part<'s>>,
}

pub struct Combiner {
    /// OpenAPI 3.2 names an element after its component wherever it stands, not only at the root.
    names_by_component: bool,
    /// The schemas that the current one is a part of.
    enclosing: Vec<Place>,
    visited: usize,
}

impl Combiner {
    pub fn new(schema: &Node) -> Self {
        let version = schema.spec.root().text("openapi").unwrap_or_default();
        Self { names_by_component: version.starts_with("3.2"), enclosing: Vec::new(), visited: 0 }
    }

    /// A later part overrides an earlier one, and branches must agree on what those leave open.
    pub fn all<'s>(&mut self, parts: &[Part<'s>]) -> Result<Combined<'s>, Refusal> {
        let mut all = Combined::default();
        let mut components = Vec::new();
        for part in parts.iter().filter(|part| !part.is_branch) {
            let one = self.one(&part.schema)?;
            all.keywords = one.keywords.over(&all.keywords);
            all.is_array |= one.is_array;
            all.is_read_only |= one.is_read_only;
            all.parts.extend(one.parts);
            components.extend(one.component.map(Some));
        }
        let mut agreed = None;
        let has_component = !components.is_empty();
        for Part { schema, .. } in parts.iter().filter(|part| part.is_branch) {
            let one = self.one(schema)?;
            let keywords = all.keywords.clone().over(&one.keywords);
            if *agreed.get_or_insert_with(|| keywords.clone()) != keywords {
                let why = "the branches of a union make different nodes of one value";
                return Err(unsendable(&schema.place, why));
            }
            all.is_array |= one.is_array;
            all.parts.extend(one.parts.into_iter().map(|part| Part { is_branch: true, ..part }));
            if !has_component {
                components.push(one.component);
            }
        }
        all.keywords = agreed.unwrap_or(all.keywords);
        components.dedup();
        all.component = <[_; 1]>::try_from(components).ok().and_then(|[only]| only);
        Ok(all)
    }

    fn one<'s>(&mut self, schema: &Node<'s>) -> Result<Combined<'s>, Refusal> {
        self.visited += 1;
        if self.visited > limits::XML_SCHEMAS || self.enclosing.len() > limits::REFERENCE_CHAIN {
            return Err(unsendable(&schema.place, "it has too many schemas"));
        }
        if self.enclosing.contains(&schema.place) {
            return Ok(Combined::default());
        }
        self.enclosing.push(schema.place.clone());
        let mut own = Keywords::read(schema)?;
        let mut combined = self.all(&self.members(schema))?;
        self.enclosing.pop();

        combined.is_array |= is_array(schema);
        combined.is_read_only |= schema.is("readOnly");
        if is_array(schema) || is_object(schema) {
            let first_branch = combined.parts.iter().take_while(|part| !part.is_branch).count();
            combined.parts.insert(first_branch, Part { schema: schema.clone(), is_branch: false });
        }
        if self.names_by_component && schema.reference().is_some() && own.kind.is_some() {
            if own.kind == Some(NodeKind::Element) && combined.is_element() {
                let why = "an element refers to a second element for the same value";
                return Err(unsendable(&schema.place, why));
            }
            if own.kind == Some(NodeKind::None) {
                own = Keywords::default();
            } else {
                combined.keywords = Keywords::default();
            }
        }
        let has_own_name = own.name.is_some();
        combined.keywords = own.over(&combined.keywords);
        let keys = schema.place.keys();
        if is_component(&keys) {
            combined.component = Some(name_of(schema));
            let has_name =
                combined.is_element() || combined.keywords.kind == Some(NodeKind::Attribute);
            if self.names_by_component && has_name && !has_own_name && schema.reference().is_none()
            {
                combined.keywords.name.clone_from(&combined.component);
            }
        }
        Ok(combined)
    }

    /// Returns the schemas that apply to the same value. The reader of schemas reports their faults.
    fn members<'s>(&self, schema: &Node<'s>) -> Vec<Part<'s>> {
        let list = |keyword| schema.list(keyword).unwrap_or_default();
        let target = schema.reference().and_then(|reference| schema.resolve(reference).ok());
        let members = target.into_iter().chain(list("allOf"));
        let mut branches = [list("oneOf"), list("anyOf")].concat();
        branches.retain(|branch| branch.value["type"] != "null");
        // A child inherits from its parent, but not from the siblings in the parent's union.
        let is_enclosing = |branch: &Node| {
            branch.clone().follow().is_ok_and(|target| self.enclosing.contains(&target.place))
        };
        if branches.iter().any(is_enclosing) {
            branches.clear();
        }
        let members = members.map(|schema| Part { schema, is_branch: false });
        members.chain(branches.into_iter().map(|schema| Part { schema, is_branch: true })).collect()
    }
}

pub fn is_array(schema: &Node) -> bool {
    strings(&schema.value["type"]).contains(&"array")
        || ["items", "prefixItems"].iter().any(|keyword| schema.get(keyword).is_some())
}

fn is_object(schema: &Node) -> bool {
    ["properties", "additionalProperties"].iter().any(|keyword| schema.get(keyword).is_some())
}

impl Combined<'_> {
    /// Returns whether the value has an element of its own.
    pub fn is_element(&self) -> bool {
        self.keywords.kind.unwrap_or_default() == NodeKind::Element
            && (!self.is_array || self.keywords.wrapped == Some(true))
    }
}

impl Keywords {
    fn read(schema: &Node) -> Result<Self, Refusal> {
        let Some(xml) = schema.field("xml")? else { return Ok(Self::default()) };
        let text = |key| xml.text(key).map(String::from);
        let node_type = xml.get("nodeType").map(|node_type| {
            let why = "`nodeType` should be `element`, `attribute`, `text`, `cdata` or `none`";
            let kind = serde_json::from_value(node_type.value.clone());
            kind.map_err(|_| node_type.refuse(Code::InvalidSpec, why))
        });
        let node_type = node_type.transpose()?;
        let older = [("attribute", NodeKind::Attribute), ("x-ms-text", NodeKind::Text)];
        let older = older.into_iter().find(|(flag, _)| xml.is(flag)).map(|(_, kind)| kind);
        Ok(Self {
            kind: node_type.or(older),
            name: text("name"),
            prefix: text("prefix"),
            namespace: text("namespace"),
            wrapped: node_type.map(|kind| kind == NodeKind::Element).or(xml.flag("wrapped")),
        })
    }

    fn over(self, under: &Self) -> Self {
        Self {
            kind: self.kind.or(under.kind),
            name: self.name.or_else(|| under.name.clone()),
            prefix: self.prefix.or_else(|| under.prefix.clone()),
            namespace: self.namespace.or_else(|| under.namespace.clone()),
            wrapped: self.wrapped.or(under.wrapped),
        }
    }
}
