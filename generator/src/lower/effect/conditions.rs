//! The arguments that make one call destructive, such as `force: true` or `operation: "delete"`.

use std::collections::BTreeMap;

use serde_json::Value;
use toolmill_runtime::catalogue::{Condition, Definition, Effect};
use toolmill_runtime::path::Path;

use super::inputs::{Input, Scope, SharedInputs, choices};
use super::verbs::DESTROYS;
use crate::lower::phrase::Phrase;
use crate::lower::select::Selected;
use crate::lower::usage::Usage;
use crate::schema::NamedSchema;

/// Returns the inputs of the shared schemas, with those marked that may be destructive in some tool.
pub fn shared_inputs(schemas: &[NamedSchema]) -> SharedInputs<'_> {
    SharedInputs::new(schemas, |input| destructive_values(input, true).is_some())
}

/// Returns the tool's conditions: those of the config, and if `searches`, those of its arguments.
pub fn of(
    tool: &Definition,
    searches: bool,
    selected: &Selected,
    shared: &SharedInputs,
    usage: &mut Usage,
) -> Vec<Condition> {
    let is_configured = selected
        .entries
        .iter()
        .any(|(_, entry)| !entry.destructive_when.is_empty() || !entry.not_destructive.is_empty());
    if !searches && !is_configured {
        return Vec::new();
    }
    let inputs = shared.of_tool(tool, if is_configured { Scope::All } else { Scope::Marked });
    let is_about_account = Phrase::of_name(&tool.name).ends_with(&["account"]);
    let mut found: BTreeMap<Path, Vec<Value>> = BTreeMap::new();
    for input in inputs.iter().filter(|_| searches) {
        if let Some(values) = destructive_values(input, is_about_account)
            && !is_in_setting(&input.path)
        {
            add(&mut found, &input.path, values);
        }
    }
    for (key, entry) in &selected.entries {
        for path in &entry.not_destructive {
            let is_used = found.remove(path).is_some();
            let keys = ["tools", key, "not_destructive", path.as_str()];
            usage.record(&keys, is_used, "is no argument that makes a call destructive");
        }
    }
    for (key, entry) in &selected.entries {
        for (path, values) in &entry.destructive_when {
            let values = values.as_array().cloned().unwrap_or_else(|| vec![values.clone()]);
            let is_used = can_hold(&inputs, path, &values);
            let keys = ["tools", key, "destructive_when", path.as_str()];
            usage.record(&keys, is_used, "is no argument that takes these values");
            if is_used {
                add(&mut found, path, values);
            }
        }
    }
    let conditions = found.into_iter().map(|(argument, values)| Condition { argument, values });
    conditions.filter(|_| tool.effect != Effect::Destroy).collect()
}

/// Adds `values` to those at `path`. An empty list stands for any value, and so takes in the rest.
fn add(found: &mut BTreeMap<Path, Vec<Value>>, path: &Path, mut values: Vec<Value>) {
    if let Some(earlier) = found.remove(path) {
        if earlier.is_empty() || values.is_empty() {
            values.clear();
        } else {
            values.extend(earlier);
        }
    }
    values.sort_by_cached_key(Value::to_string);
    values.dedup();
    found.insert(path.clone(), values);
}

/// Returns the values of `input` that destroy something, or an empty list if any value does.
fn destructive_values(input: &Input, is_about_account: bool) -> Option<Vec<Value>> {
    let name = Phrase::of_name(input.name);
    let has_type = |wanted: &str| match &input.schema["type"] {
        Value::Array(types) => types.iter().any(|name| name == wanted),
        name => name == wanted,
    };
    if let Some(choices) = choices(input.schema).filter(|_| !has_type("boolean")) {
        let destroys = |choice: &&Value| {
            let choice = Phrase::of_name(choice.as_str().unwrap_or_default());
            is_destructive_choice(&name, &choice, is_about_account)
        };
        let values = Vec::from_iter(choices.iter().filter(destroys).cloned());
        (!values.is_empty()).then_some(values)
    } else if has_type("boolean") {
        is_destructive_flag(&name).then(Vec::new)
    } else {
        // A branch of a union that its key selects, or a list of things to delete.
        let is_container = has_type("object") || has_type("array");
        let deletes = name.starts_with(&["delete", "remove", "purge", "destroy"])
            || name.ends_with(&["to delete", "to remove"]);
        (is_container && deletes).then(Vec::new)
    }
}

