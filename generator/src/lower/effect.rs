//! What an operation does to the API's data, from its method and its verb.

use toolmill_runtime::catalogue::{Annotations, Effect};

use super::operations::{Operation, segments};
use crate::{config, naming};

const READS: &str = "get list read retrieve fetch find search show view describe check query lookup count \
                     download return watch browse display obtain validate preview inspect info status";
const WRITES: &str = "create add update edit modify set publish unpublish send submit upload invite enable disable \
                      start stop restart trigger execute exec run assign unassign approve rename move open close \
                      push insert subscribe unsubscribe activate deactivate archive unarchive restore save register \
                      join leave connect attach reboot suspend resume lock unlock exchange";
const DESTROYS: &str = "delete remove revoke uninstall refund destroy purge erase wipe terminate cancel drop truncate \
                        kill prune flush clear reset unregister deregister unlink discard ban kick logout overwrite";

pub fn effect(operation: &Operation) -> Effect {
    let method = operation.id.method.as_str();
    let by_method = match method {
        "GET" | "HEAD" | "OPTIONS" | "QUERY" => Effect::Read,
        "DELETE" | "PUT" => return Effect::Destroy,
        _ => Effect::Write,
    };
    let mut name = naming::words(operation.operation_id.as_deref().unwrap_or_default());
    let summary = naming::words(&operation.node.text("summary").unwrap_or_default());
    let by_summary =
        summary.first().and_then(|word| verb(word).or_else(|| verb(word.strip_suffix('s')?)));
    let last_segment =
        segments(&operation.id.path).next_back().and_then(|it| it.rsplit(['.', ':']).next());
    let action = naming::words(last_segment.filter(|it| !it.contains('{')).unwrap_or_default());
    let by_path = action.first().and_then(|word| verb(word));

    let verbs = match by_method {
        // Words such as "refund" and "run" are nouns too, so a GET that says it reads is believed.
        Effect::Read if by_summary == Some(Effect::Read) => [None; 3],
        Effect::Read if name.is_empty() => [
            by_path.filter(|_| action.len() == 1 || action_is_call(&operation.id.path)),
            None,
            None,
        ],
        Effect::Read => {
            let says_no_more_than_its_method =
                name[0] == "get" && action.len() == 1 && name.last() == action.last();
            let by_path =
                by_path.filter(|it| says_no_more_than_its_method && by_summary == Some(*it));
            [verb_of_name(&name), by_path, None]
        }
        _ => {
            name.retain(|word| !word.eq_ignore_ascii_case(method));
            [verb_of_name(&name), by_summary, by_path.filter(|_| action.len() == 1)]
        }
    };
    verbs.into_iter().flatten().fold(by_method, Effect::max)
}

/// Whether the last segment names a call, as in `/users.setActive` or `/jobs/{id}:cancel`.
fn action_is_call(path: &str) -> bool {
    segments(path)
        .next_back()
        .is_some_and(|it| it.contains(['.', ':']) || it.contains(char::is_uppercase))
}

/// A name's verb opens it (`delete_list`), or closes it (`list_delete`), or follows its scope.
fn verb_of_name(words: &[String]) -> Option<Effect> {
    let (first, last) = (verb(words.first()?), verb(words.last()?));
    match (first, last) {
        // `run_get`, `refund_list` and `archive_status` read. `delete_list` can't.
        (Some(_), Some(Effect::Read))
            if !matches!(
                words[0].as_str(),
                "delete" | "remove" | "revoke" | "set" | "update" | "create"
            ) =>
        {
            last
        }
        _ => first
            .or_else(|| {
                words
                    .iter()
                    .find_map(|word| verb(word).filter(|it| *it == Effect::Read && word == "get"))
            })
            .or(last)
            .or_else(|| words.iter().find_map(|word| verb(word))),
    }
}

fn verb(word: &str) -> Option<Effect> {
    let lists = [(READS, Effect::Read), (WRITES, Effect::Write), (DESTROYS, Effect::Destroy)];
    lists
        .into_iter()
        .find(|(verbs, _)| verbs.split(' ').any(|verb| verb == word))
        .map(|(_, effect)| effect)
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
