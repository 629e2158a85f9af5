//! The tools of the host's own handler, under the same rules and hooks as the API's.

use std::sync::{Arc, mpsc};

use rmcp::model::{CallToolRequestParams, CallToolResponse, PaginatedRequestParams, Tool};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};

use super::Server;
use crate::catalogue::Effect;
use crate::consent::Question;
use crate::error::CallError;
use crate::hand_written::outcome_of;
use crate::invoke::{Endpoint, Next, Outcome, ToolCall, ToolInfo, Verdict};
use crate::upstream::Caller;

type Response = Result<CallToolResponse, ErrorData>;

/// Where a handler whose list never ends is given up on.
const MAX_PAGES: usize = 100;

impl Server {
    pub(super) fn has_delegated_tools(&self) -> bool {
        self.0.delegated.capabilities.tools.is_some()
    }

    /// Returns the handler's tools that the caller may use. The server's own keep their names.
    pub(super) async fn delegated_tools(
        &self,
        caller: &Caller,
        session: &RequestContext<RoleServer>,
    ) -> Result<Vec<Tool>, ErrorData> {
        let mut tools = Vec::new();
        let mut request = None;
        for _ in 0..MAX_PAGES {
            let page = self.0.delegate.0.list_tools(request, session.clone()).await?;
            tools.extend(page.tools);
            let Some(cursor) = page.next_cursor else { break };
            request = Some(PaginatedRequestParams::default().with_cursor(Some(cursor)));
        }
        let registry = self.0.invoker.registry();
        tools.retain(|tool| {
            let info = ToolInfo { name: &tool.name, effect: effect_of(tool), toolsets: &[] };
            let verdict = registry.main().policy.verdict(info.name, info.effect, &[]);
            registry.get(info.name).is_none()
                && !matches!(verdict, Verdict::Off(_))
                && (info.effect == Effect::Read || !caller.read_only())
                && registry.main().host.permits(caller, info)
        });
        Ok(tools)
    }

    /// Calls one of the handler's tools. Its response goes out as it is unless a hook changes it.
    pub(super) async fn call_delegated(
        &self,
        tool: &Tool,
        mut request: CallToolRequestParams,
        caller: Caller,
        session: RequestContext<RoleServer>,
    ) -> Response {
        let call = ToolCall {
            invoker: self.0.invoker.clone(),
            name: tool.name.clone(),
            own_effect: effect_of(tool),
            toolsets: Vec::new(),
            caller: caller.clone(),
            is_from_rust: false,
            arguments: request.arguments.take().unwrap_or_default(),
        };
        let (sender, receiver) = mpsc::channel();
        let delegate = self.0.delegate.clone();
        let endpoint: Endpoint = Arc::new(move |arguments| {
            let request = request.clone().with_arguments(arguments);
            let (delegate, session, sender) = (delegate.clone(), session.clone(), sender.clone());
            Box::pin(async move {
                let name = request.name.clone();
                let response = delegate.0.call_tool(request, session).await;
                let result = result_of(&name, &response);
                sender.send((response, summary(&result))).ok();
                result
            })
        });
        let hooks = self.0.invoker.registry().main().hooks.clone();
        let result = Next::new(hooks, endpoint).run(call).await;
        let error = result.as_ref().err().map(CallError::kind);
        tracing::info!(target: "toolmill", caller = caller.id(), tool = &*tool.name, error, "call");
        match receiver.try_iter().last() {
            Some((response, before_hooks)) if before_hooks == summary(&result) => response,
            _ => Ok(self.result_of(&tool.name, result).into()),
        }
    }
}

/// Returns the effect that a tool's annotations state. By MCP's defaults, a tool with none destroys.
fn effect_of(tool: &Tool) -> Effect {
    match tool.annotations.as_ref().map(|hints| (hints.read_only_hint, hints.destructive_hint)) {
        Some((Some(true), _)) => Effect::Read,
        Some((_, Some(false))) => Effect::Write,
        _ => Effect::Destroy,
    }
}

/// Returns a response as hooks see it.
fn result_of(tool: &str, response: &Response) -> Result<Outcome, CallError> {
    match response {
        Ok(CallToolResponse::Complete(result)) => {
            let outcome = outcome_of(result.content.clone());
            if result.is_error == Some(true) {
                return Err(CallError::new(outcome.as_str().unwrap_or_default()));
            }
            Ok(outcome)
        }
        Ok(CallToolResponse::InputRequired(_)) => {
            Err(CallError::Unconfirmed(Question::pending(tool).into()))
        }
        Ok(_) => Ok(Outcome::default()),
        Err(error) => Err(CallError::new(&error.message)),
    }
}

/// Returns all of a result that a hook can change.
fn summary(result: &Result<Outcome, CallError>) -> Result<(Option<String>, usize), String> {
    match result {
        Ok(outcome) => Ok((outcome.as_str().map(str::to_owned), outcome.attachments.len())),
        Err(error) => Err(error.to_string()),
    }
}
