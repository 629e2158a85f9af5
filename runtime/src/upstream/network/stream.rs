//! A connection of any kind, with what hyper needs to know about it.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll};

use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::{Connected, Connection};

use crate::upstream::reach::FromPublicAddress;

pub(super) trait Io: Read + Write + Send + Unpin {}

impl<T: Read + Write + Send + Unpin> Io for T {}

pub(super) struct Stream {
    pub(super) io: Box<dyn Io>,
    pub(super) peer: Peer,
    pub(super) is_http2: bool,
}

/// Who reads the requests at the other end.
#[derive(Clone, Copy)]
pub(super) enum Peer {
    /// An HTTP proxy, which needs absolute URLs.
    Proxy,
    /// A server at a public address, with no proxy between.
    Public,
    Other,
}

impl Stream {
    pub(super) fn new(io: impl Io + 'static, peer: Peer) -> Self {
        Self { io: Box::new(io), peer, is_http2: false }
    }
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        let connected = match self.peer {
            Peer::Proxy => Connected::new().proxy(true),
            Peer::Public => Connected::new().extra(FromPublicAddress),
            Peer::Other => Connected::new(),
        };
        if self.is_http2 { connected.negotiated_h2() } else { connected }
    }
}

impl Read for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_read(cx, buffer)
    }
}

impl Write for Stream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(cx, buffer)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffers: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write_vectored(cx, buffers)
    }

    fn is_write_vectored(&self) -> bool {
        self.io.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}
