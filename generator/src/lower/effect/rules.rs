//! The rules that decide an operation's effect. The first that applies decides.

use toolmill_runtime::catalogue::Effect::{self, Destroy, Read, Write};

use super::evidence::{Evidence, strongest};
use super::verbs::{self, ADDS, CREATES, DESTROYS};
use super::{dangers, lookups};
use crate::lower::phrase::{Phrase, is_listed};

pub struct Rule {
    /// What the catalogue, the report and docs/effects.md call it.
    pub name: &'static str,
    pub effect: Effect,
    applies: fn(&Evidence) -> bool,
    /// Why the effect may be wrong, if the rule has little to go by.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `report` shows it"))]
    doubt: Option<&'static str>,
}

const fn rule(name: &'static str, effect: Effect, applies: fn(&Evidence) -> bool) -> Rule {
    Rule { name, effect, applies, doubt: None }
}

impl Rule {
    const fn doubtful(self, doubt: &'static str) -> Self {
        Self { doubt: Some(doubt), ..self }
    }
}

pub const LOOKUP: &str = "lookup-by-post";

const RULES: &[Rule] = &[
    rule("delete-method", Destroy, |operation| operation.method == "DELETE"),
    rule("runs-command", Destroy, runs_command),
    rule("get-that-destroys", Destroy, |operation| effect_of_get(operation) == Some(Destroy))
        .doubtful("but its method should only read"),
    rule("get-that-writes", Write, |operation| effect_of_get(operation) == Some(Write))
        .doubtful("but its method should only read"),
    rule("safe-method", Read, |operation| operation.has_safe_method()),
    rule(LOOKUP, Write, lookups::looks_up).doubtful("but it seems only to read"),
    rule("moves-money", Destroy, dangers::moves_money),
    rule("replaces-credential", Destroy, dangers::replaces_credential),
    rule("destructive-verb", Destroy, has_destructive_verb),
    rule("transfers-ownership", Destroy, dangers::transfers_ownership),
    rule("irreversible", Destroy, dangers::is_irreversible),
    rule("put-partial", Write, is_partial_put),
    rule("overwrites", Destroy, dangers::overwrites),
    rule("put-adds", Write, is_additive_put),
    rule("put-without-body", Write, is_put_without_body),
    rule("put-may-replace", Destroy, |operation| operation.method == "PUT")
        .doubtful("but it may change only the fields that it is given"),
    rule("patch-method", Write, |operation| operation.method == "PATCH"),
    rule("writing-verb", Write, |operation| operation.verbs().next().is_some()),
    rule("unknown-action", Destroy, is_unknown_action).doubtful("since no word says what it does"),
    rule("no-verb", Write, |_| true).doubtful("since no word says what it does"),
];

pub fn first_match(operation: &Evidence) -> &'static Rule {
    let found = RULES.iter().find(|rule| (rule.applies)(operation));
    found.expect("the last rule always applies")
}

/// Returns why the rule called `name` may have decided wrongly.
#[cfg(feature = "cli")]
pub fn doubt_about(name: &str) -> Option<&'static str> {
    RULES.iter().find(|rule| rule.name == name)?.doubt
}

fn runs_command(operation: &Evidence) -> bool {
    let reads = |verbs: &[String]| strongest(verbs) == Some(Read);
    if operation.has_safe_method() {
        return operation.path_end.is(&["exec"]) && !reads(&operation.headline_verbs);
    }
    dangers::runs_command(operation)
}

