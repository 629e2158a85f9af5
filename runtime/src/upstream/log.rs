//! A call's one line in the log.

use http::Method;
use web_time::Instant;

use super::Caller;

/// Logs when it is dropped, so that a cancelled call has its line too.
pub(super) struct Record<'a> {
    caller: &'a Caller,
    tool: &'a str,
    method: Method,
    path: String,
    started: Instant,
    pub(super) retries: u32,
    /// The API's status, or the kind of failure.
    pub(super) outcome: Result<u16, &'static str>,
}

impl<'a> Record<'a> {
    pub(super) fn start(caller: &'a Caller, tool: &'a str, method: &Method, path: String) -> Self {
        let method = method.clone();
        let outcome = Err("cancelled");
        Self { caller, tool, method, path, started: Instant::now(), retries: 0, outcome }
    }
}

impl Drop for Record<'_> {
    fn drop(&mut self) {
        tracing::info!(
            target: "toolmill",
            caller = self.caller.id(),
            tool = self.tool,
            method = self.method.as_str(),
            path = self.path.as_str(),
            status = self.outcome.ok(),
            error = self.outcome.err(),
            ms = self.started.elapsed().as_millis() as u64,
            retries = self.retries,
            traceparent = self.caller.traceparent.as_ref().and_then(|it| it.to_str().ok()),
            "call"
        );
    }
}
