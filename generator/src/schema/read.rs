//! Reads a schema's structure: its references, its subschemas and its discriminator.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::dialect::{self, Patterns};
use super::{Object, push_all_of, strings};
use crate::load::{Dialect, Node};
use crate::refusal::{Code, Place, Refusal};

/// Reads schemas, and numbers each one that they refer to.
#[derive(Default)]
pub struct Reader<'s> {
    /// Whether descriptions are cut to a sentence.
    pub brief: bool,
    patterns: Patterns,
    targets: Vec<(Node<'s>, Part)>,
    indices: HashMap<(Place, Part), usize>,
}

/// A schema that another refers to.
pub struct Target {
    pub place: Place,
    pub name: String,
    pub schema: Value,
    pub faults: Vec<Refusal>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Whole,
    /// A parent as its children inherit it: without the union that lists them.
    Base,
}

impl<'s> Reader<'s> {
    pub fn new(brief: bool) -> Self {
        Self { brief, ..Self::default() }
    }

    /// The schema at `node`, in JSON Schema 2020-12. What can't be read is left out of it.
    pub fn read(&mut self, node: &Node<'s>, faults: &mut Vec<Refusal>) -> Value {
        self.read_part(node, Part::Whole, faults)
    }

    /// Reads all that the schemas so far refer to, and all that those do.
    pub fn finish(mut self) -> Vec<Target> {
        let mut read = Vec::new();
        while let Some((node, part)) = self.targets.get(read.len()).cloned() {
            let mut faults = Vec::new();
            let schema = self.read_part(&node, part, &mut faults);
            let name = name_of(&node) + if part == Part::Base { "Base" } else { "" };
            read.push(Target { place: node.place, name, schema, faults });
        }
        read
    }

    fn read_part(&mut self, node: &Node<'s>, part: Part, faults: &mut Vec<Refusal>) -> Value {
        let mut schema = Object::new();
        match node.value {
            Value::Bool(false) => return false.into(),
            Value::Bool(true) | Value::Null => {}
            Value::Array(items) if items.is_empty() => {}
            Value::Object(_) => {
                dialect::read_annotations(node, self.brief, &mut schema);
                let read = self.read_constraints(node, part, &mut schema, faults);
                faults.extend(read.err());
            }
            _ => faults.push(node.refuse(Code::InvalidSpec, "a schema should be a mapping")),
        }
        let says_nullable = |node: &Node| node.is("nullable") || node.is("x-nullable");
        let members = node.get("allOf").map(|list| list.items()).unwrap_or_default();
        let only_adds_null =
            |it: &Node| says_nullable(it) && it.get("type").is_none() && it.reference().is_none();
        if says_nullable(node) || members.iter().any(only_adds_null) {
            return super::unions::or_null(schema.into());
        }
        schema.into()
    }

    fn read_constraints(
        &mut self,
        node: &Node<'s>,
        part: Part,
        schema: &mut Object,
        faults: &mut Vec<Refusal>,
    ) -> Result<(), Refusal> {
        if let Some(target) = referred(node) {
            push_all_of(schema, self.refer(target?, Part::Whole));
            // Before 3.1 a reference overrides all that stands beside it.
            if node.spec.dialect < Dialect::OpenApi31 {
                return Ok(());
            }
        }
        for member in node.list("allOf")? {
            let parent = referred(&member).and_then(Result::ok).filter(|it| lists_heir(it, node));
            let member = match parent {
                Some(parent) => self.refer(parent, Part::Base),
                None => self.read(&member, faults),
            };
            push_all_of(schema, member);
        }
        if part == Part::Whole {
            self.read_unions(node, schema, faults)?;
        }
        self.read_properties(node, schema, faults)?;
        self.read_items(node, schema, faults)?;
        for keyword in
            ["additionalProperties", "propertyNames", "contains", "not", "if", "then", "else"]
                .into_iter()
                .chain(["unevaluatedItems", "unevaluatedProperties"])
        {
            if let Some(inner) = node.get(keyword) {
                let inner = node.flag(keyword).map_or_else(|| self.read(&inner, faults), boolean);
                schema.insert(keyword.into(), inner);
            }
        }
        dialect::read_assertions(node, &mut self.patterns, schema)
    }

