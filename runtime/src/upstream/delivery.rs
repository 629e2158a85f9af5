//! Whether a call may have taken effect, which decides if it is sent again and what its error says.

use http::StatusCode;

use super::Error;

/// In the extensions of an error reply to a write: the write may have taken effect all the same.
/// Either the status is 5xx, or an earlier request of the same call may have arrived.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutcomeUnknown;

#[derive(Clone, Copy, Debug)]
pub(super) struct Delivery {
    is_write: bool,
    /// Whether sending the request twice does no more than sending it once.
    is_repeatable: bool,
    /// How many requests went out and were not turned away.
    arrivals: u32,
}

impl Delivery {
    pub(super) fn new(is_write: bool, is_idempotent: bool) -> Self {
        Self { is_write, is_repeatable: !is_write || is_idempotent, arrivals: 0 }
    }

    /// Counts a request that is about to go out, since the call may be cut off at any point after.
    pub(super) fn sending(&mut self) {
        self.arrivals += 1;
    }

    /// Takes back the last request if `outcome` shows that the API did not act on it.
    pub(super) fn sent(&mut self, outcome: Result<StatusCode, &Error>) {
        if matches!(outcome, Err(Error::Connect { .. }))
            || outcome.is_ok_and(|status| status.is_client_error())
        {
            self.arrivals -= 1;
        }
    }

    pub(super) fn may_send_again(&self) -> bool {
        self.is_repeatable || self.arrivals == 0
    }

    /// Returns whether a failure now would leave the outcome of a write unknown.
    pub(super) fn is_in_doubt(&self) -> bool {
        self.is_write && self.arrivals > 0
    }

    /// Adds to `error` what is known of a write's outcome.
    pub(super) fn explain(&self, error: Error) -> Error {
        match &error {
            _ if !self.is_in_doubt() => error,
            Error::TooLarge { status, .. }
            | Error::Undecodable { status, .. }
            | Error::OutOfMemory { status }
                if status.is_success() =>
            {
                Error::TookEffect(error.into())
            }
            _ => Error::OutcomeUnknown(error.into()),
        }
    }
}
