//! Standard streams that are Unix sockets, as they are under clients written for Node.

use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::AsyncWrite;
use tokio::net::UnixStream as AsyncSocket;

/// Returns stdin and stdout, if both are sockets.
pub fn standard() -> Option<(AsyncSocket, SocketWriter)> {
    let input = socket(&io::stdin())?;
    let socket = socket(&io::stdout())?;
    input.set_nonblocking(true).and(socket.set_nonblocking(true)).ok()?;
    Some((AsyncSocket::from_std(input).ok()?, SocketWriter { socket, watched: None }))
}

fn socket(stream: &impl AsFd) -> Option<UnixStream> {
    let socket = UnixStream::from(stream.as_fd().try_clone_to_owned().ok()?);
    socket.local_addr().is_ok().then_some(socket)
}

/// A socket that the reactor watches only while it is full. Watched all along, it would wake this
/// process whenever the client reads a message.
pub struct SocketWriter {
    socket: UnixStream,
    watched: Option<AsyncSocket>,
}

impl AsyncWrite for SocketWriter {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let mut watched = match self.watched.take() {
            Some(watched) => watched,
            None => match self.socket.write(bytes) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    AsyncSocket::from_std(self.socket.try_clone()?)?
                }
                outcome => return Poll::Ready(outcome),
            },
        };
        let outcome = Pin::new(&mut watched).poll_write(context, bytes);
        self.watched = outcome.is_pending().then_some(watched);
        outcome
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use tokio::io::AsyncWriteExt;

    use super::*;

    #[tokio::test]
    async fn a_message_larger_than_the_socket_waits_for_its_reader() {
        let (socket, mut client) = UnixStream::pair().unwrap();
        socket.set_nonblocking(true).unwrap();
        let mut output = SocketWriter { socket, watched: None };
        let message: Vec<u8> = (0..=250).cycle().take(4 << 20).collect();

        let mut write = Box::pin(output.write_all(&message));
        assert!(futures_util::FutureExt::now_or_never(write.as_mut()).is_none());
        let reader = std::thread::spawn(move || {
            let mut read = Vec::new();
            client.read_to_end(&mut read).map(|_| read)
        });
        write.await.unwrap();
        assert!(output.watched.is_none());
        drop(output);
        assert!(reader.join().unwrap().unwrap() == message);
    }
}