    fn read_unions(
        &mut self,
        node: &Node<'s>,
        schema: &mut Object,
        faults: &mut Vec<Refusal>,
    ) -> Result<(), Refusal> {
        let discriminator = node.get("discriminator");
        for keyword in ["anyOf", "oneOf"] {
            let mut branches = Vec::new();
            for branch in node.list(keyword)? {
                let mut read = self.read(&branch, faults);
                // This is how 3.0, which has no type for null, spells that branch.
                if branch.is("nullable") && super::accepts_anything(&read) {
                    read["type"] = "null".into();
                }
                if let (Some(read), Some(Ok(target))) = (read.as_object_mut(), referred(&branch)) {
                    read.insert("title".into(), name_of(&target).into());
                    let tag = discriminator.as_ref().and_then(|it| tag_of(it, &target));
                    read.extend(tag.map(|tag| ("tag".to_owned(), tag)));
                }
                branches.push(read);
            }
            if !branches.is_empty() {
                schema.insert(keyword.into(), branches.into());
            }
        }
        Ok(())
    }

    fn read_properties(
        &mut self,
        node: &Node<'s>,
        schema: &mut Object,
        faults: &mut Vec<Refusal>,
    ) -> Result<(), Refusal> {
        let listed = node.field("required")?.map(|it| it.value);
        let mut required: Vec<&str> =
            listed.filter(|it| it.is_array()).map(strings).unwrap_or_default();
        let mut insert = |keyword: &str, key: &str, inner: Value| {
            schema.entry(keyword).or_insert(json!({}))[key] = inner;
        };
        for (name, property) in node.map("properties")? {
            if property.is("required") {
                required.push(name);
            }
            let read = match is_read_only(&property, 4) {
                true => json!({"readOnly": true}),
                false => self.read(&property, faults),
            };
            insert("properties", name, read);
        }
        for (pattern, property) in node.map("patternProperties")? {
            let pattern = self.patterns.read(pattern, &property)?;
            insert("patternProperties", &pattern, self.read(&property, faults));
        }
        for keyword in ["dependencies", "dependentRequired", "dependentSchemas"] {
            for (name, dependent) in node.map(keyword)? {
                match dependent.value.is_array() {
                    true => insert("dependentRequired", name, sorted(strings(dependent.value))),
                    false => insert("dependentSchemas", name, self.read(&dependent, faults)),
                }
            }
        }
        if !required.is_empty() {
            schema.insert("required".into(), sorted(required));
        }
        Ok(())
    }

    fn read_items(
        &mut self,
        node: &Node<'s>,
        schema: &mut Object,
        faults: &mut Vec<Refusal>,
    ) -> Result<(), Refusal> {
        let (mut prefix, mut items) = (node.list("prefixItems")?, node.get("items"));
        // Older drafts spell a tuple as a list of `items`. A list of one is a slip for that one.
        if let Some(listed) = items.take_if(|items| items.value.is_array()) {
            (prefix, items) = (listed.items(), node.get("additionalItems"));
            if prefix.len() == 1 && items.is_none() {
                items = prefix.pop();
            }
        }
        if !prefix.is_empty() {
            schema.insert(
                "prefixItems".into(),
                prefix.iter().map(|it| self.read(it, faults)).collect(),
            );
        }
        schema.extend(items.map(|items| ("items".to_owned(), self.read(&items, faults))));
        Ok(())
    }

    fn refer(&mut self, target: Node<'s>, part: Part) -> Value {
        let index = *self.indices.entry((target.place.clone(), part)).or_insert(self.targets.len());
        if index == self.targets.len() {
            self.targets.push((target, part));
        }
        json!({"$ref": index})
    }
}

