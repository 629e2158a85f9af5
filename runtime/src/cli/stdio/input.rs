//! Reading messages from stdin, one a line.

use std::mem;

use rmcp::model::{CallToolRequest, ClientJsonRpcMessage, ErrorData, JsonRpcRequest};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::Stdin;
use super::envelope::Envelope;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The client's messages.
pub struct Input {
    stdin: BufReader<Stdin>,
    max_line_bytes: usize,
    /// The line so far. It is kept here because rmcp cancels and restarts reads.
    line: PartialLine,
}

enum PartialLine {
    Buffered(Vec<u8>),
    /// Over the limit, so only its envelope is kept.
    TooLong(Envelope),
}

/// A line that is no valid message.
pub struct Invalid {
    pub envelope: Envelope,
    pub error: ErrorData,
}

impl Input {
    pub fn new(stdin: Stdin, max_line_bytes: usize) -> Self {
        let line = PartialLine::Buffered(Vec::new());
        Self { stdin: BufReader::new(stdin), max_line_bytes, line }
    }

    /// Returns the next line that isn't blank, or `None` once stdin has ended. Cancel safe.
    pub async fn next(&mut self) -> Option<Result<ClientJsonRpcMessage, Box<Invalid>>> {
        loop {
            let available = self.stdin.fill_buf().await.unwrap_or_default();
            let is_end = available.is_empty();
            let newline = memchr::memchr(b'\n', available);
            let length = newline.unwrap_or(available.len());
            self.line.extend(&available[..length], self.max_line_bytes);
            self.stdin.consume(length + usize::from(newline.is_some()));
            if newline.is_none() && !is_end {
                continue;
            }
            match mem::replace(&mut self.line, PartialLine::Buffered(Vec::new())) {
                PartialLine::TooLong(envelope) => return Some(Err(self.too_long(envelope))),
                PartialLine::Buffered(line) if !line.trim_ascii().is_empty() => {
                    return Some(parse(line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line)));
                }
                PartialLine::Buffered(_) if is_end => return None,
                PartialLine::Buffered(_) => {}
            }
        }
    }

    fn too_long(&self, envelope: Envelope) -> Box<Invalid> {
        let message = format!(
            "The message is larger than the limit of {} bytes (--max-request-bytes).",
            self.max_line_bytes
        );
        Box::new(Invalid { envelope, error: ErrorData::invalid_request(message, None) })
    }
}

impl PartialLine {
    fn extend(&mut self, bytes: &[u8], max_bytes: usize) {
        match self {
            Self::Buffered(line) if line.len() + bytes.len() <= max_bytes => {
                line.extend_from_slice(bytes);
            }
            Self::Buffered(line) => {
                let mut envelope = Envelope::of(line);
                envelope.scan(bytes);
                *self = Self::TooLong(envelope);
            }
            Self::TooLong(envelope) => envelope.scan(bytes),
        }
    }
}

fn parse(line: &[u8]) -> Result<ClientJsonRpcMessage, Box<Invalid>> {
    // Nearly every message is a call, and rmcp's own parser tries thirteen other methods first.
    if let Ok(call) = serde_json::from_slice::<JsonRpcRequest<CallToolRequest>>(line) {
        return Ok(ClientJsonRpcMessage::request(call.request.into(), call.id));
    }
    serde_json::from_slice(line).map_err(|error| {
        let error = if error.is_data() {
            ErrorData::invalid_request(format!("Invalid request: {error}"), None)
        } else {
            ErrorData::parse_error(format!("Parse error: {error}"), None)
        };
        Box::new(Invalid { envelope: Envelope::of(line), error })
    })
}
