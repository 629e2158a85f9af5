//! One call, from a name and arguments to its outcome.

use bytes::Bytes;
use serde_json::Value;

use super::log::Record;
use super::policy::Verdict;
use super::save::Saving;
use super::send::send;
use super::{Arguments, Audience, Consent, Context, Entry, Invoker, Kind, Outcome};
use super::{Destination, REVEAL_SECRET, Streaming, ToolInfo, View, list, shorten};
use crate::arguments::{Sources, destructive_argument};
use crate::catalogue::{Definition, Effect, Tool};
use crate::consent::{Approval, CallDigest, Question};
use crate::error::{ArgumentErrors, CallError, Refusal};
use crate::secrets::{SecretUse, find_in_arguments, open_in_arguments};
use crate::upstream::{StreamedBody, Upload};

/// A call that the policy doesn't rule out, and whose arguments are right. Nothing has been sent.
pub struct Call<'a> {
    pub invoker: &'a Invoker,
    pub entry: &'a Entry,
    pub context: &'a Context,
    /// The arguments as the tool gets them. A generated tool's hold its secrets in the clear.
    pub arguments: Value,
    /// The arguments as they were given, where they are needed again: for the next page, or to be
    /// shown with their secrets still sealed.
    pub(super) given: Option<Arguments>,
    pub(super) secrets: Vec<SecretUse>,
    /// The argument that makes this call destructive, if its tool isn't always.
    pub(super) raised_by: Option<String>,
    pub(super) verdict: Verdict,
    /// Whether passing on its secrets needs confirmation.
    pub(super) confirms_secrets: bool,
    /// How a model wants to see the reply.
    pub view: Option<View>,
    /// Where the reply is saved.
    pub destination: Option<Destination>,
    pub(super) request: Option<http::Request<Bytes>>,
    /// Whether its outcome is narrowed and cut at once, and not after the hooks.
    pub(super) shortens: bool,
}

impl Invoker {
    /// Does all that [`invoke`](Self::invoke) does before it asks for consent, and logs nothing.
    pub fn prepare<'a>(
        &'a self,
        tool: &str,
        mut arguments: Arguments,
        context: &'a Context,
    ) -> Result<Call<'a>, CallError> {
        let entry = self.registry().open_in(tool, context)?;
        let checker = entry.checker();
        let is_meta = matches!(entry.kind, Kind::Meta(_));
        check_ceiling(entry, entry.effect(), context)?;

        entry.drop_additions(&mut arguments, context);
        let view = View::of(&mut arguments, entry, context)?;
        let files = self.files();
        let mut destination = context.output.clone().filter(|_| view.is_some());
        if entry.can_save() {
            destination = Destination::take_from(&mut arguments, entry, files)?.or(destination);
        }
        let secrets = match is_meta {
            true => Vec::new(),
            false => find_in_arguments(&arguments, &self.0.sealer, &context.caller)
                .map_err(|error| ArgumentErrors::new(entry.name(), vec![error]))?,
        };
        let is_list = entry.may_have_pages();
        let given = (is_list || !secrets.is_empty() || (files.is_some() && checker.takes_bytes()))
            .then(|| arguments.clone());
        // Code that a secret passes through gets it still sealed.
        let (opened, sealed): (&[_], &[_]) = match entry.kind {
            Kind::Generated(_) => (&secrets, &[]),
            _ => (&[], &secrets),
        };
        let sources = Sources {
            secrets: opened,
            variables: &entry.backend.variables,
            files: files.map(|files| &**files),
            checks_base64: !matches!(context.audience, Audience::Host),
        };
        let (mut arguments, mut uploads) = checker.accept(arguments, &sources)?;
        entry.supply_arguments(&mut arguments, &context.caller)?;
        uploads.extend(context.uploads.iter().filter(|upload| upload.is_in(&arguments)).cloned());
        if entry.effect() != Effect::Read && !is_meta {
            checker.refuse_marks(&arguments, sealed)?;
        }
        let request = match entry.kind {
            Kind::Generated(tool) => {
                let mut request = encode(tool, &arguments, &uploads)?;
                entry.supply_headers(request.headers_mut(), &context.caller)?;
                Some(request)
            }
            _ => None,
        };
        let raised_by = destructive_argument(&checker.definition, &arguments);
        let mut call = Call {
            arguments,
            given,
            secrets,
            raised_by,
            view,
            destination,
            request,
            ..Call::new(self, entry, context)
        };
        call.apply_policy()?;
        Ok(call)
    }
}

impl<'a> Call<'a> {
    /// Returns a call with no arguments.
    pub(super) fn new(invoker: &'a Invoker, entry: &'a Entry, context: &'a Context) -> Self {
        Self {
            invoker,
            entry,
            context,
            arguments: Value::Null,
            given: None,
            secrets: Vec::new(),
            raised_by: None,
            verdict: Verdict::Allow,
            confirms_secrets: false,
            view: None,
            destination: None,
            request: None,
            shortens: true,
        }
    }

    /// Returns what this call does to the API's data.
    pub fn effect(&self) -> Effect {
        if self.raised_by.is_some() { Effect::Destroy } else { self.entry.effect() }
    }

    /// Returns whether this call changes the API's data or creates a file.
    #[cfg(feature = "script")]
    pub fn changes_something(&self) -> bool {
        self.effect() != Effect::Read || self.destination.is_some()
    }

    pub fn definition(&self) -> &Definition {
        &self.entry.checker().definition
    }

    /// Returns whether the policy wants the user to confirm this call.
    pub fn needs_consent(&self) -> bool {
        self.verdict != Verdict::Allow || self.confirms_secrets
    }

