//! The state of stdout and stderr, found without writing to them.
//!
//! Making them non-blocking instead would affect every process that shares them.

pub use platform::{can_write_stderr, is_stdout_closed, stdout_closed};

#[cfg(unix)]
mod platform {
    use std::io;
    use std::os::fd::AsFd;

    use rustix::event::{PollFd, PollFlags, Timespec};
    use tokio::io::Interest;
    use tokio::net::unix::pipe::Receiver;

    /// A pipe that polls as writable has room for `PIPE_BUF` bytes.
    const PIPE_BUF: usize = if cfg!(target_os = "linux") { 4096 } else { 512 };

    /// Whether a write of this many bytes to stderr would return at once.
    pub fn can_write_stderr(bytes: usize) -> bool {
        bytes <= PIPE_BUF && !poll(&io::stderr()).is_empty()
    }

    /// Whether the reading end of stdout has been closed.
    pub fn is_stdout_closed() -> bool {
        poll(&io::stdout()).intersects(PollFlags::ERR | PollFlags::HUP)
    }

    /// Waits until the reading end of stdout is closed.
    pub async fn stdout_closed() {
        // Watched for input, which never comes, stdout wakes the reactor only when it is closed.
        // A file can't be watched, and a terminal does have input; neither has an end to close.
        let stdout = io::stdout().as_fd().try_clone_to_owned();
        if let Ok(stdout) = stdout.and_then(Receiver::from_owned_fd_unchecked) {
            let _ = stdout.ready(Interest::READABLE | Interest::ERROR).await;
        }
        if !is_stdout_closed() {
            std::future::pending().await
        }
    }

    fn poll(stream: &impl AsFd) -> PollFlags {
        let mut streams = [PollFd::new(stream, PollFlags::OUT)];
        // A failure leaves no event set, which claims nothing about the stream.
        let _ = rustix::event::poll(&mut streams, Some(&Timespec::default()));
        streams[0].revents()
    }
}

/// Without `poll`, a thread writes every log line, and only a failed write shows a closed stdout.
#[cfg(not(unix))]
mod platform {
    pub fn can_write_stderr(_bytes: usize) -> bool {
        false
    }

    pub fn is_stdout_closed() -> bool {
        false
    }

    pub async fn stdout_closed() {
        std::future::pending().await
    }
}
