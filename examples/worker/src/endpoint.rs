//! Stateless Streamable HTTP at `/mcp`: one message in, one out.
//!
//! rmcp's own HTTP service spawns tasks and reads tokio's clock, and a Worker has neither.

use bytes::Bytes;
use generated_server::runtime::Server;
use generated_server::runtime::gate::Gate;
use generated_server::runtime::rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, ErrorCode, GetMeta, JsonRpcRequest, ServerJsonRpcMessage,
};
use generated_server::runtime::rmcp::service::{RequestContext, serve_directly};
use generated_server::runtime::rmcp::transport::OneshotTransport;
use generated_server::runtime::rmcp::{ErrorData, Peer, RoleServer, Service};
use http::header::{ALLOW, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderValue, Method, Response, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use worker::HttpRequest;

const MAX_REQUEST_BYTES: usize = 4 << 20;

pub async fn respond(server: &Server, gate: &Gate, request: HttpRequest) -> Response<Bytes> {
    let (mut head, body) = request.into_parts();
    match gate.admit(&head).await {
        Ok(caller) => head.extensions.insert(caller),
        Err(refusal) => return *refusal,
    };
    if head.uri.path() != "/mcp" {
        return empty(StatusCode::NOT_FOUND);
    }
    if head.method != Method::POST {
        let mut response = empty(StatusCode::METHOD_NOT_ALLOWED);
        response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
        return response;
    }
    let body = match Limited::new(body, MAX_REQUEST_BYTES).collect().await {
        Ok(body) => body.to_bytes(),
        Err(error) if error.is::<LengthLimitError>() => {
            return empty(StatusCode::PAYLOAD_TOO_LARGE);
        }
        Err(_) => return empty(StatusCode::BAD_REQUEST),
    };
    let mut response = json(&match serde_json::from_slice(&body) {
        Ok(ClientJsonRpcMessage::Request(request)) => answer(server, head, request).await,
        Ok(_) => return empty(StatusCode::ACCEPTED),
        Err(error) => {
            ServerJsonRpcMessage::error(ErrorData::parse_error(error.to_string(), None), None)
        }
    });
    response.headers_mut().extend(Server::response_header_for(&body));
    response
}

async fn answer(
    server: &Server,
    head: Parts,
    message: JsonRpcRequest<ClientRequest>,
) -> ServerJsonRpcMessage {
    if let Err(error) = check_headers(&head, &message.request) {
        return ServerJsonRpcMessage::error(error, Some(message.id));
    }
    let mut context = RequestContext::new(message.id.clone(), unreachable_peer(server));
    let JsonRpcRequest { id, mut request, .. } = message;
    context.meta = std::mem::take(request.get_meta_mut());
    context.extensions.insert(head);
    match server.handle_request(request, context).await {
        Ok(result) => ServerJsonRpcMessage::response(result, id),
        Err(error) => ServerJsonRpcMessage::error(error, Some(id)),
    }
}

/// From 2026-07-28 on, headers repeat parts of the body. A gateway may have trusted them.
fn check_headers(head: &Parts, request: &ClientRequest) -> Result<(), ErrorData> {
    let Some(version) = request.get_meta().protocol_version() else { return Ok(()) };
    let mut repeated =
        vec![("MCP-Protocol-Version", version.as_str()), ("Mcp-Method", request.method())];
    if let ClientRequest::CallToolRequest(call) = request {
        repeated.push(("Mcp-Name", &call.params.name));
    }
    match repeated.iter().find(|(name, value)| head.headers.get_all(*name).iter().ne([value])) {
        Some((name, value)) => {
            let message = format!("The header {name} must be {value}, as in the body.");
            Err(ErrorData::new(ErrorCode::HEADER_MISMATCH, message, None))
        }
        None => Ok(()),
    }
}

/// A request's context needs a peer, and rmcp hands one out only with a task to serve it. That task
/// goes to a runtime that is dropped unrun, so whatever is sent to the peer fails at once.
fn unreachable_peer(server: &Server) -> Peer<RoleServer> {
    let runtime = tokio::runtime::Builder::new_current_thread().build();
    let runtime = runtime.expect("a runtime with no drivers needs nothing of the system");
    let _entered = runtime.enter();
    let nothing = ClientJsonRpcMessage::error(ErrorData::internal_error("unread", None), None);
    let (transport, _) = OneshotTransport::new(nothing);
    serve_directly(server.clone(), transport, None).peer().clone()
}

fn json(message: &ServerJsonRpcMessage) -> Response<Bytes> {
    let mut response = empty(match message {
        ServerJsonRpcMessage::Error(failure) => match failure.error.code {
            ErrorCode::METHOD_NOT_FOUND => StatusCode::NOT_FOUND,
            ErrorCode::PARSE_ERROR
            | ErrorCode::HEADER_MISMATCH
            | ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY
            | ErrorCode::UNSUPPORTED_PROTOCOL_VERSION => StatusCode::BAD_REQUEST,
            _ => StatusCode::OK,
        },
        _ => StatusCode::OK,
    });
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    *response.body_mut() = serde_json::to_vec(message).expect("a message is JSON").into();
    response
}

fn empty(status: StatusCode) -> Response<Bytes> {
    let mut response = Response::default();
    *response.status_mut() = status;
    response
}
