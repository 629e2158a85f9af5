//! Starting engine processes, and exchanging messages with one.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::{Buf, Bytes};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines, Take};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;

use super::limits::{self, Exceeded};
use super::protocol::Message;
use super::{ENGINE_ARGUMENT, engine};
use crate::advice::either;

/// A server's source of engines. Each engine runs one script, so that no two share anything.
pub struct Engines {
    program: Arc<Path>,
    /// An engine that was started ahead, once a first script has shown that they are wanted.
    spare: Mutex<Option<JoinHandle<io::Result<Process>>>>,
}

/// An engine's process and its pipes. Dropping it kills the process.
pub struct Process {
    child: Child,
    input: ChildStdin,
    output: Lines<BufReader<Take<ChildStdout>>>,
    unsent: VecDeque<Bytes>,
}

/// Why an engine can't go on.
#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error(
        "The script engine didn't start ({0}). Whoever builds this server can make \
         `script::init()` the first line of its `main`."
    )]
    Start(io::Error),
    #[error(
        "This machine can't confine scripts, so they run over stdio alone. Whoever runs this \
         server can {}.",
        either("start it with `--expose search`", "set `Builder::expose` to `Search`")
    )]
    Unconfined,
    #[error("The script was stopped at its limit of {0}.")]
    Limit(#[from] Exceeded),
    #[error("The script engine crashed ({0}).")]
    Crash(io::Error),
}

impl Engines {
    pub fn new(program: PathBuf) -> Self {
        Self { program: program.into(), spare: Mutex::default() }
    }

    /// Returns an engine that is ready for a script.
    pub async fn take(&self, must_be_confined: bool) -> Result<Process, EngineError> {
        match self.start().await.map_err(EngineError::Start)? {
            (_, false) if must_be_confined => Err(EngineError::Unconfined),
            (process, _) => Ok(process),
        }
    }

    /// Returns an engine and whether it is confined, and starts its successor.
    async fn start(&self) -> io::Result<(Process, bool)> {
        let program = self.program.clone();
        let successor = tokio::task::spawn_blocking(move || Process::spawn(&program));
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).replace(successor);
        // A spare may have been killed while it waited.
        if let Some(spare) = spare
            && let Ok(Ok(mut process)) = spare.await
            && let Ok(is_confined) = process.ready().await
        {
            return Ok((process, is_confined));
        }
        let mut process = Process::spawn(&self.program)?;
        let is_confined = process.ready().await?;
        Ok((process, is_confined))
    }
}

impl Process {
    fn spawn(program: &Path) -> io::Result<Self> {
        let mut child = Command::new(program)
            .arg(ENGINE_ARGUMENT)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        let input = child.stdin.take().expect("stdin is piped");
        let output = child.stdout.take().expect("stdout is piped");
        let output = BufReader::new(output.take(limits::OUTPUT_BYTES as u64)).lines();
        Ok(Self { child, input, output, unsent: VecDeque::new() })
    }

    /// Waits for the engine's first message, and returns whether it is confined.
    async fn ready(&mut self) -> io::Result<bool> {
        let line = self.output.next_line().await?.unwrap_or_default();
        match (serde_json::from_str(&line), self.child.try_wait()?) {
            (Ok(Message::Ready { confined }), None) => Ok(confined),
            (_, Some(status)) => Err(io::Error::other(status.to_string())),
            _ => Err(io::Error::other("the program didn't answer as an engine")),
        }
    }

    /// Queues a line, which [`receive`](Self::receive) writes.
    pub fn send(&mut self, line: String) {
        self.unsent.push_back(line.into());
    }

    /// Whether the engine has fallen behind in reading what was sent.
    pub fn is_behind(&self) -> bool {
        self.unsent.len() >= limits::CONCURRENT_CALLS
    }

    /// Returns the engine's next message, or `None` once a queued line has been written.
    ///
    /// Reading and writing go on together, since either pipe may fill. This is cancel safe.
    pub async fn receive(&mut self) -> Result<Option<Message>, EngineError> {
        loop {
            let unsent = self.unsent.front().cloned().unwrap_or_default();
            tokio::select! {
                biased;
                line = self.output.next_line() => {
                    return match line.ok().flatten().map(|line| serde_json::from_str(&line)) {
                        Some(Ok(message)) => Ok(Some(message)),
                        _ => Err(self.failure().await),
                    };
                }
                written = self.input.write(&unsent), if !unsent.is_empty() => {
                    // An engine that no longer reads has ended, and its output says why.
                    self.unsent[0].advance(written.unwrap_or(unsent.len()));
                    if self.unsent[0].is_empty() {
                        self.unsent.pop_front();
                        return Ok(None);
                    }
                }
            }
        }
    }

    /// Returns the reason why the engine's output has ended or can't be read.
    async fn failure(&mut self) -> EngineError {
        if self.output.get_mut().get_ref().limit() == 0 {
            return Exceeded::OutputBytes.into();
        }
        // A process that is already exiting keeps its own status.
        self.child.start_kill().ok();
        match self.child.wait().await {
            Ok(status) if used_up_cpu(status) => Exceeded::Cpu.into(),
            Ok(status) if status.code() == Some(engine::OUT_OF_MEMORY.into()) => {
                Exceeded::Heap.into()
            }
            Ok(status) => EngineError::Crash(io::Error::other(status.to_string())),
            Err(error) => EngineError::Crash(error),
        }
    }
}

#[cfg(unix)]
fn used_up_cpu(status: ExitStatus) -> bool {
    std::os::unix::process::ExitStatusExt::signal(&status) == Some(libc::SIGXCPU)
}

#[cfg(not(unix))]
fn used_up_cpu(_: ExitStatus) -> bool {
    false
}
