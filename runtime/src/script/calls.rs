//! A script's calls: held back in a rehearsal, and otherwise passed to `invoke`.

use std::collections::HashMap;
use std::future::ready;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use serde_json::Value;

use super::protocol::{Answer, CallRequest};
use super::rehearsal::{Decision, Rehearsal};
use super::report::UnreadPages;
use super::session::Failure;
use super::writes::Writes;
use crate::catalogue::Effect;
use crate::error::{CallError, Refusal};
use crate::invoke::{Arguments, Call, Context, Entry, Invoker, Kind, Note, Outcome, Pager};
use crate::paging::NextPage;
use crate::reply::Content;
use crate::search::script_tool;

/// The calls of one run of a script.
pub struct Calls<'a> {
    invoker: &'a Invoker,
    context: &'a Context,
    /// Present while writes would be held back.
    pub rehearsal: Option<Rehearsal>,
    pub writes: Writes,
    pub unread_pages: UnreadPages,
    /// The lists that are partly read, by the numbers that the engine gave them.
    lists: HashMap<u32, Pager>,
    in_flight: FuturesUnordered<BoxFuture<'a, Finished>>,
    finished: usize,
    /// The calls in flight whose hooks are being rehearsed.
    in_hooks: usize,
}

/// A call that has ended.
enum Finished {
    /// It was never sent.
    Unsent(u32, Answer),
    Sent(Box<Sent>),
    /// Its hooks were rehearsed. They passed on these arguments, or answered it themselves.
    Rehearsed(Box<Pending>, Result<Arguments, Box<Result<Outcome, CallError>>>),
}

/// A call that is yet to be sent or held.
struct Pending {
    request: CallRequest,
    arguments: Arguments,
    pager: Option<Pager>,
}

struct Sent {
    request: CallRequest,
    /// Its position among the writes, if it is one.
    write: Option<usize>,
    pager: Option<Pager>,
    result: Result<Outcome, CallError>,
}

impl<'a> Calls<'a> {
    pub fn new(invoker: &'a Invoker, context: &'a Context, rehearsal: Option<Rehearsal>) -> Self {
        Self {
            invoker,
            context,
            rehearsal,
            writes: Writes::default(),
            unread_pages: UnreadPages::default(),
            lists: HashMap::new(),
            in_flight: FuturesUnordered::new(),
            finished: 0,
            in_hooks: 0,
        }
    }

    pub fn in_flight(&self) -> usize {
        self.in_flight.len()
    }

    pub fn has_held(&self) -> bool {
        self.rehearsal.as_ref().is_some_and(Rehearsal::has_held)
    }

    /// Starts a call, whose answer comes from [`next_answer`](Self::next_answer).
    pub fn start(&mut self, request: CallRequest) -> Result<(), Failure> {
        let id = request.id;
        let call = self.dispatch(request).unwrap_or_else(|error| unsent(id, failed(&error)));
        self.push(call)
    }

    fn push(&mut self, call: BoxFuture<'a, Finished>) -> Result<(), Failure> {
        if self.rehearsal.as_ref().is_some_and(Rehearsal::is_stalled) {
            return Err(Failure::Stalled);
        }
        self.in_flight.push(call);
        Ok(())
    }

    fn dispatch(&mut self, request: CallRequest) -> Result<BoxFuture<'a, Finished>, CallError> {
        let Self { invoker, context, .. } = *self;
        let tool = request.tool.as_str();
        if matches!(invoker.registry().open(tool, &context.caller)?.kind, Kind::Meta(_)) {
            return Err(CallError::new(format!("`{tool}` can't be called from a script.")));
        }
        if let Some(rehearsal) = &mut self.rehearsal
            && rehearsal.hold_if_unknown(tool, &request.arguments)
        {
            return Ok(unsent(request.id, Answer::Held));
        }
        let mut arguments: Arguments =
            serde_json::from_str(&request.arguments).map_err(|error| {
                CallError::new(format!("`{tool}` takes one object of arguments: {error}."))
            })?;
        let pager = request.list.map(|list| match self.lists.remove(&list) {
            Some(pager) => Ok(pager),
            None => Pager::new(invoker, tool, arguments.clone(), context),
        });
        let pager = pager.transpose()?;
        if let Some(NextPage::Arguments(of_page)) = pager.as_ref().and_then(Pager::upcoming) {
            arguments = of_page.clone();
        }

