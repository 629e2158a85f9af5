//! Reading request bodies within limits on size, time and total memory.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, BufMut, Bytes};
use futures_util::future::{Either, select};
use http::StatusCode;
use http_body::Body;
use http_body_util::BodyExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::{Instant, timeout, timeout_at};

const DEFAULT_MAX_BYTES: usize = 4 << 20;
/// All buffered bodies together may be as large as this many of the largest.
const BUFFERED_BODIES: usize = 16;
/// This much of each body is outside the total, so that small calls are served when it is reached.
/// An open connection costs about as much.
const UNCOUNTED_BYTES: usize = 64 << 10;
/// How far a body may fall behind [`MIN_BYTES_PER_SECOND`], and so its longest pause.
const MAX_DELAY: Duration = Duration::from_secs(15);
const MIN_BYTES_PER_SECOND: u32 = 4 << 10;

/// Reads the bodies of one server's requests.
#[derive(Clone)]
pub struct BodyReader {
    max_bytes: usize,
    /// A permit for each KiB that may still be buffered.
    memory: Arc<Semaphore>,
    is_stopped: watch::Sender<bool>,
}

/// A complete body. It counts toward the total until `reservation` is dropped.
pub struct Buffered {
    pub bytes: Bytes,
    pub reservation: Reservation,
}

#[derive(Default)]
pub struct Reservation(Option<OwnedSemaphorePermit>);

/// Why a body was not read.
#[derive(Debug, thiserror::Error)]
pub enum BodyError {
    #[error("The request is larger than the limit of {0} bytes.")]
    TooLarge(usize),
    #[error("The request's body stalled or came too slowly.")]
    TooSlow,
    #[error("The server is busy with other large requests. Try again shortly.")]
    Busy,
    #[error("The server is shutting down. Try again.")]
    Stopped,
    #[error("The request's body is incomplete or malformed.")]
    Broken,
}

impl BodyReader {
    pub fn new(max_bytes: usize) -> Self {
        let kibibytes = max_bytes.max(DEFAULT_MAX_BYTES) / 1024 * BUFFERED_BODIES;
        let memory = Arc::new(Semaphore::new(kibibytes));
        Self { max_bytes, memory, is_stopped: watch::Sender::new(false) }
    }

    /// Refuses every body that is still arriving, now or later.
    #[cfg(feature = "cli")]
    pub fn stop(&self) {
        self.is_stopped.send_replace(true);
    }

    /// Returns the whole body, or the limit that it broke as soon as that is known.
    pub async fn read(&self, body: impl Body + Send + 'static) -> Result<Buffered, BodyError> {
        let mut body = Box::pin(body);
        let outcome = self.until_stopped(self.collect(body.as_mut())).await?;
        if let Err(BodyError::TooLarge(_) | BodyError::Busy) = outcome {
            // Most clients read the response only once they have sent the whole request, so
            // closing the connection now would keep the reason from them.
            let discard = async move { while let Some(Ok(_)) = body.frame().await {} };
            let reader = self.clone();
            tokio::spawn(async move { reader.until_stopped(timeout(MAX_DELAY, discard)).await });
        }
        outcome
    }

    async fn until_stopped<F: Future>(&self, work: F) -> Result<F::Output, BodyError> {
        let stopped =
            async { self.is_stopped.subscribe().wait_for(|&is_set| is_set).await.is_ok() };
        match select(pin!(work), pin!(stopped)).await {
            Either::Left((output, _)) => Ok(output),
            Either::Right(_) => Err(BodyError::Stopped),
        }
    }

    async fn collect(&self, mut body: Pin<&mut impl Body>) -> Result<Buffered, BodyError> {
        if body.size_hint().lower() > self.max_bytes as u64 {
            return Err(BodyError::TooLarge(self.max_bytes));
        }
        let mut bytes = Vec::new();
        let mut reservation = Reservation::default();
        let mut deadline = Instant::now() + MAX_DELAY;
        while let Some(frame) =
            timeout_at(deadline, body.frame()).await.map_err(|_| BodyError::TooSlow)?
        {
            let Ok(data) = frame.map_err(|_| BodyError::Broken)?.into_data() else { continue };
            let length = bytes.len() + data.remaining();
            if length > self.max_bytes {
                return Err(BodyError::TooLarge(self.max_bytes));
            }
            reservation.grow(length.saturating_sub(UNCOUNTED_BYTES), &self.memory)?;
            let earned = Duration::from_secs(data.remaining() as u64) / MIN_BYTES_PER_SECOND;
            deadline = (deadline + earned).min(Instant::now() + MAX_DELAY);
            bytes.put(data);
        }
        Ok(Buffered { bytes: bytes.into(), reservation })
    }
}

impl Default for BodyReader {
    fn default() -> Self {
        Self::new(DEFAULT_MAX_BYTES)
    }
}

impl Reservation {
    fn grow(&mut self, bytes: usize, memory: &Arc<Semaphore>) -> Result<(), BodyError> {
        let held = self.0.as_ref().map_or(0, OwnedSemaphorePermit::num_permits);
        let missing = u32::try_from(bytes.div_ceil(1024) - held).map_err(|_| BodyError::Busy)?;
        if missing > 0 {
            let more =
                memory.clone().try_acquire_many_owned(missing).map_err(|_| BodyError::Busy)?;
            match &mut self.0 {
                Some(permit) => permit.merge(more),
                None => self.0 = Some(more),
            }
        }
        Ok(())
    }
}

impl BodyError {
    pub fn status(&self) -> StatusCode {
        match self {
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooSlow => StatusCode::REQUEST_TIMEOUT,
            Self::Busy | Self::Stopped => StatusCode::SERVICE_UNAVAILABLE,
            Self::Broken => StatusCode::BAD_REQUEST,
        }
    }
}
