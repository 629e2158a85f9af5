//! The table of all tools: generated, hand-written and built-in.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use futures_util::future::BoxFuture;

use super::policy::{Policy, Verdict};
use super::{Call, Outcome};
use crate::arguments::{Checker, Variables};
use crate::catalogue::shape::NamedShapes;
use crate::catalogue::{Api, Catalogue, Definition, Effect, Tool};
use crate::error::{CallError, Refusal, Setting};
use crate::secrets::HiddenFields;
use crate::text::{clip, nearest};
use crate::upstream::{Caller, Connection};

#[derive(Default)]
pub struct Registry {
    pub backends: Vec<Arc<Backend>>,
    /// The APIs' tools, and after them the built-in ones.
    entries: Vec<Entry>,
    api_tool_count: usize,
    by_name: OnceLock<HashMap<&'static str, usize>>,
}

/// One API, and the settings that its tools share.
pub struct Backend {
    pub api: &'static Api,
    pub catalogue: Catalogue,
    pub connection: Connection,
    pub policy: Policy,
    pub budget: usize,
    pub variables: Variables,
    pub shapes: OnceLock<NamedShapes>,
}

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

/// A toolset, with its tools whether on or off.
#[derive(Default)]
pub struct Toolset<'a> {
    pub description: &'a str,
    pub entries: Vec<&'a Entry>,
}

impl Registry {
    pub(super) fn add_api(&mut self, backend: Backend, tools: impl Iterator<Item = Kind>) {
        let backend = Arc::new(backend);
        self.entries.extend(tools.map(|kind| Entry::new(kind, &backend)));
        self.api_tool_count = self.entries.len();
        self.backends.push(backend);
    }

    /// Adds a tool of the server's own, unless an API has a tool of that name.
    pub(super) fn add_built_in(&mut self, kind: Kind) {
        let built_in = Entry::new(kind, &self.backends[0]);
        if self.entries.iter().all(|entry| entry.name() != built_in.name()) {
            self.entries.push(built_in);
        }
    }

    /// Returns the API that names the server.
    pub fn main(&self) -> &Backend {
        &self.backends[0]
    }

    /// Returns the generated and hand-written tools, whether on or off.
    pub fn api_tools(&self) -> &[Entry] {
        &self.entries[..self.api_tool_count]
    }

    /// Returns the server's own tools, whether on or off.
    pub fn built_in_tools(&self) -> &[Entry] {
        &self.entries[self.api_tool_count..]
    }

    /// Returns the generated and hand-written tools that are on.
    pub fn enabled(&self) -> impl Iterator<Item = &Entry> {
        self.api_tools().iter().filter(|entry| entry.off().is_none())
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.by_name().get(name).map(|&position| &self.entries[position])
    }

    /// Returns the tool of this name, if the caller may run it.
    pub fn open(&self, name: &str, caller: &Caller) -> Result<&Entry, CallError> {
        let entry = self.get(name).ok_or_else(|| self.unknown(name))?;
        match entry.off() {
            Some(setting) => Err(self.turned_off(name, setting, None)),
            None if entry.is_open_to(caller) => Ok(entry),
            None => Err(CallError::refused(name, Refusal::ReadOnlyCaller)),
        }
    }

    /// Returns the refusal of a call that `setting` turns off.
    pub(super) fn turned_off(
        &self,
        tool: &str,
        setting: Setting,
        cause: Option<String>,
    ) -> CallError {
        let variable = self.main().catalogue.variable(setting.variable_suffix());
        CallError::refused(tool, Refusal::Off { setting, variable, cause })
    }

    /// Returns the names that more than one tool has.
    pub(super) fn clashes(&self) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let repeated = self.entries.iter().map(Entry::name).filter(|name| !seen.insert(*name));
        BTreeSet::from_iter(repeated).into_iter().map(str::to_owned).collect()
    }

    pub fn toolsets(&self) -> BTreeMap<&'static str, Toolset<'_>> {
        let mut toolsets = BTreeMap::<_, Toolset>::new();
        for entry in self.api_tools() {
            for &name in entry.toolsets() {
                let toolset = toolsets.entry(name).or_default();
                if toolset.description.is_empty() {
                    let descriptions = &entry.backend.catalogue.toolsets;
                    toolset.description = descriptions.get(name).map_or("", String::as_str);
                }
                toolset.entries.push(entry);
            }
        }
        toolsets
    }

    fn by_name(&self) -> &HashMap<&'static str, usize> {
        self.by_name.get_or_init(|| self.entries.iter().map(Entry::name).zip(0..).collect())
    }

    fn unknown(&self, name: &str) -> CallError {
        let name = clip(name, 80).into_owned();
        CallError::UnknownTool { nearest: nearest(&name, self.enabled().map(Entry::name), 3), name }
    }
}

impl Backend {
    /// Returns the shapes that the API's replies refer to by name.
    pub fn shapes(&self) -> &NamedShapes {
        self.shapes.get_or_init(|| self.api.named_shapes())
    }
}

impl Entry {
    fn new(kind: Kind, backend: &Arc<Backend>) -> Self {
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

    pub fn is_open_to(&self, caller: &Caller) -> bool {
        self.off().is_none() && (self.effect() == Effect::Read || !caller.read_only())
    }

    /// Reads the definition anew, and keeps nothing.
    pub fn definition(&self) -> Definition {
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
            let definition = self.definition();
            let hidden = HiddenFields::of(&self.backend.catalogue.replies, &definition);
            Box::new(Compiled { hidden, checker: Checker::new(self.name(), definition) })
        })
    }
}
