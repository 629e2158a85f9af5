//! Changes to the layout of an XML body. Properties that come or go show in the input schema.

use std::collections::{HashSet, VecDeque};

use toolmill_runtime::request::xml::{Node, XmlLayout};

use super::Class::Breaking;
use super::{Log, side_by_side};
use crate::words::code;

pub fn compare(old: &XmlLayout, new: &XmlLayout, log: &mut Log) {
    for (prefix, before, after) in side_by_side(&old.prefixes, &new.prefixes) {
        if before.is_some() && after.is_some() {
            log.value(Breaking, &format!("the XML namespace of {}", code(prefix)), before, after);
        }
    }
    let undeclared = Node::default();
    // Breadth first, so that a recursive content is met by its shortest path.
    let mut pending = VecDeque::from([("body".to_owned(), &old.root, &new.root)]);
    let mut seen = HashSet::new();
    while let Some((path, before, after)) = pending.pop_front() {
        let subject = format!("the XML node of {}", code(&path));
        log.value(Breaking, &subject, before.to_string(), after.to_string());
        if !seen.insert((&before.content, &after.content)) {
            continue;
        }
        let before = old.content_of(before);
        let after = new.content_of(after);
        let kept = before.properties.iter().filter_map(|node| {
            let index =
                after.properties.iter().position(|other| other.property == node.property)?;
            Some((node, index))
        });
        let kept = Vec::from_iter(kept);
        if !kept.is_sorted_by_key(|(_, index)| index) {
            log.note(Breaking, format!("the XML nodes in {} come in another order", code(&path)));
        }
        for (node, index) in kept {
            pending.push_back((
                format!("{path}.{}", node.property),
                node,
                &after.properties[index],
            ));
        }
        for (index, (was, is)) in before.prefix_items.iter().zip(&after.prefix_items).enumerate() {
            pending.push_back((format!("{path}[{index}]"), was, is));
        }
        for (step, was, is) in
            [("[]", &before.items, &after.items), (".*", &before.others, &after.others)]
        {
            let [was, is] = [was, is].map(|node| node.as_ref().unwrap_or(&undeclared));
            pending.push_back((format!("{path}{step}"), was, is));
        }
    }
}
