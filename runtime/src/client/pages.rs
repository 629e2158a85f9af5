//! Reading a list that comes in pages.

use std::collections::HashSet;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Client, Reply};
use crate::catalogue::Operation;
use crate::error::{CallError, PagingProblem};
use crate::invoke::MAX_PAGES;

/// The pages of a list, each fetched when it is asked for. See [`Client::pages`].
#[derive(Debug)]
#[must_use]
pub struct Pages<'a, A, P, F> {
    client: &'a Client,
    arguments: Option<A>,
    turn: F,
    asked: HashSet<String>,
    page: PhantomData<fn() -> P>,
}

impl Client {
    /// Pages through a list. From one page's arguments and reply, `turn` gives the next page's
    /// arguments, or `None` after the last.
    pub fn pages<A, P, F>(&self, first: A, turn: F) -> Pages<'_, A, P, F>
    where
        F: FnMut(A, &Reply<P>) -> Option<A>,
    {
        Pages {
            client: self,
            arguments: Some(first),
            turn,
            asked: HashSet::new(),
            page: PhantomData,
        }
    }
}

impl<A, P, F> Pages<'_, A, P, F>
where
    A: Operation,
    P: DeserializeOwned,
    F: FnMut(A, &Reply<P>) -> Option<A>,
{
    /// Returns the next page. It is an error to come back to a page, or to pass a thousand.
    pub async fn next(&mut self) -> Result<Option<P>, CallError> {
        let Some(arguments) = self.arguments.take() else { return Ok(None) };
        let count = self.asked.len();
        let error = |problem| Err(CallError::Paging { tool: A::TOOL.name, problem });
        if !self.asked.insert(Value::from(self.client.arguments_for(&arguments)?).to_string()) {
            return error(PagingProblem::Repeated(count));
        }
        if count == MAX_PAGES {
            return error(PagingProblem::TooMany(MAX_PAGES));
        }
        let reply = self.client.send(&arguments).await?;
        self.arguments = (self.turn)(arguments, &reply);
        Ok(Some(reply.body))
    }

    /// Returns the first `limit` items, from as few pages as hold them. `items` takes them out of a page.
    pub async fn take<I: IntoIterator>(
        mut self,
        limit: usize,
        mut items: impl FnMut(P) -> I,
    ) -> Result<Vec<I::Item>, CallError> {
        let mut taken = Vec::new();
        while taken.len() < limit
            && let Some(page) = self.next().await?
        {
            taken.extend(items(page).into_iter().take(limit - taken.len()));
        }
        Ok(taken)
    }

    /// Returns the items of all pages. `items` takes them out of a page.
    pub async fn all<I: IntoIterator>(
        self,
        items: impl FnMut(P) -> I,
    ) -> Result<Vec<I::Item>, CallError> {
        self.take(usize::MAX, items).await
    }
}
