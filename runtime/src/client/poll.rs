//! Waiting for work to end, and telling the user how it goes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer};
use serde::de::DeserializeOwned;

use super::{CallError, Client};
use crate::catalogue::Operation;

/// How long [`Client::poll`] waits, and how often it asks.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    deadline: Duration,
    pause: Duration,
}

impl Patience {
    /// Gives up after `deadline`, and asks every two seconds.
    pub const fn up_to(deadline: Duration) -> Self {
        Self { deadline, pause: Duration::from_secs(2) }
    }

    /// Sets the pause between an answer and the next request.
    #[must_use]
    pub const fn every(self, pause: Duration) -> Self {
        Self { pause, ..self }
    }
}

/// What one reply says about the work that is waited for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has ended, well or badly.
    Done,
    /// It goes on. The text, such as `building`, is reported as progress.
    Pending(String),
}

/// The way to a client that asked to hear of progress.
#[derive(Clone)]
pub struct Progress {
    peer: Peer<RoleServer>,
    token: ProgressToken,
    reports: Arc<AtomicU32>,
}

impl Progress {
    pub fn asked_for_in(context: &RequestContext<RoleServer>) -> Option<Self> {
        let token = context.meta.get_progress_token()?;
        Some(Self { peer: context.peer.clone(), token, reports: Arc::default() })
    }
}

impl Client {
    /// Repeats a call until `status` says that the work is done, and returns that last reply.
    ///
    /// It fails on the first call that does, and at the deadline with the last status. Cancelling
    /// the tool's call, or dropping the future, stops it at once.
    pub async fn poll<T: DeserializeOwned>(
        &self,
        arguments: &impl Operation,
        patience: Patience,
        mut status: impl FnMut(&T) -> Status,
    ) -> Result<T, CallError> {
        let clock = &self.server.0.clock;
        let mut last = "no answer yet".to_owned();
        let asking = async {
            loop {
                last = match self.call(arguments).await.map(|reply| (status(&reply), reply))? {
                    (Status::Done, reply) => return Ok(reply),
                    (Status::Pending(text), _) => text,
                };
                self.report(&last).await;
                clock.sleep(patience.pause).await;
            }
        };
        if let Some(outcome) = clock.timeout(patience.deadline, asking).await {
            return outcome;
        }
        Err(CallError::Deadline(format!(
            "Still not finished after {:?} (last status: {last}). It may yet finish: ask again.",
            patience.deadline
        )))
    }

    /// Tells the user how a hand-written tool is getting on, if their client asked to hear.
    pub async fn report(&self, message: &str) {
        let Some(Progress { peer, token, reports }) = &self.progress else { return };
        let count = reports.fetch_add(1, Ordering::Relaxed) + 1;
        let report =
            ProgressNotificationParam::new(token.clone(), count.into()).with_message(message);
        // A client that has gone will cancel the call; a lost report is no reason to fail it.
        peer.notify_progress(report).await.ok();
    }
}
