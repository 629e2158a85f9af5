//! Calls that return an operation's own reply type.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures_util::stream::{self, BoxStream, Stream, StreamExt, TryStreamExt};
use serde::de::{Deserialize, Deserializer, Error};
use serde_json::Value;

use super::{Client, Reply, decode};
use crate::catalogue::{Paged, Returns};
use crate::error::CallError;
use crate::invoke::Pager;
use crate::typed::FromJson;
use crate::typed::support::read_reply;

/// A type that [`Client::run`] can return: any generated one, or [`Bytes`].
#[doc(hidden)]
pub trait ReplyBody: Sized {
    fn receive<A: Returns + Sync>(
        client: &Client,
        arguments: &A,
    ) -> impl Future<Output = Result<Self, CallError>> + Send;
}

impl<T: FromJson> ReplyBody for T {
    async fn receive<A: Returns + Sync>(client: &Client, arguments: &A) -> Result<T, CallError> {
        let Typed(reply) = client.call(arguments).await.map_err(with_path::<T>)?;
        Ok(reply)
    }
}

impl ReplyBody for Bytes {
    async fn receive<A: Returns + Sync>(client: &Client, arguments: &A) -> Result<Self, CallError> {
        let Reply { body, .. } = client.download(arguments).await?;
        Ok(body)
    }
}

impl Client {
    /// Runs an operation, and returns its reply in the generated type, without its envelope.
    ///
    /// It needs the generated crate's feature `replies`. Fields and enum values that the spec lacks
    /// are kept. A reply that breaks its schema is a [`CallError::Reply`], which names the path and
    /// holds the body.
    pub async fn run<A>(&self, arguments: &A) -> Result<A::Reply, CallError>
    where
        A: Returns<Reply: ReplyBody> + Sync,
    {
        A::Reply::receive(self, arguments).await
    }

    /// Returns every item of a paged list, from the page that `arguments` select.
    ///
    /// It needs the generated crate's feature `replies`. A page is fetched when its first item is
    /// asked for. The stream ends with the list or after an error, and never stops short without one.
    ///
    /// ```
    /// use toolmill_runtime::catalogue::Paged;
    /// use toolmill_runtime::{CallError, Client};
    ///
    /// async fn all<A: Paged>(client: &Client, list: A) -> Result<Vec<A::Item>, CallError> {
    ///     client.items(&list).all().await
    /// }
    /// ```
    pub fn items<A: Paged>(&self, arguments: &A) -> Items<A::Item> {
        let tool = A::TOOL.name;
        let pager = self
            .arguments_for(arguments)
            .and_then(|arguments| Pager::new(&self.invoker, tool, arguments, &self.context));
        let pages = stream::try_unfold((self.clone(), pager), move |(client, pager)| async move {
            let mut pager = pager?;
            let Some(page) = pager.next(&client.invoker, &client.context).await? else {
                return Ok(None);
            };
            let list = page.list().map_or("[]", |(_, list)| list);
            let Typed(items) = decode::from_json::<Typed<Vec<A::Item>>>(tool, list)
                .map_err(with_path::<Vec<A::Item>>)?;
            let items = stream::iter(items.into_iter().map(Ok));
            Ok::<_, CallError>(Some((items, (client, Ok(pager)))))
        });
        Items(Box::pin(pages.try_flatten()))
    }
}

/// The items of a paged list, as a [`Stream`]. See [`Client::items`].
#[must_use = "nothing is fetched until an item is asked for"]
pub struct Items<T>(BoxStream<'static, Result<T, CallError>>);

impl<T> Items<T> {
    /// Returns the next item, or `None` after the last.
    pub async fn next(&mut self) -> Result<Option<T>, CallError> {
        self.0.try_next().await
    }

    /// Returns the first `limit` items, from as few pages as hold them.
    pub async fn first(self, limit: usize) -> Result<Vec<T>, CallError> {
        self.0.take(limit).try_collect().await
    }

    /// Returns the items of all pages.
    pub async fn all(self) -> Result<Vec<T>, CallError> {
        self.0.try_collect().await
    }
}

impl<T> Stream for Items<T> {
    type Item = Result<T, CallError>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.poll_next_unpin(context)
    }
}

impl<T> fmt::Debug for Items<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Items").finish_non_exhaustive()
    }
}

/// Deserializes a whole reply through [`FromJson`].
struct Typed<T>(T);

impl<'de, T: FromJson> Deserialize<'de> for Typed<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        read_reply(&Value::deserialize(from)?).map(Self).map_err(D::Error::custom)
    }
}

/// Adds the path to the error of a reply that doesn't fit `T`. Serde's errors can't carry it.
fn with_path<T: FromJson>(mut error: CallError) -> CallError {
    if let CallError::Reply { path, source, body, .. } = &mut error
        && let Ok(value) = body.parse::<Value>()
        && let Err(mismatch) = T::from_json(&value)
    {
        *path = mismatch.path();
        *source = Error::custom(format_args!("expected {}", mismatch.expected()));
    }
    error
}
