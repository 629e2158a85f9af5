//! Changes to the request that a tool sends.

use std::collections::BTreeMap;

use toolmill_runtime::catalogue::{Catalogue, Definition, Repeat, Wire, WireBody};
use toolmill_runtime::request::Location;

use super::Class::{Additive, Breaking, Security};
use super::tool::required;
use super::{Log, missing_from, settings, side_by_side, went, xml};
use crate::words::code;

pub fn compare(catalogues: [&Catalogue; 2], old: &Definition, new: &Definition, log: &mut Log) {
    // Every field is named, so that one which is added doesn't compile until it is compared.
    let Wire { method, path, server, credentials, scopes, repeat, body, arguments: _, fixed: _ } =
        &old.request;
    log.value(Security, "its own base URL", server, &new.request.server);
    let sent = describe_credentials(credentials, catalogues[0]);
    let sends = describe_credentials(&new.request.credentials, catalogues[1]);
    // A change to the credential behind a name is noted once, for the server.
    if *credentials != new.request.credentials && sent != sends {
        log.note(Security, format!("sent {sent}, sends {sends}"));
    }
    for (name, before, after) in side_by_side(scopes, &new.request.scopes) {
        let [before, after] = [before, after].map(|scopes| scopes.map_or(&[][..], Vec::as_slice));
        for scope in missing_from(before, after) {
            log.note(Security, format!("now asks {} for the scope {}", code(name), code(scope)));
        }
        for scope in missing_from(after, before) {
            log.note(
                Additive,
                format!("no longer asks {} for the scope {}", code(name), code(scope)),
            );
        }
    }
    match &new.request.repeat {
        same if same == repeat => {}
        Repeat::Never => log.note(Breaking, "no longer sent again if it may have arrived"),
        Repeat::Always => log.note(Security, "now sent again even if it may have arrived"),
        Repeat::WithKey(header) => {
            log.note(
                Additive,
                format!("now sent again if it has the idempotency key {}", code(header)),
            );
        }
    }
    let route = format!("{} {}", new.request.method, new.request.path);
    log.value(Breaking, "the request", format!("{method} {path}"), route);
    let [was, is] =
        [body, &new.request.body].map(|body| body.as_ref().map(|body| &body.media_type));
    log.value(if was.is_none() { Additive } else { Breaking }, "the body", was, is);
    if let (Some(before), Some(after)) = (body, &new.request.body)
        && was == is
    {
        log.value(Breaking, "the body's format", before.format, after.format);
        compare_encodings(old, new, [before, after], log);
        if let (Some(before), Some(after)) = (&before.xml, &after.xml) {
            xml::compare(before, after, log);
        }
    }
    compare_empty_bodies(old, new, log);

    let [fixed, now_fixed] = [old, new].map(|tool| {
        let fixed = tool.request.fixed.iter();
        BTreeMap::from_iter(fixed.map(|fixed| (fixed.slot.to_string(), &fixed.value)))
    });
    for (slot, before, after) in side_by_side(&fixed, &now_fixed) {
        if before != after {
            log.note(Breaking, went(&format!("the fixed {}", code(slot)), before, after));
        }
    }
}

/// Notes each field that both tools send, but in different ways.
fn compare_encodings(old: &Definition, new: &Definition, bodies: [&WireBody; 2], log: &mut Log) {
    let sends = |tool: &Definition, field: &str| {
        tool.request.slots().any(|slot| slot.location == Location::Body || slot.is_field(field))
    };
    for (field, before, after) in side_by_side(&bodies[0].encodings, &bodies[1].encodings) {
        if sends(old, field) && sends(new, field) {
            let [before, after] = [before, after].map(|side| side.map(ToString::to_string));
            log.value(Breaking, &format!("the encoding of {}", code(field)), before, after);
        }
    }
}

/// Compares what a call that gives none of the body's fields sends, if both tools take such a call.
fn compare_empty_bodies(old: &Definition, new: &Definition, log: &mut Log) {
    let requires_a_field = |tool: &Definition| {
        let mut slots =
            required(tool).into_iter().filter_map(|name| tool.request.arguments.get(name));
        slots.any(|slot| matches!(slot.location, Location::Field | Location::Body))
    };
    match [old, new].map(|tool| tool.request.body.as_ref().is_some_and(|body| body.always_sent)) {
        _ if requires_a_field(old) || requires_a_field(new) => {}
        [false, true] => log.note(Breaking, "now sends an empty body where it sent none"),
        [true, false] => log.note(Breaking, "no longer sends an empty body"),
        _ => {}
    }
}

fn describe_credentials(alternatives: &[Vec<String>], catalogue: &Catalogue) -> String {
    let one = |name: &String| {
        catalogue.credentials.get(name).map_or_else(|| code(name), settings::credential)
    };
    let together = |names: &Vec<String>| Vec::from_iter(names.iter().map(one)).join(" and ");
    match alternatives {
        [] => "no credential".to_owned(),
        _ => Vec::from_iter(alternatives.iter().map(together)).join(" or "),
    }
}