    /// Returns what identifies this call in an approval. A secret counts by its value, since its
    /// mark differs each time that it is sealed.
    pub(crate) fn digest(&self) -> CallDigest {
        if self.secrets.is_empty() {
            return CallDigest::of(self.entry.name(), &self.arguments);
        }
        let mut opened = self.arguments.clone();
        open_in_arguments(&mut opened, &self.secrets);
        let salt = self.invoker.0.sealer.salt(&self.context.caller);
        CallDigest::of(self.entry.name(), &serde_json::json!([opened, salt]))
    }

    /// Returns the context for the calls that a hand-written tool makes.
    pub fn inner_context(&self) -> Context {
        let is_confirmed =
            self.needs_consent() && !matches!(self.context.consent, Consent::Inherited);
        let is_granted = is_confirmed || matches!(self.context.consent, Consent::Granted);
        Context {
            audience: Audience::Tool,
            ceiling: self.effect(),
            streaming: Streaming::Off,
            consent: if is_granted { Consent::Granted } else { Consent::Inherited },
            ..self.context.clone()
        }
    }

    /// Applies what the arguments add to the tool's own effect.
    fn apply_policy(&mut self) -> Result<(), CallError> {
        let name = self.entry.name();
        let caller = &self.context.caller;
        let check = |verdict, is_permitted: bool, cause: &dyn Fn() -> String| match verdict {
            _ if !is_permitted => {
                Err(CallError::refused(name, Refusal::NotPermitted { cause: Some(cause()) }))
            }
            _ if caller.read_only() => Err(CallError::refused(name, Refusal::ReadOnlyCaller)),
            Verdict::Off(setting) => {
                Err(self.invoker.registry().turned_off(name, setting, Some(cause())))
            }
            verdict => Ok(verdict),
        };
        self.verdict = self.entry.verdict(self.effect());
        if let Some(argument) = &self.raised_by {
            let is_permitted = self.entry.is_permitted(caller, Effect::Destroy);
            check(self.verdict, is_permitted, &|| format!("is destructive, since {argument}"))?;
            check_ceiling(self.entry, Effect::Destroy, self.context)?;
        }
        if !self.secrets.is_empty() {
            let verdict = self.entry.backend.policy.verdict(REVEAL_SECRET, Effect::Destroy, &[]);
            let cause = || format!("passes on a sealed secret, and so counts as `{REVEAL_SECRET}`");
            let reveal = ToolInfo { name: REVEAL_SECRET, effect: Effect::Destroy, toolsets: &[] };
            let is_permitted = self.entry.backend.host.permits(caller, reveal);
            self.confirms_secrets = check(verdict, is_permitted, &cause)? != Verdict::Allow;
        }
        Ok(())
    }

    pub(super) fn check_consent(&self) -> Result<(), CallError> {
        let name = self.entry.name();
        let consent = &self.context.consent;
        match consent {
            _ if !self.needs_consent() => Ok(()),
            Consent::Granted => Ok(()),
            Consent::Inherited if self.verdict == Verdict::Confirm && !self.confirms_secrets => {
                Ok(())
            }
            Consent::Inherited | Consent::Unavailable => {
                Err(CallError::refused(name, Refusal::CannotAsk { remedy: self.remedy() }))
            }
            Consent::Approved(_) if consent.take(&self.digest()) => Ok(()),
            Consent::Ask | Consent::Approved(_) => {
                let approval = Approval { calls: vec![self.digest()], state: Value::Null };
                let question = Question {
                    tool: name.to_owned(),
                    message: self.question(),
                    remedy: self.remedy(),
                    approval,
                };
                Err(CallError::Unconfirmed(question.into()))
            }
        }
    }

    pub(super) async fn run(mut self, record: &mut Record<'_>) -> Result<Outcome, CallError> {
        let request = self.request.take();
        let handler = match &self.entry.kind {
            Kind::Meta(handler) => {
                record.set_delegated();
                return handler.run(&self).await;
            }
            Kind::BuiltIn(handler) | Kind::HandWritten(handler) => Some(handler),
            Kind::Generated(_) => None,
        };
        if self.view.as_ref().is_some_and(|view| view.items.is_some()) {
            record.set_delegated();
            // Boxed, since each page is a call in its own right.
            return Box::pin(list::gather(&self)).await;
        }
        let saving = self.destination.as_ref().map(|to| Saving::start(&self, to)).transpose()?;
        let Some(handler) = handler else {
            return send(&self, request.unwrap_or_default(), saving, record).await;
        };
        let outcome = handler.run(&self).await?;
        match saving {
            Some(saving) => Box::pin(saving.outcome(outcome)).await,
            None => Ok(shorten::for_audience(outcome, &self)),
        }
    }
}

fn check_ceiling(entry: &Entry, effect: Effect, context: &Context) -> Result<(), CallError> {
    let ceiling = context.ceiling;
    if effect > ceiling {
        return Err(CallError::refused(entry.name(), Refusal::OverCeiling { ceiling, effect }));
    }
    Ok(())
}

/// Runs a generated handler on accepted arguments.
fn encode(
    tool: &Tool,
    arguments: &Value,
    uploads: &[Upload],
) -> Result<http::Request<Bytes>, ArgumentErrors> {
    let error = |error: &dyn std::fmt::Display| ArgumentErrors::single(tool.name, error);
    let request = tool.request(arguments).map_err(|mismatch| error(&mismatch))?;
    let files = uploads.iter().map(|upload| upload.info.clone()).collect();
    let mut request =
        request.with_files(files).encode().map_err(|unsendable| error(&unsendable))?;
    if !uploads.is_empty() {
        let body = StreamedBody::of(request.body(), uploads).map_err(|upload| {
            error(&format!(
                "`{}` can't be streamed here, where the API takes base64.",
                upload.info.name
            ))
        })?;
        request.extensions_mut().insert(body);
    }
    Ok(request)
}
