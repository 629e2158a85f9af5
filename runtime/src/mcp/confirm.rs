//! Putting a question to the user, in the way that the client's protocol version has.
//!
//! From 2026-07-28 on, the server answers with the question and a signed state, and the client
//! calls again with both. The signature ties the state to one tool, its arguments and its caller,
//! so no replica has to remember having asked. Older clients are asked during the call.

use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ElicitRequest, ElicitRequestParams, ElicitResult,
    ElicitationAction, ElicitationSchema, ErrorCode, InputRequest, InputRequiredResult,
    ProtocolVersion, RequestStateError, SealOptions,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde_json::json;

use super::Server;
use crate::consent::Question;
use crate::error::{CallError, Refusal};
use crate::invoke::{Consent, Context, Outcome, log_refusal};

/// The key of servers that are given none, so that their replicas agree without any set-up.
///
/// The signature keeps an answer from being applied to another call. It grants nothing: a client
/// that would forge one could as well ask for one and answer yes itself.
pub const PUBLIC_KEY: &[u8] = b"toolmill: binds a confirmation to its call";

const TIME_TO_ANSWER: Duration = Duration::from_secs(15 * 60);
const FIELD: &str = "confirm";

/// How a client can be asked.
#[derive(Clone, Copy, PartialEq)]
enum Elicitation {
    Unavailable,
    /// The protocol has a way, but the client didn't declare the capability.
    Undeclared,
    DuringCall,
    BySecondCall,
}

/// How a call ends.
pub enum Answer {
    Result(Box<Result<Outcome, CallError>>),
    /// The client is to ask its user, and then call again.
    InputRequired(CallToolResponse),
    ProtocolError(ErrorData),
}

impl Server {
    /// Makes a call, and gets the user's confirmation if it needs that.
    pub(super) async fn invoke_with_consent(
        &self,
        mut request: CallToolRequestParams,
        mut context: Context,
        session: &RequestContext<RoleServer>,
    ) -> Answer {
        let done = |result| Answer::Result(Box::new(result));
        let elicitation = elicitation(session);
        let earlier_answer = match self.earlier_answer(&request, &context) {
            Ok(answer) => answer,
            Err(error) => return Answer::ProtocolError(error),
        };
        if let Elicitation::Unavailable | Elicitation::Undeclared = elicitation {
            let arguments = request.arguments.take().unwrap_or_default();
            return match self.0.invoker.invoke(&request.name, arguments, &context).await {
                Err(error @ CallError::Refused { reason: Refusal::CannotAsk { .. }, .. })
                    if elicitation == Elicitation::Undeclared =>
                {
                    Answer::ProtocolError(missing_capability(&error))
                }
                result => done(result),
            };
        }
        context.consent = Consent::Ask;
        if let Some((question, answer)) = earlier_answer {
            match decide(question, answer, &context) {
                Ok(consent) => context.consent = consent,
                Err(refusal) => return done(Err(refusal)),
            }
        }
        let arguments = || request.arguments.clone().unwrap_or_default();
        let question = match self.0.invoker.invoke(&request.name, arguments(), &context).await {
            Err(CallError::Unconfirmed(question)) => *question,
            result => return done(result),
        };
        if elicitation == Elicitation::BySecondCall {
            return Answer::InputRequired(self.input_required(&question, &request, &context));
        }
        let answer = Box::pin(session.peer.create_elicitation(form(&question))).await;
        context.consent = match decide(question, answer.ok(), &context) {
            Ok(consent) => consent,
            Err(refusal) => return done(Err(refusal)),
        };
        done(Box::pin(self.0.invoker.invoke(&request.name, arguments(), &context)).await)
    }

