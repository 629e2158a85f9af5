//! The names that `--fix` proposes: short, distinct, and such as a person would choose.

use std::collections::BTreeSet;

use crate::model::{Argument, ToolModel};
use crate::naming::{self, LONGEST};

/// Clients put their own prefix before a tool's name, so a shortened one leaves room if it can.
const COMFORTABLE: usize = 56;

const FILLER: &[&str] =
    &["a", "an", "the", "of", "for", "in", "on", "to", "from", "by", "with", "and", "using", "api"];
#[rustfmt::skip]
const ABBREVIATIONS: &[(&str, &str)] = &[
    ("organization", "org"), ("organizations", "orgs"), ("repository", "repo"),
    ("repositories", "repos"), ("authenticated", "auth"), ("authentication", "auth"),
    ("authorization", "authz"), ("configuration", "config"), ("configurations", "configs"),
    ("application", "app"), ("applications", "apps"), ("environment", "env"),
    ("environments", "envs"), ("information", "info"), ("identifier", "id"),
    ("administrator", "admin"), ("management", "mgmt"), ("parameter", "param"),
    ("parameters", "params"), ("properties", "props"), ("definition", "def"),
    ("definitions", "defs"), ("registration", "reg"), ("permissions", "perms"), ("namespace", "ns"),
    ("namespaced", "ns"), ("namespaces", "ns"), ("certificate", "cert"), ("certificates", "certs"),
    ("database", "db"), ("databases", "dbs"), ("number", "num"), ("version", "ver"),
];

/// A free name of at most `room` characters for `tool`, which can't be called `name`.
pub fn tool_name(
    name: &str,
    tool: &ToolModel,
    rival: Option<&ToolModel>,
    room: usize,
    taken: &mut BTreeSet<String>,
) -> String {
    let words = naming::words(name);
    let method = vec![tool.id.method.to_lowercase()];
    let mut suffixes = vec![Vec::new()];
    if let Some(rival) = rival {
        let known = [naming::words(&rival.id.path), words.clone()].concat();
        let mut own = naming::words(&tool.id.path.replace('{', " by "));
        own.retain(|word| !known.contains(word));
        let count = |tool: &ToolModel| tool.id.path.matches('{').count();
        if own == ["by"] || count(tool) <= count(rival) {
            own.retain(|word| word != "by");
        }
        own.dedup();
        suffixes = match tool.id.path == rival.id.path {
            true => vec![method.clone()],
            false => {
                vec![own[own.len().saturating_sub(3)..].to_vec(), [own, method.clone()].concat()]
            }
        };
    } else if name.len() <= room {
        suffixes = vec![vec!["api".to_owned()]];
    }
    let candidates = suffixes.iter().flat_map(|suffix| {
        [room.min(COMFORTABLE), room].map(|room| shortened(&words, suffix, room, false))
    });
    let last_resorts = suffixes.iter().map(|suffix| shortened(&words, suffix, room, true));
    let numbered = (2..).map(|number: usize| shortened(&words, &[number.to_string()], room, true));
    first_free(candidates.chain(last_resorts).chain(numbered).flatten(), taken)
}

/// A free name for `argument`, from its symbols or from where it goes.
pub fn argument_name(argument: &Argument, taken: &mut BTreeSet<String>) -> String {
    let wire = deunicode::deunicode(&argument.slot.name);
    let spelt = naming::argument(&naming::spell_symbols(&wire));
    let plain = naming::argument(&wire);
    let located = naming::argument(&format!("{plain} {}", argument.slot.location.as_str()));
    let words = naming::words(&spelt);
    let short = (2..).map(|number: usize| vec![number.to_string()]);
    let short = [Vec::new()]
        .into_iter()
        .chain(short)
        .filter_map(|suffix| shortened(&words, &suffix, LONGEST, true));
    let candidates = [plain, spelt, located].into_iter().chain(short);
    first_free(candidates.filter(|name| (1..=LONGEST).contains(&name.len())), taken)
}

fn first_free(
    mut candidates: impl Iterator<Item = String>,
    taken: &mut BTreeSet<String>,
) -> String {
    candidates.find(|name| taken.insert(name.clone())).expect("numbered names never run out")
}

/// `words` and `suffix` within `room`, giving up what says least first: filler, long forms, repeats
/// and, if it `may_drop` them, the words in the middle.
fn shortened(words: &[String], suffix: &[String], room: usize, may_drop: bool) -> Option<String> {
    let mut words = words.to_vec();
    let joined = |words: &[String]| [words, suffix].concat().join("_");
    let is_long = |words: &[String]| joined(words).len() > room;
    if is_long(&words) {
        words.retain(|word| !FILLER.contains(&word.as_str()));
    }
    if is_long(&words) {
        words = words.iter().map(|word| abbreviated(word)).collect();
    }
    if is_long(&words) {
        let mut seen = BTreeSet::new();
        let last = words.pop();
        words.retain(|word| seen.insert(word.clone()));
        words.extend(last);
    }
    while may_drop && is_long(&words) {
        // The verb is at the start and its object at the end. A version tells siblings apart.
        let is_version = |index: &usize| words[*index].contains(|c: char| c.is_ascii_digit());
        let Some(index) = (1..words.len().saturating_sub(1)).min_by_key(is_version) else { break };
        words.remove(index);
    }
    let name = joined(&words);
    match name.len().checked_sub(room) {
        None | Some(0) => Some(name),
        Some(excess) => may_drop.then(|| name[excess..].trim_start_matches('_').to_owned()),
    }
}

/// Also for a word that is two run together, such as `userregistration`.
fn abbreviated(word: &str) -> String {
    let short = ABBREVIATIONS.iter().find_map(|(long, short)| {
        let head = word.strip_suffix(long).filter(|head| head.is_empty() || head.len() > 3)?;
        Some(format!("{head}{short}"))
    });
    short.unwrap_or_else(|| word.to_owned())
}
