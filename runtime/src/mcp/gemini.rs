//! A workaround for Gemini CLI, which fails every call whose reply is JSON but no object.
//!
//! Where a result has no `structuredContent`, that client copies the first block into it, and then
//! rejects anything but an object there. An empty object stops the copying, and its model is still
//! given the blocks. No other client may get one: some show it to the model in place of the blocks.

use http::request::Parts;
use http::{HeaderName, HeaderValue};
use rmcp::RoleServer;
use rmcp::model::CallToolResult;
use rmcp::service::RequestContext;
use serde_json::{Value, json};

use super::Server;

const CLIENT_NAME: &str = "gemini-cli-mcp-client";

/// Over HTTP that client names itself only in `initialize`, but repeats this header of the response
/// in every later request. So any replica knows it, and none keeps a session.
const SESSION_HEADER: HeaderName = HeaderName::from_static("mcp-session-id");

/// Adds an empty `structuredContent`, if the client is Gemini CLI.
pub fn adapt(mut result: CallToolResult, session: &RequestContext<RoleServer>) -> CallToolResult {
    let is_gemini = match session.extensions.get::<Parts>() {
        Some(http) => http.headers.get(SESSION_HEADER).is_some_and(|id| id == CLIENT_NAME),
        None => session.peer.peer_info().is_some_and(|peer| peer.client_info.name == CLIENT_NAME),
    };
    if is_gemini {
        result.structured_content.get_or_insert(json!({}));
    }
    result
}

impl Server {
    /// Returns a header to add to the HTTP response to this request body, if its client needs one.
    /// `Mount` does so itself; this is for hosts that serve HTTP without it.
    pub fn response_header_for(body: &[u8]) -> Option<(HeaderName, HeaderValue)> {
        memchr::memmem::find(body, CLIENT_NAME.as_bytes())?;
        let request: Value = serde_json::from_slice(body).ok()?;
        let is_gemini = request["method"] == "initialize"
            && request["params"]["clientInfo"]["name"] == CLIENT_NAME;
        is_gemini.then(|| (SESSION_HEADER, HeaderValue::from_static(CLIENT_NAME)))
    }
}
