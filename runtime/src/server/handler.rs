//! The server as rmcp sees it.

use std::pin::pin;

use futures_util::future::{Either, select};
use rmcp::handler::server::common::reject_cursor;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::confirm::Answer;
use super::{Route, Server};
use crate::client::{CallError, Progress};
use crate::reply;
use crate::upstream::Caller;

/// The list changes only with a restart. This bounds how long a client may miss one.
const LIST_LIFETIME_MS: u64 = 5 * 60 * 1000;

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let catalogue = &self.0.registry.main().catalogue;
        let mut about = Implementation::new(&catalogue.name, env!("CARGO_PKG_VERSION"));
        about.title = Some(catalogue.title.clone()).filter(|title| !title.is_empty());
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(about)
            .with_instructions(self.instructions())
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        reject_cursor(request.as_ref())?;
        // All callers get one list, but a shared cache must not hand it out past a door.
        let http = context.extensions.get::<http::request::Parts>();
        let has = |name| http.is_some_and(|request| request.headers.contains_key(name));
        let is_behind_door = ["authorization", "x-api-key", "cookie"].into_iter().any(has);
        let scope = if is_behind_door { CacheScope::Private } else { CacheScope::Public };
        let list = ListToolsResult::with_all_items(self.listing().to_vec());
        Ok(list.with_ttl_ms(LIST_LIFETIME_MS).with_cache_scope(scope))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // rmcp only signals a cancellation. Dropping the call is what stops its request.
        match select(pin!(context.ct.cancelled()), pin!(self.answer(request, &context))).await {
            Either::Left(_) => Ok(CallError::new("The call was cancelled.").into()),
            Either::Right((Ok(response), _)) => Ok(response),
            Either::Right((Err(CallError::UnknownTool(message)), _)) => {
                Err(ErrorData::invalid_params(message, None))
            }
            Either::Right((Err(error), _)) => Ok(error.into()),
        }
    }
}

impl Server {
    async fn answer(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, CallError> {
        let caller = caller(context);
        let log = |error: &CallError| log_unsent(&request.name, &caller, error);
        let route = self.route(&request.name, request.arguments.unwrap_or_default(), &caller);
        let call = match route.inspect_err(log)? {
            Route::Answer(text) => return Ok(reply::text(text).into()),
            Route::Call(call) => call,
        };
        if call.needs_confirmation() {
            let answer =
                Answer { state: request.request_state, responses: request.input_responses };
            let confirmed = Box::pin(call.confirm(self, &caller, answer, context)).await;
            if let Some(question) = confirmed.inspect_err(log)? {
                return Ok(CallToolResponse::InputRequired(question));
            }
        }
        Ok(call.run(self, &caller, Progress::asked_for_in(context)).await?.into())
    }
}

/// The log's line for a call that never reaches the API, and so gets none there.
fn log_unsent(tool: &str, caller: &Caller, error: &CallError) {
    // A name that is no tool's is whatever the caller wrote, so it stays out of the log.
    let (tool, error) = match error {
        CallError::UnknownTool(_) => (None, "unknown-tool"),
        CallError::Arguments(_) => (Some(tool), "arguments"),
        _ => (Some(tool), "refused"),
    };
    tracing::info!(target: "toolmill", caller = caller.id(), tool, error, "call");
}

fn caller(context: &RequestContext<RoleServer>) -> Caller {
    let http = context.extensions.get::<http::request::Parts>();
    let caller = http.and_then(|it| it.extensions.get::<Caller>()).cloned().unwrap_or_default();
    match context.meta.get_traceparent() {
        Some(traceparent) => caller.with_traceparent(traceparent),
        None => caller,
    }
}

impl From<CallError> for CallToolResponse {
    fn from(error: CallError) -> Self {
        CallToolResult::from(error).into()
    }
}
