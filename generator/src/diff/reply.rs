//! Changes to what tools return.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use toolmill_runtime::catalogue::{Definition, Paging, ReplyContract};

use super::Class::{Additive, Breaking};
use super::shape::{self, Referrers};
use super::{Change, Log, Snapshot, hidden, missing_from, side_by_side};
use crate::words::code;

pub fn compare(snapshots: [&Snapshot; 2], old: &Definition, new: &Definition, log: &mut Log) {
    // Every field is named, so that one which is added doesn't compile until it is compared.
    let ReplyContract { media_types, headers, secrets: _, not_secret, shape } = &old.reply;
    for media_type in missing_from(&new.reply.media_types, media_types) {
        log.note(Breaking, format!("no longer replies in {}", code(media_type)));
    }
    for media_type in missing_from(media_types, &new.reply.media_types) {
        log.note(Additive, format!("may now reply in {}", code(media_type)));
    }
    let [had, has] = [headers, &new.reply.headers]
        .map(|names| Vec::from_iter(names.iter().map(|name| name.to_lowercase())));
    for header in missing_from(&has, &had) {
        log.note(Breaking, format!("the reply header {} removed", code(header)));
    }
    for header in missing_from(&had, &has) {
        log.note(Additive, format!("the reply header {} added", code(header)));
    }
    match (shape, &new.reply.shape) {
        (Some(before), Some(after)) => {
            let names = snapshots.map(|side| &side.shapes);
            for (field, class, message) in shape::compare(before.get(), after.get(), names) {
                log.changes.insert(Change::in_reply(class, log.tool, None, field, message));
            }
        }
        (Some(_), None) => log.note(Breaking, "the reply is no longer described"),
        (None, Some(_)) => log.note(Additive, "the reply is now described"),
        (None, None) => {}
    }
    hidden::compare_exemptions(not_secret, &new.reply.not_secret, log);
    hidden::compare(snapshots, old, new, log);
    compare_paging(old.paging.as_ref(), new.paging.as_ref(), log);
}

/// Notes the changes to each named shape once. Returns the tools that each changed shape is in.
pub fn compare_named(
    snapshots: [&Snapshot; 2],
    changes: &mut BTreeSet<Change>,
) -> BTreeMap<String, Vec<String>> {
    let names = snapshots.map(|side| &side.shapes);
    let referrers = LazyCell::new(|| snapshots.map(Referrers::of));
    let mut users = BTreeMap::new();
    for (name, old) in names[0].iter() {
        let found = names[1].get(name).map(|new| shape::compare(old, new, names));
        let Some(found) = found.filter(|found| !found.is_empty()) else { continue };
        let [before, after] = referrers.each_ref().map(|side| side.tools_with(name));
        let tools = Vec::from_iter(before.intersection(&after).map(|&tool| tool.to_owned()));
        if !tools.is_empty() {
            for (field, class, message) in found {
                changes.insert(Change::in_reply(class, None, Some(name), field, message));
            }
            users.insert(name.to_owned(), tools);
        }
    }
    users
}

fn compare_paging(old: Option<&Paging>, new: Option<&Paging>, log: &mut Log) {
    match (old, new) {
        (None, None) => {}
        (None, Some(new)) => log.note(Additive, format!("now paged by {}", code(&new.argument))),
        (Some(old), None) => {
            log.note(Breaking, format!("no longer paged by {}", code(&old.argument)))
        }
        (Some(old), Some(new)) => {
            let [old, new]: [BTreeMap<String, Value>; 2] = [old, new].map(|paging| {
                serde_json::from_value(serde_json::json!(paging)).unwrap_or_default()
            });
            for (key, before, after) in side_by_side(&old, &new) {
                let class = if before.is_none() { Additive } else { Breaking };
                log.value(class, &format!("`paging.{key}`"), before, after);
            }
        }
    }
}
