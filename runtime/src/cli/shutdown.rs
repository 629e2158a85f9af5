//! Graceful shutdown on SIGTERM or SIGINT, for both transports.

use std::io;
use std::time::Duration;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};

use super::Failure;

/// How often a server that is stopping checks whether its work is done.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The signals that stop the server, and the time that its calls then have.
pub struct Shutdown {
    timeout: Duration,
    #[cfg(unix)]
    terminate: Signal,
    #[cfg(unix)]
    interrupt: Signal,
    #[cfg(windows)]
    interrupt: tokio::signal::windows::CtrlC,
}

impl Shutdown {
    /// Installs the signal handlers. No signal is missed from here on.
    pub fn listen(timeout: Duration) -> io::Result<Self> {
        Ok(Self {
            timeout,
            #[cfg(unix)]
            terminate: signal(SignalKind::terminate())?,
            #[cfg(unix)]
            interrupt: signal(SignalKind::interrupt())?,
            #[cfg(windows)]
            interrupt: tokio::signal::windows::ctrl_c()?,
        })
    }

    /// Waits for the next signal.
    pub async fn signal(&mut self) {
        #[cfg(unix)]
        tokio::select! {
            _ = self.terminate.recv() => {}
            _ = self.interrupt.recv() => {}
        }
        #[cfg(windows)]
        self.interrupt.recv().await;
    }

    /// Waits for `work`. Fails if the timeout passes or a signal comes first.
    pub async fn finish(&mut self, work: impl Future<Output = ()>) -> Result<(), Failure> {
        let timeout = self.timeout;
        tokio::select! {
            biased;
            () = work => Ok(()),
            () = tokio::time::sleep(timeout) => Err(Failure::Run(format!(
                "stopped with calls in flight after {timeout:?} (--shutdown-timeout)"
            ))),
            () = self.signal() => Err(Failure::run("stopped with calls in flight")),
        }
    }
}