fn is_destructive_flag(name: &Phrase) -> bool {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "allow data loss", "allow overwrite", "cascade", "clear", "confirm", "deleted",
        "force * delete", "force * overwrite", "force * replace", "force push", "force update",
        "force", "hard delete", "in trash", "permanent", "permanently", "replace all",
        "replace existing", "replace", "reset", "trashed",
    ];
    #[rustfmt::skip]
    const OPENINGS: &[&str] = &[
        "delete", "destroy", "drop", "erase", "overwrite", "prune", "purge", "regenerate", "remove",
        "revoke", "rotate * key", "rotate * secret", "truncate", "wipe",
    ];
    name.is(NAMES) || name.starts_with(OPENINGS)
}

/// Whether the value is a standing policy, as `delete_on_merge` and `permissions.delete` are.
fn is_in_setting(path: &Path) -> bool {
    #[rustfmt::skip]
    const WORDS: &[&str] = &[
        "allowed", "config", "configuration", "enabled", "header", "on", "permission", "policy",
        "protection", "retention", "rule", "setting", "when",
    ];
    path.keys().any(|key| Phrase::of_name(key).contains(WORDS))
}

fn is_destructive_choice(name: &Phrase, choice: &Phrase, is_about_account: bool) -> bool {
    const ACTIONS: &[&str] = &["action", "command", "mode", "op", "operation", "verb"];
    const KINDS: &[&str] = &["kind", "method", "type", "action type", "operation type"];
    const STATES: &[&str] = &["state", "status"];
    const FINAL_STATES: &[&str] =
        &["canceled", "cancelled", "deleted", "destroyed", "revoked", "terminated", "voided"];
    /// What a filter does to traffic or a patch to a field, and the names of events.
    const HARMLESS: &[&str] = &["drop", "reject", "replace", "clear", "empty", "reset", "clean"];
    let is_action = name.ends_with(ACTIONS) || name.is(KINDS);
    let destroys = choice.starts_with(DESTROYS) || choice.is(&["restore", "password reset"]);
    let is_harmless = choice.starts_with(HARMLESS) && !name.ends_with(&["mode"]);
    let ends = choice.is(FINAL_STATES) || (is_about_account && choice.is(&["closed"]));
    (is_action && destroys && !is_harmless) || (name.is(STATES) && ends)
}

/// Whether `path` leads to an input that may take each of `values`.
fn can_hold(inputs: &[Input], path: &Path, values: &[Value]) -> bool {
    let keys = Vec::from_iter(path.keys());
    let is_at_path = |input: &&Input| {
        let own = Vec::from_iter(input.path.keys());
        keys.last() == Some(&input.name) && (path.matches(&own) || input.path.matches(&keys))
    };
    let is_free_form = |input: &Input| {
        let lists_nothing = ["properties", "items", "anyOf", "oneOf", "allOf", "$ref"]
            .iter()
            .all(|keyword| input.schema.get(keyword).is_none());
        let may_be_object = input.schema.get("type").is_none_or(|name| name == "object");
        lists_nothing && may_be_object && input.path.matches(&keys)
    };
    let at_path = Vec::from_iter(inputs.iter().filter(is_at_path));
    let lists = Vec::from_iter(at_path.iter().filter_map(|input| choices(input.schema)));
    let is_allowed = |value| lists.is_empty() || lists.iter().any(|list| list.contains(value));
    (!at_path.is_empty() && values.iter().all(is_allowed)) || inputs.iter().any(is_free_form)
}
