//! Which calls run, which need the user's confirmation, and which are off.

use std::collections::BTreeSet;

use wildmatch::WildMatch;

use crate::catalogue::{Destructive, Effect};
use crate::error::Setting;

/// The limits on one API's tools: the rules of its builder, and of each that it was merged into.
#[derive(Clone, Default)]
pub struct Policy {
    pub rules: Vec<Rules>,
    /// What holds for a destructive call that no rule decides.
    pub default: Destructive,
}

/// The limits that one builder sets.
#[derive(Clone, Default)]
pub struct Rules {
    pub toolsets: Option<BTreeSet<String>>,
    pub read_only: bool,
    pub destructive: Option<Destructive>,
    /// Globs of tool names, which outrank `destructive`.
    pub by_name: Vec<(WildMatch, Destructive)>,
}

/// What the policy says about a call, from the least strict to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Allow,
    /// It needs confirmation for its effect.
    Confirm,
    /// It needs confirmation since a rule names it.
    ConfirmByName,
    Off(Setting),
}

impl Policy {
    /// Returns the strictest verdict of all rules. A tool that is in no toolset is in all.
    pub fn verdict(&self, name: &str, effect: Effect, toolsets: &[&'static str]) -> Verdict {
        if let Some(toolset) = toolsets.first()
            && !toolsets.iter().any(|toolset| self.has_toolset(toolset))
        {
            return Verdict::Off(Setting::Toolsets(toolset));
        }
        if effect != Effect::Read && self.rules.iter().any(|rules| rules.read_only) {
            return Verdict::Off(Setting::ReadOnly);
        }
        let strictest = self.rules.iter().filter_map(|rules| rules.verdict(name, effect)).max();
        strictest.unwrap_or_else(|| by_effect(self.default, effect))
    }

    pub fn has_toolset(&self, name: &str) -> bool {
        self.rules.iter().flat_map(|rules| &rules.toolsets).all(|on| on.contains(name))
    }

    /// Returns whether `--deny` has this very name, and not just a glob that matches it.
    pub fn denies_exactly(&self, name: &str) -> bool {
        let mut rules = self.rules.iter().flat_map(|rules| &rules.by_name);
        rules.any(|(glob, action)| *action == Destructive::Deny && glob.pattern() == name)
    }
}

impl Rules {
    fn verdict(&self, name: &str, effect: Effect) -> Option<Verdict> {
        let matching = self.by_name.iter().filter(|(glob, _)| glob.matches(name));
        let by_name = matching.map(|(_, action)| match action {
            Destructive::Allow => Verdict::Allow,
            Destructive::Confirm => Verdict::ConfirmByName,
            Destructive::Deny => Verdict::Off(Setting::Deny),
        });
        by_name.max().or_else(|| Some(by_effect(self.destructive?, effect)))
    }
}

fn by_effect(destructive: Destructive, effect: Effect) -> Verdict {
    match (effect, destructive) {
        (Effect::Destroy, Destructive::Confirm) => Verdict::Confirm,
        (Effect::Destroy, Destructive::Deny) => Verdict::Off(Setting::Destructive),
        _ => Verdict::Allow,
    }
}
