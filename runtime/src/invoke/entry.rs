//! One tool of the registry: generated, hand-written or built-in.

use std::sync::{Arc, OnceLock};

use futures_util::future::BoxFuture;

use super::policy::Verdict;
use super::supplied::{self, Supplied};
use super::{Arguments, Backend, Call, Context, Outcome, ToolInfo};
use crate::arguments::Checker;
use crate::catalogue::{Definition, Effect, Tool};
use crate::error::{CallError, Setting};
use crate::secrets::HiddenFields;
use crate::upstream::Caller;

/// One tool. It takes a few words of memory until it is called.
pub struct Entry {
    pub kind: Kind,
    pub backend: Arc<Backend>,
    compiled: OnceLock<Box<Compiled>>,
}

/// What the first call of a tool prepares for all later ones.
struct Compiled {
    checker: Checker,
    hidden: HiddenFields,
    supplied: Vec<(String, Supplied)>,
}

pub enum Kind {
    /// One request to the API.
    Generated(&'static Tool),
    /// The host's code.
    HandWritten(Box<dyn Handler>),
    /// A tool of the server's own, under the same policy as the API's.
    BuiltIn(Box<dyn Handler>),
    /// A tool of the server's own that only finds or calls other tools. Policy, consent, secrets
    /// and the budget apply to those calls, and not to this one.
    Meta(Box<dyn Handler>),
}

/// A tool that is code, and not one request.
pub trait Handler: Send + Sync {
    fn metadata(&self) -> Metadata<'_>;

    /// Returns its description and its schema. The registry fills in what [`Metadata`] says.
    fn definition(&self) -> Definition;

    /// Runs a call that has passed the policy, validation and consent.
    fn run<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Outcome, CallError>>;
}

/// What is known about a tool without reading its definition.
pub struct Metadata<'a> {
    pub name: &'static str,
    pub effect: Effect,
    pub toolsets: &'a [&'static str],
}

impl Entry {
    pub(super) fn new(kind: Kind, backend: &Arc<Backend>) -> Self {
        Self { kind, backend: backend.clone(), compiled: OnceLock::new() }
    }

