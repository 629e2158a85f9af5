//! The verbs of operations, and how to find the one in a name or a sentence.

use toolmill_runtime::catalogue::Effect;

use crate::lower::phrase::{Phrase, is_listed};

/// Verbs that only look something up or compute an answer.
#[rustfmt::skip]
pub const LOOKUPS: &[&str] = &[
    "autocomplete", "browse", "calculate", "check", "classify", "compare", "compute", "count",
    "describe", "detect", "display", "download", "enumerate", "estimate", "evaluate", "explain",
    "fetch", "filter", "find", "geocode", "get", "identify", "infer", "inspect", "lint", "list",
    "look", "lookup", "parse", "predict", "preview", "query", "read", "recognize", "recommend",
    "render", "retrieve", "return", "scroll", "search", "show", "suggest", "translate", "validate",
    "view",
];
/// Verbs that read when they name a GET, but may change something when they name a POST.
#[rustfmt::skip]
const READS: &[&str] = &[
    "analyze", "convert", "discover", "export", "extract", "generate", "info", "obtain", "ping",
    "poll", "provide", "resolve", "scan", "status", "stream", "test", "verify", "wait", "watch",
];
/// Verbs that make something new.
#[rustfmt::skip]
pub const CREATES: &[&str] = &[
    "add", "create", "initiate", "insert", "issue", "make", "new", "place", "request", "schedule",
    "send", "start", "submit",
];
/// Verbs that add a link or change a state, and so replace no content even by PUT.
#[rustfmt::skip]
pub const ADDS: &[&str] = &[
    "accept", "acknowledge", "activate", "add", "append", "approve", "archive", "assign",
    "associate", "attach", "block", "bookmark", "complete", "confirm", "create", "deactivate",
    "decline", "disable", "dismiss", "enable", "enroll", "favorite", "flag", "follow", "freeze",
    "grant", "hide", "invite", "join", "like", "link", "lock", "mark", "merge", "move", "mute",
    "pause", "pin", "play", "publish", "reactivate", "reboot", "register", "rename", "reopen",
    "reorder", "resend", "restart", "resume", "retry", "seek", "send", "share", "skip", "snooze",
    "star", "start", "stop", "submit", "subscribe", "suspend", "trigger", "unarchive", "unblock",
    "unfollow", "unlock", "unmute", "unpause", "unpin", "unpublish", "unstar", "unsubscribe",
    "unsuspend", "upvote", "vote",
];
/// The other verbs that change something.
#[rustfmt::skip]
const CHANGES: &[&str] = &[
    "adjust", "allocate", "apply", "authenticate", "authorize", "begin", "bind", "book", "build",
    "buy", "call", "capture", "change", "charge", "claim", "clone", "close", "comment", "commit",
    "configure", "connect", "copy", "deny", "deploy", "dispatch", "duplicate", "edit", "end",
    "enqueue", "exchange", "exec", "execute", "extend", "finalize", "finish", "fork", "forward",
    "import", "increment", "ingest", "initialize", "install", "invoke", "launch", "leave", "load",
    "login", "migrate", "modify", "notify", "open", "patch", "pay", "post", "process", "promote",
    "provision", "pull", "purchase", "push", "put", "record", "recover", "redeem", "redeploy",
    "refresh", "release", "reload", "renew", "reply", "report", "rerun", "reschedule", "reserve",
    "resize", "restore", "rotate", "run", "save", "scale", "set", "sign", "signup", "store",
    "switch", "sync", "synchronize", "tag", "toggle", "track", "train", "transfer", "transition",
    "unassign", "undelete", "update", "upgrade", "upload", "upsert", "write",
];
/// Verbs that delete, end or replace something.
#[rustfmt::skip]
pub const DESTROYS: &[&str] = &[
    "abandon", "abort", "anonymize", "ban", "cancel", "clean", "cleanup", "clear", "decommission",
    "delete", "deprovision", "deregister", "destroy", "detach", "disassociate", "disband",
    "discard", "disconnect", "drop", "empty", "erase", "evict", "expire", "expunge", "flush",
    "forget", "hangup", "invalidate", "kick", "kill", "logout", "obliterate", "overwrite", "prune",
    "purge", "rebuild", "recreate", "recycle", "redact", "refund", "regenerate", "reimage",
    "reinstall", "reject", "remove", "replace", "reset", "revert", "revoke", "rollback", "teardown",
    "terminate", "trash", "truncate", "unbind", "undeploy", "unenroll", "uninstall", "unlink",
    "unregister", "void", "wipe", "withdraw",
];
/// Verbs that as often name a thing, as in `refund_list`. They give way to any other verb.
#[rustfmt::skip]
const ALSO_NOUNS: &[&str] = &[
    "archive", "ban", "block", "book", "bookmark", "build", "call", "capture", "change", "charge",
    "check", "claim", "clean", "cleanup", "clone", "comment", "commit", "complete", "compute",
    "connect", "copy", "count", "deploy", "dispatch", "display", "download", "drop", "duplicate",
    "edit", "empty", "end", "estimate", "exchange", "exec", "export", "favorite", "filter", "flag",
    "follow", "fork", "forward", "freeze", "grant", "import", "info", "install", "invite", "issue",
    "launch", "leave", "like", "link", "list", "load", "lock", "login", "look", "lookup", "make",
    "mark", "merge", "new", "open", "patch", "pay", "pin", "ping", "place", "play", "poll", "post",
    "preview", "process", "pull", "purchase", "push", "query", "read", "record", "recycle",
    "refresh", "refund", "register", "release", "render", "reply", "report", "request", "reserve",
    "reset", "restore", "return", "run", "scale", "scan", "schedule", "search", "set", "share",
    "sign", "signup", "skip", "star", "start", "status", "stop", "store", "stream", "switch",
    "sync", "tag", "test", "track", "train", "transfer", "transition", "trash", "trigger",
    "upgrade", "upload", "view", "vote", "watch", "write",
];
/// Words that may stand before a sentence's verb, besides adverbs in `-ly`.
#[rustfmt::skip]
const PREAMBLE: &[&str] = &[
    "action", "admin", "alpha", "api", "async", "batch", "beta", "bulk", "can", "deprecated",
    "endpoint", "experimental", "force", "hard", "legacy", "let", "method", "operation", "resource",
    "route", "soft", "the", "this", "will", "you",
];
/// Openings after which the verb follows a "to", as in "Allows an admin to delete".
const INFINITIVE_OPENINGS: &[&str] = &[
    "allow",
    "use",
    "used",
    "is used",
    "enable * to",
    "attempt",
    "try",
    "call this",
    "request to",
];

