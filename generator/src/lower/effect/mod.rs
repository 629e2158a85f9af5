//! What an operation does to the API's data, and whether a call may be repeated.

mod conditions;
mod dangers;
mod evidence;
mod inputs;
mod lookups;
mod rules;
mod verbs;

use toolmill_runtime::catalogue::{Annotations, Definition, Effect, Repeat, Slot};
use toolmill_runtime::request::Location;

use super::extension;
use super::select::Selected;
use super::usage::Usage;
use crate::model::ToolModel;
use crate::naming;
use evidence::Evidence;
use inputs::SharedInputs;

pub use conditions::shared_inputs;
#[cfg(feature = "cli")]
pub use rules::doubt_about;

/// The name of the rule when the config gives the effect.
const CONFIGURED: &str = "config";

/// Gives `tool` its effect, the arguments that raise it, its hints and its rule for retries.
pub fn apply(tool: &mut ToolModel, selected: &Selected, shared: &SharedInputs, usage: &mut Usage) {
    let settings = &selected.settings;
    let (effect, rule) = match (settings.effect, extension::effect(selected.operation)) {
        (Some(effect), _) => (effect, CONFIGURED),
        (None, Some(effect)) => (effect, extension::KEY),
        (None, None) => {
            let rule = rules::first_match(&Evidence::of(selected.operation));
            (rule.effect, rule.name)
        }
    };
    let repeat = match settings.annotations.idempotent {
        _ if effect == Effect::Read => Repeat::Never,
        Some(true) => Repeat::Always,
        _ => idempotency_key(tool).map_or(Repeat::Never, Repeat::WithKey),
    };
    let definition = &mut tool.definition;
    definition.effect = effect;
    definition.effect_rule = Some(rule.to_owned());
    definition.request.repeat = repeat;
    let searches = effect == Effect::Write && rule != rules::LOOKUP;
    definition.destructive_when = conditions::of(definition, searches, selected, shared, usage);
    // No method proves a call idempotent: APIs create by PUT, and pop a queue by DELETE.
    let mut hints = Annotations {
        read_only_hint: settings.annotations.read_only,
        destructive_hint: settings.annotations.destructive,
        idempotent_hint: settings.annotations.idempotent,
        open_world_hint: settings.annotations.open_world,
    };
    // Some clients decide by the hints alone whether to ask.
    if !definition.destructive_when.is_empty() {
        hints.read_only_hint = Some(false);
        hints.destructive_hint = hints.destructive_hint.filter(|&destroys| destroys);
    }
    definition.annotations = hints.with_effect(effect);
}

/// Whether `tool` is a read, or a lookup by POST that the config has yet to make one.
pub fn seems_to_read(tool: &Definition) -> bool {
    tool.effect == Effect::Read || tool.effect_rule.as_deref() == Some(rules::LOOKUP)
}

/// Whether `operation` is a POST that only looks something up, and that states no effect.
#[cfg(feature = "cli")]
pub fn is_lookup_by_post(operation: &super::operations::Operation) -> bool {
    extension::effect(operation).is_none()
        && rules::first_match(&Evidence::of(operation)).name == rules::LOOKUP
}

/// Returns the name of the header argument with which the API recognizes a repeated request.
fn idempotency_key(tool: &ToolModel) -> Option<String> {
    const ENDINGS: &[&str] =
        &["idempotencykey", "idempotencytoken", "idempotencyid", "idempotentkey"];
    let is_key = |slot: &&Slot| {
        let name = naming::letters_only(&slot.name);
        slot.location == Location::Header && ENDINGS.iter().any(|ending| name.ends_with(ending))
    };
    tool.arguments.iter().map(|argument| &argument.slot).find(is_key).map(|slot| slot.name.clone())
}
