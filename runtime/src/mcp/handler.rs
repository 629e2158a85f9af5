//! The server as rmcp sees it.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::future::{Either, select};
use rmcp::handler::server::common::reject_cursor;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, CompleteRequestParams,
    CompleteResult, GetPromptRequestParams, GetPromptResponse, Implementation, ListPromptsResult,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities,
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

/// Implements methods by passing them to the host's own handler.
macro_rules! delegate {
    ($($method:ident($request:ty) -> $response:ty;)*) => {
        $(async fn $method(
            &self,
            request: $request,
            session: RequestContext<RoleServer>,
        ) -> Result<$response, ErrorData> {
            self.0.delegate.0.$method(request, session).await
        })*
    };
}

impl ServerHandler for Server {
    delegate! {
        list_prompts(Option<PaginatedRequestParams>) -> ListPromptsResult;
        get_prompt(GetPromptRequestParams) -> GetPromptResponse;
        list_resources(Option<PaginatedRequestParams>) -> ListResourcesResult;
        list_resource_templates(Option<PaginatedRequestParams>) -> ListResourceTemplatesResult;
        read_resource(ReadResourceRequestParams) -> ReadResourceResponse;
        complete(CompleteRequestParams) -> CompleteResult;
    }

    fn get_info(&self) -> ServerConfig {
        let catalogue = &self.0.invoker.registry().main().catalogue;
        let mut about = Implementation::new(&catalogue.name, &self.0.version.0);
        about.title = Some(catalogue.title.clone()).filter(|title| !title.is_empty());
        // No notification is passed on, so neither is a promise of any.
        let delegated = &self.0.delegated.capabilities;
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.prompts = delegated.prompts.as_ref().map(|_| Default::default());
        capabilities.resources = delegated.resources.as_ref().map(|_| Default::default());
        capabilities.completions.clone_from(&delegated.completions);
        ServerConfig::new(capabilities)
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
        let is_private = is_authenticated || self.varies_by_caller() || self.has_delegated_tools();
        let scope = if is_private { CacheScope::Private } else { CacheScope::Public };
        let caller = caller(&session);
        let mut tools = self.listing(&caller).into_owned();
        if self.has_delegated_tools() {
            tools.extend(self.delegated_tools(&caller, &session).await?);
        }
        let list = ListToolsResult::with_all_items(tools);
        Ok(list.with_ttl_ms(LIST_LIFETIME_MS).with_cache_scope(scope))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        session: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = request.name.clone();
        let caller = caller(&session);
        if self.has_delegated_tools() && self.0.invoker.registry().get(&tool).is_none() {
            let tools = Box::pin(self.delegated_tools(&caller, &session)).await?;
            if let Some(found) = tools.iter().find(|delegated| delegated.name == tool) {
                return Box::pin(self.call_delegated(found, request, caller, session)).await;
            }
        }
        let mut context = Context::for_model(caller.clone(), Consent::Unavailable);
        context.progress = progress(&session);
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

pub(super) fn caller(session: &RequestContext<RoleServer>) -> Caller {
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