        // If this fails then so does `invoke`, which also logs the failure.
        let is_call = !pager.as_ref().is_some_and(Pager::is_streaming);
        let call =
            is_call.then(|| invoker.prepare(tool, arguments.clone(), context).ok()).flatten();
        let may_be_held =
            call.as_ref().is_none_or(|call| call.needs_consent() || call.changes_something());
        let hooked = invoker.hooked_entry(tool, context);
        let pending = Pending { request, arguments, pager };
        // A hook may make an invalid write valid, and the result must list it.
        let may_be_repaired = |entry: &Entry| call.is_none() && entry.effect() != Effect::Read;
        let is_rehearsed = may_be_held && self.rehearsal.is_some();
        match hooked.filter(|entry| is_call && (is_rehearsed || may_be_repaired(entry))) {
            None => Ok(self.send_or_hold(pending, call)),
            // The user must be asked about the call as the hooks will send it.
            Some(entry) => {
                self.in_hooks += 1;
                Ok(Box::pin(async move {
                    let passed =
                        invoker.rehearse_hooks(entry, pending.arguments.clone(), context).await;
                    Finished::Rehearsed(Box::new(pending), passed)
                }))
            }
        }
    }

    fn send_or_hold(
        &mut self,
        pending: Pending,
        call: Option<Call<'a>>,
    ) -> BoxFuture<'a, Finished> {
        let Self { invoker, context, .. } = *self;
        let Pending { request, arguments, mut pager } = pending;
        if let (Some(call), Some(rehearsal)) = (&call, &mut self.rehearsal) {
            match rehearsal.decide(call) {
                Decision::Send => {}
                Decision::Hold => return unsent(request.id, Answer::Held),
                Decision::GoLive => self.rehearsal = None,
            }
        }
        let write = call.filter(Call::changes_something);
        let write = write.map(|call| self.writes.start(&call, &arguments));
        self.unread_pages.follow(&request.tool, &arguments);
        Box::pin(async move {
            let result = match &mut pager {
                Some(pager) => pager.next(invoker, context).await.map(Option::unwrap_or_default),
                None => invoker.invoke(&request.tool, arguments, context).await,
            };
            Finished::Sent(Box::new(Sent { request, write, pager, result }))
        })
    }

    /// Returns the id and the answer of the next call to end, or `None` if none is in flight.
    pub async fn next_answer(&mut self) -> Option<Result<(u32, Answer), Failure>> {
        loop {
            let (pending, passed) = match self.in_flight.next().await? {
                Finished::Unsent(id, answer) => return Some(Ok((id, answer))),
                Finished::Sent(sent) => return Some(self.finish(*sent)),
                Finished::Rehearsed(pending, passed) => (*pending, passed),
            };
            self.in_hooks -= 1;
            let call =
                match passed {
                    // A page that a hook answers must still come through the pager.
                    Err(result) if result.is_ok() && pending.pager.is_some() => self
                        .invoker
                        .prepare(&pending.request.tool, pending.arguments.clone(), self.context),
                    Ok(arguments) => {
                        self.invoker.prepare(&pending.request.tool, arguments, self.context)
                    }
                    Err(result) => {
                        let sent = Sent {
                            request: pending.request,
                            write: None,
                            pager: None,
                            result: *result,
                        };
                        return Some(self.finish(sent));
                    }
                };
            let call = self.send_or_hold(pending, call.ok());
            if let Err(failure) = self.push(call) {
                return Some(Err(failure));
            }
        }
    }

    fn finish(&mut self, sent: Sent) -> Result<(u32, Answer), Failure> {
        let Sent { request, write, pager, result } = sent;
        self.finished += 1;
        if let Some(position) = write {
            self.writes.finish(position, &result);
        }
        let outcome = match result {
            Ok(outcome) => outcome,
            Err(CallError::Unconfirmed(question)) => {
                return Err(Failure::Unapproved { tool: question.tool });
            }
            Err(error) => return Ok((request.id, failed(&error))),
        };
        if let Some(rehearsal) = &mut self.rehearsal
            && outcome.notes.iter().any(|note| matches!(note, Note::Sealed))
        {
            rehearsal.note_secret();
        }
        let (Some(list), Some(pager)) = (request.list, pager) else {
            self.unread_pages.note(&request.tool, &outcome);
            return Ok((request.id, value_of(outcome)));
        };
        let has_more = pager.upcoming().is_some();
        if has_more {
            self.lists.insert(list, pager);
        }
        let items = outcome.list().map_or("[]", |(_, items)| items).to_owned();
        Ok((request.id, Answer::Page { items, has_more }))
    }

    /// Waits until every write that was sent has an outcome.
    pub async fn finish_writes(&mut self) {
        while (self.in_hooks > 0 || self.writes.any_in_flight())
            && self.next_answer().await.is_some()
        {}
    }

    /// Returns a line about the work so far.
    pub fn progress(&self) -> String {
        let stage = if self.has_held() { "Rehearsal: " } else { "" };
        format!("{stage}{} calls finished", self.finished)
    }

    pub fn context(&self) -> &'a Context {
        self.context
    }
}

fn unsent<'a>(id: u32, answer: Answer) -> BoxFuture<'a, Finished> {
    ready(Finished::Unsent(id, answer)).boxed()
}

fn failed(error: &CallError) -> Answer {
    let message = match error {
        CallError::Refused { tool, reason: Refusal::OverCeiling { effect, .. } } => {
            format!("This call of `{tool}` needs {}, and was not sent.", script_tool(*effect))
        }
        other => other.to_string(),
    };
    Answer::Error { message, status: error.status().map(|status| status.as_u16()) }
}

fn value_of(outcome: Outcome) -> Answer {
    match (outcome.verbatim, outcome.content) {
        (Some(text), _) | (None, Content::Text(text)) => {
            Answer::Value(Value::from(text).to_string())
        }
        (None, Content::Json(json)) => Answer::Value(json),
        (None, Content::Empty) => Answer::Value("null".to_owned()),
        (None, Content::Binary { bytes, .. }) => Answer::Bytes(BASE64_STANDARD.encode(bytes)),
    }
}
