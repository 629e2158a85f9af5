//! From what a request can carry to what a model is asked for, as the config hides, fixes and
//! renames it.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use toolmill_runtime::catalogue::EnvDefault;

use super::parameters::Input;
use crate::config::{self, ConfigFile};
use crate::model::{Argument, Body, Encoding, Escape, Location, OperationId, Slot, Style, Tool};
use crate::refusal::{Refusal, did_you_mean};
use crate::schema::{self, Simplifier};
use crate::{naming, prose};

/// The keys under `[arguments]` that have applied to some tool.
#[derive(Default)]
pub struct Matched(BTreeSet<String>);

impl Matched {
    pub fn refuse_the_rest(&self, config: &ConfigFile, refusals: &mut Vec<Refusal>) {
        for key in config.arguments.keys().filter(|key| !self.0.contains(*key)) {
            refusals.push(
                config.stale(&["arguments", key], format!("no tool has an argument `{key}`")),
            );
        }
    }
}

/// What the config says of one tool's arguments.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub config: &'a ConfigFile,
    pub tool: &'a config::Tool,
    pub id: &'a OperationId,
}

/// The keys that name a slot in the config, the most exact first.
fn keys(slot: &Slot) -> [String; 3] {
    let name = if slot.location == Location::Filename {
        format!("{}_filename", slot.name)
    } else {
        slot.name.clone()
    };
    [format!("{}:{name}", slot.location.word()), name.clone(), naming::argument(&name)]
}

impl Settings<'_> {
    /// The tool's own settings for `slot`, over those for every tool.
    pub fn of(&self, slot: &Slot) -> config::Argument {
        let keys = keys(slot);
        let entries = [&self.tool.arguments, &self.config.arguments].into_iter();
        let entries = entries.flat_map(|entries| keys.iter().filter_map(|key| entries.get(key)));
        entries.cloned().fold(config::Argument::default(), |own, other| {
            // These four are ways to fill one value, so an entry that says any replaces them all.
            let fills = own.hide.is_some()
                || own.credential.is_some()
                || own.fixed.is_some()
                || own.env.is_some();
            config::Argument {
                name: own.name.clone().or(other.name.clone()),
                description: own.description.clone().or(other.description.clone()),
                required: own.required.or(other.required),
                multi_segment: own.multi_segment.or(other.multi_segment),
                ..if fills { own } else { other }
            }
        })
    }

    /// The name that the model knows `slot` by.
    pub fn name(&self, slot: &Slot) -> String {
        let [_, _, own] = keys(slot);
        self.of(slot).name.unwrap_or(own)
    }

    /// Whether the model is asked for `slot`.
    pub fn shows(&self, slot: &Slot) -> bool {
        let settings = self.of(slot);
        settings.hide != Some(true) && settings.credential != Some(true) && settings.fixed.is_none()
    }

    /// Refuses each of the tool's entries that names none of `slots`, or several.
    pub fn check_keys(&self, slots: &[&Slot], matched: &mut Matched, refusals: &mut Vec<Refusal>) {
        let all: Vec<[String; 3]> = slots.iter().map(|slot| keys(slot)).collect();
        matched.0.extend(
            all.iter().flatten().filter(|key| self.config.arguments.contains_key(*key)).cloned(),
        );
        for key in self.tool.arguments.keys() {
            let at = ["tools", &self.id.key, "arguments", key];
            let exact: Vec<String> = all
                .iter()
                .filter(|keys| keys.contains(key))
                .map(|keys| format!("`{}`", keys[0]))
                .collect();
            if exact.is_empty() {
                let refusal =
                    self.config.stale(&at, format!("the operation has no argument `{key}`"));
                let help = did_you_mean(key, all.iter().map(|keys| keys[1].as_str()));
                refusals.push(refusal.help(
                    help.map_or("correct it or take it out".into(), |it| {
                        it + " If not, take it out"
                    }),
                ));
            } else if exact.len() > 1 {
                let refusal =
                    self.config.refuse(at, format!("several arguments are called `{key}`"));
                refusals.push(refusal.help(format!("name one as {}", exact.join(" or "))));
            }
        }
    }

    /// The entry that applies to `slot`, for a refusal to point at.
    pub fn refuse(&self, slot: &Slot, why: String) -> Refusal {
        let keys = keys(slot);
        let key = |entries: &std::collections::BTreeMap<_, _>| {
            keys.iter().find(|key| entries.contains_key(*key))
        };
        match (key(&self.tool.arguments), key(&self.config.arguments)) {
            (Some(key), _) => self.config.refuse(["tools", &self.id.key, "arguments", key], why),
            (_, key) => self.config.refuse(["arguments", key.map_or("", String::as_str)], why),
        }
        .operation(self.id)
    }

    /// Adds `input` to `tool`: as an argument, as a fixed value, or not at all.
    pub fn add(
        &self,
        mut input: Input,
        slots: &[&Slot],
        tool: &mut Tool,
        refusals: &mut Vec<Refusal>,
    ) {
        let settings = self.of(&input.slot);
        let [exact, plain, _] = keys(&input.slot);
        let ways = [
            settings.hide == Some(true),
            settings.credential == Some(true),
            settings.fixed.is_some(),
            settings.env.is_some(),
        ];
        if ways.iter().filter(|is_set| **is_set).count() > 1 {
            refusals.push(self.refuse(
                &input.slot,
                format!("`{plain}` takes only one of `hide`, `credential`, `fixed` and `env`"),
            ));
        }
        if settings.hide == Some(true) && input.required {
            let refusal =
                self.refuse(&input.slot, format!("`{plain}` is required, so it can't be hidden"));
            refusals.push(refusal.help("give it a `fixed` value"));
        }
        if let Some(is_multi) =
            settings.multi_segment.filter(|_| input.slot.location == Location::Path)
        {
            let style = input.slot.style.get_or_insert(Style::default_at(Location::Path));
            style.escape = is_multi.then_some(Escape::MultiSegment);
            input.slot.style.take_if(|style| *style == Style::default_at(Location::Path));
        }
        let name = self.name(&input.slot);
        let is_shown = self.shows(&input.slot);
        let is_ambiguous = slots.iter().filter(|slot| keys(slot).contains(&plain)).count() > 1;
        let key =
            if is_ambiguous || self.tool.arguments.contains_key(&exact) { exact } else { plain };
        let Input { slot, place, mut schema, required } = input;
        let mut required = required || settings.required == Some(true);
        if schema.is_object()
            && let Some(description) = &settings.description
        {
            schema["description"] = prose::tidy(description).into();
        }
        if let Some(env) = settings.env {
            let own =
                schema["description"].as_str().map(|text| format!("{text}\n")).unwrap_or_default();
            if schema.is_object() {
                schema["description"] =
                    format!("{own}Leave it out for the server's default.").into();
            }
            tool.definition.defaults.insert(name.clone(), EnvDefault { env, required });
            required = false;
        }
        let argument = Argument { name, key, place, schema, required, slot };
        match settings.fixed {
            Some(value) => tool.fixed.push((argument, value)),
            None if is_shown => tool.arguments.push(argument),
            None => {}
        }
    }
}

