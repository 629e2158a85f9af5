//! Changes to one tool: what it may do, the request that it sends, and what a model reads.

use serde_json::Value;
use toolmill_runtime::catalogue::{Annotations, Condition, Definition, Effect, EnvDefault};

use super::Class::{Additive, Breaking, Security, Wording};
use super::{Log, Snapshot, hidden, missing_from, reply, request, schema, side_by_side, went};
use crate::schema::strings;
use crate::words::{code, literal};

pub fn compare(snapshots: [&Snapshot; 2], pair: &[Option<Definition>; 2], log: &mut Log) {
    match pair {
        [Some(old), Some(new)] => changed(snapshots, old, new, log),
        [None, Some(new)] => added(snapshots[0], new, log),
        [_, None] => log.note(Breaking, "removed"),
    }
}

fn added(before: &Snapshot, tool: &Definition, log: &mut Log) {
    match tool.effect {
        Effect::Destroy => log.note(Security, "new and destructive"),
        Effect::Write => log.note(Additive, "new, and writes"),
        Effect::Read => log.note(Additive, "new, and only reads"),
    }
    let is_known =
        |url: &String| before.tools.values().any(|tool| tool.request.server.as_ref() == Some(url));
    if let Some(url) =
        tool.request.server.as_ref().filter(|url| !url.starts_with('/') && !is_known(url))
    {
        log.note(Security, format!("new, and sent to {}", code(url)));
    }
}

fn changed(snapshots: [&Snapshot; 2], old: &Definition, new: &Definition, log: &mut Log) {
    // Every field is named, so that one which is added doesn't compile until it is compared.
    let Definition {
        name,
        title,
        description,
        keywords,
        toolsets,
        effect,
        pinned,
        deprecated,
        annotations,
        request: _,
        defaults: _,
        redact,
        input_schema: _,
        rules: _,
        effect_rule: _,
        destructive_when: _,
        secret_arguments,
        reply: _,
        paging: _,
    } = old;

    if *name != new.name {
        log.note(Breaking, format!("renamed to {}", code(&new.name)));
    }
    log.value(
        if new.effect < *effect { Security } else { Breaking },
        "the effect",
        effect,
        &new.effect,
    );
    if *effect == new.effect {
        compare_hints(*annotations, new.annotations, log);
    }
    hidden::compare_redactions(redact, &new.redact, log);
    request::compare(snapshots.map(|side| &side.catalogue), old, new, log);
    reply::compare(snapshots, old, new, log);
    compare_conditions(old, new, log);
    for name in missing_from(&new.secret_arguments, secret_arguments) {
        if new.request.arguments.contains_key(name) {
            log.note_at(name, Security, "no longer kept out of the log");
        }
    }
    for name in missing_from(secret_arguments, &new.secret_arguments) {
        log.note_at(name, Additive, "now kept out of the log");
    }
    compare_arguments(old, new, log);
    compare_defaults(old, new, log);

    for toolset in missing_from(&new.toolsets, toolsets) {
        log.note(Breaking, format!("left the toolset {}", code(toolset)));
    }
    for toolset in missing_from(toolsets, &new.toolsets) {
        log.note(Additive, format!("joined the toolset {}", code(toolset)));
    }
    // A tool's types are in the module of its first toolset.
    if let (Some(was), Some(is)) = (toolsets.first(), new.toolsets.first())
        && was != is
        && new.toolsets.contains(was)
    {
        log.note(Breaking, format!("its Rust types moved from {} to {}", code(was), code(is)));
    }
    match (pinned, new.pinned) {
        (true, false) => log.note(Breaking, "no longer pinned"),
        (false, true) => log.note(Additive, "now pinned"),
        _ => {}
    }
    if *deprecated != new.deprecated {
        log.note(Wording, if new.deprecated { "now deprecated" } else { "no longer deprecated" });
    }
    log.wording("description", (title, description), (&new.title, &new.description));
    log.wording("keywords", keywords, &new.keywords);
}

