//! Writing messages to stdout, and counting what the client has yet to read.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use rmcp::model::ServerJsonRpcMessage;
use tokio::io::AsyncWriteExt;
use tokio::sync::{Notify, mpsc};
use tokio::task::JoinHandle;

use super::Stdout;

/// Large enough for a client that writes a batch of requests before it reads any answer.
const MAX_BACKLOG_BYTES: usize = 8 << 20;

/// The queue of the task that writes to stdout.
#[derive(Clone)]
pub struct Output {
    lines: mpsc::UnboundedSender<Vec<u8>>,
    backlog: Arc<Backlog>,
}

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    shrank: Notify,
}

impl Output {
    /// Starts the task, which ends if a write fails.
    pub fn spawn(mut stdout: Stdout) -> (Self, JoinHandle<std::io::Result<()>>) {
        let (lines, mut queue) = mpsc::unbounded_channel();
        let output = Self { lines, backlog: Arc::default() };
        let backlog = output.backlog.clone();
        let writer = tokio::spawn(async move {
            while let Some(line) = queue.recv().await {
                stdout.write_all(&line).await?;
                stdout.flush().await?;
                backlog.bytes.fetch_sub(line.len(), SeqCst);
                backlog.shrank.notify_waiters();
            }
            Ok(())
        });
        (output, writer)
    }

    /// Queues a message.
    pub fn send(&self, message: &ServerJsonRpcMessage) -> serde_json::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.backlog.bytes.fetch_add(line.len(), SeqCst);
        // This fails only after a write has, which ends the server.
        let _ = self.lines.send(line);
        Ok(())
    }

    /// Waits until the backlog is small enough to take on another request.
    pub async fn has_room(&self) {
        self.backlog_within(MAX_BACKLOG_BYTES).await;
    }

    /// Waits until every message has been written.
    pub async fn drained(&self) {
        self.backlog_within(0).await;
    }

    async fn backlog_within(&self, bytes: usize) {
        loop {
            let shrank = self.backlog.shrank.notified();
            if self.backlog.bytes.load(SeqCst) <= bytes {
                return;
            }
            shrank.await;
        }
    }
}
