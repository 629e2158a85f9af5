//! Waiting for work to end, and telling the user how it goes.

use std::time::Duration;

use serde::de::DeserializeOwned;

use super::Client;
use crate::catalogue::Operation;
use crate::error::CallError;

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
        let clock = self.invoker.clock();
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
        Err(CallError::Deadline { after: patience.deadline, status: last })
    }

    /// Reports a hand-written tool's progress, if the user's client asked for it.
    pub async fn report(&self, message: &str) {
        self.context.report(message).await;
    }
}
