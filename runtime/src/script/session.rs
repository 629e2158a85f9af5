//! One run of a script: the loop between its engine and its calls.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::calls::Calls;
use super::limits::{self, Exceeded};
use super::process::{EngineError, Process};
use super::protocol::{Answer, CallRequest, Message, Start, Thrown};
use super::report::Log;

/// How long the writes that are in flight may take once the script has ended.
const WRITE_GRACE: Duration = Duration::from_secs(10);
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

/// Why a script ended without returning.
pub enum Failure {
    Threw(Thrown),
    Engine(EngineError),
    /// A call to this tool needed confirmation, and the user wasn't shown it.
    Unapproved {
        tool: String,
    },
    /// The rehearsal only repeats itself, waiting for the effect of a write that is held back.
    Stalled,
}

/// The JSON that a script returned, unless that was `undefined`.
pub type Ending = Result<Option<String>, Failure>;

/// The state of one run.
pub struct Session<'a> {
    pub calls: Calls<'a>,
    pub log: Log,
    /// Calls that wait for one of those in flight to end.
    pub queued: VecDeque<CallRequest>,
    requests: usize,
    reply_bytes: usize,
}

impl From<Exceeded> for Failure {
    fn from(limit: Exceeded) -> Self {
        Self::Engine(limit.into())
    }
}

impl<'a> Session<'a> {
    pub fn new(calls: Calls<'a>, log: Log) -> Self {
        Self { calls, log, queued: VecDeque::new(), requests: 0, reply_bytes: 0 }
    }

    /// Runs a script to its end. Dropping the future kills the engine and cancels its calls.
    pub async fn run(&mut self, mut engine: Process, start: &Start<'_>) -> Ending {
        engine.send(serde_json::json!(start).to_string() + "\n");
        let ending = timeout(limits::TIME, self.serve(&mut engine)).await;
        drop(engine);
        // A write that outlasts this is listed with an unknown outcome.
        timeout(WRITE_GRACE, self.calls.finish_writes()).await.ok();
        ending.unwrap_or(Err(Exceeded::Time.into()))
    }

    async fn serve(&mut self, engine: &mut Process) -> Ending {
        let mut sleeps = FuturesUnordered::new();
        let mut next_report = Instant::now() + PROGRESS_INTERVAL;
        loop {
            while self.calls.in_flight() < limits::CONCURRENT_CALLS
                && !engine.is_behind()
                && let Some(request) = self.queued.pop_front()
            {
                self.calls.start(request)?;
            }
            tokio::select! {
                           message = engine.receive() => match message.map_err(Failure::Engine)? {
                               None | Some(Message::Ready { .. }) => {}
                               Some(Message::Call(request)) => {
                                   self.count_request()?;
                                   self.queued.push_back(request);
                               }
                               Some(Message::Sleep { id, milliseconds }) => {
                                   self.count_request()?;
                                   let duration = Duration::from_millis(milliseconds);
                                   if duration > limits::TIME {
                                       return Err(Exceeded::Time.into());
                                   }
                                   // What a rehearsal would wait for is being held back.
                                   let duration = if self.calls.has_held() { Duration::ZERO } else { duration };
                                   sleeps.push(sleep(duration).map(move |()| id));
                               }
                               Some(Message::Log(line)) => self.log.push(line),
                               Some(Message::Returned(json)) => return Ok(json),
                               Some(Message::Threw(thrown)) => return Err(Failure::Threw(thrown)),
                               Some(Message::OutOfMemory) => return Err(Exceeded::Heap.into()),
                           },
                           Some(answered) = self.calls.next_answer() => {
                               let (id, answer) = answered?;
                               let line = answer.into_line(id);
                               self.reply_bytes += line.len();
                               if self.reply_bytes > limits::REPLY_BYTES {
                                   return Err(Exceeded::ReplyBytes.into());
                               }
                               engine.send(line);
                           }
                           Some(id) = sleeps.next() => engine.send(Answer::Value("null".into()).into_line(id)),
                           () = sleep_until(next_report) => {
                               next_report = Instant::now() + PROGRESS_INTERVAL;
                               let progress = self.calls.progress();
            self.calls.context().report(&progress).await;
                           }
                       }
        }
    }

    fn count_request(&mut self) -> Result<(), Exceeded> {
        self.requests += 1;
        if self.requests > limits::CALLS { Err(Exceeded::Calls) } else { Ok(()) }
    }
}
