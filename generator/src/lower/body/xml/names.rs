//! Checks the names in an XML body, and sees that each prefix has a namespace.

use std::collections::{BTreeMap, BTreeSet};

use toolmill_runtime::request::xml::{self, NodeKind};

use super::unsendable;
use crate::refusal::{Place, Refusal};

#[derive(Default)]
pub struct Names {
    /// For each prefix, the first namespace that the spec gives it.
    bound: BTreeMap<String, String>,
    /// The prefixes that an `xmlns:` property lets the caller declare.
    declared_by_caller: BTreeSet<String>,
    /// The prefixes that stand without a namespace, and the first place of each.
    bare: BTreeMap<String, Place>,
}

impl Names {
    /// Splits a qualified name, and gives a prefix to an attribute that needs one.
    pub fn settle(&mut self, node: &mut xml::Node, place: &Place) -> Result<(), Refusal> {
        if !matches!(node.kind, NodeKind::Element | NodeKind::Attribute) {
            node.name = None;
            node.prefix = None;
            node.namespace = None;
            return Ok(());
        }
        let mut name = node.name.take().unwrap_or_else(|| node.property.clone());
        if let Some((prefix, local)) = name.split_once(':') {
            node.prefix = Some(prefix.to_owned());
            name = local.to_owned();
        }
        let mut names = node.prefix.iter().chain(Some(&name).filter(|name| !name.is_empty()));
        if let Some(invalid) = names.find(|name| !xml::is_name(name)) {
            let refusal = unsendable(place, &format!("`{invalid}` is no XML name"));
            return Err(
                refusal.help("give it an `xml.name` with an overlay, or leave the operation out")
            );
        }
        if node
            .namespace
            .as_ref()
            .is_some_and(|namespace| !namespace.chars().all(xml::is_character))
        {
            return Err(unsendable(place, "a namespace holds a control character"));
        }
        // The default namespace doesn't apply to attributes.
        if let (NodeKind::Attribute, None, Some(namespace)) =
            (node.kind, &node.prefix, &node.namespace)
        {
            node.prefix = Some(format!("ns{}", crate::naming::tag(namespace)));
        }
        match (node.prefix.as_deref(), &node.namespace) {
            (None | Some("xml"), _) => {}
            (Some("xmlns"), _) => drop(self.declared_by_caller.insert(name.clone())),
            (Some(prefix), Some(namespace)) => {
                self.bound.entry(prefix.to_owned()).or_insert_with(|| namespace.clone());
            }
            (Some(prefix), None) => {
                self.bare.entry(prefix.to_owned()).or_insert_with(|| place.clone());
            }
        }
        node.name = (name != node.property).then_some(name);
        Ok(())
    }

    /// Returns the namespaces that the root must declare.
    pub fn finish(mut self) -> Result<BTreeMap<String, String>, Refusal> {
        self.bound.entry("xsi".to_owned()).or_insert_with(|| xml::SCHEMA_INSTANCE.to_owned());
        let mut prefixes = BTreeMap::new();
        for (prefix, place) in self.bare {
            if let Some(namespace) = self.bound.remove(&prefix) {
                prefixes.insert(prefix, namespace);
            } else if !self.declared_by_caller.contains(&prefix) {
                let refusal =
                    unsendable(&place, &format!("the prefix `{prefix}` has no namespace"));
                return Err(refusal.help(
                    "give it an `xml.namespace` with an overlay, or leave the operation out",
                ));
            }
        }
        Ok(prefixes)
    }
}