    /// Returns the question that this request answers, and the answer. `None` means that the user
    /// is yet to be asked, or took too long. A state that wasn't issued for this call is an error.
    fn earlier_answer(
        &self,
        request: &CallToolRequestParams,
        context: &Context,
    ) -> Result<Option<(Question, Option<ElicitResult>)>, ErrorData> {
        let Some(state) = &request.request_state else { return Ok(None) };
        let question = match self
            .0
            .confirmations
            .open_json_with(state, &self.subject(request, context))
        {
            Ok(question) => question,
            Err(RequestStateError::Expired) => return Ok(None),
            Err(_) => {
                tracing::info!(target: "toolmill", caller = context.caller.id(), "invalid requestState");
                let message = "The requestState is damaged, or belongs to another call. Nothing \
                    was sent. Call again without it.";
                return Err(ErrorData::invalid_params(message, None));
            }
        };
        let response = request.input_responses.as_ref().and_then(|responses| responses.get(FIELD));
        Ok(response.map(|response| (question, ElicitResult::deserialize(response).ok())))
    }

    /// Returns what a state is tied to.
    fn subject(&self, request: &CallToolRequestParams, context: &Context) -> Vec<u8> {
        let binding = self.0.invoker.binding_of(&context.caller);
        let mut subject = json!([request.name, request.arguments, context.caller.id(), binding]);
        subject.sort_all_objects();
        subject.to_string().into_bytes()
    }

    fn input_required(
        &self,
        question: &Question,
        request: &CallToolRequestParams,
        context: &Context,
    ) -> CallToolResponse {
        let subject = self.subject(request, context);
        let options = SealOptions::new().associated_data(&subject).ttl(TIME_TO_ANSWER);
        let state =
            self.0.confirmations.seal_with(json!(question).to_string().as_bytes(), &options);
        let requests =
            [(FIELD.to_owned(), InputRequest::Elicitation(ElicitRequest::new(form(question))))];
        CallToolResponse::InputRequired(InputRequiredResult::new(
            Some(requests.into()),
            Some(state),
        ))
    }
}

fn elicitation(session: &RequestContext<RoleServer>) -> Elicitation {
    let capability =
        session.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    let is_declared = capability.is_some_and(|capability| capability.supports_form());
    let has_second_call = session
        .protocol_version()
        .is_some_and(|version| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str());
    // Over stateless HTTP an answer would come in a request of its own, and find no one.
    let has_connection = session.extensions.get::<http::request::Parts>().is_none();
    match (has_second_call, is_declared) {
        (true, true) => Elicitation::BySecondCall,
        (true, false) => Elicitation::Undeclared,
        (false, true) if has_connection => Elicitation::DuringCall,
        (false, _) => Elicitation::Unavailable,
    }
}

/// Returns the error that the protocol prescribes, with the refusal's own advice as its message.
fn missing_capability(refusal: &CallError) -> ErrorData {
    let data = json!({"requiredCapabilities": {"elicitation": {"form": {}}}});
    ErrorData::new(ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY, refusal.to_string(), Some(data))
}

fn form(question: &Question) -> ElicitRequestParams {
    // Some clients accept a form without fields unasked.
    let schema =
        ElicitationSchema::builder().required_bool_with(FIELD, |field| field.title("Go ahead"));
    ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: question.message.clone(),
        requested_schema: schema.build_unchecked(),
    }
}

/// Returns the consent that an answer gives. Only a plain yes gives any.
fn decide(
    question: Question,
    answer: Option<ElicitResult>,
    context: &Context,
) -> Result<Consent, CallError> {
    let Question { tool, remedy, approval, .. } = question;
    let ticked = answer.as_ref().and_then(|answer| answer.content.as_ref()?[FIELD].as_bool());
    let reason = match (answer.map(|answer| answer.action), ticked) {
        (Some(ElicitationAction::Accept), Some(true)) => return Ok(Consent::approved(approval)),
        (Some(ElicitationAction::Accept), Some(false)) | (Some(ElicitationAction::Decline), _) => {
            Refusal::Declined
        }
        _ => Refusal::Unanswered { remedy },
    };
    log_refusal(&tool, &context.caller);
    Err(CallError::Refused { tool, reason })
}
