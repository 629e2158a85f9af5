//! Which rules decided the tools' effects, and which decisions a person should check.

use std::collections::BTreeMap;

use toolmill_runtime::catalogue::{Condition, Definition, Effect};

use crate::lower::effect;
use crate::words::{code, grouped, literal};

/// Returns a line such as `12 read, 5 write, 3 destroy`.
pub fn totals<'a>(tools: impl IntoIterator<Item = &'a Definition>) -> String {
    let mut totals =
        BTreeMap::from([Effect::Read, Effect::Write, Effect::Destroy].map(|effect| (effect, 0)));
    for tool in tools {
        *totals.entry(tool.effect).or_default() += 1;
    }
    let parts =
        totals.into_iter().map(|(effect, total)| format!("{} {}", grouped(total), word(effect)));
    Vec::from_iter(parts).join(", ")
}

/// Returns the totals and the number of doubtful effects, if there is any tool.
pub fn summary(tools: &[&Definition]) -> Option<String> {
    let totals = totals(tools.iter().copied());
    match tools.iter().filter_map(|tool| doubt(tool)).count() {
        _ if tools.is_empty() => None,
        0 => Some(totals),
        doubtful => Some(format!("{totals}. `report` lists {} to check", grouped(doubtful))),
    }
}

/// Returns the effect and its rule, unless it is the usual one for the method or is in doubt.
pub fn decision(tool: &Definition) -> Option<String> {
    let rule = tool.effect_rule.as_deref()?;
    let is_plain =
        rule.ends_with("-method") || rule == "writing-verb" || effect::doubt_about(rule).is_some();
    (!is_plain).then(|| format!("{} by {}", word(tool.effect), code(rule)))
}

/// Returns the effect and why it may be wrong, if its rule had little to go by.
pub fn doubt(tool: &Definition) -> Option<String> {
    let rule = tool.effect_rule.as_deref()?;
    let doubt = effect::doubt_about(rule)?;
    Some(format!("{} by {}, {doubt}", word(tool.effect), code(rule)))
}

pub fn conditions(tool: &Definition) -> Vec<String> {
    let describe = |Condition { argument, values }: &Condition| match values.as_slice() {
        [] => format!("{} is set", code(argument)),
        _ => format!(
            "{} is {}",
            code(argument),
            Vec::from_iter(values.iter().map(literal)).join(" or ")
        ),
    };
    tool.destructive_when.iter().map(describe).collect()
}

fn word(effect: Effect) -> &'static str {
    match effect {
        Effect::Read => "read",
        Effect::Write => "write",
        Effect::Destroy => "destroy",
    }
}
