//! The list of a script's writes, which comes with its result however it ends.

use std::collections::BTreeMap;
use std::fmt;

use http::StatusCode;
use serde_json::Value;

use crate::error::{ApiFailure, CallError};
use crate::invoke::{Arguments, Call, Outcome};
use crate::reply::Content;
use crate::request::Location;
use crate::text::{clip, joined};
use crate::{json, upstream};

/// The fields by which a reply identifies what was created.
const ID_FIELDS: &[&str] = &["id", "number", "key", "uuid", "sid", "uid", "gid"];
/// The most bytes of one argument or id.
const MAX_VALUE_BYTES: usize = 80;

#[derive(Default)]
pub struct Writes(Vec<Write>);

struct Write {
    tool: &'static str,
    /// Its scalar arguments as JSON, and for each whether it goes into the path.
    arguments: BTreeMap<String, (String, bool)>,
    /// The last argument in its path, which names what it acts on.
    target: Option<String>,
    /// Whether it may create something.
    may_create: bool,
    state: State,
    new_ids: Vec<String>,
}

/// The outcome of a write, from the most alarming to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    InFlight,
    Unknown,
    Failed(Option<StatusCode>),
    NotSent,
    Done,
}

impl Writes {
    /// Adds a write that is about to be sent, and returns its position. `given` has the arguments
    /// with their secrets still sealed.
    pub fn start(&mut self, call: &Call<'_>, given: &Arguments) -> usize {
        let definition = call.definition();
        let in_path = |name: &str| {
            definition
                .request
                .arguments
                .get(name)
                .is_some_and(|slot| slot.location == Location::Path)
        };
        let position_in_path = |name: &&String| {
            let slot = &definition.request.arguments[*name];
            definition.request.path.rfind(&format!("{{{}}}", slot.name))
        };
        let scalars = given.iter().filter(|(name, value)| {
            !value.is_array() && !value.is_object() && !definition.secret_arguments.contains(name)
        });
        let shown = |value: &Value| clip(&value.to_string(), MAX_VALUE_BYTES).into_owned();
        self.0.push(Write {
            tool: call.entry.name(),
            arguments: scalars
                .map(|(name, value)| (name.clone(), (shown(value), in_path(name))))
                .collect(),
            target: given.keys().filter(|name| in_path(name)).max_by_key(position_in_path).cloned(),
            may_create: !matches!(definition.request.method.as_str(), "PATCH" | "DELETE"),
            state: State::InFlight,
            new_ids: Vec::new(),
        });
        self.0.len() - 1
    }

    pub fn finish(&mut self, position: usize, result: &Result<Outcome, CallError>) {
        let write = &mut self.0[position];
        write.state = result.as_ref().map_or_else(State::after, |_| State::Done);
        if let (Ok(outcome), true) = (result, write.may_create) {
            write.new_ids = new_ids(outcome);
        }
    }

    pub fn any_in_flight(&self) -> bool {
        self.0.iter().any(|write| write.state == State::InFlight)
    }

    /// Returns a line for each tool and outcome, in about `bytes`, unless there were no writes.
    pub fn describe(&self, bytes: usize) -> Option<String> {
        let mut groups: Vec<Vec<&Write>> = Vec::new();
        for write in &self.0 {
            let is_alike = |other: &Write| (other.tool, other.state) == (write.tool, write.state);
            match groups.iter_mut().find(|group| is_alike(group[0])) {
                Some(group) => group.push(write),
                None => groups.push(vec![write]),
            }
        }
        groups.sort_by_key(|group| group[0].state);
        // A short line leaves its share to the longer ones.
        let mut lines = vec![String::new(); groups.len()];
        let mut order: Vec<_> = (0..groups.len()).collect();
        order.sort_by_key(|&position| groups[position].len());
        let mut room = bytes;
        for (done, position) in order.into_iter().enumerate() {
            lines[position] = self.line(&groups[position], room / (groups.len() - done));
            room = room.saturating_sub(lines[position].len() + 1);
        }
        (!lines.is_empty()).then(|| format!("Writes:\n{}", lines.join("\n")))
    }

