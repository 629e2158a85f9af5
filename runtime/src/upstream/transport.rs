//! Sends one request through any tower service.

use std::io;

use bytes::Bytes;
use futures_util::TryStreamExt;
use http::header::{ACCEPT, CONTENT_LENGTH, HOST, TRANSFER_ENCODING, USER_AGENT};
use http::{HeaderValue, Request, Response};
use http_body::Body;
use http_body_util::{BodyExt, Full};
use tower::util::BoxCloneSyncService;
use tower::{BoxError, Service, ServiceExt};

use super::chunks::{Chunks, RawBody};
use super::headers::DEFAULT_USER_AGENT;
use super::{Error, StreamedBody};

const MAX_DOCUMENT_BYTES: usize = 1 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Transport {
    service: BoxCloneSyncService<Request<Full<Bytes>>, Response<RawBody>, BoxError>,
    pub(super) is_in_process: bool,
    pub(super) has_client_cert: bool,
    /// Whether the service sends the [`StreamedBody`] among a request's extensions.
    pub(super) can_stream: bool,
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
        Self {
            service: BoxCloneSyncService::new(service),
            is_in_process: false,
            has_client_cert: false,
            can_stream: false,
        }
    }

    pub(super) fn in_process(self) -> Self {
        Self { is_in_process: true, ..self }
    }

    /// Sends a request, and returns as soon as the head of its response is in.
    pub(super) async fn open(
        &self,
        mut request: Request<Bytes>,
    ) -> Result<Response<Chunks>, Error> {
        if !self.can_stream
            && let Some(body) = request.extensions_mut().remove::<StreamedBody>()
        {
            let chunks: io::Result<Vec<_>> = Box::pin(body.open().try_collect()).await;
            let chunks = chunks.map_err(|error| Error::Broken { cause: error.to_string() })?;
            *request.body_mut() = chunks.concat().into();
        }
        self.set_framing(&mut request);
        let response = self.service.clone().oneshot(request.map(Full::new)).await;
        response.map(Chunks::of).map_err(Error::from_transport)
    }

    /// Sends a request for a small document, such as a token or a set of keys, and reads it.
    pub(crate) async fn fetch_document(
        &self,
        mut request: Request<Bytes>,
    ) -> Result<Response<Bytes>, Error> {
        request.headers_mut().insert(ACCEPT, HeaderValue::from_static("application/json"));
        request.headers_mut().entry(USER_AGENT).or_insert(DEFAULT_USER_AGENT);
        let (head, mut chunks) = self.open(request).await?.into_parts();
        let mut body = Vec::new();
        if !chunks.read_into(&mut body, MAX_DOCUMENT_BYTES).await? {
            return Err(Error::TooLarge { status: head.status, limit: MAX_DOCUMENT_BYTES });
        }
        Ok(Response::from_parts(head, body.into()))
    }

    /// Sets the headers that say where a request goes and where it ends, which are never an
    /// argument's to set.
    fn set_framing(&self, request: &mut Request<Bytes>) {
        let streamed = request.extensions().get::<StreamedBody>();
        let length = streamed.map_or(request.body().len() as u64, StreamedBody::length);
        // Some servers refuse an empty POST that doesn't say that it is empty.
        let has_length =
            length > 0 || matches!(request.method().as_str(), "POST" | "PUT" | "PATCH");
        // A client adds `Host` itself, but a router's extractors expect it to be there.
        let host = request.uri().authority().filter(|_| self.is_in_process);
        let host = host.and_then(|authority| HeaderValue::from_str(authority.as_str()).ok());
        let headers = request.headers_mut();
        for name in [HOST, CONTENT_LENGTH, TRANSFER_ENCODING] {
            headers.remove(name);
        }
        if let Some(host) = host {
            headers.insert(HOST, host);
        }
        if has_length {
            headers.insert(CONTENT_LENGTH, length.into());
        }
    }
}
