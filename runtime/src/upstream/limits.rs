//! Limits on calls in flight, on each caller's share of them, and on calls a second.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use web_time::Instant;

use super::Error;
use super::caller::ShareKey;

const SECOND: Duration = Duration::from_secs(1);
/// A caller may have this many calls in flight for each place that is still free. So it gets
/// three quarters of what the others leave, and the rest stays for callers who come later.
const CALLS_PER_FREE_PLACE: usize = 3;

#[derive(Debug)]
pub(super) struct Limits {
    max_in_flight: usize,
    max_per_second: Option<NonZeroU32>,
    usage: Arc<Mutex<Usage>>,
}

#[derive(Debug, Default)]
struct Usage {
    in_flight: usize,
    in_flight_by_caller: HashMap<ShareKey, usize>,
    /// When the calls so far would have ended if each took its share of a second.
    booked_until: Option<Instant>,
}

/// A call's place among those in flight, until it is dropped.
pub(super) struct Permit {
    usage: Arc<Mutex<Usage>>,
    caller: Option<ShareKey>,
}

impl Limits {
    pub(super) fn new(max_in_flight: usize, max_per_second: Option<NonZeroU32>) -> Self {
        Self { max_in_flight, max_per_second, usage: Arc::default() }
    }

    /// Admits a call. With no `caller` it is by the server's only user, who may take every place.
    pub(super) fn admit(&self, caller: Option<ShareKey>) -> Result<Permit, Error> {
        let mut usage = lock(&self.usage);
        let free = self.max_in_flight - usage.in_flight;
        if free == 0 {
            return Err(Error::Busy(self.max_in_flight));
        }
        if let Some(&own) = caller.and_then(|caller| usage.in_flight_by_caller.get(&caller))
            && own >= free.saturating_mul(CALLS_PER_FREE_PLACE)
        {
            return Err(Error::OverShare(own));
        }
        if let Some(calls) = self.max_per_second {
            let now = Instant::now();
            let booked_until = now.max(usage.booked_until.unwrap_or(now)) + SECOND / calls.get();
            if booked_until > now + SECOND {
                return Err(Error::TooFast(calls.get()));
            }
            usage.booked_until = Some(booked_until);
        }
        usage.in_flight += 1;
        if let Some(caller) = caller {
            *usage.in_flight_by_caller.entry(caller).or_default() += 1;
        }
        Ok(Permit { usage: self.usage.clone(), caller })
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut usage = lock(&self.usage);
        usage.in_flight -= 1;
        if let Some(caller) = self.caller
            && let Entry::Occupied(mut own) = usage.in_flight_by_caller.entry(caller)
        {
            *own.get_mut() -= 1;
            if *own.get() == 0 {
                own.remove();
            }
        }
    }
}

fn lock(usage: &Mutex<Usage>) -> MutexGuard<'_, Usage> {
    usage.lock().unwrap_or_else(PoisonError::into_inner)
}
