//! A handler of the host's own, which serves prompts, resources and more tools beside the API's.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CompleteRequestParams, CompleteResult,
    GetPromptRequestParams, GetPromptResponse, ListPromptsResult, ListResourceTemplatesResult,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::handler::caller;
use crate::invoke::Builder;

/// The host's handler. The default one has no capability, and so answers "method not found".
#[derive(Clone)]
pub struct Delegate(pub Arc<dyn DynHandler>);

struct NoHandler;

impl ServerHandler for NoHandler {}

impl Default for Delegate {
    fn default() -> Self {
        Self(Arc::new(NoHandler))
    }
}

impl Builder {
    /// Serves the prompts, resources, completions and tools of an rmcp handler beside the API's.
    ///
    /// Its tools are always listed, and pass through [`authorize`](Self::authorize), the hooks and
    /// the settings that turn tools off, with the effect that their annotations state. It asks for
    /// its own confirmations. It finds the [`Caller`](crate::Caller) in its context's extensions.
    /// A server has one such handler, that of its outermost builder.
    pub fn handler(mut self, handler: impl ServerHandler) -> Self {
        self.extensions.insert(Delegate(Arc::new(handler)));
        self
    }
}

macro_rules! dyn_handler {
    ($($method:ident($request:ty) -> $response:ty;)*) => {
        /// The part of [`ServerHandler`] that is delegated, as a trait object.
        pub trait DynHandler: Send + Sync {
            fn info(&self) -> ServerConfig;

            $(fn $method(
                &self,
                request: $request,
                session: RequestContext<RoleServer>,
            ) -> BoxFuture<'_, Result<$response, ErrorData>>;)*
        }

        impl<H: ServerHandler> DynHandler for H {
            fn info(&self) -> ServerConfig {
                self.get_info()
            }

            $(fn $method(
                &self,
                request: $request,
                mut session: RequestContext<RoleServer>,
            ) -> BoxFuture<'_, Result<$response, ErrorData>> {
                let caller = caller(&session);
                session.extensions.insert(caller);
                Box::pin(ServerHandler::$method(self, request, session))
            })*
        }
    };
}

dyn_handler! {
    list_tools(Option<PaginatedRequestParams>) -> ListToolsResult;
    call_tool(CallToolRequestParams) -> CallToolResponse;
    list_prompts(Option<PaginatedRequestParams>) -> ListPromptsResult;
    get_prompt(GetPromptRequestParams) -> GetPromptResponse;
    list_resources(Option<PaginatedRequestParams>) -> ListResourcesResult;
    list_resource_templates(Option<PaginatedRequestParams>) -> ListResourceTemplatesResult;
    read_resource(ReadResourceRequestParams) -> ReadResourceResponse;
    complete(CompleteRequestParams) -> CompleteResult;
}
