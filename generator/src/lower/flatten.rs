//! Puts a body's fields among the arguments, where that changes nothing of what can be sent.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use toolmill_runtime::catalogue::Slot;
use toolmill_runtime::request::{Encoding, Location};

use super::arguments::Settings;
use super::body::Draft;
use super::parameters::Input;
use crate::model::Argument;
use crate::naming;
use crate::schema::{self, Simplifier};

/// The keywords of a body's root that a tool's schema can say of the fields.
const CARRIED_OVER: &str = "type properties required dependentRequired additionalProperties \
                            unevaluatedProperties format title description default deprecated";

/// Which fields call for which others, by their [`Slot::key`].
#[derive(Default)]
pub struct Dependencies {
    by_field: BTreeMap<String, Vec<String>>,
    /// The required fields of an optional body, which any of its fields calls for.
    once_sent: Vec<String>,
}

/// The body's fields, unless it has to be one argument. `parameters` are the tool's other inputs.
pub fn flatten(
    draft: &mut Draft,
    parameters: &[Input],
    settings: Settings,
    simplifier: &mut Simplifier,
) -> Option<(Vec<Input>, Dependencies)> {
    let root = simplifier.open(&schema::without_null(draft.content.schema.clone()))?;
    let root = Some(schema::without_null(root)).filter(is_plain_object)?;
    let field = |name: &str| Input::field(&root, &draft.content.place, name);
    let names = |inputs: &[Input]| -> BTreeSet<String> {
        let shown = inputs.iter().filter(|input| settings.shows(&input.slot));
        shown.map(|input| settings.name(&input.slot)).collect()
    };
    let mut fields = Vec::from_iter(schema::inputs(&root).map(|(name, _)| field(name)));
    let (of_parameters, of_fields) = (names(parameters), names(&fields));
    if !of_parameters.is_disjoint(&of_fields) {
        return None;
    }

    let by_field = serde_json::from_value(root["dependentRequired"].clone()).unwrap_or_default();
    let mut dependencies = Dependencies { by_field, once_sent: Vec::new() };
    for (file, encoding) in &draft.body.encodings {
        let description = format!("The name of the file in `{file}`.");
        let filename = Input {
            slot: Slot { location: Location::Filename, name: file.clone(), style: None },
            schema: json!({"type": "string", "description": description}),
            required: false,
            ..field(file)
        };
        let name = settings.name(&filename.slot);
        let is_free = !of_parameters.contains(&name) && !of_fields.contains(&name);
        let is_one_file = matches!(encoding, Encoding::File(_))
            && schema::is_binary(simplifier.peek(&root["properties"][file]));
        if is_one_file && is_free && name.len() <= naming::LONGEST {
            dependencies.by_field.insert(filename.slot.key(), vec![file.clone()]);
            fields.push(filename);
        }
    }

    let is_fixed = |field: &Input| settings.of(&field.slot).fixed.is_some();
    draft.body.always_sent = draft.content.required || fields.iter().any(is_fixed);
    for field in fields.iter_mut().filter(|field| field.required && !draft.body.always_sent) {
        field.required = false;
        dependencies.once_sent.push(field.slot.key());
    }
    Some((fields, dependencies))
}

/// An object with nothing but declared properties, or one that is closed and empty.
fn is_plain_object(root: &Value) -> bool {
    let closures =
        ["additionalProperties", "unevaluatedProperties"].map(|keyword| root.get(keyword));
    let mut keywords = root.as_object().into_iter().flat_map(|root| root.keys());
    root["type"] == "object"
        && keywords.all(|keyword| naming::is_among(CARRIED_OVER, keyword))
        && closures.iter().flatten().all(|others| **others == false)
        && (root.get("properties").is_some() || closures.iter().any(Option::is_some))
        && schema::strings(&root["required"]).iter().all(|it| root["properties"].get(it).is_some())
}

impl Dependencies {
    /// `dependentRequired`, by the arguments' names. To spare tokens, a field of an optional body
    /// calls for the first required one only, and that for the rest.
    pub fn keyword(&self, arguments: &[Argument]) -> Option<Value> {
        let in_body =
            |it: &&Argument| matches!(it.slot.location, Location::Field | Location::Filename);
        let fields: BTreeMap<String, &Argument> =
            arguments.iter().filter(in_body).map(|it| (it.slot.key(), it)).collect();
        let once_sent: Vec<&String> =
            self.once_sent.iter().filter(|it| fields.contains_key(*it)).collect();
        let mut rules = schema::Object::new();
        for (key, field) in &fields {
            let count = if once_sent.first() == Some(&key) { once_sent.len() } else { 1 };
            let own = self.by_field.get(key).into_iter().flatten();
            let called = once_sent.iter().copied().take(count).chain(own).filter(|it| *it != key);
            let called = called.filter_map(|key| fields.get(key)).filter(|it| !it.required);
            let names: BTreeSet<&str> = called.map(|argument| argument.name.as_str()).collect();
            if !names.is_empty() {
                rules.insert(field.name.clone(), names.into_iter().collect());
            }
        }
        (!rules.is_empty()).then(|| rules.into())
    }
}
