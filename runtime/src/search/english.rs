//! What any English speaker who works with APIs knows. Nothing here is about one API.

/// Words that tell no tools apart.
pub const FILLERS: &str = "a an the of for to in on at by from with within into and or is are be \
    as it its this that these those i we our your their some how do does can which what \
    who given specific specified single one v1 v2 v3 api rest";

/// What a request can be for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    List,
    Get,
    Create,
    Update,
    Delete,
}

/// The verbs that ask for each action, whatever the resource.
pub const VERBS: [(Action, &str); 5] = [
    (Action::List, "list find browse enumerate"),
    (
        Action::Get,
        "get retrieve fetch read show view describe inspect see lookup check info details",
    ),
    (Action::Create, "create add new make post register insert submit"),
    (Action::Update, "update edit modify change set patch put replace rename configure"),
    (Action::Delete, "delete remove destroy erase drop"),
];

/// Verbs of their own, under the action that an API without such a word would offer instead.
pub const NARROW_VERBS: [(Action, &str); 5] = [
    (Action::List, "search query"),
    (Action::Get, "download export count compare preview stream tail print"),
    (
        Action::Create,
        "send upload invite save write record log run start trigger launch open schedule generate \
         import publish share copy clone fork attach link connect grant assign subscribe watch \
         follow star vote comment reply request book order pay",
    ),
    (
        Action::Update,
        "close reopen mark move resize scale reschedule adjust toggle increase decrease extend \
         upgrade downgrade switch enable approve resolve complete archive",
    ),
    (
        Action::Delete,
        "cancel revoke disable clear purge discard detach disconnect leave kick terminate",
    ),
];

/// What follows one of these is where or whose, and what precedes it is what.
pub const PREPOSITIONS: &str = "about at by for from in into of on to under with within";

pub fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}

pub fn is_plural(word: &str) -> bool {
    word.ends_with('s') && !["ss", "us", "is"].iter().any(|ending| word.ends_with(ending))
}

/// The position of the noun that a phrase is about: `label` in "add a label to an issue".
pub fn head(phrase: &[&str]) -> Option<usize> {
    let end = (2..phrase.len()).find(|&at| is_among(PREPOSITIONS, phrase[at]));
    end.unwrap_or(phrase.len()).checked_sub(1)
}

/// Words that stand in for each other, a group to a line.
pub const SYNONYMS: &str = "
    search find query lookup
    start trigger run launch begin execute dispatch
    stop cancel abort terminate halt kill
    pause suspend
    resume unsuspend unpause
    restart reboot
    retry rerun
    enable activate
    disable deactivate
    restore recover undelete
    rollback revert undo
    copy clone duplicate
    move transfer
    upload attach
    download export
    send post
    purge clear flush
    verify validate check
    revoke remove
    rotate regenerate reset
    invite invitation
    subscribe watch follow
    unsubscribe unwatch unfollow
    link associate connect
    unlink detach disconnect
    status state
    member membership
    user account person people
    current my me myself authenticated own
    latest recent newest last
    configuration config setting preference
    environment env
    variable var
    repository repo
    organization organisation org
    database db
    application app
    directory folder dir
    message msg
    statistic stat metric
    authentication auth
    administrator admin
    certificate cert
    specification spec
    document doc
    identifier id
    webhook hook
    history changelog
    image picture photo
    permission access
    usage consumption
    bulk batch multiple
";
