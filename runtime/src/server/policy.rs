//! Which tools are off. Every route to a tool asks here.

use std::collections::BTreeSet;

use crate::catalogue::{Destructive, Effect};

/// The limits on one API's tools. They can be narrowed, never widened.
#[derive(Clone, Default)]
pub struct Policy {
    toolsets: Option<BTreeSet<String>>,
    read_only: bool,
    destructive: Option<Destructive>,
}

/// The setting that turns a tool off.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Off {
    Toolset,
    ReadOnly,
    Denied,
}

impl Policy {
    pub fn narrowed(
        self,
        toolsets: Option<BTreeSet<String>>,
        read_only: bool,
        destructive: Option<Destructive>,
    ) -> Self {
        let strictest_first = [Destructive::Deny, Destructive::Confirm, Destructive::Allow];
        let settings = [self.destructive, destructive];
        Self {
            toolsets: self.toolsets.into_iter().chain(toolsets).reduce(|a, b| &a & &b),
            read_only: self.read_only || read_only,
            destructive: strictest_first.into_iter().find(|it| settings.contains(&Some(*it))),
        }
    }

    pub fn or_by_default(self, destructive: Destructive) -> Self {
        Self { destructive: self.destructive.or(Some(destructive)), ..self }
    }

    pub fn off(&self, effect: Effect, toolsets: &[&str]) -> Option<Off> {
        if self.toolsets.is_some() && !toolsets.iter().any(|name| self.has_toolset(name)) {
            Some(Off::Toolset)
        } else if self.read_only && effect != Effect::Read {
            Some(Off::ReadOnly)
        } else if self.destructive == Some(Destructive::Deny) && effect == Effect::Destroy {
            Some(Off::Denied)
        } else {
            None
        }
    }

    pub fn has_toolset(&self, name: &str) -> bool {
        self.toolsets.as_ref().is_none_or(|on| on.contains(name))
    }

    pub fn confirms(&self, effect: Effect) -> bool {
        effect == Effect::Destroy && self.destructive != Some(Destructive::Allow)
    }
}

impl Off {
    /// The setting, as the command line spells it.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Toolset => "--toolsets",
            Self::ReadOnly => "--read-only",
            Self::Denied => "--destructive deny",
        }
    }
}
