//! The tools that call another by its name. There is one for each effect, so that a client can
//! tell from the name alone whether to ask its user.

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use crate::catalogue::{Definition, Effect};
use crate::error::{CallError, Refusal};
use crate::invoke::{Arguments, Audience, Call, Context, Handler, Kind, Metadata, Outcome};
use crate::invoke::{Entry, Registry, Verdict, View};
use crate::paging::NextPage;
use crate::upstream::Caller;

pub struct CallTool(pub Effect);

impl CallTool {
    pub fn name(&self) -> &'static str {
        match self.0 {
            Effect::Read => "call_read_tool",
            Effect::Write => "call_write_tool",
            Effect::Destroy => "call_destructive_tool",
        }
    }

    async fn dispatch(&self, call: &Call<'_>) -> Result<Outcome, CallError> {
        let (name, arguments) = inner_call(call).unwrap_or_default();
        let redirect = |effect| {
            CallError::new(format!("Run `{name}` with {}; nothing was sent.", Self(effect).name()))
        };
        if let Ok(entry) = call.invoker.registry().open(name, &call.context.caller) {
            let may_be_raised = self.0 == Effect::Destroy
                && !entry.checker().definition.destructive_when.is_empty();
            if matches!(entry.kind, Kind::Meta(_)) {
                return Err(CallError::new(format!("Call `{name}` directly; nothing was sent.")));
            } else if entry.effect() != self.0 && !may_be_raised {
                return Err(redirect(entry.effect()));
            }
        }
        let given = |name| &call.arguments[name];
        let view = View::parse(self.name(), given(View::FIELDS), given(View::ITEMS))?;
        let audience = Audience::Model(view.or(call.view.clone().unwrap_or_default()));
        let context = Context {
            audience,
            ceiling: self.0,
            output: call.destination.clone(),
            ..call.context.clone()
        };
        let mut outcome = match call.invoker.invoke(name, arguments, &context).await {
            Err(CallError::Refused { reason: Refusal::OverCeiling { effect, .. }, tool })
                if tool == name =>
            {
                return Err(redirect(effect));
            }
            result => result?,
        };
        if let Some(NextPage::Arguments(next)) = &mut outcome.next {
            let inner = Value::from(std::mem::take(next));
            next.extend([("name".to_owned(), name.into()), ("arguments".to_owned(), inner)]);
        }
        Ok(outcome)
    }
}

impl Handler for CallTool {
    fn metadata(&self) -> Metadata<'_> {
        Metadata { name: self.name(), effect: self.0, toolsets: &[] }
    }

    fn definition(&self) -> Definition {
        let description = match self.0 {
            Effect::Read => "Run a tool that only reads.",
            Effect::Write => "Run a tool that adds or changes.",
            Effect::Destroy => "Run a tool that deletes or replaces.",
        };
        let mut properties = json!({"name": {"type": "string"}, "arguments": {"type": "object"}});
        properties[View::FIELDS] = View::fields_schema();
        if self.0 == Effect::Read {
            properties[View::ITEMS] = View::items_schema();
        }
        Definition::built_in(description, properties, &["name"])
    }

    fn run<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Outcome, CallError>> {
        Box::pin(self.dispatch(call))
    }
}

/// Returns the tool and the arguments that a call of a `call_*` tool stands for.
pub fn inner_call<'a>(call: &'a Call<'_>) -> Option<(&'a str, Arguments)> {
    let name =
        call.arguments["name"].as_str().filter(|_| matches!(call.entry.kind, Kind::Meta(_)))?;
    let mut arguments = call.arguments["arguments"].as_object().cloned().unwrap_or_default();
    // A whole `Next:` line that was put into `arguments`.
    if arguments.get("name").is_some_and(|inner| inner == name)
        && let Some(Value::Object(inner)) = arguments.get("arguments").cloned()
    {
        arguments.retain(|key, _| key == View::FIELDS || key == View::ITEMS);
        arguments.extend(inner);
    }
    Some((name.trim(), arguments))
}

/// Returns whether the caller can make a call of this effect with any tool that is on.
pub fn has_tools_for(registry: &Registry, caller: &Caller, effect: Effect) -> bool {
    // Only an API with no destructive tool that is on has its definitions read for this.
    let may_destroy = |entry: &Entry| {
        !matches!(entry.verdict(effect), Verdict::Off(_))
            && entry.is_permitted(caller, effect)
            && entry.may_destroy(&entry.definition())
    };
    registry.enabled_for(caller).any(|entry| entry.effect() == effect)
        || (effect == Effect::Destroy && registry.enabled_for(caller).any(may_destroy))
}
