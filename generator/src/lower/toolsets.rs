//! Maps tags to toolsets, and refuses a tag that nobody has decided about.

use std::collections::{BTreeMap, BTreeSet};

use super::operations::{Operation, path_tag};
use crate::config::{ConfigFile, Decision};
use crate::model::ToolModel;
use crate::refusal::{Code, Refusal};
use crate::{naming, prose};

pub struct Toolsets<'a> {
    config: &'a ConfigFile,
    by_tag: BTreeMap<&'a str, Vec<&'a str>>,
    /// What the spec says of each tag.
    descriptions: BTreeMap<String, String>,
}

impl<'a> Toolsets<'a> {
    pub fn new(
        operations: &[Operation],
        config: &'a ConfigFile,
        refusals: &mut Vec<Refusal>,
    ) -> Self {
        let in_use: BTreeSet<String> =
            operations.iter().flat_map(|operation| deciding_tags(operation, config)).collect();
        let in_use = |tag: &String| {
            in_use.contains(tag) || operations.iter().any(|operation| operation.tags.contains(tag))
        };
        let unused = |tag: &str| format!("no operation has the tag `{tag}`");
        let mut by_tag: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (name, toolset) in &config.toolsets {
            if !naming::is_plain(name) {
                let why =
                    format!("`{name}` can't name a toolset: use letters, digits, `_` and `-`");
                refusals.push(config.refuse(["toolsets", name], why));
            }
            if !toolset.tags.iter().any(in_use) {
                let why = toolset
                    .tags
                    .first()
                    .map_or(format!("the toolset `{name}` has no tags"), |tag| unused(tag));
                refusals.push(config.stale(&["toolsets", name], why));
                continue;
            }
            for tag in &toolset.tags {
                by_tag.entry(tag).or_default().push(name);
                refusals.extend(
                    (!in_use(tag))
                        .then(|| config.stale(&["toolsets", name, "tags", tag], unused(tag))),
                );
            }
        }
        let stale = config.ignored_tags.iter().filter(|tag| !in_use(tag));
        refusals.extend(stale.map(|tag| config.stale(&["ignored_tags", tag], unused(tag))));

        let declared =
            operations.first().and_then(|operation| operation.node.spec.root().list("tags").ok());
        let describe = |tag: &crate::load::Node| {
            let text = tag.text("summary").or_else(|| tag.text("description"))?;
            Some((tag.text("name")?.into_owned(), prose::description(&text, true)?))
        };
        Self {
            config,
            by_tag,
            descriptions: declared.iter().flatten().filter_map(describe).collect(),
        }
    }

    /// The toolsets of a selected operation. Its code goes into the first.
    pub fn of(&self, operation: &Operation, refusals: &mut Vec<Refusal>) -> Vec<String> {
        let mut toolsets: Vec<String> = Vec::new();
        for tag in deciding_tags(operation, self.config) {
            for toolset in self.by_tag.get(tag.as_str()).into_iter().flatten() {
                if !toolsets.iter().any(|other| other == toolset) {
                    toolsets.push((*toolset).to_owned());
                }
            }
            if !self.by_tag.contains_key(tag.as_str()) {
                let at = operation.node.get("tags").unwrap_or(operation.node.clone());
                let decision = Decision::append(["toolsets", &name_for(&tag), "tags"], &tag);
                let refusal =
                    at.refuse(Code::UnknownTag, format!("the tag `{tag}` belongs to no toolset"));
                let help = "list it under `ignored_tags` or `exclude.tags`, or map it to a toolset";
                refusals
                    .push(refusal.once().operation(&operation.id).help(help).settled_by(decision));
            }
        }
        toolsets
    }

    /// The description of each toolset that has a tool.
    pub fn used_by(&self, tools: &[ToolModel]) -> BTreeMap<String, String> {
        let used: BTreeSet<&String> =
            tools.iter().flat_map(|tool| &tool.definition.toolsets).collect();
        let describe = |name: &String| {
            let toolset = &self.config.toolsets[name];
            let of_only_tag = <&[_; 1]>::try_from(&toolset.tags[..])
                .ok()
                .and_then(|[tag]| self.descriptions.get(tag));
            (
                name.clone(),
                toolset.description.as_ref().or(of_only_tag).cloned().unwrap_or_default(),
            )
        };
        used.into_iter().map(describe).collect()
    }
}

/// An operation whose tags are all ignored counts as one without tags.
fn deciding_tags(operation: &Operation, config: &ConfigFile) -> Vec<String> {
    let mut tags = operation.tags.clone();
    tags.retain(|tag| !config.ignored_tags.contains(tag));
    if tags.is_empty() { vec![path_tag(&operation.id.path)] } else { tags }
}

/// The toolset that `init` and `--fix` give a tag.
pub fn name_for(tag: &str) -> String {
    let name = naming::snake(tag);
    if name.is_empty() { "other".to_owned() } else { name }
}
