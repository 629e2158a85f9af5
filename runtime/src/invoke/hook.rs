//! Hooks: the host's middleware around every call.

use std::borrow::Cow;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;

use super::{Arguments, Builder, Entry, Invoker, Outcome, ToolInfo};
use crate::arguments::destructive_argument;
use crate::catalogue::Effect;
use crate::error::{CallError, Refusal};
use crate::paging::NextPage;
use crate::secrets::redact_arguments;
use crate::upstream::Caller;

type Running = BoxFuture<'static, Result<Outcome, CallError>>;

pub type Hook = Arc<dyn Fn(ToolCall, Next) -> Running + Send + Sync>;

/// What follows the last hook.
pub type Endpoint = Arc<dyn Fn(Arguments) -> Running + Send + Sync>;

/// A call, as a [hook](Builder::hook) gets it.
#[derive(Clone)]
pub struct ToolCall {
    pub(crate) invoker: Invoker,
    pub(crate) name: Cow<'static, str>,
    pub(crate) own_effect: Effect,
    pub(crate) toolsets: Vec<&'static str>,
    pub(crate) caller: Caller,
    pub(crate) is_from_rust: bool,
    pub(crate) arguments: Arguments,
}

/// The hooks that remain, and then the call itself.
#[derive(Clone)]
pub struct Next {
    hooks: Arc<[Hook]>,
    position: usize,
    endpoint: Endpoint,
    /// The arguments as the hook that holds this got them, if the reply may have a next page.
    received: Option<Arguments>,
}

impl Builder {
    /// Runs `hook` around every call of a tool, whoever makes it. The first that is added is the
    /// outermost.
    ///
    /// A hook may refuse the call, change its arguments, or read and change its outcome. The policy,
    /// validation and consent apply to the arguments that it passes on. If `next.run` fails with
    /// [`CallError::Unconfirmed`], nothing was sent and the call may come again: return that error.
    ///
    /// ```
    /// use toolmill_runtime::{Builder, Effect, Next, ToolCall};
    ///
    /// fn no_anonymous_writes(builder: Builder) -> Builder {
    ///     builder.hook(|call: ToolCall, next: Next| async move {
    ///         if call.effect() != Effect::Read && call.caller().id().is_none() {
    ///             return Err(call.refuse("Sign in first."));
    ///         }
    ///         next.run(call).await
    ///     })
    /// }
    /// ```
    pub fn hook<F>(mut self, hook: impl Fn(ToolCall, Next) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Outcome, CallError>> + Send + 'static,
    {
        self.host.hooks.push(Arc::new(move |call, next| hook(call, next).boxed()));
        self
    }
}

impl ToolCall {
    /// Returns the tool that runs, and not the `call_*` tool or the script that names it.
    pub fn tool(&self) -> ToolInfo<'_> {
        ToolInfo { name: &self.name, effect: self.own_effect, toolsets: &self.toolsets }
    }

    /// Returns what this call does to the API's data, which its arguments may raise above the
    /// tool's own effect.
    pub fn effect(&self) -> Effect {
        let definition = self.entry().map(|entry| &entry.checker().definition);
        let raised_by =
            definition.filter(|definition| !definition.destructive_when.is_empty()).and_then(
                |definition| destructive_argument(definition, &self.arguments.clone().into()),
            );
        if raised_by.is_some() { Effect::Destroy } else { self.own_effect }
    }

    /// Returns who makes the call.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// Returns whether a [`Client`](crate::Client) makes the call, and not a model or a script.
    pub fn is_from_rust(&self) -> bool {
        self.is_from_rust
    }

    /// Returns the arguments, converted to their schemas' types but not yet validated. Sealed
    /// secrets are still sealed.
    pub fn arguments(&self) -> &Arguments {
        &self.arguments
    }

    /// Returns the arguments, to change in place.
    pub fn arguments_mut(&mut self) -> &mut Arguments {
        &mut self.arguments
    }

    /// Returns the arguments for a log: without sealed secrets, and without the values whose names
    /// the catalogue or their spelling mark as secret.
    pub fn redacted_arguments(&self) -> Value {
        let tool = self.entry().map(|entry| (&entry.checker().definition, entry.hidden_fields()));
        redact_arguments(&self.arguments, tool)
    }

    /// Returns the error that refuses this call, with a reason for the model to read.
    pub fn refuse(&self, reason: impl fmt::Display) -> CallError {
        CallError::refused(&self.name, Refusal::ByHook(reason.to_string()))
    }

    fn entry(&self) -> Option<&Entry> {
        self.invoker.registry().resolve(&self.name, self.is_from_rust)
    }
}

impl Next {
    /// Returns the start of a chain.
    pub(crate) fn new(hooks: Arc<[Hook]>, endpoint: Endpoint) -> Self {
        Self { hooks, position: 0, endpoint, received: None }
    }

    /// Passes the call on, and returns its outcome.
    pub async fn run(self, call: ToolCall) -> Result<Outcome, CallError> {
        let Self { hooks, position, endpoint, received } = self;
        let is_list = call.entry().is_some_and(Entry::may_have_pages);
        let passed = is_list.then(|| call.arguments.clone());
        let mut outcome = match hooks.get(position).cloned() {
            None => endpoint(call.arguments).await?,
            Some(hook) => {
                let next =
                    Self { hooks, position: position + 1, endpoint, received: passed.clone() };
                // After a panic the call would otherwise never be answered.
                let running = AssertUnwindSafe(async { hook(call, next).await }).catch_unwind();
                let panicked = |_| CallError::new("A hook panicked: a fault in the server's code.");
                running.await.map_err(panicked)??
            }
        };
        if let (Some(received), Some(passed), Some(NextPage::Arguments(next))) =
            (received, passed, &mut outcome.next)
        {
            undo_changes(next, &received, &passed);
        }
        Ok(outcome)
    }
}

/// Takes a hook's changes out of the next page's arguments, since the hook will make them again.
fn undo_changes(next: &mut Arguments, received: &Arguments, passed: &Arguments) {
    for name in received.keys().chain(passed.keys()) {
        if next.get(name) == passed.get(name) {
            match received.get(name) {
                Some(value) => next.insert(name.clone(), value.clone()),
                None => next.remove(name),
            };
        }
    }
}

impl fmt::Debug for ToolCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolCall")
            .field("tool", &self.name)
            .field("caller", &self.caller.id())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Next {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Next").finish_non_exhaustive()
    }
}