/// Returns the effect that `word` stands for, if it is a known verb in any form.
pub fn effect_of(word: &str) -> Option<Effect> {
    let is_among = |lists: &[&[&str]]| lists.iter().any(|list| is_listed(list, word));
    if is_among(&[DESTROYS]) {
        Some(Effect::Destroy)
    } else if is_among(&[CREATES, ADDS, CHANGES]) || is_prefixed(word) {
        Some(Effect::Write)
    } else {
        is_among(&[LOOKUPS, READS]).then_some(Effect::Read)
    }
}

pub fn may_be_noun(word: &str) -> bool {
    is_listed(ALSO_NOUNS, word)
        || (is_prefixed(word) && !is_listed(ADDS, word) && !is_listed(DESTROYS, word))
}

/// Whether `word` is `un-` or `re-` before a verb that changes something.
fn is_prefixed(word: &str) -> bool {
    let stem = word.strip_prefix("un").or_else(|| word.strip_prefix("re"));
    stem.is_some_and(|stem| ADDS.contains(&stem) || CHANGES.contains(&stem))
}

/// Whether `word` is a verb as names spell it. There, a word in `-s` is a plural noun.
pub fn is_base_form(word: &str) -> bool {
    let lists = [LOOKUPS, READS, CREATES, ADDS, CHANGES, DESTROYS];
    lists.iter().any(|list| list.contains(&word)) || is_prefixed(word)
}

/// Returns the verbs of a name: the main one, wherever its scope puts it, and any joined to it.
pub fn of_name(name: &Phrase) -> Vec<String> {
    let words = name.words();
    let verbs = || (0..words.len()).filter(|&index| is_base_form(&words[index]));
    let reads = |&index: &usize| is_listed(LOOKUPS, &words[index]);
    let start = words.iter().take_while(|word| ["batch", "bulk"].contains(&word.as_str())).count();
    let opening = verbs().next().filter(|&index| index == start);
    let closing = verbs().next_back().filter(|&index| index + 1 == words.len());
    let certain = verbs().find(|&index| !may_be_noun(&words[index]));
    let main = match opening {
        // `list_delete` deletes a list, but `list_delete_markers` lists.
        Some(index) if reads(&index) && (certain != closing || words.len() > 2) => opening,
        _ => certain.or(closing.filter(reads)).or(opening).or(closing).or(verbs().find(reads)),
    };
    main.or(verbs().next()).map(|index| with_joined(&words[index..])).unwrap_or_default()
}

/// Returns the verbs that a summary or a description's first sentence opens with.
pub fn of_sentence(sentence: &Phrase) -> Vec<String> {
    let is_preamble = |word: &&String| {
        is_listed(PREAMBLE, word) || (word.ends_with("ly") && effect_of(word).is_none())
    };
    let rest: Phrase = sentence.words().iter().skip_while(is_preamble).cloned().collect();
    let mut words = rest.words();
    if rest.starts_with(INFINITIVE_OPENINGS)
        && let Some(to) = words.iter().position(|word| word == "to")
        && words.get(to + 1).is_some_and(|word| is_base_form(word))
    {
        words = &words[to + 1..];
    }
    match words {
        _ if rest.starts_with(&["kick off"]) => vec!["start".to_owned()],
        _ if rest.starts_with(&["roll back", "tear down", "log out", "sign out"]) => {
            vec!["terminate".to_owned()]
        }
        [first, ..] if effect_of(first).is_some() => with_joined(words),
        _ => Vec::new(),
    }
}

/// Returns the first of `words`, and each verb that "and" or "or" joins to it.
fn with_joined(words: &[String]) -> Vec<String> {
    let is_joined = |pair: &&[String]| {
        let is_verb = effect_of(&pair[1]).is_some() && !may_be_noun(&pair[1]);
        ["and", "or"].contains(&pair[0].as_str()) && is_verb
    };
    let joined = words.windows(2).take(8).filter(is_joined).map(|pair| &pair[1]);
    words.iter().take(1).chain(joined).cloned().collect()
}
