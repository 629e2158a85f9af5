//! What a model reads when a script has ended.

use std::collections::{BTreeSet, HashMap, VecDeque};

use serde_json::Value;

use super::protocol::Thrown;
use super::session::{Ending, Failure, Session};
use crate::catalogue::shape::{DEFAULT_TOKENS, NamedShapes, Shape};
use crate::consent::CallDigest;
use crate::error::CallError;
use crate::invoke::{Arguments, Note, Outcome};
use crate::paging::NextPage;
use crate::reply::fit;
use crate::text::{clip, ticked};
use crate::{json, marks};

/// The room for the note about a cut value. All notes together get half of the budget.
const CUT_NOTE_BYTES: usize = 120;

/// What a script has logged: all of it, or both ends.
pub struct Log {
    head: String,
    tail: VecDeque<String>,
    tail_bytes: usize,
    dropped: usize,
    /// The bytes to keep at each end.
    end_bytes: usize,
}

/// The next pages of lists that a script has read one page of, by the calls that would fetch them.
#[derive(Default)]
pub struct UnreadPages(HashMap<CallDigest, String>);

/// Returns the result of a run, in `budget` bytes. Writes come first, then logs, then the value.
pub fn report(session: &Session<'_>, ending: Ending, budget: usize) -> Result<Outcome, CallError> {
    let mut notes = Vec::from_iter(session.calls.writes.describe(budget / 3));
    if ending.is_err() && !session.queued.is_empty() {
        notes.push(format!("{} more calls were waiting, and were not sent.", session.queued.len()));
    }
    if ending.is_ok() {
        notes.extend(session.calls.unread_pages.describe());
    }
    let room =
        |notes: &[String]| budget.saturating_sub(notes.iter().map(|note| note.len() + 1).sum());
    let log = session.log.text();
    if matches!(ending, Ok(None)) {
        let text = match log.as_str() {
            "" if notes.is_empty() => {
                "The script returned nothing. End it with `return`.".to_owned()
            }
            "" => "Done.".to_owned(),
            log => shortened(log, room(&notes)),
        };
        return Ok(with_notes(Outcome::text(text), notes));
    }
    if !log.is_empty() {
        notes.push(format!(
            "Log:\n{}",
            shortened(&log, room(&notes).saturating_sub(budget / 2 + CUT_NOTE_BYTES))
        ));
    }
    match ending {
        Ok(json) => {
            let json = json.and_then(|json| json::compact(&json));
            let json = json.ok_or_else(|| CallError::new("The script engine sent no valid JSON."));
            let json =
                json.map_err(|error| CallError::new(format!("{error}\n{}", notes.join("\n"))))?;
            if json.len() > room(&notes) {
                notes.push(format!(
                    "The script returned {} bytes, which were cut at each {}cut …]. Return less.",
                    json.len(),
                    marks::PREFIX
                ));
            }
            Ok(with_notes(Outcome::returned(fit(&json, room(&notes)).json), notes))
        }
        Err(failure) => {
            notes.insert(0, clip(&describe_failure(failure), room(&notes)).into_owned());
            Err(CallError::new(notes.join("\n")))
        }
    }
}

fn with_notes(outcome: Outcome, notes: Vec<String>) -> Outcome {
    Outcome { notes: notes.into_iter().map(Note::Script).collect(), ..outcome }
}

fn shortened(text: &str, bytes: usize) -> String {
    json::name(&fit(&Value::from(text).to_string(), bytes).json).into_owned()
}

fn describe_failure(failure: Failure) -> String {
    match failure {
        Failure::Threw(Thrown { message, misread: None }) => message,
        Failure::Threw(Thrown { message, misread: Some(misread) }) => {
            let sample = json::compact(&misread.sample).unwrap_or_default();
            let shape = Shape::infer(&sample).render(&NamedShapes::default(), DEFAULT_TOKENS);
            format!("{message}\n{} returned {shape}", misread.call)
        }
        Failure::Engine(error) => error.to_string(),
        Failure::Unapproved { tool } => format!(
            "The script was stopped at a call of `{tool}` that needs confirmation and that the user \
             wasn't shown: its arguments come from a write, or the data has changed. That call \
             was not sent. Run a new script for what is left, and the user will be asked."
        ),
        Failure::Stalled => "The rehearsal made no progress.".to_owned(),
    }
}

impl Log {
    /// Returns a log that keeps about `bytes` at each end.
    pub fn new(bytes: usize) -> Self {
        Self {
            head: String::new(),
            tail: VecDeque::new(),
            tail_bytes: 0,
            dropped: 0,
            end_bytes: bytes,
        }
    }

    pub fn push(&mut self, mut line: String) {
        line.push('\n');
        if self.head.len() < self.end_bytes {
            self.head += &line;
            return;
        }
        self.tail_bytes += line.len();
        self.tail.push_back(line);
        while self.tail_bytes > self.end_bytes && self.tail.len() > 1 {
            self.tail_bytes -= self.tail.pop_front().map_or(0, |line| line.len());
            self.dropped += 1;
        }
    }

    fn text(&self) -> String {
        let mut text = self.head.clone();
        if self.dropped > 0 {
            text += &format!("{}cut {} lines]\n", marks::PREFIX, self.dropped);
        }
        text.extend(self.tail.iter().map(String::as_str));
        text.pop();
        text
    }
}

impl UnreadPages {
    /// Notes the page after the one that `tool` has returned, if there is one.
    pub fn note(&mut self, tool: &str, outcome: &Outcome) {
        let arguments = match &outcome.next {
            None => return,
            Some(NextPage::Arguments(arguments)) => arguments.clone().into(),
            Some(NextPage::Unreachable(_)) => Value::Null,
        };
        self.0.insert(CallDigest::of(tool, &arguments), tool.to_owned());
    }

    /// Notes a call, which may be for such a page.
    pub fn follow(&mut self, tool: &str, arguments: &Arguments) {
        if !self.0.is_empty() {
            self.0.remove(&CallDigest::of(tool, &arguments.clone().into()));
        }
    }

    fn describe(&self) -> Option<String> {
        let tools = BTreeSet::from_iter(self.0.values());
        let note =
            || format!("{} may have more pages. api.TOOL.all reads them all.", ticked(&tools));
        (!tools.is_empty()).then(note)
    }
}
