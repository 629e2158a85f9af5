//! Caps on calls in flight and calls a second.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use web_time::Instant;

use super::Error;

const SECOND: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) struct Limits {
    max_in_flight: usize,
    in_flight: AtomicUsize,
    /// The rate, and when the calls so far would have ended if each took its share of a second.
    rate: Option<(NonZeroU32, Mutex<Instant>)>,
}

/// A call's place among those in flight, until it is dropped.
pub(super) struct Permit<'a>(&'a AtomicUsize);

impl Limits {
    pub(super) fn new(max_in_flight: usize, per_second: Option<NonZeroU32>) -> Self {
        let rate = per_second.map(|calls| (calls, Mutex::new(Instant::now())));
        Self { max_in_flight, in_flight: AtomicUsize::new(0), rate }
    }

    pub(super) fn admit(&self) -> Result<Permit<'_>, Error> {
        let others = self.in_flight.fetch_add(1, Relaxed);
        let permit = Permit(&self.in_flight);
        if others >= self.max_in_flight {
            return Err(Error::Busy(self.max_in_flight));
        }
        if let Some((calls, booked_until)) = &self.rate {
            let mut booked_until = booked_until.lock().unwrap_or_else(PoisonError::into_inner);
            let now = Instant::now();
            let with_this_call = now.max(*booked_until) + SECOND / calls.get();
            if with_this_call > now + SECOND {
                return Err(Error::TooFast(calls.get()));
            }
            *booked_until = with_this_call;
        }
        Ok(permit)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}
