//! A call on a server that has hooks.
//!
//! The hooks get the tool's own arguments and the whole reply. So `reply_fields` and `save_to` are
//! set aside before them, and the reply is narrowed and cut after them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::hook::Endpoint;
use super::log::Record;
use super::{Arguments, Audience, Call, Context, Destination, Entry, Invoker, Kind, Next};
use super::{Outcome, REVEAL_SECRET, ToolCall, View, shorten};
use crate::error::CallError;

impl Invoker {
    /// Returns the tool that this call reaches, if it passes through hooks.
    pub(crate) fn hooked_entry(&self, tool: &str, context: &Context) -> Option<&Entry> {
        let entry = self.registry().resolve(tool, context.is_from_rust)?;
        if entry.backend.hooks.is_empty() || matches!(entry.kind, Kind::Meta(_)) {
            return None;
        }
        self.registry().open_in(tool, context).ok()
    }

    pub(super) async fn invoke_hooked(
        &self,
        entry: &Entry,
        arguments: Arguments,
        context: &Context,
    ) -> Result<Outcome, CallError> {
        let (call, mut set_aside) = self.tool_call(entry, arguments, context);
        let view = match View::of(&mut set_aside.clone(), entry, context) {
            Ok(view) if view.as_ref().is_none_or(|view| view.items.is_none()) => view,
            // With `reply_items` each page is a call that passes through the hooks.
            _ => {
                set_aside.extend(call.arguments);
                return self.invoke_unhooked(entry.name(), set_aside, context, true).await;
            }
        };
        let given = (view.is_some() && entry.may_have_pages()).then(|| call.arguments.clone());
        let was_reached = Arc::<AtomicBool>::default();
        let endpoint = self.endpoint(entry.name(), set_aside, context, was_reached.clone());
        let result = Next::new(entry.backend.hooks.clone(), endpoint).run(call).await;
        if !was_reached.load(Relaxed) {
            Record::start(&context.caller, Some(entry)).finish(&result);
        }
        let outcome = result?;
        if outcome.is_shortened {
            return Ok(outcome);
        }
        Ok(shorten::for_audience(outcome, &Call { given, view, ..Call::new(self, entry, context) }))
    }

    /// Runs a call's hooks but not the call. It returns the arguments that they pass on, or else
    /// their own answer.
    #[cfg(feature = "script")]
    pub(crate) async fn rehearse_hooks(
        &self,
        entry: &Entry,
        arguments: Arguments,
        context: &Context,
    ) -> Result<Arguments, Box<Result<Outcome, CallError>>> {
        let (call, set_aside) = self.tool_call(entry, arguments, context);
        let (sender, receiver) = std::sync::mpsc::channel();
        let tool = entry.name();
        let endpoint: Endpoint = Arc::new(move |arguments| {
            sender.send(arguments).ok();
            let question = crate::consent::Question::pending(tool);
            Box::pin(std::future::ready(Err(CallError::Unconfirmed(question.into()))))
        });
        let result = Next::new(entry.backend.hooks.clone(), endpoint).run(call).await;
        let Ok(mut passed) = receiver.try_recv() else {
            Record::start(&context.caller, Some(entry)).finish(&result);
            return Err(Box::new(result));
        };
        passed.extend(set_aside);
        Ok(passed)
    }

    /// Returns the call as hooks see it, and the arguments that are the server's and not the tool's.
    fn tool_call(
        &self,
        entry: &Entry,
        mut arguments: Arguments,
        context: &Context,
    ) -> (ToolCall, Arguments) {
        let checker = entry.checker();
        entry.drop_additions(&mut arguments, context);
        let set_aside = [View::FIELDS, View::ITEMS, Destination::ARGUMENT]
            .into_iter()
            .filter(|name| !checker.declares(name))
            .filter_map(|name| arguments.remove_entry(name))
            .collect();
        let call = ToolCall {
            invoker: self.clone(),
            name: entry.name().into(),
            own_effect: entry.effect(),
            toolsets: entry.toolsets().to_vec(),
            caller: context.caller.clone(),
            is_from_rust: context.is_from_rust,
            // A hook that refuses the id 7 must not miss "7".
            arguments: checker.converted(arguments),
        };
        (call, set_aside)
    }

    fn endpoint(
        &self,
        tool: &'static str,
        set_aside: Arguments,
        context: &Context,
        was_reached: Arc<AtomicBool>,
    ) -> Endpoint {
        let shared = Arc::new((self.clone(), context.clone(), set_aside));
        Arc::new(move |mut arguments| {
            was_reached.store(true, Relaxed);
            let shared = shared.clone();
            Box::pin(async move {
                let (invoker, context, set_aside) = &*shared;
                arguments.extend(set_aside.clone());
                let mut outcome = invoker.invoke_unhooked(tool, arguments, context, false).await?;
                outcome.has_open_secrets = tool == REVEAL_SECRET
                    || matches!(context.audience, Audience::Host | Audience::Download);
                Ok(outcome)
            })
        })
    }
}
