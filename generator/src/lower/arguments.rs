//! From what a request can carry to what a model is asked for, as the config hides, fixes and
//! renames it.

use std::collections::{BTreeMap, BTreeSet};

use toolmill_runtime::catalogue::{EnvDefault, Slot};
use toolmill_runtime::request::{Escape, Location, Style};

use super::parameters::Input;
use super::select::Selected;
use crate::config::{self, ConfigFile};
use crate::model::{Argument, OperationId, ToolModel};
use crate::refusal::{Refusal, correct_or_remove};
use crate::{naming, prose};

/// The keys under `[arguments]` that have applied to some tool.
#[derive(Default)]
pub struct Matched(BTreeSet<String>);

impl Matched {
    pub fn refuse_the_rest(&self, config: &ConfigFile, refusals: &mut Vec<Refusal>) {
        for key in argument_keys(&config.arguments).filter(|key| !self.0.contains(*key)) {
            let why = format!("no tool has an argument `{key}`");
            refusals.push(config.stale(&["arguments", key], why));
        }
    }
}

/// What the config says of one tool's arguments.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    config: &'a ConfigFile,
    own: &'a BTreeMap<String, config::Argument>,
    id: &'a OperationId,
}

/// The keys that name a slot in the config: with its location, as the spec spells it, and as a
/// model would see it.
pub fn keys(slot: &Slot) -> [String; 3] {
    let key = slot.key();
    [format!("{}:{key}", slot.location.as_str()), key.clone(), naming::argument(&key)]
}

impl<'a> Settings<'a> {
    pub fn new(selected: &'a Selected<'a, '_>, config: &'a ConfigFile) -> Self {
        Self { config, own: &selected.settings.arguments, id: &selected.operation.id }
    }

    /// The tool's own settings for `slot`, over those for every tool.
    pub fn of(&self, slot: &Slot) -> config::Argument {
        let keys = keys(slot);
        let tables = [self.own, &self.config.arguments].into_iter();
        let entries = tables.flat_map(|table| keys.iter().filter_map(|key| table.get(key)));
        entries.cloned().fold(config::Argument::default(), layered)
    }

    /// The name that the model knows `slot` by.
    pub fn name(&self, slot: &Slot) -> String {
        self.of(slot).name.unwrap_or_else(|| naming::argument(&slot.key()))
    }

    /// Whether the model is asked for `slot`.
    pub fn shows(&self, slot: &Slot) -> bool {
        !withholds(&self.of(slot))
    }

    pub fn withholds_any(&self) -> bool {
        self.own.values().chain(self.config.arguments.values()).any(withholds)
    }

    /// A refusal of each of the tool's entries that names none of `inputs`, or several.
    pub fn check_keys(&self, inputs: &[Input], matched: &mut Matched) -> Vec<Refusal> {
        let all: Vec<[String; 3]> = inputs.iter().map(|input| keys(&input.slot)).collect();
        let shared = all.iter().flatten().filter(|key| self.config.arguments.contains_key(*key));
        matched.0.extend(shared.cloned());
        let check = |key: &String| {
            let at = ["tools", &self.id.key, "arguments", key];
            let named = all.iter().filter(|keys| keys.contains(key));
            let exact: Vec<String> = named.map(|[exact, ..]| format!("`{exact}`")).collect();
            let (refusal, help) = match exact.len() {
                1 => return None,
                0 => (
                    self.config.stale(&at, format!("the operation has no argument `{key}`")),
                    correct_or_remove(key, all.iter().map(|[_, known, _]| known.as_str())),
                ),
                _ => (
                    self.config.refuse(at, format!("several arguments are called `{key}`")),
                    format!("name one as {}", exact.join(" or ")),
                ),
            };
            Some(refusal.help(help))
        };
        argument_keys(self.own).filter_map(check).collect()
    }

