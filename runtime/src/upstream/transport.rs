//! One request and its whole reply, through any tower service.

use std::io::Read;
use std::iter::successors;

use bytes::Bytes;
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH, HOST};
use http::{HeaderValue, Request, Response};
use http_body::Body;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use tower::util::BoxCloneSyncService;
use tower::{BoxError, Service, ServiceExt};

use super::Error;

type ReplyBody = UnsyncBoxBody<Bytes, BoxError>;

#[derive(Clone, Debug)]
pub(crate) struct Transport {
    service: BoxCloneSyncService<Request<Full<Bytes>>, Response<ReplyBody>, BoxError>,
    pub(super) is_in_process: bool,
}

impl Transport {
    /// A service may fail with an [`Error`] of its own, to say that it sent nothing.
    pub(super) fn client<S, B>(service: S) -> Self
    where
        S: Service<Request<Full<Bytes>>, Response = Response<B>> + Clone + Send + Sync + 'static,
        S::Error: Into<BoxError>,
        S::Future: Send,
        B: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
    {
        let service = service
            .map_response(|reply| reply.map(|body| body.map_err(Into::into).boxed_unsync()))
            .map_err(Into::into);
        Self { service: BoxCloneSyncService::new(service), is_in_process: false }
    }

    pub(super) fn in_process(self) -> Self {
        Self { is_in_process: true, ..self }
    }

    /// Sends a request and reads its reply, of at most `limit` bytes once decompressed.
    pub(crate) async fn exchange(
        &self,
        mut request: Request<Bytes>,
        limit: usize,
    ) -> Result<Response<Bytes>, Error> {
        self.frame(&mut request);
        let reply = self.service.clone().oneshot(request.map(Full::new)).await.map_err(broken)?;
        let (mut head, mut body) = reply.into_parts();
        let status = head.status;
        let too_large = Error::TooLarge { status, limit };
        let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        if announced > limit {
            return Err(too_large);
        }
        let mut bytes = Vec::with_capacity(announced);
        while let Some(frame) = body.frame().await {
            let data = frame.map_err(broken)?.into_data().unwrap_or_default();
            if bytes.len() + data.len() > limit {
                return Err(too_large);
            }
            bytes.extend_from_slice(&data);
        }
        if !bytes.is_empty()
            && let Some(encoding) = head.headers.remove(CONTENT_ENCODING)
        {
            head.headers.remove(CONTENT_LENGTH);
            bytes = decompress(&encoding, bytes, limit)
                .map_err(|error| Error::Undecodable { status, cause: error.to_string() })?;
            if bytes.len() > limit {
                return Err(too_large);
            }
        }
        Ok(Response::from_parts(head, bytes.into()))
    }

    /// Sets the headers that say where a request goes and where it ends, which are never an
    /// argument's to set.
    fn frame(&self, request: &mut Request<Bytes>) {
        let length = request.body().len();
        // Some servers refuse an empty POST that doesn't say that it is empty.
        let has_length =
            length > 0 || matches!(request.method().as_str(), "POST" | "PUT" | "PATCH");
        // A client adds `Host` itself, but a router's extractors expect it to be there.
        let host = request.uri().authority().filter(|_| self.is_in_process);
        let host = host.and_then(|authority| HeaderValue::from_str(authority.as_str()).ok());
        let headers = request.headers_mut();
        for name in [HOST, CONTENT_LENGTH, http::header::TRANSFER_ENCODING] {
            headers.remove(name);
        }
        headers.extend(host.map(|host| (HOST, host)));
        headers.extend(has_length.then(|| (CONTENT_LENGTH, length.into())));
    }
}

/// Stops one byte past `limit`, so that a small body can't unfold into all of memory.
fn decompress(encoding: &HeaderValue, bytes: Vec<u8>, limit: usize) -> std::io::Result<Vec<u8>> {
    let decoder: Box<dyn Read> = match &encoding.as_bytes().to_ascii_lowercase()[..] {
        b"gzip" | b"x-gzip" => Box::new(MultiGzDecoder::new(&bytes[..])),
        b"deflate" => Box::new(ZlibDecoder::new(&bytes[..])),
        b"br" | b"zstd" | b"compress" => {
            return Err(std::io::Error::other(format!("{encoding:?} was not asked for")));
        }
        // Servers put other things here, such as a character set.
        _ => return Ok(bytes),
    };
    let mut plain = Vec::new();
    decoder.take((limit as u64).saturating_add(1)).read_to_end(&mut plain)?;
    Ok(plain)
}

fn broken(error: BoxError) -> Error {
    error.downcast().map_or_else(|error| Error::Broken(root_cause(&*error)), |ours| *ours)
}

/// The innermost error, which is the one that says something.
pub(super) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
