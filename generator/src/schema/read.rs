//! Reads a schema's structure: its references, its subschemas and its discriminator.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::dialect::{self, Patterns};
use super::names::{is_component, name_of};
use super::{Applicator, Schema, Tag, Type, strings};
use crate::load::{Dialect, Node};
use crate::refusal::{Code, Place, Refusal};

/// How many references and `allOf` members a property inherits `readOnly` or `writeOnly` through.
const ACCESS_DEPTH: usize = 4;

/// Reads schemas, and numbers each one that they refer to.
#[derive(Default)]
pub struct Reader<'s> {
    patterns: Patterns,
    targets: Vec<(Node<'s>, Part)>,
    indices: HashMap<(Place, Part), usize>,
}

/// A schema that another refers to, as it was read.
#[derive(Clone)]
pub struct Target {
    pub place: Place,
    pub name: String,
    pub schema: Schema,
    pub faults: Vec<Refusal>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Whole,
    /// A parent as its children inherit it: without the union that lists them.
    Base,
}

impl<'s> Reader<'s> {
    /// Returns the schema at `node`. What can't be read is left out, and added to `faults`.
    pub fn read(&mut self, node: &Node<'s>, faults: &mut Vec<Refusal>) -> Schema {
        self.read_part(node, Part::Whole, faults)
    }

    /// Reads every schema that those read so far refer to, directly or not.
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

    fn read_part(&mut self, node: &Node<'s>, part: Part, faults: &mut Vec<Refusal>) -> Schema {
        let mut schema = Schema::default();
        match node.value {
            Value::Bool(false) => return Schema::never(),
            Value::Bool(true) | Value::Null => {}
            Value::Array(items) if items.is_empty() => {}
            Value::Object(_) => {
                schema.annotations = dialect::read_annotations(node);
                if let Err(fault) = self.read_constraints(node, part, &mut schema, faults) {
                    faults.push(fault);
                }
            }
            _ => faults.push(node.refuse(Code::InvalidSpec, "a schema should be a mapping")),
        }
        let says_nullable = |node: &Node| node.is("nullable") || node.is("x-nullable");
        let only_adds_null = |member: &Node| {
            says_nullable(member) && member.get("type").is_none() && member.reference().is_none()
        };
        if says_nullable(node) || members(node).iter().any(only_adds_null) {
            return schema.or_null();
        }
        schema
    }

    fn read_constraints(
        &mut self,
        node: &Node<'s>,
        part: Part,
        schema: &mut Schema,
        faults: &mut Vec<Refusal>,
    ) -> Result<(), Refusal> {
        if let Some(target) = referred(node) {
            schema.push_all_of(self.refer(target?, Part::Whole));
            // Before 3.1 a reference overrides all that stands beside it.
            if node.spec.dialect < Dialect::OpenApi31 {
                return Ok(());
            }
        }
        for member in node.list("allOf")? {
            schema.push_all_of(match referred(&member) {
                Some(Ok(parent)) if lists_child(&parent, node) => self.refer(parent, Part::Base),
                _ => self.read(&member, faults),
            });
        }
        if part == Part::Whole {
            schema.any_of = self.read_branches(node, "anyOf", faults)?;
            schema.one_of = self.read_branches(node, "oneOf", faults)?;
        }
        self.read_properties(node, schema, faults)?;
        self.read_items(node, schema, faults)?;
        schema.additional_properties =
            self.read_keyword(node, "additionalProperties", faults).map(Box::new);
        for applicator in Applicator::ALL {
            if let Some(subschema) = self.read_keyword(node, applicator.keyword(), faults) {
                schema.applicators.insert(applicator, subschema);
            }
        }
        dialect::read_assertions(node, &mut self.patterns, schema)
    }

    /// Reads the subschema under `keyword`, which may be a boolean in quotes.
    fn read_keyword(
        &mut self,
        node: &Node<'s>,
        keyword: &str,
        faults: &mut Vec<Refusal>,
    ) -> Option<Schema> {
        match node.flag(keyword) {
            Some(true) => Some(Schema::default()),
            Some(false) => Some(Schema::never()),
            None => Some(self.read(&node.get(keyword)?, faults)),
        }
    }

    fn read_branches(
        &mut self,
        node: &Node<'s>,
        keyword: &str,
        faults: &mut Vec<Refusal>,
    ) -> Result<Vec<Schema>, Refusal> {
        let mut branches = Vec::new();
        for branch in node.list(keyword)? {
            let mut schema = self.read(&branch, faults);
            // This is how 3.0, which has no type for null, spells that branch.
            if branch.is("nullable") && schema.accepts_anything() {
                schema.types = Type::Null.into();
            }
            if let Some(Ok(target)) = referred(&branch) {
                schema.annotations.title = Some(name_of(&target));
                schema.tag = tag_of(node, &target).map(Box::new);
            }
            branches.push(schema);
        }
        Ok(branches)
    }

