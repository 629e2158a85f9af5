//! The table of all tools, generated and hand-written.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::slice;
use std::sync::{Arc, OnceLock};

use super::policy::{Off, Policy};
use crate::arguments::{Checker, Variables};
use crate::catalogue::{Api, Catalogue, Definition, Effect, Tool};
use crate::client::CallError;
use crate::hand_written::HandWritten;
use crate::text::{clip, nearest, ticked};
use crate::upstream::{Caller, Connection};

#[derive(Default)]
pub struct Registry {
    pub backends: Vec<Arc<Backend>>,
    pub entries: Vec<Entry>,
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
}

/// One tool. It takes a few words of memory until it is called.
pub struct Entry {
    pub kind: Kind,
    pub backend: Arc<Backend>,
    checker: OnceLock<Box<Checker>>,
}

pub enum Kind {
    Generated(&'static Tool),
    HandWritten(Box<HandWritten>),
}

/// A toolset, with its tools whether on or off.
#[derive(Default)]
pub struct Toolset<'a> {
    pub description: &'a str,
    pub entries: Vec<&'a Entry>,
}

impl Registry {
    pub fn add(&mut self, backend: Backend, tools: impl Iterator<Item = Kind>) {
        let backend = Arc::new(backend);
        let entry = |kind| Entry { kind, backend: backend.clone(), checker: OnceLock::new() };
        self.entries.extend(tools.map(entry));
        self.backends.push(backend);
    }

    /// The API that names the server.
    pub fn main(&self) -> &Backend {
        &self.backends[0]
    }

    pub fn enabled(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.off().is_none())
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.by_name().get(name).map(|&position| &self.entries[position])
    }

    /// The tool of this name, if the caller may run it.
    pub fn open(&self, name: &str, caller: &Caller) -> Result<&Entry, CallError> {
        let entry = self.get(name).ok_or_else(|| self.unknown(name))?;
        if entry.is_open_to(caller) {
            return Ok(entry);
        }
        Err(CallError::Refused(match entry.off() {
            Some(off) => self.explain(entry, off),
            None => {
                format!("`{name}` changes data, and this caller's token has a read-only scope.")
            }
        }))
    }

    pub fn clashes(&self) -> Vec<String> {
        let names = self.entries.iter().map(Entry::name).enumerate();
        let shadowed = names.filter(|(position, name)| self.by_name()[name] != *position);
        BTreeSet::from_iter(shadowed.map(|(_, name)| name.to_owned())).into_iter().collect()
    }

    pub fn toolsets(&self) -> BTreeMap<&'static str, Toolset<'_>> {
        let mut toolsets = BTreeMap::<_, Toolset>::new();
        for entry in &self.entries {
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
        let name = clip(name, 80);
        let near = nearest(&name, self.enabled().map(Entry::name), 3);
        CallError::UnknownTool(match near.as_slice() {
            [] => format!("There is no tool `{name}`."),
            near => format!("There is no tool `{name}`. The nearest names: {}.", ticked(near)),
        })
    }

    /// Why a tool is off, and which setting turns it on.
    fn explain(&self, entry: &Entry, off: Off) -> String {
        let (name, flag) = (entry.name(), off.flag());
        let (change, variable) = match off {
            Off::Toolset => {
                let toolset = entry.toolsets().first().copied().unwrap_or_default();
                (format!("add `{toolset}` to `{flag}`"), "MCP_TOOLSETS")
            }
            Off::ReadOnly => (format!("start it without `{flag}`"), "MCP_READ_ONLY"),
            Off::Denied => (format!("change `{flag}` to `confirm` or `allow`"), "MCP_DESTRUCTIVE"),
        };
        let variable = self.main().catalogue.variable(variable);
        format!(
            "`{name}` is off. To turn it on, whoever runs this server can {change} ({variable})."
        )
    }
}

impl Entry {
    pub fn name(&self) -> &'static str {
        match &self.kind {
            Kind::Generated(tool) => tool.name,
            Kind::HandWritten(tool) => tool.name,
        }
    }

    pub fn effect(&self) -> Effect {
        match &self.kind {
            Kind::Generated(tool) => tool.effect,
            Kind::HandWritten(tool) => tool.effect,
        }
    }

    pub fn toolsets(&self) -> &[&'static str] {
        match &self.kind {
            Kind::Generated(tool) => tool.toolsets,
            Kind::HandWritten(tool) => slice::from_ref(&tool.toolset),
        }
    }

    /// Whether it stays listed in search mode.
    pub fn is_pinned(&self) -> bool {
        !matches!(self.kind, Kind::Generated(Tool { pinned: false, .. }))
    }

    pub fn off(&self) -> Option<Off> {
        self.backend.policy.off(self.effect(), self.toolsets())
    }

    pub fn is_open_to(&self, caller: &Caller) -> bool {
        self.off().is_none() && (self.effect() == Effect::Read || !caller.read_only())
    }

    /// Reads the definition anew, and keeps nothing.
    pub fn definition(&self) -> Definition {
        match &self.kind {
            Kind::Generated(tool) => self.backend.api.definition(tool),
            Kind::HandWritten(tool) => tool.definition(),
        }
    }

    /// The definition and its validator, which the first call compiles.
    pub fn checker(&self) -> &Checker {
        self.checker.get_or_init(|| Box::new(Checker::new(self.definition())))
    }
}
