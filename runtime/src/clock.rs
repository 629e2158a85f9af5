//! Timers, from whichever executor runs the server.

use std::fmt;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, Either, pending, select};

type Sleep = dyn Fn(Duration) -> BoxFuture<'static, ()> + Send + Sync;

/// A source of timers.
///
/// The default is tokio's, under the features `mount` and `network`. Without them there is no
/// default, and a server that was given no clock doesn't build.
#[derive(Clone)]
pub struct Clock(Option<Arc<Sleep>>);

impl Clock {
    /// Wraps the timers of another executor: `sleep` returns a future that ends after that long.
    pub fn new(sleep: impl Fn(Duration) -> BoxFuture<'static, ()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(sleep)))
    }

    /// Returns a future that ends after `duration`.
    pub fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        self.0.as_ref().map_or_else(|| Box::pin(pending()) as _, |sleep| sleep(duration))
    }

    /// Returns the output of `future`, or `None` if `duration` passes first.
    pub async fn timeout<F: Future>(&self, duration: Duration, future: F) -> Option<F::Output> {
        match select(pin!(future), self.sleep(duration)).await {
            Either::Left((output, _)) => Some(output),
            Either::Right(_) => None,
        }
    }

    pub(crate) fn has_timers(&self) -> bool {
        self.0.is_some()
    }
}

impl Default for Clock {
    #[cfg(any(feature = "mount", feature = "network"))]
    fn default() -> Self {
        Self::new(|duration| Box::pin(tokio::time::sleep(duration)))
    }

    #[cfg(not(any(feature = "mount", feature = "network")))]
    fn default() -> Self {
        Self(None)
    }
}

impl fmt::Debug for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Clock").finish_non_exhaustive()
    }
}