/// Returns the effect that the words of an operation with a safe method give it.
fn effect_of_get(operation: &Evidence) -> Option<Effect> {
    if !operation.has_safe_method() {
        return None;
    }
    // Many verbs are nouns too, so a headline that says that it reads is believed.
    let by_headline = strongest(&operation.headline_verbs);
    if by_headline == Some(Read) {
        return None;
    }
    // Such a request is upgraded to a tunnel, or is passed on to something else.
    if operation.path.ends_with(&["attach", "portforward", "proxy"]) && by_headline.is_some() {
        return Some(Write);
    }
    let by_name = strongest(&operation.name_verbs);
    let by_path = strongest(&operation.path_verbs);
    let is_certain = |verbs: &[String]| verbs.iter().any(|verb| !verbs::may_be_noun(verb));
    let sources = [
        (by_name, is_certain(&operation.name_verbs)),
        (by_path, is_certain(&operation.path_verbs)),
        (by_headline, is_certain(&operation.headline_verbs) || operation.headline_has_object()),
    ];
    let changes = sources.into_iter().filter(|(effect, _)| *effect > Some(Read));
    let has_certain_verb = changes.clone().any(|(_, is_certain)| is_certain);
    // A name such as `get_users_delete` may only repeat the method, so two others outvote it.
    let is_believed = match by_name {
        Some(Read) => changes.clone().count() == 2 && has_certain_verb,
        _ => has_certain_verb || is_rpc_call(operation),
    };
    changes.filter_map(|(effect, _)| effect).max().filter(|_| is_believed)
}

/// Whether a name such as `views.open` ends in a verb, with nothing that describes it as a noun.
fn is_rpc_call(operation: &Evidence) -> bool {
    operation.path_verbs == operation.name_verbs
        && operation.headline.is_empty()
        && operation.has_dotted_call()
}

fn has_destructive_verb(operation: &Evidence) -> bool {
    #[rustfmt::skip]
    const NOUNS: &[&str] = &[
        "ban", "cancellation", "deletion", "erasure", "eviction", "purge", "redaction", "removal",
        "revocation", "rollback", "termination",
    ];
    #[rustfmt::skip]
    const PHRASES: &[&str] = &[
        "account close", "close * account", "close * organization", "force push", "merge * account",
        "merge * contact", "merge * customer", "merge * duplicate", "merge * lead",
        "merge * profile", "merge * ticket", "merge * user",
    ];
    // A word such as `refund` in `update_refund` is no verb if a certain one stands elsewhere.
    let is_outvoted =
        |verb: &str| verbs::may_be_noun(verb) && operation.has_verb(&["update", "edit", "modify"]);
    operation.verbs().any(|verb| is_listed(DESTROYS, verb) && !is_outvoted(verb))
        || (operation.creates() && operation.is_about(NOUNS))
        || operation.name.starts_with(PHRASES)
        || operation.headline.starts_with(PHRASES)
}

fn is_partial_put(operation: &Evidence) -> bool {
    #[rustfmt::skip]
    const PARTIAL: &[&str] = &[
        "keep * current value", "left as is", "left unchanged", "left untouched",
        "only * attribute * want to", "only * field * included", "only * field * passed",
        "only * field * sent", "only * field * specified", "only * field * want to",
        "only * parameter * specified", "only * provided", "only * specified field",
        "only * supplied", "partial", "partially", "remain unchanged", "retain * value",
        "sparse update", "stay unchanged",
    ];
    /// Such a sentence sends the reader elsewhere for a partial update.
    const WHOLE: &[&str] = &["patch", "not supported"];
    let is_partial = |sentence: &Phrase| sentence.asserts(PARTIAL) && !sentence.contains(WHOLE);
    operation.method == "PUT"
        && (operation.sentences.iter().any(is_partial)
            || operation.says(&["support patch semantics"]))
}

fn is_additive_put(operation: &Evidence) -> bool {
    let adds = |verb: &str| is_listed(ADDS, verb) || is_listed(CREATES, verb);
    let reads = |verb: &str| verbs::effect_of(verb) == Some(Read);
    operation.method == "PUT"
        && operation.verbs().any(adds)
        && operation.verbs().all(|verb| adds(verb) || reads(verb))
}

fn is_put_without_body(operation: &Evidence) -> bool {
    operation.method == "PUT" && !operation.has_content()
}

/// Whether the operation does something to one resource, under a word that no list has.
fn is_unknown_action(operation: &Evidence) -> bool {
    operation.acts_on_resource && !operation.path_ends_in_plural() && !operation.has_status("201")
}
