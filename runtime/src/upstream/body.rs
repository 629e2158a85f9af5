//! The body of a reply that is read as it arrives.

use std::fmt;
use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::{BoxFuture, Either, select};

use super::chunks::Chunks;
use super::delivery::Delivery;
use super::limits::Permit;
use super::{Error, Scrubber};

/// The body of a reply from [`Connection::open`](super::Connection::open), decompressed but not
/// masked, and of any size. The call counts as in flight until this is dropped.
pub struct ReplyBody {
    pub(super) chunks: Chunks,
    /// Ends when the call's `timeout` is up, and is then `None`.
    pub(super) deadline: Option<BoxFuture<'static, ()>>,
    pub(super) timeout: Duration,
    pub(super) delivery: Delivery,
    pub(super) scrubber: Scrubber,
    pub(super) _permit: Permit,
}

impl ReplyBody {
    /// Returns the next chunk, or `None` at the end. It fails once the call's deadline has passed.
    /// Nothing is lost if the future is dropped.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, Error> {
        let error = if let Some(deadline) = &mut self.deadline
            && let Either::Right((next, _)) = select(deadline, pin!(self.chunks.next())).await
        {
            match next {
                Ok(chunk) => return Ok(chunk),
                Err(error) => error,
            }
        } else {
            self.deadline = None;
            Error::Timeout(self.timeout)
        };
        Err(self.delivery.explain(error.masked(&self.scrubber)))
    }
}

impl fmt::Debug for ReplyBody {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplyBody").finish_non_exhaustive()
    }
}
