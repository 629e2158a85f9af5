//! The floor: the least that a server on rmcp and hyper can do for the call that is raced. It
//! checks nothing, logs nothing and passes the reply on as it came. The benchmark builds it like a
//! server.
//!
//! `relay URL` serves stdio, and `relay URL ADDRESS` stateless HTTP.

use std::convert::Infallible;
use std::env;
use std::sync::Arc;

use bytes::Bytes;
use generated_server::runtime::rmcp;
use http_body_util::{BodyExt, Empty};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, JsonObject,
    ListToolsResult, PaginatedRequestParams, Tool,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService, io::stdio_pipes};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::net::TcpListener;
use tower::BoxError;

struct Relay {
    url: String,
    client: Client<HttpConnector, Empty<Bytes>>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), BoxError> {
    let url = env::args().nth(1).ok_or("say `URL` or `URL ADDRESS`")?;
    let relay = Arc::new(Relay { url, client: Client::builder(TokioExecutor::new()).build_http() });
    match env::args().nth(2) {
        Some(address) => serve_http(relay, TcpListener::bind(address).await?).await,
        None => Ok(relay.serve(stdio_pipes()).await?.waiting().await.map(drop)?),
    }
}

async fn serve_http(relay: Arc<Relay>, listener: TcpListener) -> Result<(), BoxError> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let sessions = Arc::new(NeverSessionManager::default());
    let mcp = Arc::new(StreamableHttpService::new(move || Ok(relay.clone()), sessions, config));
    loop {
        let ((stream, _), mcp) = (listener.accept().await?, mcp.clone());
        stream.set_nodelay(true)?;
        let service = service_fn(move |request| {
            let mcp = mcp.clone();
            async move { Ok::<_, Infallible>(mcp.handle(request).await) }
        });
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

impl Relay {
    async fn fetch(&self, arguments: JsonObject) -> Result<String, BoxError> {
        let id = arguments.get("serviceId").and_then(|id| id.as_str()).unwrap_or_default();
        let reply = self.client.get(format!("{}/services/{id}", self.url).parse()?).await?;
        Ok(String::from_utf8(reply.into_body().collect().await?.to_bytes().into())?)
    }
}

impl ServerHandler for Relay {
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = Tool::new("retrieve_service", "Retrieve a service", JsonObject::new());
        Ok(ListToolsResult::with_all_items(vec![tool]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        match self.fetch(request.arguments.unwrap_or_default()).await {
            Ok(reply) => Ok(CallToolResult::success(vec![ContentBlock::text(reply)]).into()),
            Err(error) => Err(ErrorData::internal_error(error.to_string(), None)),
        }
    }
}
