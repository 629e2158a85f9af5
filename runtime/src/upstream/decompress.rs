//! Undoes a reply's `Content-Encoding`, a little at a time.

use std::io::{self, Write};
use std::mem;

use bytes::{Buf, Bytes};
use flate2::write::{MultiGzDecoder, ZlibDecoder};
use http::HeaderMap;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH};

pub(super) enum Decompressor {
    Gzip(Box<MultiGzDecoder<Vec<u8>>>),
    Deflate(Box<ZlibDecoder<Vec<u8>>>),
    /// An encoding that `Accept-Encoding` didn't offer.
    Unsupported(String),
}

impl Decompressor {
    /// Returns the decompressor that `headers` call for, and removes those that it outdates.
    pub(super) fn take_from(headers: &mut HeaderMap) -> Option<Self> {
        let encoding = headers.remove(CONTENT_ENCODING)?.to_str().ok()?.to_ascii_lowercase();
        let decompressor = match encoding.as_str() {
            "gzip" | "x-gzip" => Self::Gzip(MultiGzDecoder::new(Vec::new()).into()),
            "deflate" => Self::Deflate(ZlibDecoder::new(Vec::new()).into()),
            "br" | "zstd" | "compress" => Self::Unsupported(encoding),
            // Servers put other things here, such as a character set.
            _ => return None,
        };
        headers.remove(CONTENT_LENGTH);
        Some(decompressor)
    }

    /// Consumes the start of `input`. The output is some tens of kilobytes at most, so that a small
    /// body can't expand into all of memory.
    pub(super) fn step(&mut self, input: &mut Bytes) -> io::Result<Bytes> {
        let writer: &mut dyn Write = match self {
            Self::Gzip(decoder) => decoder,
            Self::Deflate(decoder) => decoder,
            Self::Unsupported(encoding) => {
                return Err(io::Error::other(format!("{encoding:?} was not asked for")));
            }
        };
        let consumed = writer.write(input)?;
        writer.flush()?;
        let output = self.take_output();
        if consumed == 0 && output.is_empty() {
            // The stream has ended, and the rest is padding.
            input.clear();
        }
        input.advance(consumed);
        Ok(output)
    }

    /// Returns the last of the output, or an error if the stream was cut short.
    pub(super) fn finish(mut self) -> io::Result<Bytes> {
        match &mut self {
            Self::Gzip(decoder) => decoder.try_finish()?,
            Self::Deflate(decoder) => decoder.try_finish()?,
            Self::Unsupported(_) => {}
        }
        Ok(self.take_output())
    }

    fn take_output(&mut self) -> Bytes {
        match self {
            Self::Gzip(decoder) => mem::take(decoder.get_mut()).into(),
            Self::Deflate(decoder) => mem::take(decoder.get_mut()).into(),
            Self::Unsupported(_) => Bytes::new(),
        }
    }
}
