//! Reads whole replies into memory, within a limit on each and a limit on all together.
//!
//! A reply reserves memory once, for all that it may need, and so never waits while it holds any.
//! That rules out a deadlock between replies that are half read.

use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Error;
use super::chunks::Chunks;

/// How many replies of the largest size fit in memory at once.
const LARGEST_AT_ONCE: u32 = 8;
/// Memory is reserved in blocks, of which the largest reply takes this many.
const BLOCKS_PER_REPLY: u32 = 64;

#[derive(Debug)]
pub(super) struct Buffers {
    max_reply_bytes: usize,
    /// A reply of one block needs no reservation, so that large ones can't hold it up. The limit on
    /// calls in flight bounds those.
    block_bytes: usize,
    free_blocks: Arc<Semaphore>,
}

/// A body that keeps its reservation for as long as anything refers to it.
struct Reserved {
    body: Vec<u8>,
    _blocks: OwnedSemaphorePermit,
}

impl Buffers {
    pub(super) fn new(max_reply_bytes: usize) -> Self {
        Self {
            max_reply_bytes,
            block_bytes: max_reply_bytes.div_ceil(BLOCKS_PER_REPLY as usize).max(1),
            free_blocks: Semaphore::new((LARGEST_AT_ONCE * BLOCKS_PER_REPLY) as usize).into(),
        }
    }

    /// Reads the rest of `chunks`. `had_to_wait` is set if other replies fill the memory.
    pub(super) async fn read(
        &self,
        chunks: &mut Chunks,
        had_to_wait: &mut bool,
    ) -> Result<Bytes, Error> {
        let too_large = Error::TooLarge { status: chunks.status, limit: self.max_reply_bytes };
        let length = chunks.length();
        if length.is_some_and(|length| length > self.max_reply_bytes) {
            return Err(too_large);
        }
        let mut body = Vec::new();
        if length.is_none_or(|length| length <= self.block_bytes) {
            body.reserve_exact(length.unwrap_or_default());
            if chunks.read_into(&mut body, self.block_bytes.min(self.max_reply_bytes)).await? {
                return Ok(body.into());
            }
        }

        let needed = self.blocks(length.unwrap_or(self.max_reply_bytes));
        *had_to_wait |= self.free_blocks.available_permits() < needed;
        let reserved = self.free_blocks.clone().acquire_many_owned(needed as u32).await;
        let mut blocks = reserved.expect("the semaphore is never closed");

        body.reserve_exact(length.unwrap_or_default());
        if !chunks.read_into(&mut body, self.max_reply_bytes).await? {
            return Err(too_large);
        }
        body.shrink_to_fit();
        drop(blocks.split(needed.saturating_sub(self.blocks(body.len()))));
        Ok(Bytes::from_owner(Reserved { body, _blocks: blocks }))
    }

    fn blocks(&self, bytes: usize) -> usize {
        bytes.div_ceil(self.block_bytes)
    }
}

impl AsRef<[u8]> for Reserved {
    fn as_ref(&self) -> &[u8] {
        &self.body
    }
}
