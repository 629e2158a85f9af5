//! The exclusions that `--fix` wrote, which last only as long as their cause.

use crate::config::{ConfigFile, Decision, Select};
use crate::refusal::Code;

/// The codes of the refusals that an exclusion settles, but for `unsupported`.
const CODES: &[Code] =
    &[Code::CyclicRef, Code::InvalidSpec, Code::PathParameter, Code::UnresolvedRef];
/// A person may open a reason with `unsupported:` too, so there the message must be one of ours.
const UNSUPPORTED: &[&str] = &["can't be sent", "can't be checked", "no header can be called"];

/// Returns a decision to lift each exclusion whose reason is a refusal's code and message.
pub fn lift_all(config: &ConfigFile) -> Vec<Decision> {
    let tools = config.tools.iter();
    let excluded = tools.filter(|(_, tool)| tool.exclude.as_deref().is_some_and(is_refusal));
    excluded.map(|(key, _)| Decision::lift(key, config.select != Select::All)).collect()
}

fn is_refusal(reason: &str) -> bool {
    let Some((code, message)) = reason.split_once(": ") else { return false };
    let is = |known: &Code| known.to_string() == code;
    CODES.iter().any(is)
        || (is(&Code::Unsupported) && UNSUPPORTED.iter().any(|words| message.contains(words)))
}
