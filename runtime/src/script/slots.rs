//! How many scripts run at once, in all and for each caller.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::limits;
use crate::upstream::ShareKey;

pub struct Slots {
    all: Arc<Semaphore>,
    /// Only callers with a script that runs or waits are kept.
    by_caller: Mutex<HashMap<ShareKey, Arc<Semaphore>>>,
}

impl Default for Slots {
    fn default() -> Self {
        Self { all: Semaphore::new(limits::CONCURRENT_SCRIPTS).into(), by_caller: Mutex::default() }
    }
}

impl Slots {
    /// Waits until a script may run. Dropping the permits lets the next one.
    pub async fn take(&self, remote_caller: Option<ShareKey>) -> Vec<OwnedSemaphorePermit> {
        let own = remote_caller.map(|caller| self.of_caller(caller));
        let mut permits = Vec::new();
        for semaphore in own.into_iter().chain([self.all.clone()]) {
            permits.push(semaphore.acquire_owned().await.expect("no semaphore is closed"));
        }
        permits
    }

    fn of_caller(&self, caller: ShareKey) -> Arc<Semaphore> {
        let mut by_caller = self.by_caller.lock().unwrap_or_else(PoisonError::into_inner);
        by_caller.retain(|_, semaphore| Arc::strong_count(semaphore) > 1);
        let new = || Semaphore::new(limits::CONCURRENT_SCRIPTS_OF_CALLER).into();
        by_caller.entry(caller).or_insert_with(new).clone()
    }
}
