//! The two things that the runtime asks of its host: timers and an HTTP client.

use bytes::Bytes;
use generated_server::runtime::clock::Clock;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use http_body_util::{BodyExt, Full};
use tower::BoxError;
use worker::js_sys::Uint8Array;
use worker::send::SendFuture;
use worker::{AbortController, Delay, Fetch, HttpResponse, RequestInit, RequestRedirect};

pub fn clock() -> Clock {
    Clock::new(|duration| Box::pin(SendFuture::new(Delay::from(duration))))
}

pub fn fetch(
    request: http::Request<Full<Bytes>>,
) -> impl Future<Output = Result<HttpResponse, BoxError>> + Send {
    SendFuture::new(async { send(request).await.map_err(|error| error.to_string().into()) })
}

async fn send(request: http::Request<Full<Bytes>>) -> worker::Result<HttpResponse> {
    let (head, body) = request.into_parts();
    let Ok(body) = body.collect().await.map(|it| it.to_bytes());
    let mut init = RequestInit::new();
    init.with_method(head.method.to_string().into())
        .with_headers((&head.headers).into())
        // As a stream it would go out in chunks, which some APIs refuse.
        .with_body((!body.is_empty()).then(|| Uint8Array::from(&body[..]).into()))
        // The runtime follows redirects itself, and keeps credentials to their origin.
        .with_redirect(RequestRedirect::Manual);
    let request = worker::Request::new_with_init(&head.uri.to_string(), &init)?;

    let controller = AbortController::default();
    let signal = controller.signal();
    let mut waiting = AbortOnDrop(Some(controller));
    let response = Fetch::Request(request).send_with_signal(&signal).await;
    waiting.0 = None;

    // `fetch` has decompressed the body, and left the headers that describe it as it was.
    let mut response = HttpResponse::try_from(response?)?;
    if response.headers().get(CONTENT_ENCODING).is_some_and(|it| it == "gzip" || it == "br") {
        response.headers_mut().remove(CONTENT_ENCODING);
        response.headers_mut().remove(CONTENT_LENGTH);
    }
    Ok(response)
}

/// At its deadline the runtime drops a call, and that must stop the request.
struct AbortOnDrop(Option<AbortController>);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        if let Some(controller) = self.0.take() {
            controller.abort();
        }
    }
}
