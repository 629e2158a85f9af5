//! Asking the user before a tool destroys something.
//!
//! From protocol 2026-07-28 on, the server answers with a question and a sealed state, and the
//! client calls again with both. The seal ties the answer to one tool, its arguments and its
//! caller, so no replica has to remember having asked. Older clients are asked during the call.

use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema,
    InputRequest, InputRequiredResult, InputResponses, ProtocolVersion, SealOptions,
};
use rmcp::service::RequestContext;
use serde::Deserialize;
use serde_json::json;

use super::Server;
use super::call::Call;
use crate::client::CallError;
use crate::text::clip;
use crate::upstream::Caller;

/// The key of servers that are given none, so that their replicas agree without any set-up.
///
/// The seal keeps an answer from being applied to another call. It grants nothing: a client that
/// would forge one could as well ask for one and answer yes itself.
pub const PUBLIC_KEY: &[u8] = b"toolmill: binds a confirmation to its call";

const TIME_TO_ANSWER: Duration = Duration::from_secs(15 * 60);
const LONGEST_PREVIEW: usize = 8_000;
const FIELD: &str = "confirm";

/// What a client sends back with its second call.
pub struct Answer {
    pub state: Option<String>,
    pub responses: Option<InputResponses>,
}

impl Call<'_> {
    pub(super) fn needs_confirmation(&self) -> bool {
        self.entry.backend.policy.confirms(self.entry.effect())
    }

    pub(super) fn unconfirmable(&self) -> CallError {
        CallError::Refused(format!(
            "`{}` destroys or overwrites data, so it needs the user's confirmation, and this \
             client can't ask for it. Nothing was sent. Whoever runs this server can start it \
             with `--destructive allow` ({}=allow).",
            self.entry.name(),
            self.entry.backend.catalogue.variable("MCP_DESTRUCTIVE"),
        ))
    }

    /// Succeeds with nothing once the user has agreed, or with the question still to be put.
    pub(super) async fn confirm(
        &self,
        server: &Server,
        caller: &Caller,
        answer: Answer,
        context: &RequestContext<RoleServer>,
    ) -> Result<Option<InputRequiredResult>, CallError> {
        let elicitation = context.client_capabilities().and_then(|it| it.elicitation);
        if !elicitation.is_some_and(|it| it.supports_form()) {
            return Err(self.unconfirmable());
        }
        let version = context.protocol_version();
        if version.is_some_and(|it| it.as_str() >= ProtocolVersion::V_2026_07_28.as_str()) {
            return self.confirm_by_second_call(server, caller, answer);
        }
        // Over stateless HTTP the answer would come in a request of its own, and find no one.
        if context.extensions.get::<http::request::Parts>().is_some() {
            return Err(self.unconfirmable());
        }
        let result = context.peer.create_elicitation(self.question(caller)).await;
        self.decide(result.ok()).map(|()| None)
    }

    fn confirm_by_second_call(
        &self,
        server: &Server,
        caller: &Caller,
        Answer { state, responses }: Answer,
    ) -> Result<Option<InputRequiredResult>, CallError> {
        let mut subject = json!([self.entry.name(), self.arguments, caller.id()]);
        subject.sort_all_objects();
        let subject = subject.to_string();
        let seals = &server.0.confirmations;

        if state.is_some_and(|state| seals.open_with(&state, subject.as_bytes()).is_ok())
            && let Some(response) = responses.as_ref().and_then(|responses| responses.get(FIELD))
        {
            return self.decide(ElicitResult::deserialize(response).ok()).map(|()| None);
        }
        let options = SealOptions::new().associated_data(subject.as_bytes()).ttl(TIME_TO_ANSWER);
        let question = InputRequest::Elicitation(ElicitRequest::new(self.question(caller)));
        let questions = [(FIELD.to_owned(), question)].into();
        Ok(Some(InputRequiredResult::new(Some(questions), Some(seals.seal_with(&[], &options)))))
    }

    fn question(&self, caller: &Caller) -> ElicitRequestParams {
        let preview = self.preview(caller);
        let mut message = format!(
            "`{}` may delete or overwrite data. Go ahead?\n\n{}",
            self.entry.name(),
            clip(&preview, LONGEST_PREVIEW)
        );
        if preview.len() > LONGEST_PREVIEW {
            message += &format!("\n\n(The first {LONGEST_PREVIEW} of {} bytes.)", preview.len());
        }
        // Some clients accept a form without fields unasked.
        let form =
            ElicitationSchema::builder().required_bool_with(FIELD, |it| it.title("Go ahead"));
        ElicitRequestParams::FormElicitationParams {
            meta: None,
            message,
            requested_schema: form.build_unchecked(),
        }
    }

    fn decide(&self, result: Option<ElicitResult>) -> Result<(), CallError> {
        let accepted = result.filter(|it| it.action == ElicitationAction::Accept);
        if accepted.and_then(|it| it.content).is_some_and(|content| content[FIELD] == true) {
            return Ok(());
        }
        Err(CallError::Refused(format!(
            "The user did not confirm `{}`, so nothing was sent. Don't try again unless they ask.",
            self.entry.name()
        )))
    }
}
