//! The body of one response, decompressed as it arrives.

use std::io;

use bytes::Bytes;
use http::{Response, StatusCode};
use http_body::Body;
use http_body_util::BodyExt;
use http_body_util::combinators::UnsyncBoxBody;
use tower::BoxError;

use super::Error;
use super::decompress::Decompressor;

pub(super) type RawBody = UnsyncBoxBody<Bytes, BoxError>;

pub(super) struct Chunks {
    pub(super) status: StatusCode,
    /// `None` once it has ended.
    raw: Option<RawBody>,
    decompressor: Option<Decompressor>,
    /// Bytes that have arrived and are not decompressed yet.
    compressed: Bytes,
    is_empty: bool,
}

impl Chunks {
    pub(super) fn of(response: Response<RawBody>) -> Response<Self> {
        let (mut head, raw) = response.into_parts();
        let chunks = Self {
            status: head.status,
            raw: Some(raw),
            decompressor: Decompressor::take_from(&mut head.headers),
            compressed: Bytes::new(),
            is_empty: true,
        };
        Response::from_parts(head, chunks)
    }

    /// Returns the length of the rest of the body, if the API announced it.
    pub(super) fn length(&self) -> Option<usize> {
        let raw = self.raw.as_ref().filter(|_| self.decompressor.is_none())?;
        Some(raw.size_hint().exact()?.try_into().unwrap_or(usize::MAX))
    }

    /// Returns the next chunk, which is never empty. Nothing is lost if the future is dropped.
    pub(super) async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        let status = self.status;
        let undecodable =
            |cause: io::Error| Error::Undecodable { status, cause: cause.to_string() };
        while let Some(raw) = &mut self.raw {
            let chunk = if let Some(decompressor) = &mut self.decompressor
                && !self.compressed.is_empty()
            {
                decompressor.step(&mut self.compressed).map_err(undecodable)?
            } else if let Some(frame) = raw.frame().await {
                let data = frame.map_err(Error::from_transport)?.into_data().unwrap_or_default();
                self.is_empty &= data.is_empty();
                if self.decompressor.is_some() {
                    self.compressed = data;
                    continue;
                }
                data
            } else {
                self.raw = None;
                // A reply to HEAD names the encoding of a body that it doesn't have.
                let Some(decompressor) = self.decompressor.take().filter(|_| !self.is_empty) else {
                    break;
                };
                decompressor.finish().map_err(undecodable)?
            };
            if !chunk.is_empty() {
                return Ok(Some(chunk));
            }
        }
        Ok(None)
    }

    /// Appends chunks to `buffer` until it holds more than `limit` bytes. Returns whether the body
    /// ended first.
    pub(super) async fn read_into(
        &mut self,
        buffer: &mut Vec<u8>,
        limit: usize,
    ) -> Result<bool, Error> {
        while buffer.len() <= limit {
            let Some(chunk) = self.next().await? else { return Ok(true) };
            buffer.extend_from_slice(&chunk);
        }
        Ok(false)
    }
}
