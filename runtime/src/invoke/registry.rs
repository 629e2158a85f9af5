//! The table of all tools: generated, hand-written and built-in.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use super::hook::Hook;
use super::host::HostRules;
use super::policy::Policy;
use super::{Context, Entry, Kind};
use crate::arguments::Variables;
use crate::catalogue::shape::NamedShapes;
use crate::catalogue::{Api, Catalogue, Effect, Tool};
use crate::error::{CallError, Refusal, Setting};
use crate::text::{clip, nearest};
use crate::upstream::{Caller, Connection};

#[derive(Default)]
pub struct Registry {
    pub backends: Vec<Arc<Backend>>,
    /// The APIs' tools, and after them the built-in ones.
    entries: Vec<Entry>,
    api_tool_count: usize,
    /// The generated tools whose names hand-written ones took. Only Rust code reaches them.
    replaced: Vec<Entry>,
    by_name: OnceLock<HashMap<&'static str, usize>>,
}

/// One API, and the settings that its tools share.
pub struct Backend {
    pub api: &'static Api,
    pub catalogue: Catalogue,
    pub connection: Connection,
    pub policy: Policy,
    pub host: HostRules,
    pub hooks: Arc<[Hook]>,
    pub budget: usize,
    pub variables: Variables,
    pub shapes: OnceLock<NamedShapes>,
}

/// A toolset, with its tools whether on or off.
#[derive(Default)]
pub struct Toolset<'a> {
    pub description: &'a str,
    pub entries: Vec<&'a Entry>,
}

impl Registry {
    pub(super) fn add_api(
        &mut self,
        backend: Backend,
        tools: impl Iterator<Item = Kind>,
        replaced: Vec<&'static Tool>,
    ) {
        let backend = Arc::new(backend);
        self.replaced
            .extend(replaced.into_iter().map(|tool| Entry::new(Kind::Generated(tool), &backend)));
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

    /// Returns the generated and hand-written tools that are on, and not for Rust code alone.
    pub fn enabled(&self) -> impl Iterator<Item = &Entry> {
        self.api_tools().iter().filter(|entry| entry.off().is_none() && !entry.is_rust_only())
    }

    /// Returns those of the [`enabled`](Self::enabled) tools that the host lets the caller use.
    pub fn enabled_for(&self, caller: &Caller) -> impl Iterator<Item = &Entry> {
        self.enabled().filter(move |entry| entry.is_permitted(caller, entry.effect()))
    }

    /// Returns whether callers may differ in the tools that they see.
    pub fn varies_by_caller(&self) -> bool {
        self.backends.iter().any(|backend| !backend.host.predicates.is_empty())
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.by_name().get(name).map(|&position| &self.entries[position])
    }

    /// Returns the tool that a name stands for. To Rust code that is never a replacement.
    pub fn resolve(&self, name: &str, is_from_rust: bool) -> Option<&Entry> {
        let replaced = self.replaced.iter().find(|entry| is_from_rust && entry.name() == name);
        replaced.or_else(|| self.get(name))
    }

    /// Returns the generated tool of this name, even if a hand-written one replaces it.
    pub fn operation(&self, name: &str) -> Option<&Entry> {
        self.resolve(name, true)
    }

    /// Returns the tool of this name, if the caller's model may run it.
    pub fn open(&self, name: &str, caller: &Caller) -> Result<&Entry, CallError> {
        let entry = self.get(name).filter(|entry| entry.is_visible_to(caller));
        self.unless_off(entry.ok_or_else(|| self.unknown(name, caller))?, caller)
    }

    /// Returns the tool of this name, if a call in this context may run it.
    pub fn open_in(&self, name: &str, context: &Context) -> Result<&Entry, CallError> {
        let caller = &context.caller;
        if !context.is_from_rust {
            return self.open(name, caller);
        }
        let entry = self.operation(name).ok_or_else(|| self.unknown(name, caller))?;
        if !entry.is_permitted(caller, entry.effect()) {
            return Err(CallError::refused(name, Refusal::NotPermitted { cause: None }));
        }
        self.unless_off(entry, caller)
    }

    fn unless_off<'a>(&self, entry: &'a Entry, caller: &Caller) -> Result<&'a Entry, CallError> {
        match entry.off() {
            Some(setting) => Err(self.turned_off(entry.name(), setting, None)),
            None if entry.effect() != Effect::Read && caller.read_only() => {
                Err(CallError::refused(entry.name(), Refusal::ReadOnlyCaller))
            }
            None => Ok(entry),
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

    /// Returns the toolsets, with the tools that the caller's model may know of.
    pub fn toolsets(&self, caller: &Caller) -> BTreeMap<&'static str, Toolset<'_>> {
        let mut toolsets = BTreeMap::<_, Toolset>::new();
        for entry in self.api_tools().iter().filter(|entry| entry.is_visible_to(caller)) {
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

    fn unknown(&self, name: &str, caller: &Caller) -> CallError {
        let name = clip(name, 80).into_owned();
        let nearest = nearest(&name, self.enabled_for(caller).map(Entry::name), 3);
        CallError::UnknownTool { name, nearest }
    }
}

impl Backend {
    /// Returns the shapes that the API's replies refer to by name.
    pub fn shapes(&self) -> &NamedShapes {
        self.shapes.get_or_init(|| self.api.named_shapes())
    }
}
