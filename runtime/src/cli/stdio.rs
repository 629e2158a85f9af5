//! Serving the one client that started this process.

use std::io::{self, IsTerminal};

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
    if let Some((input, output)) = super::sockets::standard() {
        return (Box::new(input), Box::new(output));
    }
    let (input, output) = stdio_pipes();
    (Box::new(input), Box::new(output))
}
