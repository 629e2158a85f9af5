//! Operations that destroy without a verb such as "delete".

use super::evidence::Evidence;
use super::verbs::CREATES;

#[rustfmt::skip]
const MONEY_MOVEMENTS: &[&str] = &[
    "capture", "charge", "debit", "deposit", "disbursement", "donation", "pay in", "pay out",
    "payin", "payment", "payout", "purchase", "refund", "remittance", "reversal", "top up", "topup",
    "trade", "transfer", "wire", "withdrawal",
];
#[rustfmt::skip]
const MONEY: &[&str] = &[
    "amount", "authorization", "balance", "bank", "bill", "card", "charge", "currency", "fee",
    "fund", "invoice", "money", "order", "payment", "payout", "refund", "transaction", "wallet",
];

pub fn runs_command(operation: &Evidence) -> bool {
    const RUNS: &[&str] = &["execute", "invoke", "run", "send", "start", "submit"];
    const PROGRAMS: &[&str] =
        &["command", "cypher", "execute code", "json rpc", "script", "shell", "sql", "statement"];
    let stores = operation.has_verb(&["edit", "set", "update"]);
    let is_endpoint = operation.path_end.is(&["command", "graphql", "shell", "sql"])
        && !operation.has_verb(&["add", "create"]);
    let takes_command = || is_endpoint || operation.requires(&["cmd", "command", "sql"]);
    operation.mentions(&["exec"])
        || (operation.has_verb(RUNS) && operation.mentions(PROGRAMS))
        || (operation.method == "POST" && !stores && takes_command())
}

pub fn moves_money(operation: &Evidence) -> bool {
    #[rustfmt::skip]
    const ALWAYS: &[&str] = &[
        "buy", "charge", "disburse", "donate", "pay", "payout", "purchase", "recharge", "refund",
        "repay", "sell",
    ];
    const WITH_MONEY: &[&str] = &["capture", "fund", "reverse", "settle", "transfer", "withdraw"];
    #[rustfmt::skip]
    const SETS_IN_MOTION: &[&str] = &[
        "approve", "authorize", "complete", "confirm", "execute", "process", "release", "retry",
        "send", "submit",
    ];
    #[rustfmt::skip]
    const PHRASES: &[&str] = &[
        "make * payment", "move * fund", "move * money", "place * order", "send * fund",
        "send * money", "top up",
    ];
    #[rustfmt::skip]
    const NO_MOVEMENT: &[&str] = &[
        "data transfer", "file transfer", "packet capture", "pay run", "payment link",
        "payment method", "payment reminder", "payment source", "payment term", "purchase order",
        "screen capture",
    ];
    const PAYMENTS: &[&str] = &["payment", "payout", "refund", "charge", "withdrawal"];
    // The prose of `/payments/{id}/confirm` may well mention a payment method.
    if operation.path_end.is(SETS_IN_MOTION)
        && operation.path.contains(PAYMENTS)
        && !operation.path.contains(NO_MOVEMENT)
    {
        return true;
    }
    if operation.mentions(NO_MOVEMENT) || operation.has_verb(&["update", "edit", "modify"]) {
        return false;
    }
    let opens_with = |verbs| {
        (operation.path_end.is(verbs) && !operation.path_ends_in_plural())
            || (operation.headline.starts_with(verbs) && operation.headline_has_object())
            || (operation.has_verb(verbs) && !operation.has_verb(CREATES))
    };
    let is_about_money = || operation.path.contains(MONEY) || operation.says(MONEY);
    // These words also have meanings without money.
    let is_ambiguous = operation.is_about(&["capture", "transfer", "wire", "reversal", "deposit"]);
    let is_new_movement =
        operation.method == "POST" && operation.creates() && operation.is_about(MONEY_MOVEMENTS);
    opens_with(ALWAYS)
        || (opens_with(WITH_MONEY) && is_about_money())
        || (is_new_movement
            && (!is_ambiguous || is_about_money() || operation.requires(&["amount"])))
        || (operation.has_verb(SETS_IN_MOTION) && operation.mentions(PAYMENTS))
        || operation.name.starts_with(PHRASES)
        || operation.headline.starts_with(PHRASES)
}

