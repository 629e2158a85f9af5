//! The transport that rmcp runs on. Unlike rmcp's own, it answers invalid messages, applies
//! back-pressure, and can stop taking requests.

use std::collections::HashSet;
use std::future::{pending, ready};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ErrorData, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage,
};
use rmcp::transport::Transport;

use super::input::{Input, Invalid};
use super::output::Output;
use crate::cli::readiness::is_stdout_closed;
use crate::cli::shutdown::POLL_INTERVAL;

/// With more requests than this in flight, their handlers get to run before the next is read.
/// Otherwise a burst would be taken in whole before its first answer counted as backlog.
const READ_AHEAD: usize = 32;

pub struct StdioTransport {
    input: Input,
    output: Output,
    requests: Arc<Requests>,
}

/// The requests that have been read and not yet answered.
#[derive(Default)]
pub struct Requests {
    ids: Mutex<HashSet<RequestId>>,
    is_stopping: AtomicBool,
}

impl StdioTransport {
    pub fn new(input: Input, output: Output) -> (Self, Arc<Requests>) {
        let requests = Arc::<Requests>::default();
        (Self { input, output, requests: requests.clone() }, requests)
    }

    /// Returns the message if rmcp should handle it.
    fn admit(&self, message: ClientJsonRpcMessage) -> Option<ClientJsonRpcMessage> {
        match &message {
            JsonRpcMessage::Request(request) if self.requests.is_stopping.load(SeqCst) => {
                let reason = "The server is shutting down. Nothing was sent.";
                self.refuse(ErrorData::internal_error(reason, None), Some(request.id.clone()));
                return None;
            }
            JsonRpcMessage::Request(request) => {
                self.requests.ids().insert(request.id.clone());
            }
            JsonRpcMessage::Notification(message) => {
                // A cancelled request gets no answer.
                if let ClientNotification::CancelledNotification(cancelled) = &message.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.requests.ids().remove(id);
                }
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {}
        }
        Some(message)
    }

    /// Tells whoever waits for an invalid message: the client, or the call that asked a question.
    fn reject(&self, Invalid { envelope, error }: Invalid) -> Option<ClientJsonRpcMessage> {
        tracing::info!(target: "toolmill", code = error.code.0, "invalid message");
        if envelope.is_response() {
            return envelope.id.map(|id| JsonRpcMessage::error(error, Some(id)));
        }
        if !envelope.is_notification() {
            self.refuse(error, envelope.id);
        }
        None
    }

    fn refuse(&self, error: ErrorData, id: Option<RequestId>) {
        // An error without data always serializes.
        let _ = self.output.send(&JsonRpcMessage::error(error, id));
    }
}

impl Transport<RoleServer> for StdioTransport {
    type Error = serde_json::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        let answered = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_) => None,
        };
        if let Some(id) = answered {
            self.requests.ids().remove(id);
        }
        ready(self.output.send(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if self.requests.count() > READ_AHEAD {
                tokio::task::yield_now().await;
            }
            self.output.has_room().await;
            let message = match self.input.next().await {
                // The reactor may not have noticed yet, and no call may start that can't be answered.
                Some(_) if is_stdout_closed() => return None,
                Some(Ok(message)) => self.admit(message),
                Some(Err(invalid)) => self.reject(*invalid),
                // rmcp would give the calls in flight five seconds, and not `--shutdown-timeout`.
                None if self.requests.is_stopping.load(SeqCst) => pending().await,
                None => return None,
            };
            if message.is_some() {
                return message;
            }
        }
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }
}

impl Requests {
    pub fn count(&self) -> usize {
        self.ids().len()
    }

    /// Refuses further requests, and waits until those in flight have been answered.
    pub async fn finish(&self) {
        self.is_stopping.store(true, SeqCst);
        while self.count() > 0 {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    fn ids(&self) -> MutexGuard<'_, HashSet<RequestId>> {
        self.ids.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