    /// Adds each input to `tool`: as an argument, as a fixed value, or not at all.
    pub fn apply(&self, inputs: Vec<Input>, tool: &mut ToolModel, refusals: &mut Vec<Refusal>) {
        let mut uses: BTreeMap<String, usize> = BTreeMap::new();
        for key in inputs.iter().flat_map(|input| BTreeSet::from(keys(&input.slot))) {
            *uses.entry(key).or_default() += 1;
        }
        for input in inputs {
            let settings = self.of(&input.slot);
            refusals.extend(self.contradiction(&input, &settings));
            let [exact, plain, _] = keys(&input.slot);
            let key = if uses[&plain] > 1 || self.own.contains_key(&exact) { exact } else { plain };
            let (name, is_shown) = (self.name(&input.slot), !withholds(&settings));
            let Input { slot, place, schema, required } = input;
            let mut argument = Argument { name, key, place, schema, required, slot };
            adjust(&mut argument, &settings);
            if let Some(env) = settings.env {
                let required = std::mem::take(&mut argument.required);
                tool.definition
                    .defaults
                    .insert(argument.name.clone(), EnvDefault { env, required });
            }
            match settings.fixed {
                Some(value) => tool.fixed.push((argument, value)),
                None if is_shown => tool.arguments.push(argument),
                None => {}
            }
        }
    }

    fn contradiction(&self, input: &Input, settings: &config::Argument) -> Option<Refusal> {
        let (name, is_hidden) = (input.slot.key(), settings.hide == Some(true));
        let is_credential = settings.credential == Some(true);
        let ways = [is_hidden, is_credential, settings.fixed.is_some(), settings.env.is_some()];
        let why = if ways.into_iter().filter(|is_set| *is_set).count() > 1 {
            format!("`{name}` takes only one of `hide`, `credential`, `fixed` and `env`")
        } else if is_hidden && input.required {
            format!("`{name}` is required, so it can't be hidden: give it a `fixed` value")
        } else {
            return None;
        };
        let keys = keys(&input.slot);
        let in_table = |table: &BTreeMap<_, _>| keys.iter().find(|key| table.contains_key(*key));
        let refusal = match in_table(self.own) {
            Some(key) => self.config.refuse(["tools", &self.id.key, "arguments", key], why),
            None => self.config.refuse(["arguments", in_table(&self.config.arguments)?], why),
        };
        Some(refusal.operation(self.id))
    }
}

/// Returns the keys that must name an argument. Those that set only `base64` are checked with it.
fn argument_keys(table: &BTreeMap<String, config::Argument>) -> impl Iterator<Item = &String> {
    table.iter().filter(|(_, settings)| !settings.sets_only_base64()).map(|(key, _)| key)
}

fn withholds(settings: &config::Argument) -> bool {
    settings.hide == Some(true) || settings.credential == Some(true) || settings.fixed.is_some()
}

fn layered(over: config::Argument, under: config::Argument) -> config::Argument {
    // These four are ways to fill one value, so an entry that says any replaces them all.
    let fills =
        over.hide.or(over.credential).is_some() || over.fixed.is_some() || over.env.is_some();
    config::Argument {
        name: over.name.clone().or(under.name.clone()),
        description: over.description.clone().or(under.description.clone()),
        required: over.required.or(under.required),
        secret: over.secret.or(under.secret),
        multi_segment: over.multi_segment.or(under.multi_segment),
        ..if fills { over } else { under }
    }
}

fn adjust(argument: &mut Argument, settings: &config::Argument) {
    argument.required |= settings.required == Some(true);
    if let (Some(is_multi), Location::Path) = (settings.multi_segment, argument.slot.location) {
        let usual = Style::default_at(Location::Path);
        let escape = if is_multi { Escape::MultiSegment } else { Escape::All };
        let style = Style { escape, ..argument.slot.style.unwrap_or(usual) };
        argument.slot.style = (style != usual).then_some(style);
    }
    if argument.schema.is_false {
        return;
    }
    let description = &mut argument.schema.annotations.description;
    if let Some(reworded) = &settings.description {
        *description = Some(prose::tidy(reworded));
    }
    if settings.env.is_some() {
        let own = description.take().map(|text| text + "\n").unwrap_or_default();
        *description = Some(own + "Leave it out for the server's default.");
    }
}
