//! The server as rmcp sees it.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::future::{Either, select};
use rmcp::handler::server::common::reject_cursor;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::confirm::Answer;
use super::{Server, gemini};
use crate::error::{CallError, Refusal};
use crate::invoke::{Consent, Context, Progress};
use crate::upstream::Caller;

/// The list changes only with a restart. This bounds how long a client may miss one.
const LIST_LIFETIME_MS: u64 = 5 * 60 * 1000;

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let catalogue = &self.0.invoker.registry().main().catalogue;
        let mut about = Implementation::new(&catalogue.name, env!("CARGO_PKG_VERSION"));
        about.title = Some(catalogue.title.clone()).filter(|title| !title.is_empty());
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(about)
            .with_instructions(self.instructions())
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        session: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        reject_cursor(request.as_ref())?;
        // A shared cache must not serve the list without authentication, or to another caller.
        let http = session.extensions.get::<http::request::Parts>();
        let has = |name| http.is_some_and(|request| request.headers.contains_key(name));
        let is_authenticated = ["authorization", "x-api-key", "cookie"].into_iter().any(has);
        let is_private = is_authenticated || self.varies_by_caller();
        let scope = if is_private { CacheScope::Private } else { CacheScope::Public };
        let list = ListToolsResult::with_all_items(self.listing(&caller(&session)).into_owned());
        Ok(list.with_ttl_ms(LIST_LIFETIME_MS).with_cache_scope(scope))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        session: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = request.name.clone();
        let mut context = Context::for_model(caller(&session), Consent::Unavailable);
        context.progress = progress(&session);
        let caller = context.caller.clone();
        let call = pin!(self.invoke_with_consent(request, context, &session));
        // rmcp only signals a cancellation. Dropping the call is what stops its request.
        let result = match select(pin!(session.ct.cancelled()), call).await {
            Either::Left(_) => Err(CallError::new("The call was cancelled.")),
            Either::Right((Answer::InputRequired(response), _)) => return Ok(response),
            Either::Right((Answer::ProtocolError(error), _)) => return Err(error),
            Either::Right((Answer::Result(result), _)) => *result,
        };
        if let Some(read_only) = &caller.read_only
            && let Err(CallError::Refused { reason: Refusal::ReadOnlyCaller, .. }) = result
        {
            read_only.record_refusal();
        }
        match result {
            // An unknown name among the arguments of a tool is the model's to correct.
            Err(error @ CallError::UnknownTool { .. })
                if !self
                    .0
                    .invoker
                    .registry()
                    .get(&tool)
                    .is_some_and(|entry| entry.is_visible_to(&caller)) =>
            {
                Err(ErrorData::invalid_params(error.to_string(), None))
            }
            result => Ok(gemini::adapt(self.result_of(&tool, result), &session).into()),
        }
    }
}

fn caller(session: &RequestContext<RoleServer>) -> Caller {
    let http = session.extensions.get::<http::request::Parts>();
    let caller = http.and_then(|request| request.extensions.get::<Caller>());
    let caller = caller.cloned().unwrap_or_default();
    match session.meta.get_traceparent() {
        Some(traceparent) => caller.with_traceparent(traceparent),
        None => caller,
    }
}

/// Returns the way to report progress, if the client asked for it.
fn progress(session: &RequestContext<RoleServer>) -> Option<Progress> {
    let token = session.meta.get_progress_token()?;
    let peer = session.peer.clone();
    let reports = AtomicU32::new(0);
    Some(Arc::new(move |message| {
        let count = reports.fetch_add(1, Ordering::Relaxed) + 1;
        let report =
            ProgressNotificationParam::new(token.clone(), count.into()).with_message(message);
        let peer = peer.clone();
        // A client that has gone will cancel the call; a lost report is no reason to fail it.
        Box::pin(async move { peer.notify_progress(report).await.unwrap_or_default() })
    }))
}

impl From<CallError> for CallToolResponse {
    fn from(error: CallError) -> Self {
        CallToolResult::from(error).into()
    }
}
