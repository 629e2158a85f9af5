//! The three tools that run scripts: rehearse, confirm, run.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{SystemTime, UNIX_EPOCH};

use futures_util::future::BoxFuture;
use serde_json::json;

use super::calls::Calls;
use super::process::Engines;
use super::protocol::{Replay, Start};
use super::rehearsal::Rehearsal;
use super::report::{Log, report};
use super::session::{Ending, Failure, Session};
use super::slots::Slots;
use crate::catalogue::{Definition, Effect};
use crate::error::{CallError, Refusal};
use crate::invoke::{
    Audience, Call, Consent, Context, Entry, Handler, Kind, Metadata, Outcome, Registry, Verdict,
};
use crate::marks;
use crate::search::script_tool;

/// A model reads this on every turn, and it is all that teaches it to write a script.
const READ_DESCRIPTION: &str = "\
Run the body of an async JavaScript function. Only what it returns or logs comes back, and each \
byte of that costs tokens: do a whole task in one script, and return just the answer.
await api.tool_name({…}) gives the parsed reply, or throws an error with .status. \
await api.tool_name.all({…}) gives the items of all pages, and `for await (x of api.tool_name.items({…}))` \
reads them lazily. Integers over 2^53 are BigInt. Also: sleep(ms), toBase64(text), fromBase64(text).";
const WRITE_DESCRIPTION: &str = "\
Like run_read_script, and may also call [write] tools. Select and change in the \
same script: its result lists each write with its outcome and new ids, so there is no need to read \
first or to check afterwards.";
const DESTROY_DESCRIPTION: &str = "Like run_read_script, and may call any tool, [destructive] ones too. Its result lists its writes.";

/// Returns the tools, whose engines are started from `program`.
pub fn tools(program: PathBuf) -> Vec<Kind> {
    let engines = Arc::new(Engines::new(program));
    let slots = Arc::<Slots>::default();
    let tool = |ceiling| {
        let tool = RunScript {
            ceiling,
            engines: engines.clone(),
            slots: slots.clone(),
            may_confirm: OnceLock::new(),
        };
        Kind::Meta(Box::new(tool))
    };
    [Effect::Read, Effect::Write, Effect::Destroy].map(tool).into()
}

struct RunScript {
    /// The greatest effect of a script's calls.
    ceiling: Effect,
    engines: Arc<Engines>,
    slots: Arc<Slots>,
    /// Whether the policy has any of those calls confirmed.
    may_confirm: OnceLock<bool>,
}

impl Handler for RunScript {
    fn metadata(&self) -> Metadata<'_> {
        Metadata { name: script_tool(self.ceiling), effect: self.ceiling, toolsets: &[] }
    }

    fn definition(&self) -> Definition {
        let description = match self.ceiling {
            Effect::Read => READ_DESCRIPTION,
            Effect::Write => WRITE_DESCRIPTION,
            Effect::Destroy => DESTROY_DESCRIPTION,
        };
        Definition::built_in(description, json!({"script": {"type": "string"}}), &["script"])
    }

    fn run<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Outcome, CallError>> {
        Box::pin(self.rehearse_and_run(call))
    }
}

impl RunScript {
    async fn rehearse_and_run(&self, call: &Call<'_>) -> Result<Outcome, CallError> {
        let script = call.arguments["script"].as_str().unwrap_or_default();
        let budget = call.entry.backend.budget;
        // A call that needs confirmation and has none must fail as such, whatever the client is.
        let consent = match &call.context.consent {
            Consent::Unavailable | Consent::Inherited => Consent::Ask,
            consent => consent.clone(),
        };
        let ceiling = self.ceiling.min(call.context.ceiling);
        let context =
            Context { audience: Audience::Tool, ceiling, consent, ..call.context.clone() };
        let session = |rehearsal| {
            Session::new(Calls::new(call.invoker, &context, rehearsal), Log::new(budget))
        };

        let mut replay =
            context.consent.state().and_then(|state| serde_json::from_value(state).ok());
        if matches!(context.consent, Consent::Ask) {
            let may_confirm =
                *self.may_confirm.get_or_init(|| self.policy_confirms(call.invoker.registry()))
                    || script.contains(marks::SEALED);
            let fixed = Replay::starting_now();
            // A script that is unlikely to run twice gets the real clock.
            replay = (may_confirm || ceiling != Effect::Read).then_some(fixed);
            let mut first = session(Some(Rehearsal::new(may_confirm)));
            let ending = self.run_in(&mut first, &Start { script, replay }).await;
            let Some(rehearsal) = first.calls.rehearsal.take().filter(Rehearsal::has_held) else {
                return report(&first, ending, budget);
            };
            // An error that the script threw may be due to a held write. A limit would recur.
            if let Err(Failure::Engine(error)) = ending {
                return Err(CallError::new(format!("{error} Nothing was written.")));
            }
            if let Some(question) = rehearsal.question(call.entry.name(), fixed)? {
                return Err(match call.context.consent {
                    Consent::Ask => CallError::Unconfirmed(question.into()),
                    _ => CallError::refused(
                        &question.tool,
                        Refusal::CannotAsk { remedy: question.remedy },
                    ),
                });
            }
        }
        let mut real = session(None);
        let ending = self.run_in(&mut real, &Start { script, replay }).await;
        report(&real, ending, budget)
    }

    async fn run_in(&self, session: &mut Session<'_>, start: &Start<'_>) -> Ending {
        let remote_caller = session.calls.context().caller.share;
        let _slot = self.slots.take(remote_caller).await;
        let process = self.engines.take(remote_caller.is_some()).await.map_err(Failure::Engine)?;
        session.run(process, start).await
    }

    fn policy_confirms(&self, registry: &Registry) -> bool {
        let confirms = |entry: &Entry| {
            // Arguments can raise a call to the ceiling.
            let verdict = entry.verdict(self.ceiling);
            entry.effect() <= self.ceiling
                && matches!(verdict, Verdict::Confirm | Verdict::ConfirmByName)
        };
        registry.enabled().chain(registry.built_in_tools()).any(confirms)
    }
}

impl Replay {
    fn starting_now() -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self { now: now.as_millis() as u64, seed: now.subsec_nanos() }
    }
}