    /// Returns a line such as `2 close_issue done: number=8; number=12`.
    fn line(&self, group: &[&Write], bytes: usize) -> String {
        let first = group[0];
        let same_tool: Vec<_> = self.0.iter().filter(|write| write.tool == first.tool).collect();
        // The script shows the arguments that all calls share. Those that differ tell them apart.
        let differs = |name: &&String| {
            same_tool.iter().any(|write| write.arguments.get(*name) != first.arguments.get(*name))
        };
        let mut names: Vec<_> = first.arguments.keys().filter(differs).collect();
        let in_path = |name: &&String| first.arguments[*name].1;
        if names.iter().any(in_path) {
            names.retain(in_path);
        } else if names.is_empty() {
            names
                .extend(first.arguments.keys().filter(|name| Some(*name) == first.target.as_ref()));
        }
        let label = |write: &&Write| {
            let values =
                names.iter().filter_map(|name| Some(write.arguments.get(*name)?.0.as_str()));
            let mut label = values.collect::<Vec<_>>().join(",");
            if !write.new_ids.is_empty() {
                label += &format!(" -> {}", write.new_ids.join(" "));
            }
            label.trim_start().to_owned()
        };
        let head = format!("{} {} {}", group.len(), first.tool, first.state);
        let labels = group.iter().map(label).filter(|label| !label.is_empty());
        let labels = joined(labels, "; ", bytes.saturating_sub(head.len() + 60));
        match names.as_slice() {
            [] => format!("{head} {labels}").trim_end().to_owned(),
            names => format!("{head}, {}: {labels}", joined(names, ",", usize::MAX)),
        }
    }
}

impl State {
    fn after(error: &CallError) -> Self {
        match error {
            CallError::Api {
                status, failure: ApiFailure::Status | ApiFailure::Envelope, ..
            } if !status.is_server_error() => Self::Failed(Some(*status)),
            CallError::Api { .. } => Self::Unknown,
            CallError::Upstream(upstream::Error::OutcomeUnknown(_)) => Self::Unknown,
            CallError::Upstream(upstream::Error::TookEffect(_)) => Self::Done,
            CallError::Upstream(_) | CallError::Unconfirmed(_) => Self::NotSent,
            // A hand-written tool may have done part of its work.
            _ => Self::Failed(None),
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InFlight | Self::Unknown => f.write_str("with an unknown outcome"),
            Self::Failed(Some(status)) => write!(f, "failed ({})", status.as_u16()),
            Self::Failed(None) => f.write_str("failed"),
            Self::NotSent => f.write_str("not sent"),
            Self::Done => f.write_str("done"),
        }
    }
}

/// Returns the ids at the top of a reply, or else one level down, or else its `Location`.
fn new_ids(outcome: &Outcome) -> Vec<String> {
    let ids_in = |object: &str, prefix: &str| -> Vec<String> {
        let ids = json::fields(object).map(|(key, value)| (json::name(key), value)).filter(
            |(name, value)| {
                ID_FIELDS.iter().any(|id| id.eq_ignore_ascii_case(name))
                    && !value.starts_with(['{', '[', 'n'])
                    && value.len() <= MAX_VALUE_BYTES
            },
        );
        ids.map(|(name, value)| format!("{prefix}{name}={value}")).collect()
    };
    let mut ids = Vec::new();
    if let Content::Json(reply) = &outcome.content {
        ids = ids_in(reply, "");
        if ids.is_empty() {
            let prefix = |key| format!("{}.", clip(&json::name(key), MAX_VALUE_BYTES));
            ids.extend(
                json::fields(reply).flat_map(|(key, value)| ids_in(value, &prefix(key))).take(3),
            );
        }
    }
    let location =
        outcome.notes.iter().map(ToString::to_string).find(|note| note.starts_with("Location: "));
    if ids.is_empty() {
        ids.extend(location);
    }
    ids
}