/// A body's fields, where they can stand among the arguments and mean the same.
pub struct Flattened {
    pub fields: Vec<Input>,
    /// For a field, the others that it calls for.
    pub dependent: Value,
}

/// Flattens an object with declared properties, unless that would change what can be sent.
pub fn flatten(
    content: &Input,
    body: &Body,
    settings: Settings,
    taken: &[String],
    simplifier: &mut Simplifier,
) -> Option<Flattened> {
    const CARRIED_OVER: [&str; 11] = [
        "type",
        "properties",
        "required",
        "dependentRequired",
        "additionalProperties",
        "unevaluatedProperties",
        "format",
        "title",
        "description",
        "default",
        "deprecated",
    ];
    let root = schema::without_null(content.schema.clone());
    let root = schema::without_null(simplifier.open(&root)?);
    let closures =
        ["additionalProperties", "unevaluatedProperties"].map(|keyword| root.get(keyword));
    let required = schema::strings(&root["required"]);
    let is_plain = root["type"] == "object"
        && root.as_object()?.keys().all(|keyword| CARRIED_OVER.contains(&keyword.as_str()))
        && closures.iter().flatten().all(|schema| **schema == false)
        && (root.get("properties").is_some() || closures.iter().any(Option::is_some))
        && required.iter().all(|name| root["properties"].get(name).is_some());
    if !is_plain {
        return None;
    }
    let input = |location, name: &str, schema, required| Input {
        slot: Slot { location, name: name.to_owned(), style: None },
        place: content.place.join("properties").join(name),
        schema,
        required,
    };
    let mut fields: Vec<Input> = schema::inputs(&root)
        .map(|(name, field)| {
            input(Location::Field, name, field.clone(), required.contains(&name.as_str()))
        })
        .collect();
    let is_taken = |slot: &Slot| settings.shows(slot) && taken.contains(&settings.name(slot));
    if fields.iter().any(|field| is_taken(&field.slot)) {
        return None;
    }
    let mut dependent = root.get("dependentRequired").cloned().unwrap_or(json!({}));
    for (file, _) in
        body.encodings.iter().filter(|(_, encoding)| matches!(encoding, Encoding::File(_)))
    {
        let schema =
            json!({"type": "string", "description": format!("The name of the file in `{file}`.")});
        let filename = input(Location::Filename, file, schema, false);
        let name = settings.name(&filename.slot);
        let is_one_file = schema::is_binary(simplifier.peek(&root["properties"][file]));
        let is_free =
            !is_taken(&filename.slot) && fields.iter().all(|it| settings.name(&it.slot) != name);
        if is_one_file && is_free && name.len() <= naming::LONGEST {
            dependent[&keys(&filename.slot)[1]] = json!([file]);
            fields.push(filename);
        }
    }
    Some(Flattened { fields, dependent })
}

/// `dependentRequired` for the arguments. In an optional body, any field calls for the first of
/// the `required` ones, and that for the rest.
pub fn dependent_arguments(tool: &Tool, dependent: &Value, required: &[String]) -> Option<Value> {
    let fields = || {
        tool.arguments
            .iter()
            .filter(|it| matches!(it.slot.location, Location::Field | Location::Filename))
    };
    let argument = |field: &str| fields().find(|it| keys(&it.slot)[1] == field);
    let required: Vec<&Argument> = required.iter().filter_map(|field| argument(field)).collect();
    let mut rules = schema::Object::new();
    for field in fields() {
        let is_first = required.first().is_some_and(|first| first.name == field.name);
        let for_body = required.iter().copied().take(if is_first { usize::MAX } else { 1 });
        let own =
            schema::strings(&dependent[&keys(&field.slot)[1]]).into_iter().filter_map(argument);
        let others = for_body.chain(own).filter(|it| it.name != field.name && !it.required);
        let others: BTreeSet<&str> = others.map(|it| it.name.as_str()).collect();
        if !others.is_empty() {
            rules.insert(field.name.clone(), others.into_iter().collect());
        }
    }
    (!rules.is_empty()).then(|| rules.into())
}
