//! A call's one line in the log.

use web_time::Instant;

use super::{Entry, Outcome};
use crate::error::CallError;
use crate::upstream::Caller;

/// Logs when it is dropped, so that a cancelled call has its line too.
pub struct Record<'a> {
    caller: &'a Caller,
    /// A name that is no tool's is whatever the caller wrote, so it stays out of the log.
    tool: Option<&'static str>,
    started: Instant,
    /// The method and the path, once there is a request.
    pub request: Option<(http::Method, String)>,
    pub status: Option<u16>,
    pub retries: u32,
    error: Option<&'static str>,
    /// Whether the calls that this one makes have their own lines, and it needs none.
    is_delegated: bool,
}

impl<'a> Record<'a> {
    pub(super) fn start(caller: &'a Caller, entry: Option<&Entry>) -> Self {
        Self {
            caller,
            tool: entry.map(Entry::name),
            started: Instant::now(),
            request: None,
            status: None,
            retries: 0,
            error: Some("cancelled"),
            is_delegated: false,
        }
    }

    pub(super) fn set_delegated(&mut self) {
        self.is_delegated = true;
    }

    pub(super) fn finish(mut self, result: &Result<Outcome, CallError>) {
        self.error = result.as_ref().err().filter(|_| self.status.is_none()).map(CallError::kind);
    }
}

impl Drop for Record<'_> {
    fn drop(&mut self) {
        if self.is_delegated {
            return;
        }
        let request = self.request.as_ref();
        let has_run =
            request.is_some() || matches!(self.error, None | Some("failed" | "cancelled"));
        tracing::info!(
            target: "toolmill",
            caller = self.caller.id(),
            tool = self.tool,
            method = request.map(|(method, _)| method.as_str()),
            path = request.map(|(_, path)| path.as_str()),
            status = self.status,
            error = self.error,
            ms = has_run.then(|| self.started.elapsed().as_millis() as u64),
            retries = request.map(|_| self.retries),
            traceparent = self.caller.traceparent.as_ref().and_then(|value| value.to_str().ok()),
            "call"
        );
    }
}

/// Logs that the user didn't confirm a call.
pub fn log_refusal(tool: &str, caller: &Caller) {
    tracing::info!(target: "toolmill", caller = caller.id(), tool, error = "refused", "call");
}
