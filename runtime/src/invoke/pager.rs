//! Fetching the pages of a list one after another.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use super::{Arguments, Context, Invoker, Outcome};
use crate::error::{CallError, PagingProblem};
use crate::paging::{NextPage, with_largest_page};

/// Where an API that never says "no more" is given up on.
pub const MAX_PAGES: usize = 1_000;

/// The pages of one list. Each is a call in its own right, under the policy and in the log.
pub struct Pager {
    tool: &'static str,
    next: Option<NextPage>,
    /// The hashes of the pages so far, since an API may ignore the argument that selects one.
    seen: HashSet<u64>,
    hasher: RandomState,
}

impl Pager {
    /// Starts at the page that `arguments` select. If they name no size, pages are the largest.
    pub fn new(
        invoker: &Invoker,
        tool: &str,
        arguments: Arguments,
        context: &Context,
    ) -> Result<Self, CallError> {
        let entry = invoker.registry().open(tool, &context.caller)?;
        let arguments = with_largest_page(&entry.checker().definition, arguments);
        let next = Some(NextPage::Arguments(arguments));
        Ok(Self { tool: entry.name(), next, seen: HashSet::new(), hasher: RandomState::new() })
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
        let mut page = invoker.invoke(tool, arguments, context).await?;
        if matches!(&page.content, crate::reply::Content::Empty) {
            page.content = crate::reply::Content::Json("[]".to_owned());
        }
        let Some((_, items)) = page.list() else { return error(PagingProblem::NoList) };
        // Several pages may be empty, but not at one position.
        if !self.seen.insert(self.hasher.hash_one(if items == "[]" { &position } else { items })) {
            return error(PagingProblem::Repeated(self.seen.len()));
        }
        self.next = page.next.clone();
        Ok(Some(page))
    }
}