/// Notes each value of an argument that starts or stops making a call destructive.
fn compare_conditions(old: &Definition, new: &Definition, log: &mut Log) {
    // Returns each argument and value that is destructive in `tool`, and not in `other`.
    let only_in = |tool: &Definition, other: &Definition| {
        let mut found = Vec::new();
        for Condition { argument, values } in &tool.destructive_when {
            let others = other.destructive_when.iter().filter(|known| known.argument == *argument);
            if other.effect == Effect::Destroy
                || others.clone().any(|known| known.values.is_empty())
            {
                continue;
            }
            if values.is_empty() {
                found.push((argument.clone(), "set".to_owned()));
            }
            let is_new = |value: &&Value| !others.clone().any(|known| known.values.contains(value));
            found.extend(
                values.iter().filter(is_new).map(|value| (argument.clone(), literal(value))),
            );
        }
        found
    };
    for (argument, value) in only_in(old, new) {
        log.note_at(argument.as_str(), Security, format!("no longer destructive when {value}"));
    }
    for (argument, value) in only_in(new, old) {
        let is_new = argument.keys().next().is_some_and(|name| {
            new.request.arguments.contains_key(name) && !old.request.arguments.contains_key(name)
        });
        let class = if is_new { Additive } else { Breaking };
        log.note_at(argument.as_str(), class, format!("now destructive when {value}"));
    }
}

/// Clients ask their users less about a tool that claims to be safer.
fn compare_hints(old: Annotations, new: Annotations, log: &mut Log) {
    let Annotations { read_only_hint, destructive_hint, idempotent_hint, open_world_hint } = old;
    for (hint, safe, before, after) in [
        ("`readOnlyHint`", true, read_only_hint, new.read_only_hint),
        ("`destructiveHint`", false, destructive_hint, new.destructive_hint),
        ("`idempotentHint`", true, idempotent_hint, new.idempotent_hint),
        ("`openWorldHint`", false, open_world_hint, new.open_world_hint),
    ] {
        let class = match Some(safe) {
            claim if claim == after => Security,
            claim if claim == before => Breaking,
            _ => Wording,
        };
        log.value(class, hint, before, after);
    }
}

/// The names of the arguments that a call must give.
pub fn required(tool: &Definition) -> Vec<&str> {
    tool.input_schema.get("required").map(strings).unwrap_or_default()
}

fn compare_arguments(old: &Definition, new: &Definition, log: &mut Log) {
    let slots = &old.request.arguments;
    let new_slots = &new.request.arguments;
    let mut renamed = Vec::new();
    for (name, slot) in slots {
        let mut added = new_slots.iter().filter(|(name, _)| !slots.contains_key(*name));
        if let Some(new_slot) = new_slots.get(name) {
            if slot != new_slot {
                let [was, is] = [slot, new_slot].map(|slot| code(slot.to_string()));
                log.note_at(name, Breaking, format!("was sent as {was}, is sent as {is}"));
            }
        } else if let Some((new_name, _)) = added.find(|(_, new_slot)| *new_slot == slot) {
            log.note_at(name, Breaking, format!("renamed to {}", code(new_name)));
            renamed.extend([name, new_name]);
        }
    }
    for (path, class, message) in schema::compare(&old.enforced_schema(), &new.enforced_schema()) {
        if !renamed.contains(&&path) {
            log.note_at(&path, class, message);
        }
    }
}

fn compare_defaults(old: &Definition, new: &Definition, log: &mut Log) {
    let required = required(old);
    for (name, before, after) in side_by_side(&old.defaults, &new.defaults) {
        let was_required = before.map_or(required.contains(&name), |default| default.required);
        let [from, to] = [before, after].map(|default| default.map(|default| &default.env));
        if from != to {
            // A call that leaves the argument out would send something else than it did.
            let matters =
                from.is_some() || (!was_required && old.request.arguments.contains_key(name));
            let class = if matters { Breaking } else { Additive };
            log.note_at(name, class, went("the variable for its default", from, to));
        }
        match after.map(|EnvDefault { env: _, required }| (was_required, required)) {
            Some((false, true)) => {
                log.note_at(name, Breaking, "now required, unless its variable is set")
            }
            Some((true, false)) => log.note_at(name, Additive, "no longer required"),
            _ => {}
        }
    }
}