pub fn replaces_credential(operation: &Evidence) -> bool {
    const CREDENTIALS: &[&str] =
        &["key", "secret", "token", "password", "credential", "certificate", "recovery code"];
    const REPLACES: &[&str] = &["rotate", "roll", "regenerate", "reissue", "rekey", "reset"];
    const SETS_PASSWORD: &[&str] =
        &["change * password", "set * password", "update * password", "password change"];
    #[rustfmt::skip]
    const ENDS_THE_OLD: &[&str] = &[
        "invalidate * current", "invalidate * existing", "invalidate * old",
        "invalidate * previous", "old * stop working", "previous * no longer", "revoke * existing",
        "revoke * old", "revoke * previous",
    ];
    let names_credential = operation.mentions(CREDENTIALS) || operation.path.contains(CREDENTIALS);
    let opens_with = |verbs| {
        let phrases = [&operation.name, &operation.headline, &operation.path_end];
        operation.has_verb(verbs) || phrases.iter().any(|phrase| phrase.starts_with(verbs))
    };
    let sets_password = operation.mentions(SETS_PASSWORD)
        && !operation.mentions(&["password policy", "password rule", "password setting"]);
    (names_credential && (opens_with(REPLACES) || operation.says(ENDS_THE_OLD))) || sets_password
}

pub fn transfers_ownership(operation: &Evidence) -> bool {
    const PHRASES: &[&str] =
        &["transfer * ownership", "change * owner", "change * ownership", "ownership transfer"];
    const NOT_OWNED: &[&str] =
        &["call", "chat", "conversation", "data", "issue", "playback", "ticket"];
    let transfers = (operation.has_verb(&["transfer"])
        && !operation.has_verb(&["accept", "decline", "update"]))
        || (operation.creates() && operation.path_end.ends_with(&["transfer"]));
    operation.mentions(PHRASES) || (transfers && !operation.mentions(NOT_OWNED))
}

pub fn is_irreversible(operation: &Evidence) -> bool {
    #[rustfmt::skip]
    const FOR_GOOD: &[&str] = &[
        "data loss", "destructive", "irreversible", "irreversibly", "irrevocable", "irrevocably",
        "is permanent", "loss of data", "no longer have access", "permanently", "will be lost",
        "will lose",
    ];
    #[rustfmt::skip]
    const CANNOT_BE_UNDONE: &[&str] = &[
        "cannot be reversed", "cannot be reverted", "cannot be undone", "cannot undo",
        "no way to undo", "not be reversed", "not be reverted", "not be undone", "not reversible",
        "t be reversed", "t be reverted", "t be undone", "t undo",
    ];
    // What is new can lose nothing, whatever its description warns of.
    let is_new = operation.has_verb(&["create", "add"]) && !operation.has_verb(&["update"]);
    (operation.says(FOR_GOOD) && !is_new)
        || operation.sentences.iter().any(|sentence| sentence.contains(CANNOT_BE_UNDONE))
}

pub fn overwrites(operation: &Evidence) -> bool {
    #[rustfmt::skip]
    const PHRASES: &[&str] = &[
        "existing * be deleted", "existing * be removed", "existing * replaced", "or replace",
        "overwrite", "overwriting", "overwritten", "remove all * existing", "remove all * previous",
        "replace * current", "replace * entire", "replace * existing", "replace * previous",
        "replace * whole", "replace all", "replace any", "replacing * current",
        "replacing * existing", "set the list of", "update the list of",
    ];
    const COPIES: &[&str] = &["snapshot", "backup", "checkpoint", "point in time"];
    const CONDITIONS: &[&str] = &["true", "unless", "flag", "parameter", "option", "header"];
    // To restore a deleted thing loses nothing, but to restore a copy replaces what is there.
    let restores_copy = operation.has_verb(&["restore", "recover"])
        && (operation.mentions(COPIES) || operation.path.contains(COPIES));
    // A PATCH replaces the fields that it is given, and often says so.
    let says_so = operation.method != "PATCH"
        && operation
            .sentences
            .iter()
            .any(|sentence| sentence.asserts(PHRASES) && !sentence.contains(CONDITIONS));
    restores_copy || says_so
}
