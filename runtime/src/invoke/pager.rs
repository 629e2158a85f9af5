//! Fetching the pages of a list one after another.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::Mutex;

use super::{Arguments, Context, Events, Invoker, OpenBody, Outcome, Streaming};
use crate::error::{CallError, PagingProblem};
use crate::json;
use crate::paging::{NextPage, with_largest_page};
use crate::reply::{Content, Event};

/// Where an API that never says "no more" is given up on.
pub const MAX_PAGES: usize = 1_000;

/// The pages of one list. Each is a call in its own right, under the policy and in the log.
pub struct Pager {
    tool: &'static str,
    next: Option<NextPage>,
    /// The hashes of the pages so far, since an API may ignore the argument that selects one.
    seen: HashSet<u64>,
    hasher: RandomState,
    streaming: Streaming,
    /// The reply, if it turned out to be a stream. The lock only makes it `Sync`.
    events: Option<Mutex<Box<Events>>>,
}

impl Pager {
    /// Starts at the page that `arguments` select. If they name no size, pages are the largest.
    pub fn new(
        invoker: &Invoker,
        tool: &str,
        arguments: Arguments,
        context: &Context,
    ) -> Result<Self, CallError> {
        let entry = invoker.registry().open_in(tool, context)?;
        let arguments = with_largest_page(&entry.checker().definition, arguments);
        let next = Some(NextPage::Arguments(arguments));
        Ok(Self {
            tool: entry.name(),
            next,
            seen: HashSet::new(),
            hasher: RandomState::new(),
            streaming: Streaming::Events,
            events: None,
        })
    }

    /// Takes a bounded part of a stream as one page, in place of each event as it comes.
    pub fn bounded(self) -> Self {
        Self { streaming: Streaming::Collect, ..self }
    }

    /// Returns whether the next page is the next events of an open stream, and so is no call.
    pub fn is_streaming(&self) -> bool {
        self.events.is_some()
    }

    /// Returns what is still to be fetched. After an error, that is the page that failed.
    pub fn upcoming(&self) -> Option<&NextPage> {
        self.next.as_ref()
    }

    /// Fetches the next page, in which [`Outcome::list`] finds the items. It returns `None` only at
    /// the end of the list: one that can't be read to its end is an error.
    pub async fn next(
        &mut self,
        invoker: &Invoker,
        context: &Context,
    ) -> Result<Option<Outcome>, CallError> {
        if self.is_streaming() {
            return self.next_events().await.map(Some);
        }
        let tool = self.tool;
        let error = |problem| Err(CallError::Paging { tool, problem });
        let arguments = match &self.next {
            None => return Ok(None),
            Some(NextPage::Unreachable(pointer)) => {
                return error(PagingProblem::Unreachable(pointer.clone()));
            }
            Some(_) if self.seen.len() == MAX_PAGES => {
                return error(PagingProblem::TooMany(MAX_PAGES));
            }
            Some(NextPage::Arguments(arguments)) => arguments.clone(),
        };
        let position = serde_json::to_string(&arguments).unwrap_or_default();
        let context = Context { streaming: self.streaming, ..context.clone() };
        let mut page = invoker.invoke(tool, arguments, &context).await?;
        if let Some(OpenBody::Events(events)) = page.take_open_body() {
            self.events = Some(events.into());
            return self.next_events().await.map(Some);
        }
        if matches!(&page.content, Content::Empty) {
            page.content = Content::Json("[]".to_owned());
        }
        let Some((_, items)) = page.list() else { return error(PagingProblem::NoList) };
        // Several pages may be empty, but not at one position.
        if !self.seen.insert(self.hasher.hash_one(if items == "[]" { &position } else { items })) {
            return error(PagingProblem::Repeated(self.seen.len()));
        }
        self.next = page.next.clone();
        Ok(Some(page))
    }

    /// Waits for an event, and returns it with all that came with it. At the end there are none.
    async fn next_events(&mut self) -> Result<Outcome, CallError> {
        let mut page = Outcome::default();
        let mut items = Vec::new();
        if let Some(Ok(events)) = self.events.as_mut().map(Mutex::get_mut) {
            items.extend(events.next().await?);
            items.extend(std::iter::from_fn(|| events.next_ready()));
            page.notes.extend(events.sealed_note());
        }
        if items.is_empty() {
            self.next = None;
            self.events = None;
        }
        page.content = Content::Json(json::array(items.iter().map(Event::to_json)));
        Ok(page)
    }
}