    fn metadata(&self) -> Metadata<'_> {
        match &self.kind {
            Kind::Generated(tool) => {
                Metadata { name: tool.name, effect: tool.effect, toolsets: tool.toolsets }
            }
            Kind::HandWritten(handler) | Kind::BuiltIn(handler) | Kind::Meta(handler) => {
                handler.metadata()
            }
        }
    }

    pub fn name(&self) -> &'static str {
        self.metadata().name
    }

    /// Returns the least effect of its calls. Arguments can raise that of one call.
    pub fn effect(&self) -> Effect {
        self.metadata().effect
    }

    pub fn toolsets(&self) -> &[&'static str] {
        self.metadata().toolsets
    }

    /// Returns whether it stays listed in search mode.
    pub fn is_pinned(&self) -> bool {
        !matches!(self.kind, Kind::Generated(Tool { pinned: false, .. }))
    }

    /// Returns what the policy says about a call of this tool that has `effect`.
    pub fn verdict(&self, effect: Effect) -> Verdict {
        let Metadata { name, toolsets, .. } = self.metadata();
        let policy = &self.backend.policy;
        match self.kind {
            Kind::Meta(_) if policy.denies_exactly(name) => Verdict::Off(Setting::Deny),
            Kind::Meta(_) => Verdict::Allow,
            _ => policy.verdict(name, effect, toolsets),
        }
    }

    /// Returns the setting that turns it off, if one does.
    pub fn off(&self) -> Option<Setting> {
        match self.verdict(self.effect()) {
            Verdict::Off(setting) => Some(setting),
            _ => None,
        }
    }

    /// Returns whether arguments can make a call of it destructive, and such a call isn't off.
    pub fn may_destroy(&self, definition: &Definition) -> bool {
        !definition.destructive_when.is_empty()
            && !matches!(self.verdict(Effect::Destroy), Verdict::Off(_))
    }

    /// Returns whether it takes `save_to`. Of the tools that find or call others, only those do
    /// that stand for one call.
    pub fn can_save(&self) -> bool {
        !matches!(self.kind, Kind::Meta(_)) || self.checker().declares("arguments")
    }

    /// Returns whether its reply may have a next page, for which its arguments are needed again.
    pub(super) fn may_have_pages(&self) -> bool {
        self.effect() == Effect::Read || self.checker().definition.paging.is_some()
    }

    pub fn is_open_to(&self, caller: &Caller) -> bool {
        self.off().is_none()
            && (self.effect() == Effect::Read || !caller.read_only())
            && self.is_visible_to(caller)
    }

    /// Returns whether this caller's model may know of it, be it on or off.
    pub fn is_visible_to(&self, caller: &Caller) -> bool {
        !self.is_rust_only() && self.is_permitted(caller, self.effect())
    }

    pub(super) fn is_rust_only(&self) -> bool {
        matches!(self.kind, Kind::Generated(tool) if self.backend.host.is_rust_only(tool.name))
    }

    /// Returns whether the host lets the caller make a call of it that has `effect`.
    pub fn is_permitted(&self, caller: &Caller, effect: Effect) -> bool {
        let Metadata { name, toolsets, .. } = self.metadata();
        matches!(self.kind, Kind::Meta(_))
            || self.backend.host.permits(caller, ToolInfo { name, effect, toolsets })
    }

    /// Removes what isn't the call's to give: what some MCP clients add, and the values that Rust
    /// code must put into an args struct though the host supplies them.
    pub(super) fn drop_additions(&self, arguments: &mut Arguments, context: &Context) {
        self.checker().drop_client_additions(arguments);
        if context.is_from_rust {
            self.drop_supplied(arguments);
        }
    }

    pub(super) fn drop_supplied(&self, arguments: &mut Arguments) {
        for (name, _) in self.supplied_arguments() {
            arguments.remove(name);
        }
    }

    pub(super) fn supplied_arguments(&self) -> &[(String, Supplied)] {
        &self.compiled().supplied
    }

    /// Reads the definition anew, and keeps nothing. It lacks the arguments that the host supplies.
    pub fn definition(&self) -> Definition {
        let mut definition = self.full_definition();
        supplied::hide(&mut definition, self.suppliers());
        definition
    }

    /// Returns what the host supplies to it. A built-in tool's arguments are never supplied.
    pub fn suppliers(&self) -> &[Supplied] {
        match self.kind {
            Kind::Generated(_) | Kind::HandWritten(_) => &self.backend.host.supplied,
            Kind::BuiltIn(_) | Kind::Meta(_) => &[],
        }
    }

    pub(super) fn full_definition(&self) -> Definition {
        match &self.kind {
            Kind::Generated(tool) => self.backend.api.definition(tool),
            Kind::HandWritten(handler) | Kind::BuiltIn(handler) | Kind::Meta(handler) => {
                let Metadata { name, effect, toolsets } = handler.metadata();
                let definition = handler.definition();
                Definition {
                    name: name.to_owned(),
                    effect,
                    toolsets: toolsets.iter().map(|&toolset| toolset.to_owned()).collect(),
                    annotations: definition.annotations.with_effect(effect),
                    pinned: true,
                    ..definition
                }
            }
        }
    }

    /// Returns the definition with its validator, which the first call compiles.
    pub fn checker(&self) -> &Checker {
        &self.compiled().checker
    }

    pub(super) fn hidden_fields(&self) -> &HiddenFields {
        &self.compiled().hidden
    }

    fn compiled(&self) -> &Compiled {
        self.compiled.get_or_init(|| {
            let mut definition = self.full_definition();
            let supplied = supplied::hide(&mut definition, self.suppliers());
            let hidden = HiddenFields::of(&self.backend.catalogue.replies, &definition);
            Box::new(Compiled { hidden, supplied, checker: Checker::new(self.name(), definition) })
        })
    }
}
