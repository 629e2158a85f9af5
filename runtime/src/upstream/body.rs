//! The body of a reply that is read as it arrives.

use std::fmt;
use std::time::Duration;

use bytes::Bytes;

use super::chunks::Chunks;
use super::delivery::Delivery;
use super::limits::Permit;
use super::{Error, Scrubber};
use crate::clock::Clock;

/// The body of a reply, decompressed but not masked.
#[derive(Debug)]
pub enum Payload {
    /// All of it.
    Whole(Bytes),
    /// None of it has been read yet.
    Stream(Box<ReplyBody>),
}

/// A body of any size. The call counts as in flight until this is dropped.
pub struct ReplyBody {
    pub(super) chunks: Chunks,
    pub(super) clock: Clock,
    pub(super) timeout: Duration,
    pub(super) delivery: Delivery,
    pub(super) scrubber: Scrubber,
    pub(super) _permit: Permit,
}

impl ReplyBody {
    /// Returns the next chunk, or `None` at the end. It fails if nothing comes within the call's
    /// timeout. Nothing is lost if the future is dropped.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, Error> {
        let next = self.clock.timeout(self.timeout, self.chunks.next()).await;
        let next = next.unwrap_or(Err(Error::Timeout(self.timeout)));
        next.map_err(|error| self.delivery.explain(error.masked(&self.scrubber)))
    }

    /// Returns the length of the rest of the body, if the API stated it.
    pub fn length(&self) -> Option<usize> {
        self.chunks.length()
    }
}

impl fmt::Debug for ReplyBody {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplyBody").finish_non_exhaustive()
    }
}
