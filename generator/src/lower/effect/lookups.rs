//! POSTs that only look something up. `init` lowers them to reads, so any doubt counts against.

use toolmill_runtime::catalogue::Effect;

use super::evidence::{Evidence, strongest};
use super::verbs::{self, LOOKUPS};
use crate::lower::phrase::is_listed;

/// Verbs that read whatever their object is.
const SEARCHES: &[&str] = &["count", "describe", "find", "list", "lookup", "query", "search"];

pub fn looks_up(operation: &Evidence) -> bool {
    operation.method == "POST"
        && operation.verbs().all(|verb| is_listed(LOOKUPS, verb))
        && has_certain_verb(operation)
        && !has_side_effects(operation)
}

/// Whether a word is surely a verb. `POST /lists` makes a list, and `POST /orders/{id}/return`
/// returns goods.
fn has_certain_verb(operation: &Evidence) -> bool {
    const AS_OFTEN_WRITES: &[&str] =
        &["check", "estimate", "filter", "list", "preview", "read", "return", "view"];
    let is_certain = |verb: &String| !is_listed(AS_OFTEN_WRITES, verb);
    let name = &operation.name;
    let by_name = (name.starts_with(LOOKUPS) || name.ends_with(LOOKUPS))
        && operation.name_verbs.iter().any(is_certain);
    let lists = name.starts_with(&["list"]) && name.words().len() > 1;
    // Any POST "returns" something, so that word counts only beside another.
    let only_returns = operation.verbs().all(|verb| is_listed(&["return"], verb));
    let by_headline = !operation.headline_verbs.is_empty()
        && operation.sentences.iter().take(2).any(|sentence| sentence.words().len() > 1)
        && !(only_returns && (operation.path_ends_in_plural() || operation.path_end.is_empty()));
    let returns_goods = operation.path_end.is(&["return"]) || name.starts_with(&["return"]);
    (by_name || lists || by_headline || operation.path_verbs.iter().any(is_certain))
        && !returns_goods
}

fn has_side_effects(operation: &Evidence) -> bool {
    const ACTIONS: &[&str] = &["as read", "check in", "check out", "checkout", "login"];
    /// To get one of these by POST is to be issued one, and to check one may use it up.
    #[rustfmt::skip]
    const ISSUED: &[&str] = &[
        "code", "credential", "key", "lease", "link", "lock", "otp", "password", "session",
        "ticket", "token", "upload url",
    ];
    const RESULTS: &[&str] = &["created", "newly", "updated"];
    const LANGUAGES: &[&str] = &["graphql", "mutation", "sql"];
    let searches = operation.has_verb(SEARCHES);
    let opening = &operation.sentences[..operation.sentences.len().min(3)];
    let is_created = operation.has_status("201") && !operation.has_status("200");
    let has_result = opening.iter().any(|sentence| sentence.contains(RESULTS));
    let is_named = !operation.name_verbs.is_empty() || !operation.path_verbs.is_empty();
    let changes = |sentence| {
        let verbs = verbs::of_sentence(sentence);
        strongest(&verbs) > Some(Effect::Read) && !verbs.iter().all(|verb| verbs::may_be_noun(verb))
    };
    operation.mentions(ACTIONS)
        || operation.has_status("202")
        || (!searches && (is_created || operation.is_about(ISSUED)))
        || (has_result && !is_named)
        || (operation.has_verb(&["query"]) && operation.says(LANGUAGES))
        || opening.iter().any(changes)
}
