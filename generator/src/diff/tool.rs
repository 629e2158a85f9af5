//! Changes to one tool: what it may do, the request that it sends, and what a model reads.

use toolmill_runtime::catalogue::{Annotations, Catalogue, Definition, Effect, EnvDefault, Wire};

use super::Class::{Additive, Breaking, Security, Wording};
use super::{Log, Snapshot, missing_from, schema, settings, side_by_side, went};
use crate::schema::strings;
use crate::words::code;

pub fn compare(snapshots: [&Snapshot; 2], pair: &[Option<Definition>; 2], log: &mut Log) {
    match pair {
        [Some(old), Some(new)] => changed(snapshots.map(|it| &it.catalogue), old, new, log),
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
        |url: &String| before.tools.values().any(|it| it.request.server.as_ref() == Some(url));
    if let Some(url) =
        tool.request.server.as_ref().filter(|url| !url.starts_with('/') && !is_known(url))
    {
        log.note(Security, format!("new, and sent to {}", code(url)));
    }
}

fn changed(catalogues: [&Catalogue; 2], old: &Definition, new: &Definition, log: &mut Log) {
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
        request,
        defaults: _,
        redact,
        input_schema: _,
        rules: _,
        effect_rule: _,
        destructive_when: _,
        secret_arguments: _,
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
    log.redactions(redact, &new.redact);
    compare_requests(catalogues, request, &new.request, log);
    compare_empty_bodies(old, new, log);
    compare_arguments(old, new, log);
    compare_defaults(old, new, log);

    for toolset in missing_from(&new.toolsets, toolsets) {
        log.note(Breaking, format!("left the toolset {}", code(toolset)));
    }
    for toolset in missing_from(toolsets, &new.toolsets) {
        log.note(Additive, format!("joined the toolset {}", code(toolset)));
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

fn compare_requests([was, is]: [&Catalogue; 2], old: &Wire, new: &Wire, log: &mut Log) {
    let Wire {
        method,
        path,
        server,
        credentials,
        body,
        body_required: _,
        arguments: _,
        fixed,
        repeat: _,
    } = old;
    log.value(Security, "its own base URL", server, &new.server);
    let (sent, sends) = (secrets(credentials, was), secrets(&new.credentials, is));
    // A change to the credential behind a name is noted once, for the server.
    if *credentials != new.credentials && sent != sends {
        log.note(Security, format!("sent {sent}, sends {sends}"));
    }
    let route = |method: &str, path: &str| format!("{method} {path}");
    log.value(Breaking, "the request", route(method, path), route(&new.method, &new.path));
    log.value(if body.is_none() { Additive } else { Breaking }, "the body", body, &new.body);
    for (place, before, after) in side_by_side(fixed, &new.fixed) {
        if before != after {
            log.note(Breaking, went(&format!("the fixed {}", code(place)), before, after));
        }
    }
}

/// What a call that gives none of the body's fields sends, where both schemas take such a call.
fn compare_empty_bodies(old: &Definition, new: &Definition, log: &mut Log) {
    let requires_a_field = |tool: &Definition| {
        let mut places = required(tool).into_iter().filter_map(|it| tool.request.arguments.get(it));
        places.any(|place| place.starts_with("field ") || place == "body")
    };
    match (old.request.body_required, new.request.body_required) {
        _ if requires_a_field(old) || requires_a_field(new) => {}
        (false, true) => log.note(Breaking, "now sends an empty body where it sent none"),
        (true, false) => log.note(Breaking, "no longer sends an empty body"),
        _ => {}
    }
}

fn required(tool: &Definition) -> Vec<&str> {
    tool.input_schema.get("required").map(strings).unwrap_or_default()
}

fn secrets(alternatives: &[Vec<String>], catalogue: &Catalogue) -> String {
    let one = |name: &String| {
        catalogue.credentials.get(name).map_or_else(|| code(name), settings::credential)
    };
    let together = |names: &Vec<String>| Vec::from_iter(names.iter().map(one)).join(" and ");
    match alternatives {
        [] => "no credential".to_owned(),
        _ => Vec::from_iter(alternatives.iter().map(together)).join(" or "),
    }
}

fn compare_arguments(old: &Definition, new: &Definition, log: &mut Log) {
    let (places, new_places) = (&old.request.arguments, &new.request.arguments);
    let mut renamed = Vec::new();
    for (name, place) in places {
        if let Some(new_place) = new_places.get(name) {
            if place != new_place {
                log.note_at(
                    name,
                    Breaking,
                    format!("was sent as {}, is sent as {}", code(place), code(new_place)),
                );
            }
        } else if let Some((new_name, _)) =
            new_places.iter().find(|(it, to)| *to == place && !places.contains_key(*it))
        {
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
        let was_required = before.map_or(required.contains(&name), |it| it.required);
        let [from, to] = [before, after].map(|default| default.map(|it| &it.env));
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
