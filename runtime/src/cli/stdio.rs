//! Serving the one client that started this process.

use std::io::{self, IsTerminal};
#[cfg(unix)]
use std::os::unix::net::UnixStream;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::io::stdio_pipes;

use super::Failure;
use crate::Server;

type Streams =
    (Box<dyn tokio::io::AsyncRead + Send + Unpin>, Box<dyn tokio::io::AsyncWrite + Send + Unpin>);

pub async fn serve(server: Server) -> Result<(), Failure> {
    if io::stdin().is_terminal() {
        eprintln!("Waiting for an MCP client on stdin. `client-config` shows how to set one up.");
    }
    match server.serve(streams()).await {
        Ok(session) => session.waiting().await.map(drop).map_err(Failure::run),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        // Its own message would print the request, arguments and all.
        Err(ServerInitializeError::ExpectedInitializeRequest(_)) => Err(Failure::run(
            "the client neither opened with `initialize` nor named a protocol version",
        )),
        Err(error) => Err(Failure::run(error)),
    }
}

/// Streams that the reactor can poll where it can: tokio's own hand each message to a thread.
fn streams() -> Streams {
    #[cfg(unix)]
    if let Some(input) = socket(&io::stdin())
        && let Some(output) = socket(&io::stdout())
        && let (Ok(input), Ok(output)) = (polled(input), polled(output))
    {
        return (Box::new(input), Box::new(output));
    }
    let (input, output) = stdio_pipes();
    (Box::new(input), Box::new(output))
}

/// A standard stream that is a Unix socket, as it is under clients written for Node.
#[cfg(unix)]
fn socket(stream: &impl std::os::fd::AsFd) -> Option<UnixStream> {
    let socket = UnixStream::from(stream.as_fd().try_clone_to_owned().ok()?);
    socket.local_addr().is_ok().then_some(socket)
}

#[cfg(unix)]
fn polled(socket: UnixStream) -> io::Result<tokio::net::UnixStream> {
    socket.set_nonblocking(true)?;
    tokio::net::UnixStream::from_std(socket)
}
