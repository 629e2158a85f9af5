//! What an operation does to the API's data, from its method and its verb.

use toolmill_runtime::catalogue::{Annotations, Effect};

use super::operations::{Operation, segments};
use crate::config;
use crate::naming::{self, is_among};

const READS: &str = "get list read retrieve fetch find search show view describe check query \
    lookup count download return wait watch resolve browse display obtain validate preview inspect \
    info status";
const WRITES: &str = "create add update edit modify set publish unpublish send submit upload \
    invite enable disable start stop restart trigger execute exec run assign unassign approve \
    rename move open close push insert subscribe unsubscribe activate deactivate archive unarchive \
    restore save register join leave connect attach reboot suspend resume lock unlock exchange";
const DESTROYS: &str = "delete remove revoke uninstall refund destroy purge erase wipe terminate \
    cancel drop truncate kill prune flush clear reset unregister deregister unlink discard ban \
    kick logout overwrite void";
/// Verbs that as often name a thing, as in `refund_list`. They give way to any other verb.
const ALSO_NOUNS: &str = "list search view check query lookup count download return watch display \
    preview info status upload invite start stop trigger exec run open push archive restore \
    register leave connect lock exchange refund drop reset ban";

pub fn effect(operation: &Operation) -> Effect {
    let (method, path) = (operation.id.method.as_str(), operation.id.path.as_str());
    let mut name = naming::words(operation.operation_id.as_deref().unwrap_or_default());
    let summary = naming::words(&operation.node.text("summary").unwrap_or_default());
    // To "kick off" is to start.
    let opening = summary.first().filter(|_| summary.get(1).is_none_or(|word| word != "off"));
    let by_summary = opening.and_then(|it| verb(it).or_else(|| verb(it.strip_suffix('s')?)));
    let by_path = action(path).and_then(|word| verb(&word));
    let (least, verbs) = match method {
        "DELETE" | "PUT" => return Effect::Destroy,
        // Many verbs are nouns too, so a GET whose summary says that it reads is believed.
        "GET" | "HEAD" | "OPTIONS" | "QUERY" if by_summary == Some(Effect::Read) => {
            return Effect::Read;
        }
        "GET" | "HEAD" | "OPTIONS" | "QUERY" => {
            // A name such as `get_users_delete` may only repeat the method, so two others outvote
            // it.
            let is_believed = name.is_empty() || by_summary == by_path;
            (Effect::Read, [verb_of_name(&name), by_path.filter(|_| is_believed), None])
        }
        _ => {
            // A name such as `PostRefundsRefund` only repeats `POST /refunds/{refund}`.
            let parameters =
                segments(path).filter(|it| it.starts_with('{')).flat_map(naming::words);
            let repeated: Vec<String> = parameters.chain([method.to_lowercase()]).collect();
            let opening = name.first().cloned().filter(|word| !word.eq_ignore_ascii_case(method));
            name.retain(|word| !repeated.contains(word) || opening.as_ref() == Some(word));
            // With no verb to say otherwise, a POST to `/refunds` refunds.
            let by_collection = || verb(action(path)?.strip_suffix('s')?);
            if restores_a_copy(&name) || restores_a_copy(&naming::words(path)) {
                return Effect::Destroy;
            }
            (Effect::Write, [verb_of_name(&name).or_else(by_collection), by_path, by_summary])
        }
    };
    verbs.into_iter().flatten().fold(least, Effect::max)
}

/// To restore a deleted thing loses nothing, but to restore a copy overwrites what is there.
fn restores_a_copy(words: &[String]) -> bool {
    let has = |list| words.iter().any(|word| is_among(list, word));
    has("restore") && has("snapshot snapshots backup backups")
}

/// The word that a path ends in, as `/keys/revoke`, `/keys:revoke` and `/keys.revokeAll` all do.
fn action(path: &str) -> Option<String> {
    let segment = segments(path).next_back()?.rsplit(['.', ':']).next()?;
    let is_one_call = !segment.contains(['{', '-', '_']);
    naming::words(segment).into_iter().next().filter(|_| is_one_call)
}

/// The first verb of a name, wherever its scope puts it. Of those that may be nouns, one that
/// reads or that closes the name is the likelier.
fn verb_of_name(words: &[String]) -> Option<Effect> {
    let verbs = || words.iter().filter_map(|word| Some((verb(word)?, is_among(ALSO_NOUNS, word))));
    let (first, last) = (verbs().next()?, verbs().next_back()?);
    let opens = words.first().and_then(|word| verb(word)).filter(|effect| *effect == Effect::Read);
    let certain = verbs().find(|(_, may_be_noun)| !may_be_noun).map(|(effect, _)| effect);
    let closes = words.last().and_then(|word| verb(word));
    let reads = [first.0, last.0].into_iter().find(|effect| *effect == Effect::Read);
    match opens {
        // `list_delete` deletes a list, but `list_delete_markers` lists.
        Some(_) if first.1 && !last.1 && words.len() == 2 => closes,
        Some(_) => opens,
        None => certain.or(reads).or(closes).or(Some(first.0)),
    }
}

fn verb(word: &str) -> Option<Effect> {
    let lists = [(READS, Effect::Read), (WRITES, Effect::Write), (DESTROYS, Effect::Destroy)];
    lists.into_iter().find(|(verbs, _)| is_among(verbs, word)).map(|(_, effect)| effect)
}

/// The hints claim no more than is known: that a write destroys nothing, only the config can say.
pub fn annotations(effect: Effect, method: &str, given: config::Annotations) -> Annotations {
    let is_idempotent = effect != Effect::Read && matches!(method, "PUT" | "DELETE");
    Annotations {
        read_only_hint: given.read_only.or(Some(effect == Effect::Read)),
        destructive_hint: given.destructive.or((effect == Effect::Destroy).then_some(true)),
        idempotent_hint: given.idempotent.or(is_idempotent.then_some(true)),
        open_world_hint: given.open_world,
    }
}
