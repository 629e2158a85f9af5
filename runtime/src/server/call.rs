//! One call, from a name and arguments to a result.

use bytes::Bytes;
use rmcp::model::CallToolResult;
use serde_json::{Map, Value};

use super::{Entry, Kind, Server};
use crate::arguments::Faults;
use crate::catalogue::{Effect, Expose, Tool};
use crate::client::{CallError, Client, Progress};
use crate::hand_written::HandWritten;
use crate::reply::{self, Fields, Shape};
use crate::search::{self, BuiltIn};
use crate::upstream::Caller;

/// What a `tools/call` asks for.
#[expect(
    clippy::large_enum_variant,
    reason = "the large one is the common one, and is never stored"
)]
pub enum Route<'a> {
    /// Something that the server knows without asking the API.
    Answer(String),
    Call(Call<'a>),
}

/// A call that is allowed and whose arguments are right. Nothing has been sent yet.
pub struct Call<'a> {
    pub(super) entry: &'a Entry,
    pub(super) arguments: Value,
    fields: Fields,
    action: Action<'a>,
}

enum Action<'a> {
    Send(http::Request<Bytes>),
    Run(&'a HandWritten),
}

impl Server {
    pub(super) fn route(
        &self,
        name: &str,
        mut arguments: Map<String, Value>,
        caller: &Caller,
    ) -> Result<Route<'_>, CallError> {
        if let Some(built_in) = BuiltIn::named(name).filter(|it| it.is_served_by(self)) {
            return built_in.route(self, arguments, caller);
        }
        let entry = self.0.registry.open(name, caller)?;
        let fields = entry.take_reply_fields(&mut arguments)?;
        self.prepare(entry, arguments, fields).map(Route::Call)
    }

    pub(crate) fn prepare<'a>(
        &self,
        entry: &'a Entry,
        arguments: Map<String, Value>,
        fields: Fields,
    ) -> Result<Call<'a>, CallError> {
        let arguments = entry.accept(arguments.into()).map_err(|faults| {
            let mut message = faults.to_string();
            // A model that found the tool by search may never have seen its schema.
            if self.0.expose == Expose::Search && !entry.is_pinned() {
                message += &search::schema_for(&faults, entry);
            }
            CallError::Arguments(message)
        })?;
        let action = match &entry.kind {
            Kind::Generated(tool) => Action::Send(encode(tool, &arguments)?),
            Kind::HandWritten(tool) => Action::Run(tool),
        };
        Ok(Call { entry, arguments, fields, action })
    }
}

impl Call<'_> {
    pub(super) fn preview(&self, caller: &Caller) -> String {
        match &self.action {
            Action::Send(request) => {
                let definition = &self.entry.checker().definition;
                self.entry.backend.connection.preview(definition, request, caller)
            }
            Action::Run(tool) => format!("{} {:#}", tool.name, self.arguments),
        }
    }

    pub(super) async fn run(
        self,
        server: &Server,
        caller: &Caller,
        progress: Option<Progress>,
    ) -> Result<CallToolResult, CallError> {
        let Self { entry, arguments, fields, action } = self;
        let shape = Shape { fields, budget: entry.backend.budget, effect: entry.effect() };
        match action {
            Action::Send(request) => {
                let response = entry.send(request, caller).await?;
                Ok(reply::present(&response, &entry.source(caller), &shape))
            }
            Action::Run(tool) => {
                let client =
                    Client::for_tool(server.clone(), caller.clone(), tool.effect, progress);
                Ok(reply::present_outcome(tool.run(client, arguments).await, &shape))
            }
        }
    }
}

impl Entry {
    /// The arguments as they will be sent, or all that is wrong with them.
    pub(crate) fn accept(&self, arguments: Value) -> Result<Value, Faults> {
        self.checker().accept(arguments, &self.backend.variables)
    }

    pub(crate) async fn send(
        &self,
        request: http::Request<Bytes>,
        caller: &Caller,
    ) -> Result<http::Response<Bytes>, CallError> {
        Ok(self.backend.connection.send(&self.checker().definition, request, caller).await?)
    }

    pub(crate) fn source<'a>(&'a self, caller: &'a Caller) -> reply::Source<'a> {
        reply::Source { backend: &self.backend, definition: &self.checker().definition, caller }
    }

    /// Takes `reply_fields` out of the arguments, unless the tool has its own of that name.
    pub(crate) fn take_reply_fields(
        &self,
        arguments: &mut Map<String, Value>,
    ) -> Result<Fields, CallError> {
        if self.checker().declares(Fields::ARGUMENT) {
            return Ok(Fields::default());
        }
        Fields::take_from(arguments)
    }

    /// Refuses a tool that does more than its caller claims to.
    pub(crate) fn stay_within(&self, effect: Effect) -> Result<(), CallError> {
        if self.effect() <= effect {
            return Ok(());
        }
        Err(CallError::Refused(format!(
            "A tool declared as `Effect::{effect:?}` can't call `{}`, which is `Effect::{:?}`.",
            self.name(),
            self.effect()
        )))
    }
}

/// Runs a generated handler on accepted arguments.
pub fn encode(tool: &Tool, arguments: &Value) -> Result<http::Request<Bytes>, CallError> {
    let refuse = |fault: &dyn std::fmt::Display| CallError::from(Faults::single(tool.name, fault));
    tool.request(arguments).map_err(|it| refuse(&it))?.encode().map_err(|it| refuse(&it))
}
