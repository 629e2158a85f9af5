//! Puts a body's fields among the arguments, where that changes nothing of what can be sent.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use toolmill_runtime::catalogue::Slot;
use toolmill_runtime::request::{Encoding, Location};

use super::arguments::Settings;
use super::body::Draft;
use super::parameters::Input;
use crate::model::Argument;
use crate::naming;
use crate::schema::json::Object;
use crate::schema::{Applicator, Schema, Simplifier, Type};

/// Which fields call for which others, by their [`Slot::key`].
#[derive(Default)]
pub struct Dependencies {
    by_field: BTreeMap<String, BTreeSet<String>>,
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
    let root = simplifier.open(&draft.content.schema.clone().without_null())?;
    let root = Some(root.without_null()).filter(is_plain_object)?;
    let field = |name: &str| Input::field(&root, &draft.content.place, name);
    let names = |inputs: &[Input]| -> BTreeSet<String> {
        let shown = inputs.iter().filter(|input| settings.shows(&input.slot));
        shown.map(|input| settings.name(&input.slot)).collect()
    };
    let mut fields = Vec::from_iter(root.fields().map(|(name, _)| field(name)));
    let of_parameters = names(parameters);
    let of_fields = names(&fields);
    if !of_parameters.is_disjoint(&of_fields) {
        return None;
    }

    let by_field = root.dependent_required.clone();
    let mut dependencies = Dependencies { by_field, once_sent: Vec::new() };
    for (file, encoding) in &draft.body.encodings {
        let files = root.properties.get(file).filter(|_| matches!(encoding, Encoding::File(_)));
        let Some((slot, schema)) = files.and_then(|files| filenames(file, files, simplifier))
        else {
            continue;
        };
        let name = settings.name(&slot);
        let is_free = !of_parameters.contains(&name) && !of_fields.contains(&name);
        if is_free && name.len() <= naming::LONGEST {
            dependencies.by_field.insert(slot.key(), [file.clone()].into());
            fields.push(Input { slot, schema, required: false, ..field(file) });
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

/// Returns the argument that names the file, or the files, in the field `name`.
fn filenames(name: &str, field: &Schema, simplifier: &mut Simplifier) -> Option<(Slot, Schema)> {
    let field = simplifier.peek(field).clone();
    let text = Schema::of_type(Type::String);
    let (location, mut schema, description) = if field.is_binary() {
        (Location::Filename, text, format!("The name of the file in `{name}`."))
    } else if simplifier.peek(field.items.as_deref()?).is_binary() {
        let list = Schema { items: Some(Box::new(text)), ..Schema::of_type(Type::Array) };
        (Location::Filenames, list, format!("The names of the files in `{name}`, in order."))
    } else {
        return None;
    };
    schema.annotations.description = Some(description);
    Some((Slot { location, name: name.to_owned(), style: None }, schema))
}

/// Returns whether `root` is an object with nothing but declared properties, or one that is closed
/// and empty.
fn is_plain_object(root: &Schema) -> bool {
    // The keywords that a tool's schema can say of the fields are taken out; none may be left.
    let mut rest = Schema {
        format: None,
        properties: BTreeMap::new(),
        omitted: BTreeSet::new(),
        required: BTreeSet::new(),
        dependent_required: BTreeMap::new(),
        ..root.clone()
    };
    let additional = rest.additional_properties.take().map(|others| *others);
    let unevaluated = rest.applicators.remove(&Applicator::UnevaluatedProperties);
    let others = Vec::from_iter(additional.into_iter().chain(unevaluated));
    rest.has_constraints_of(&Schema::of_type(Type::Object))
        && others.iter().all(|others| others.is_false)
        && (root.declares_properties() || !others.is_empty())
        && root.required.iter().all(|name| root.declares(name))
}

impl Dependencies {
    /// `dependentRequired`, by the arguments' names. To spare tokens, a field of an optional body
    /// calls for the first required one only, and that for the rest.
    pub fn keyword(&self, arguments: &[Argument]) -> Option<Value> {
        let in_body = |argument: &&Argument| {
            matches!(
                argument.slot.location,
                Location::Field | Location::Filename | Location::Filenames
            )
        };
        let fields: BTreeMap<String, &Argument> = arguments
            .iter()
            .filter(in_body)
            .map(|argument| (argument.slot.key(), argument))
            .collect();
        let once_sent: Vec<&String> =
            self.once_sent.iter().filter(|key| fields.contains_key(*key)).collect();
        let mut rules = Object::new();
        for (key, field) in &fields {
            let count = if once_sent.first() == Some(&key) { once_sent.len() } else { 1 };
            let own = self.by_field.get(key).into_iter().flatten();
            let called =
                once_sent.iter().copied().take(count).chain(own).filter(|other| *other != key);
            let called = called.filter_map(|key| fields.get(key)).filter(|other| !other.required);
            let names: BTreeSet<&str> = called.map(|argument| argument.name.as_str()).collect();
            if !names.is_empty() {
                rules.insert(field.name.clone(), names.into_iter().collect());
            }
        }
        (!rules.is_empty()).then(|| rules.into())
    }
}
