//! Bodies that are sent or read as they come.

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use serde::de::DeserializeOwned;

use super::decode::from_json;
use super::{Client, Reply};
use crate::catalogue::Operation;
use crate::error::CallError;
use crate::invoke::{Context, Events, OpenBody, Streaming};
use crate::reply::{Content, Event as RawEvent};
use crate::upstream::{ReplyBody, Upload};

/// One event of a stream.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event<T> {
    /// The type of a server-sent event, unless it is the default.
    pub name: Option<String>,
    /// The id of a server-sent event.
    pub id: Option<String>,
    /// The data. What isn't JSON reads as a string.
    pub data: T,
}

impl Client {
    /// Returns a client that streams `upload` wherever an operation's arguments hold its
    /// [placeholder](Upload::placeholder).
    ///
    /// ```
    /// # use toolmill_runtime::{Client, catalogue::Operation, serde_json::Value, typed::Binary};
    /// use toolmill_runtime::upstream::Upload;
    ///
    /// async fn attach<A: Operation>(client: &Client, upload_asset: fn(Binary) -> A) -> Result<Value, tower::BoxError> {
    ///     let file = Upload::from_path("dist/app.tar.gz")?;
    ///     Ok(client.with_upload(&file).call(&upload_asset(file.placeholder())).await?)
    /// }
    /// ```
    #[must_use]
    pub fn with_upload(&self, upload: &Upload) -> Self {
        let mut client = self.clone();
        client.context.uploads.push(upload.clone());
        client
    }

    /// Does what [`download`](Self::download) does, and returns the bytes as they arrive, however
    /// many there are.
    pub async fn download_stream<A: Operation>(
        &self,
        arguments: &A,
    ) -> Result<Reply<BoxStream<'static, Result<Bytes, CallError>>>, CallError> {
        let context = Context { streaming: Streaming::Chunks, ..self.context.clone() };
        let mut outcome = self.invoke(arguments, &context).await?;
        let body = match outcome.take_open_body() {
            Some(OpenBody::Chunks(body)) => {
                let next = |mut body: Box<ReplyBody>| async move {
                    Ok(body.chunk().await?.map(|chunk| (chunk, body)))
                };
                stream::try_unfold(body, next).boxed()
            }
            _ => stream::empty().boxed(),
        };
        Ok(Reply { status: outcome.status, headers: outcome.headers, body })
    }

    /// Runs an operation whose reply is server-sent events, JSON lines or a watch, and returns the
    /// events as they arrive. Any other reply is one event. Dropping the stream closes it.
    pub async fn events<T: DeserializeOwned + Send + 'static, A: Operation>(
        &self,
        arguments: &A,
    ) -> Result<BoxStream<'static, Result<Event<T>, CallError>>, CallError> {
        let context = Context { streaming: Streaming::Events, ..self.context.clone() };
        let mut outcome = self.invoke(arguments, &context).await?;
        let events = match outcome.take_open_body() {
            Some(OpenBody::Events(events)) => {
                let next = |mut events: Box<Events>| async move {
                    Ok::<_, CallError>(events.next().await?.map(|event| (event, events)))
                };
                stream::try_unfold(events, next).boxed()
            }
            _ => {
                let whole = RawEvent { data: outcome.content, ..Default::default() };
                stream::iter(Some(whole).filter(|whole| !matches!(whole.data, Content::Empty)))
                    .map(Ok)
                    .boxed()
            }
        };
        let typed = |RawEvent { name, id, data }| {
            let json = RawEvent { data, ..Default::default() }.to_json();
            std::future::ready(from_json(A::TOOL.name, &json).map(|data| Event { name, id, data }))
        };
        Ok(events.and_then(typed).boxed())
    }
}