fn boolean(accepts: bool) -> Value {
    if accepts { json!({}) } else { false.into() }
}

fn sorted(mut names: Vec<&str>) -> Value {
    names.sort_unstable();
    names.dedup();
    names.into()
}

/// What a schema's `$ref`, `$dynamicRef` or `$recursiveRef` names.
fn referred<'s>(node: &Node<'s>) -> Option<Result<Node<'s>, Refusal>> {
    if let Some(reference) = node.reference().or_else(|| node.value.get("$dynamicRef")?.as_str()) {
        return Some(node.resolve(reference));
    }
    let reference = node.get("$recursiveRef")?;
    let is_root = |it: &Node| it.is("$recursiveAnchor") || is_component(&it.place.keys());
    let root = node.ancestors().find(is_root);
    Some(root.ok_or_else(|| reference.refuse(Code::UnresolvedRef, "`$recursiveRef` leads nowhere")))
}

fn is_read_only(property: &Node, depth: usize) -> bool {
    property.flag("readOnly").unwrap_or_else(|| {
        let members = property.get("allOf").map(|list| list.items()).unwrap_or_default();
        let mut parts = members.into_iter().chain(referred(property).and_then(Result::ok));
        depth > 0 && parts.any(|part| is_read_only(&part, depth - 1))
    })
}

/// Whether `heir` is a branch of `parent`'s union, or is inherited by one.
fn lists_heir(parent: &Node, heir: &Node) -> bool {
    let mut pending: Vec<Node> =
        ["oneOf", "anyOf"].iter().flat_map(|it| parent.list(it)).flatten().collect();
    let mut seen = HashSet::new();
    while let Some(node) = pending.pop() {
        if let Ok(node) = node.follow()
            && seen.insert(node.place.clone())
        {
            pending.extend(node.list("allOf").unwrap_or_default());
        }
    }
    seen.contains(&heir.place)
}

/// The values of the discriminating property that pick `branch`, for `unions` to apply.
fn tag_of(discriminator: &Node, branch: &Node) -> Option<Value> {
    let property = discriminator.text("propertyName").or_else(|| discriminator.scalar())?;
    let name = name_of(branch);
    let picks = |to: &Node| {
        let reference = to.scalar().unwrap_or_default();
        reference == name || to.resolve(&reference).is_ok_and(|it| it.place == branch.place)
    };
    let mapping = discriminator.map("mapping").unwrap_or_default();
    let mapped: Vec<&str> =
        mapping.iter().filter(|(_, to)| picks(to)).map(|(value, _)| *value).collect();
    let is_mapped = !mapped.is_empty();
    let values = if is_mapped { mapped } else { vec![name.as_str()] };
    Some(json!({"property": property, "values": values, "mapped": is_mapped}))
}

fn is_component(keys: &[String]) -> bool {
    match keys {
        [.., list, _] => matches!(list.as_str(), "schemas" | "definitions" | "$defs"),
        [] => true,
        [_] => false,
    }
}

/// A component's own name. Any other schema is named by its title, or else by where it stands.
fn name_of(node: &Node) -> String {
    let keys = node.place.keys();
    match keys.last() {
        None => return node.place.file.file_stem().unwrap_or_default().to_string_lossy().into(),
        Some(name) if keys.len() == 1 || is_component(&keys) => return name.clone(),
        Some(_) => {}
    }
    let parameter = || node.ancestors().take(3).find(|it| it.get("in").is_some())?.text("name");
    if let Some(name) = node.text("title").or_else(parameter) {
        return name.into_owned();
    }
    const STRUCTURE: &str = "paths components schemas definitions properties schema content \
        requestBody responses parameters allOf anyOf oneOf";
    let says_something = |key: &&str| {
        !crate::naming::is_among(STRUCTURE, key)
            && key.parse::<usize>().is_err()
            && !key.starts_with("application/")
    };
    let telling: Vec<&str> = keys.iter().map(String::as_str).filter(says_something).collect();
    telling[telling.len().saturating_sub(2)..].join("_")
}
