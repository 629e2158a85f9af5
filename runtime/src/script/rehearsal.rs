//! A rehearsal: a run with reads live and writes held back, which finds what to ask the user.

use std::collections::{BTreeMap, HashSet};

use super::protocol::Replay;
use crate::catalogue::Effect;
use crate::consent::{Approval, CallDigest, Question};
use crate::error::CallError;
use crate::invoke::Call;
use crate::text::joined;

/// What the reply to a held call turns into as text. It is set in prelude/api.js.
const PLACEHOLDER: &str = "[toolmill:unknown until the script runs]";

/// After this many repeated reads with no new call between them, the script is taken to be waiting
/// for the effect of a held write.
const MAX_REPEATED_READS: usize = 10;

/// Up to this size a question shows each call with all its arguments on lines of their own.
const DETAILED_QUESTION_BYTES: usize = 8_000;
/// The user is never asked about a call that isn't shown, so a larger question is refused.
const MAX_QUESTION_BYTES: usize = 200_000;

/// What a rehearsal has seen so far.
#[derive(Default)]
pub struct Rehearsal {
    /// Whether any call may need confirmation. If none may, the first write ends the rehearsal.
    may_need_consent: bool,
    to_confirm: Vec<HeldCall>,
    /// The number of held calls that need no confirmation.
    other_held: usize,
    seen: HashSet<CallDigest>,
    repeated_reads: usize,
    /// The length of `to_confirm` when the latest new call was made.
    confirm_before_repeats: usize,
}

/// A held call that needs confirmation.
struct HeldCall {
    tool: &'static str,
    digest: CallDigest,
    description: String,
    summary: String,
    remedy: String,
}

/// What becomes of a call.
pub enum Decision {
    Send,
    Hold,
    /// Nothing will need confirmation, so this run goes on as the real one.
    GoLive,
}

impl Rehearsal {
    pub fn new(may_need_consent: bool) -> Self {
        Self { may_need_consent, ..Self::default() }
    }

    /// Notes that the script has a sealed secret. Passing it on may need confirmation.
    pub fn note_secret(&mut self) {
        self.may_need_consent = true;
    }

    /// Whether the run has differed from a real one.
    pub fn has_held(&self) -> bool {
        self.other_held > 0 || !self.to_confirm.is_empty()
    }

    pub fn is_stalled(&self) -> bool {
        self.repeated_reads >= MAX_REPEATED_READS
    }

    /// Holds a call whose arguments come from the reply to a held call, and so aren't known yet.
    /// Returns whether this is one.
    pub fn hold_if_unknown(&mut self, tool: &str, arguments: &str) -> bool {
        let is_unknown = self.has_held() && arguments.contains(PLACEHOLDER);
        if is_unknown {
            // It may be a poll of what a held call would create.
            self.track_repeats(CallDigest::of(tool, &arguments.into()), Effect::Read);
        }
        is_unknown
    }

    pub fn decide(&mut self, call: &Call<'_>) -> Decision {
        let decision = match (call.needs_consent(), call.changes_something()) {
            (true, _) => {
                self.to_confirm.push(HeldCall::new(call));
                Decision::Hold
            }
            (false, false) if !self.has_held() => return Decision::Send,
            (false, false) => Decision::Send,
            (false, true) if !self.may_need_consent && !self.has_held() => return Decision::GoLive,
            (false, true) => {
                self.other_held += 1;
                Decision::Hold
            }
        };
        self.track_repeats(call.digest(), call.effect());
        decision
    }

    fn track_repeats(&mut self, call: CallDigest, effect: Effect) {
        if self.seen.insert(call) {
            self.repeated_reads = 0;
            self.confirm_before_repeats = self.to_confirm.len();
        } else if effect == Effect::Read {
            self.repeated_reads += 1;
        }
    }

    /// Returns the one question about all calls that need confirmation, if any do.
    pub fn question(mut self, tool: &str, replay: Replay) -> Result<Option<Question>, CallError> {
        if self.is_stalled() {
            self.to_confirm.truncate(self.confirm_before_repeats);
        }
        let Some(first) = self.to_confirm.first() else { return Ok(None) };
        let message = self.message();
        if message.len() > MAX_QUESTION_BYTES {
            return Err(CallError::new(format!(
                "The script makes {} calls that need confirmation, which is more than one question \
                 can show. Nothing was written. Run it on fewer items at a time.",
                self.to_confirm.len()
            )));
        }
        let remedy = first.remedy.clone();
        let calls = self.to_confirm.into_iter().map(|call| call.digest).collect();
        let approval = Approval { calls, state: serde_json::json!(replay) };
        Ok(Some(Question { tool: tool.to_owned(), message, remedy, approval }))
    }

    fn message(&self) -> String {
        let mut counts = BTreeMap::<_, usize>::new();
        for call in &self.to_confirm {
            *counts.entry(call.tool).or_default() += 1;
        }
        let counts = counts.iter().map(|(tool, count)| format!("{count} of `{tool}`"));
        let counts = joined(counts, ", ", usize::MAX);
        let others = match self.other_held {
            0 => String::new(),
            count => format!(" Its other writes, about {count}, need no confirmation."),
        };
        let detailed = self.to_confirm.iter().map(|call| &call.description);
        let mut calls = joined(detailed, "\n\n", usize::MAX);
        if calls.len() > DETAILED_QUESTION_BYTES {
            calls = joined(self.to_confirm.iter().map(|call| &call.summary), "\n", usize::MAX);
        }
        format!(
            "A script will make calls that need your confirmation: {counts}.{others} Nothing has \
             been written yet. Go ahead?\n\n{calls}"
        )
    }
}

impl HeldCall {
    fn new(call: &Call<'_>) -> Self {
        let tool = call.entry.name();
        let description = call.description();
        Self {
            tool,
            digest: call.digest(),
            summary: description.replace('\n', "; "),
            description: format!("{tool}\n{description}"),
            remedy: call.remedy(),
        }
    }
}
