//! Finds a spec's operations.

use std::collections::{BTreeMap, HashMap};

use crate::config::{ConfigFile, Decision};
use crate::load::{Node, Spec};
use crate::model::OperationId;
use crate::refusal::{Code, Collect, Refusal};

const METHODS: [&str; 9] =
    ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

pub struct Operation<'s> {
    pub id: OperationId,
    pub operation_id: Option<String>,
    pub node: Node<'s>,
    /// The Path Item that holds it.
    pub item: Node<'s>,
    /// Never empty: an operation without tags counts as tagged by its path.
    pub tags: Vec<String>,
    /// Why the operation can't be read, if it can't.
    pub fault: Option<Refusal>,
}

impl<'s> Operation<'s> {
    /// The operation's own `key`, or else the whole API's.
    pub fn inherited(&self, key: &str) -> Option<Node<'s>> {
        self.node.find(&[key]).or_else(|| self.node.spec.root().find(&[key]))
    }
}

/// Every operation, in the order of their paths.
pub fn all<'s>(
    spec: &'s Spec,
    config: &ConfigFile,
    refusals: &mut Vec<Refusal>,
) -> Vec<Operation<'s>> {
    let mut operations = Vec::new();
    let mut paths = |key| spec.root().map(key).collect_into(refusals).unwrap_or_default();
    let paths = [paths("paths"), paths("x-ms-paths")].concat();
    for (path, written) in paths.into_iter().filter(|(path, _)| !path.starts_with("x-")) {
        match written.clone().follow() {
            Ok(item) => {
                // Operations may stand beside a Path Item's `$ref`, and then override its own.
                let found = BTreeMap::from_iter([methods(&item), methods(&written)].concat());
                operations.extend(
                    found.into_iter().map(|(method, node)| read(method, path, node, &item)),
                );
            }
            Err(_) if super::select::excludes_path(config, path) => {}
            Err(refusal) => {
                let glob = globset::escape(path);
                refusals.push(
                    refusal
                        .operation(path)
                        .settled_by(Decision::append(["exclude", "paths"], glob)),
                );
            }
        }
    }
    let mut uses: HashMap<String, usize> = HashMap::new();
    for operation_id in operations.iter().filter_map(|operation| operation.operation_id.clone()) {
        *uses.entry(operation_id).or_default() += 1;
    }
    for operation in &mut operations {
        let unique = operation.operation_id.clone().filter(|operation_id| uses[operation_id] == 1);
        let route = operation.id.route();
        operation.id.key = unique.filter(|_| !config.tools.contains_key(&route)).unwrap_or(route);
    }
    operations
}

fn methods<'s>(item: &Node<'s>) -> Vec<(String, Node<'s>)> {
    let usual =
        METHODS.iter().filter_map(|method| Some((method.to_uppercase(), item.get(method)?)));
    let others = item.map("additionalOperations").unwrap_or_default();
    usual.chain(others.into_iter().map(|(method, node)| (method.to_owned(), node))).collect()
}

fn read<'s>(method: String, path: &str, written: Node<'s>, item: &Node<'s>) -> Operation<'s> {
    let (node, fault) = match written.clone().follow() {
        Ok(node) if node.value.is_object() && crate::naming::is_plain(&method) => (node, None),
        Ok(node) => (
            written,
            Some(node.refuse(Code::InvalidSpec, format!("`{method}` is not an operation"))),
        ),
        Err(refusal) => (written, Some(refusal)),
    };
    let listed = node
        .find(&["tags"])
        .map(|tags| if tags.value.is_array() { tags.items() } else { vec![tags] });
    let mut tags: Vec<String> =
        listed.iter().flatten().filter_map(Node::scalar).map(Into::into).collect();
    tags.retain(|tag| !tag.trim().is_empty());
    if tags.is_empty() {
        tags.push(path_tag(path));
    }
    Operation {
        id: OperationId { method, path: path.to_owned(), key: String::new() },
        operation_id: node.text("operationId").map(Into::into),
        node,
        item: item.clone(),
        tags,
        fault,
    }
}

/// A path's segments, without its query or fragment.
pub fn segments(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    let path = path.split(['?', '#']).next().unwrap_or_default();
    path.split('/').filter(|segment| !segment.is_empty())
}

/// The first segment that is no version, no parameter and not `api`.
pub fn path_tag(path: &str) -> String {
    let is_telling = |segment: &&str| {
        !segment.starts_with('{') && !segment.eq_ignore_ascii_case("api") && !is_version(segment)
    };
    segments(path).find(is_telling).unwrap_or("root").to_owned()
}

/// `v1`, `v2beta1`, `1.0` or `2010-04-01`.
pub fn is_version(segment: &str) -> bool {
    match segment.strip_prefix(['v', 'V']) {
        Some(number) => number.starts_with(|c: char| c.is_ascii_digit()),
        None => segment.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | '-' | '_')),
    }
}