    fn read_properties(
        &mut self,
        node: &Node<'s>,
        schema: &mut Schema,
        faults: &mut Vec<Refusal>,
    ) -> Result<(), Refusal> {
        let names = |list: &Node| strings(list.value).into_iter().map(str::to_owned).collect();
        if let Some(required) = node.field("required")?.filter(|list| list.value.is_array()) {
            schema.required = names(&required);
        }
        for (name, property) in node.map("properties")? {
            if property.is("required") {
                schema.required.insert(name.to_owned());
            }
            let read_only = inherits_flag(&property, "readOnly", ACCESS_DEPTH);
            // Only replies have a read-only property, and a fault in a reply stops nothing.
            let faults = if read_only { &mut Vec::new() } else { &mut *faults };
            let mut read = self.read(&property, faults);
            if !read.is_false {
                read.annotations.read_only = read_only;
                read.annotations.write_only = inherits_flag(&property, "writeOnly", ACCESS_DEPTH);
            }
            schema.properties.insert(name.to_owned(), read);
        }
        for (pattern, property) in node.map("patternProperties")? {
            let pattern = self.patterns.read(pattern, &property)?;
            schema.pattern_properties.insert(pattern, self.read(&property, faults));
        }
        for keyword in ["dependencies", "dependentRequired", "dependentSchemas"] {
            for (name, dependent) in node.map(keyword)? {
                if dependent.value.is_array() {
                    schema.dependent_required.insert(name.to_owned(), names(&dependent));
                } else {
                    schema.dependent_schemas.insert(name.to_owned(), self.read(&dependent, faults));
                }
            }
        }
        Ok(())
    }

    fn read_items(
        &mut self,
        node: &Node<'s>,
        schema: &mut Schema,
        faults: &mut Vec<Refusal>,
    ) -> Result<(), Refusal> {
        let mut prefix = node.list("prefixItems")?;
        let mut items = node.get("items");
        // Older drafts spell a tuple as a list of `items`. A list of one is meant as that one.
        if let Some(listed) = items.take_if(|items| items.value.is_array()) {
            prefix = listed.items();
            items = node.get("additionalItems");
            if prefix.len() == 1 && items.is_none() {
                items = prefix.pop();
            }
        }
        schema.prefix_items = prefix.iter().map(|item| self.read(item, faults)).collect();
        schema.items = items.map(|items| Box::new(self.read(&items, faults)));
        Ok(())
    }

    fn refer(&mut self, target: Node<'s>, part: Part) -> Schema {
        let index = *self.indices.entry((target.place.clone(), part)).or_insert(self.targets.len());
        if index == self.targets.len() {
            self.targets.push((target, part));
        }
        Schema { reference: Some(index), ..Schema::default() }
    }
}

fn members<'s>(node: &Node<'s>) -> Vec<Node<'s>> {
    node.get("allOf").map(|list| list.items()).unwrap_or_default()
}

/// Resolves a schema's `$ref`, `$dynamicRef` or `$recursiveRef`.
fn referred<'s>(node: &Node<'s>) -> Option<Result<Node<'s>, Refusal>> {
    if let Some(reference) = node.reference().or_else(|| node.value.get("$dynamicRef")?.as_str()) {
        return Some(node.resolve(reference));
    }
    let reference = node.get("$recursiveRef")?;
    let is_root = |outer: &Node| outer.is("$recursiveAnchor") || is_component(&outer.place.keys());
    let root = node.ancestors().find(is_root);
    Some(root.ok_or_else(|| reference.refuse(Code::UnresolvedRef, "`$recursiveRef` leads nowhere")))
}

/// Returns whether `node` sets `flag`, itself or through `$ref` and `allOf`.
fn inherits_flag(node: &Node, flag: &str, depth: usize) -> bool {
    node.flag(flag).unwrap_or_else(|| {
        let mut parts = members(node).into_iter().chain(referred(node).and_then(Result::ok));
        depth > 0 && parts.any(|part| inherits_flag(&part, flag, depth - 1))
    })
}

/// Returns whether `child` is a branch of `parent`'s union, or is inherited by one.
fn lists_child(parent: &Node, child: &Node) -> bool {
    let mut pending: Vec<Node> =
        ["oneOf", "anyOf"].iter().flat_map(|keyword| parent.list(keyword)).flatten().collect();
    let mut seen = HashSet::new();
    while let Some(node) = pending.pop() {
        if let Ok(node) = node.follow()
            && seen.insert(node.place.clone())
        {
            pending.extend(node.list("allOf").unwrap_or_default());
        }
    }
    seen.contains(&child.place)
}

/// Returns the values of `union`'s discriminator that select `branch`.
fn tag_of(union: &Node, branch: &Node) -> Option<Tag> {
    let discriminator = union.get("discriminator")?;
    let property = discriminator.text("propertyName").or_else(|| discriminator.scalar())?;
    let name = name_of(branch);
    let is_branch = |to: &Node| {
        let reference = to.scalar().unwrap_or_default();
        reference == name || to.resolve(&reference).is_ok_and(|target| target.place == branch.place)
    };
    let mapping = discriminator.map("mapping").unwrap_or_default();
    let mapped = mapping.iter().filter(|(_, to)| is_branch(to));
    let mapped = Vec::from_iter(mapped.map(|(value, _)| (*value).to_owned()));
    let is_mapped = !mapped.is_empty();
    let values = if is_mapped { mapped } else { vec![name] };
    Some(Tag { property: property.into_owned(), values, is_mapped })
}
