//! Paths in the config that no reply has.
//!
//! `--fix` never retires such an entry: the field may have been renamed, and would then be shown.

use std::collections::{BTreeSet, HashSet};

use toolmill_runtime::catalogue::shape::{Lookup, Shape, View};
use toolmill_runtime::path::{Path, PathSet, Step};

use crate::config::ConfigFile;
use crate::load::{Node, Spec};
use crate::model::{Model, ToolModel};
use crate::refusal::Refusal;

/// How many fields a hint names.
const NAMED: usize = 12;

/// Refuses each `redact`, `secrets` and `envelope` path that the spec's replies lack.
pub fn check(api: &Model, spec: &Spec, config: &ConfigFile, refusals: &mut Vec<Refusal>) {
    let replies = &api.catalogue.replies;
    let mut check = |keys: &[&str], path: &Path, tools: &[&ToolModel]| {
        let paths = match keys {
            ["replies", "envelope", ..] => vec![path.clone()],
            _ => replies.in_and_around_envelope([path].into_iter()),
        };
        if is_missing(&paths, tools, api)
            && !tools.iter().any(|tool| is_in_errors(&paths, tool, spec))
        {
            let whose = match tools {
                [tool] => format!("the reply of `{}` has no", tool.id.key),
                _ => "no reply has".to_owned(),
            };
            let refusal = config.refuse(keys.iter().copied(), format!("{whose} `{path}`"));
            refusals.push(refusal.help(hint(&paths, tools, api)));
        }
    };
    let all_tools = Vec::from_iter(&api.tools);
    for (list, paths) in [("redact", &replies.redact), ("secrets", &config.replies.secrets)] {
        for path in paths {
            check(&["replies", list, path.as_str()], path, &all_tools);
        }
    }
    if let Some(envelope) = &replies.envelope {
        check(&["replies", "envelope", "success"], &envelope.success, &all_tools);
        if let Some(data) = &envelope.data {
            check(&["replies", "envelope", "data"], data, &all_tools);
        }
    }
    for (key, entry) in &config.tools {
        let tools = Vec::from_iter(api.tools.iter().filter(|tool| tool.entries.contains(key)));
        for (list, paths) in [("redact", &entry.redact), ("secrets", &entry.secrets)] {
            for path in paths {
                check(&["tools", key, list, path.as_str()], path, &tools);
            }
        }
    }
}

/// Returns whether the spec describes most replies of `tools`, and none may have one of `paths`.
fn is_missing(paths: &[Path], tools: &[&ToolModel], api: &Model) -> bool {
    let shapes = Vec::from_iter(tools.iter().filter_map(|tool| described_shape(tool, api)));
    let may_return_json = |tool: &&&ToolModel| match tool.definition.reply.media_types.as_slice() {
        [] => tool.id.method == "GET",
        media_types => media_types.iter().any(|media_type| media_type.contains("json")),
    };
    let lacks = |shape: &&Shape| {
        paths.iter().all(|path| shape.lookup(path, &api.shapes) == Lookup::Missing)
    };
    2 * shapes.len() > tools.iter().filter(may_return_json).count() && shapes.iter().all(lacks)
}

/// Returns the shape of a tool's reply, if it declares any field.
fn described_shape<'a>(tool: &'a ToolModel, api: &Model) -> Option<&'a Shape> {
    let shape = tool.definition.reply.shape.as_ref()?.get();
    shape.field_names(&api.shapes).next().map(|_| shape)
}

/// Returns whether a failed call's reply declares one of `paths`. The catalogue has no such shapes.
fn is_in_errors(paths: &[Path], tool: &ToolModel, spec: &Spec) -> bool {
    let item = spec.root().find(&["paths", &tool.id.path]).and_then(|item| item.follow().ok());
    let operation = item.and_then(|item| item.get(&tool.id.method.to_lowercase()));
    let responses =
        operation.and_then(|operation| operation.map("responses").ok()).unwrap_or_default();
    let failures = responses.into_iter().filter(|(status, _)| !status.starts_with('2'));
    let mut pending = Vec::from_iter(failures.map(|(_, node)| (node, PathSet::new(paths))));
    let mut seen = HashSet::new();
    while let Some((node, set)) = pending.pop() {
        if set.is_match() {
            return true;
        }
        let Ok(node) = node.follow() else { continue };
        if set.is_empty() || !seen.insert((node.place.clone(), set.clone())) {
            continue;
        }
        let entries = |key| node.map(key).unwrap_or_default();
        pending
            .extend(entries("properties").into_iter().map(|(key, field)| (field, set.enter(key))));
        let branches =
            ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|key| node.list(key)).flatten();
        let inner = ["schema", "items"].into_iter().filter_map(|key| node.get(key));
        let media = entries("content").into_iter().map(|(_, media)| media);
        pending.extend(branches.chain(inner).chain(media).map(|inner: Node| (inner, set.clone())));
    }
    false
}

/// Names the nearest field where a path goes furthest, or else the fields that are there.
fn hint(paths: &[Path], tools: &[&ToolModel], api: &Model) -> String {
    const OTHERWISE: &str = "If the API sends a field that the spec lacks, add it with an overlay";
    let shapes = Vec::from_iter(tools.iter().filter_map(|tool| described_shape(tool, api)));
    let splits =
        paths.iter().flat_map(|path| (0..path.steps().len()).map(|at| path.steps().split_at(at)));
    let dead_ends = splits.filter_map(|(before, rest)| {
        let [Step::Key(key), after @ ..] = rest else { return None };
        let fields =
            BTreeSet::from_iter(shapes.iter().flat_map(|shape| fields_at(shape, before, api)));
        (!fields.is_empty() && !fields.contains(key)).then_some((before, key, after, fields))
    });
    let Some((before, key, after, fields)) = dead_ends.max_by_key(|(before, ..)| before.len())
    else {
        return format!("correct it or take it out. {OTHERWISE}");
    };
    let mut fields = Vec::from_iter(fields);
    fields.sort_by_cached_key(|field| {
        strsim::osa_distance(&key.to_lowercase(), &field.to_lowercase())
    });
    let nearest = Path::from_steps([before, &[Step::Key(fields[0].clone())], after].concat());
    let others = Vec::from_iter(fields[1..].iter().take(NAMED).map(|field| format!("`{field}`")));
    match others.as_slice() {
        [] => format!("did you mean `{nearest}`? {OTHERWISE}"),
        _ => {
            format!("the nearest is `{nearest}`; beside it are {}. {OTHERWISE}", others.join(", "))
        }
    }
}

/// Returns the names of the fields that a key after `steps` could match.
fn fields_at(shape: &Shape, steps: &[Step], api: &Model) -> Vec<String> {
    if steps.contains(&Step::AnyDepth) {
        return shape.field_names(&api.shapes).map(str::to_owned).collect();
    }
    let path = Path::from_steps(steps.iter().cloned());
    let Some(inner) = shape.at(&path, &api.shapes) else { return Vec::new() };
    let view = View::of(&[&inner], &api.shapes);
    let items = View::of(&view.items, &api.shapes);
    view.fields().into_keys().chain(items.fields().into_keys()).map(str::to_owned).collect()
}
