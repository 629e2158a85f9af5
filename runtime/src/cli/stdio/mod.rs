//! Serving the one client that started this process.

mod envelope;
mod input;
mod output;
#[cfg(unix)]
mod sockets;
mod transport;

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::pin::pin;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::io::stdio_pipes;
use tokio::io::{AsyncRead, AsyncWrite};

use self::input::Input;
use self::output::Output;
use self::transport::StdioTransport;
use super::shutdown::Shutdown;
use super::{Failure, readiness};
use crate::Server;

const DEFAULT_MAX_LINE_BYTES: usize = 16 << 20;

type Stdin = Box<dyn AsyncRead + Send + Unpin>;
type Stdout = Box<dyn AsyncWrite + Send + Unpin>;

/// Serves until the client closes stdin or stdout, or a signal comes.
pub async fn serve(
    server: Server,
    max_line_bytes: Option<NonZeroUsize>,
    mut shutdown: Shutdown,
) -> Result<(), Failure> {
    if io::stdin().is_terminal() {
        eprintln!("Waiting for an MCP client on stdin. `client-config` shows how to set one up.");
    }
    let (stdin, stdout) = streams();
    let input = Input::new(stdin, max_line_bytes.map_or(DEFAULT_MAX_LINE_BYTES, usize::from));
    let (output, writer) = Output::spawn(stdout);
    let (transport, requests) = StdioTransport::new(input, output.clone());

    let session = async {
        let outcome = run_session(server, transport).await;
        output.drained().await;
        outcome
    };
    // Nobody is left to take an answer, so the calls in flight are cancelled.
    let client_left = async {
        tokio::select! {
            () = readiness::stdout_closed() => {}
            _ = writer => {}
        }
    };
    let mut serving = pin!(async {
        tokio::select! {
            biased;
            outcome = session => outcome,
            () = client_left => Ok(()),
        }
    });
    tokio::select! {
        outcome = &mut serving => return outcome,
        () = shutdown.signal() => {}
    }

    tracing::info!(target: "toolmill", calls = requests.count(), "stopping");
    let answered = async {
        requests.finish().await;
        output.drained().await;
    };
    let stopped = async {
        tokio::select! {
            () = answered => {}
            _ = serving => {}
        }
    };
    shutdown.finish(stopped).await
}

async fn run_session(server: Server, transport: StdioTransport) -> Result<(), Failure> {
    match server.serve(transport).await {
        Ok(session) => session.waiting().await.map(drop).map_err(Failure::run),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        // Its own message would print the request, arguments and all.
        Err(ServerInitializeError::ExpectedInitializeRequest(_)) => Err(Failure::run(
            "the client neither opened with `initialize` nor named a protocol version",
        )),
        Err(error) => Err(Failure::run(error)),
    }
}

/// Returns streams that the reactor polls, where it can. tokio's own use a thread for each message.
fn streams() -> (Stdin, Stdout) {
    #[cfg(unix)]
    if let Some((stdin, stdout)) = sockets::standard() {
        return (Box::new(stdin), Box::new(stdout));
    }
    let (stdin, stdout) = stdio_pipes();
    (Box::new(stdin), Box::new(stdout))
}
