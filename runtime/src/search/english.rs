//! The English that search knows. Nothing here is about one API.

/// Words that tell no tools apart.
#[rustfmt::skip]
pub const STOP_WORDS: &[&str] = &[
    "a", "an", "the", "of", "for", "to", "in", "on", "at", "by", "from", "with", "within", "into",
    "and", "or", "is", "are", "be", "as", "it", "its", "this", "that", "these", "those", "i", "we",
    "our", "your", "their", "some", "how", "do", "does", "can", "which", "what", "who", "given",
    "specific", "specified", "single", "one", "v1", "v2", "v3", "api", "rest",
];

/// What a tool does, or a query asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    List,
    Get,
    Create,
    Update,
    Delete,
}

impl Action {
    pub fn is_read(self) -> bool {
        matches!(self, Self::List | Self::Get)
    }
}

/// The verbs that ask for each action, whatever the resource.
#[rustfmt::skip]
pub const GENERIC_VERBS: &[(Action, &[&str])] = &[
    (Action::List, &[
        "list", "find", "browse", "enumerate",
    ]),
    (Action::Get, &[
        "get", "retrieve", "fetch", "read", "show", "view", "describe", "inspect", "see", "lookup",
        "check", "info", "details",
    ]),
    (Action::Create, &[
        "create", "add", "new", "make", "post", "register", "insert", "submit",
    ]),
    (Action::Update, &[
        "update", "edit", "modify", "change", "set", "patch", "put", "replace", "rename",
        "configure",
    ]),
    (Action::Delete, &[
        "delete", "remove", "destroy", "erase", "drop",
    ]),
];

/// More specific verbs, under the action that an API without such a word would offer instead.
#[rustfmt::skip]
const SPECIFIC_VERBS: &[(Action, &[&str])] = &[
    (Action::List, &[
        "search", "query",
    ]),
    (Action::Get, &[
        "download", "export", "count", "compare", "preview", "stream", "tail", "print",
    ]),
    (Action::Create, &[
        "send", "upload", "invite", "save", "write", "record", "log", "run", "start", "trigger",
        "launch", "open", "schedule", "generate", "import", "publish", "share", "copy", "clone",
        "fork", "attach", "link", "connect", "grant", "assign", "subscribe", "watch", "follow",
        "star", "vote", "comment", "reply", "request", "book", "order", "pay",
    ]),
    (Action::Update, &[
        "close", "reopen", "mark", "move", "resize", "scale", "reschedule", "adjust", "toggle",
        "increase", "decrease", "extend", "upgrade", "downgrade", "switch", "enable", "approve",
        "resolve", "complete", "archive",
    ]),
    (Action::Delete, &[
        "cancel", "revoke", "disable", "clear", "purge", "discard", "detach", "disconnect", "leave",
        "kick", "terminate",
    ]),
];

/// Verbs that an API often expresses as a new value of a field in [`STATE_FIELDS`].
#[rustfmt::skip]
pub const STATE_VERBS: &[&str] = &[
    "close", "reopen", "resolve", "complete", "finish", "archive", "publish", "approve", "reject",
    "activate", "deactivate", "enable", "disable", "pause", "resume",
];
pub const STATE_FIELDS: &[&str] = &["state", "status"];

/// Each of these ends the part of a phrase that says what it is about.
#[rustfmt::skip]
const PREPOSITIONS: &[&str] = &[
    "about", "at", "by", "for", "from", "in", "into", "of", "on", "to", "under", "with", "within",
];

/// Groups of words that stand in for each other.
pub const SYNONYMS: &[&[&str]] = &[
    &["search", "find", "query", "lookup"],
    &["start", "trigger", "run", "launch", "begin", "execute", "dispatch"],
    &["stop", "cancel", "abort", "terminate", "halt", "kill"],
    &["pause", "suspend"],
    &["resume", "unsuspend", "unpause"],
    &["restart", "reboot"],
    &["retry", "rerun"],
    &["enable", "activate"],
    &["disable", "deactivate"],
    &["restore", "recover", "undelete"],
    &["rollback", "revert", "undo"],
    &["copy", "clone", "duplicate"],
    &["move", "transfer"],
    &["upload", "attach"],
    &["download", "export"],
    &["send", "post"],
    &["purge", "clear", "flush"],
    &["verify", "validate", "check"],
    &["revoke", "remove"],
    &["rotate", "regenerate", "reset"],
    &["invite", "invitation"],
    &["subscribe", "watch", "follow"],
    &["unsubscribe", "unwatch", "unfollow"],
    &["link", "associate", "connect"],
    &["unlink", "detach", "disconnect"],
    &["approve", "approval", "review"],
    &["status", "state"],
    &["member", "membership"],
    &["user", "account", "person", "people"],
    &["current", "my", "me", "myself", "authenticated", "own"],
    &["latest", "recent", "newest", "last"],
    &["configuration", "config", "setting", "preference"],
    &["environment", "env"],
    &["variable", "var"],
    &["repository", "repo"],
    &["organization", "organisation", "org"],
    &["database", "db"],
    &["application", "app"],
    &["directory", "folder", "dir"],
    &["message", "msg"],
    &["statistic", "stat", "metric"],
    &["authentication", "auth"],
    &["administrator", "admin"],
    &["certificate", "cert"],
    &["specification", "spec"],
    &["document", "doc"],
    &["identifier", "id"],
    &["webhook", "hook"],
    &["ssh", "public"],
    &["history", "changelog"],
    &["image", "picture", "photo"],
    &["permission", "access"],
    &["usage", "consumption"],
    &["bulk", "batch", "multiple"],
];

/// Whether `words` has `word`, in any case.
pub fn is_among(words: &[&str], word: &str) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Returns the action that a specific verb amounts to.
pub fn specific_action(verb: &str) -> Option<Action> {
    SPECIFIC_VERBS.iter().find(|(_, verbs)| is_among(verbs, verb)).map(|(action, _)| *action)
}

pub fn is_plural(word: &str) -> bool {
    word.ends_with('s') && !["ss", "us", "is"].iter().any(|ending| word.ends_with(ending))
}

/// Returns the position of the noun that a phrase is about: `label` in "add a label to an issue".
pub fn head(phrase: &[&str]) -> Option<usize> {
    let end = (2..phrase.len()).find(|&at| is_among(PREPOSITIONS, phrase[at]));
    end.unwrap_or(phrase.len()).checked_sub(1)
}
