//! OpenAPI Overlay documents, which repair a spec without editing it.

use std::path::{Path, PathBuf};

use serde_json::Value;
use serde_json_path::JsonPath;

use super::{Node, Spec, file_target};
use crate::limits;
use crate::refusal::{Code, Place, Refusal, pointer_keys};
use crate::schema::measure;

struct Action {
    place: Place,
    target: JsonPath,
    edit: Edit,
}

enum Edit {
    Update(Value),
    Copy(JsonPath),
    Remove,
}

/// Applies the overlay at `path`, and says which file it changed: the one that its `extends`
/// names, if that is one of the spec's, or else the first.
pub fn apply(spec: &mut Spec, path: &Path) -> Option<PathBuf> {
    let overlay = spec.file_root(path)?;
    let extended = overlay.text("extends").and_then(|file| file_target(path, &file));
    let file = extended.filter(|file| spec.document(file).is_some()).unwrap_or(spec.root.clone());
    let actions = match overlay.list("actions") {
        Ok(actions) if !actions.is_empty() => actions.iter().map(read_action).collect(),
        Ok(_) => vec![Err(overlay.refuse(Code::StaleConfig, "this overlay has no `actions`"))],
        Err(refusal) => vec![Err(refusal)],
    };
    let mut budget = limits::expanded_bytes(spec.bytes);
    let document = spec.files.get_mut(&file)?.as_mut().ok()?;
    for action in actions {
        let applied = action.and_then(|action| action.apply(&mut document.value, &mut budget));
        spec.refusals.extend(applied.err());
    }
    document.value.sort_all_objects();
    Some(file)
}

fn read_action(action: &Node) -> Result<Action, Refusal> {
    let query = |key| {
        let query = action.get(key)?;
        Some(JsonPath::parse(&query.scalar().unwrap_or_default()).map_err(|error| {
            query.refuse(Code::StaleConfig, format!("`{key}` is not JSONPath (RFC 9535): {error}"))
        }))
    };
    let incomplete = || {
        action.refuse(
            Code::StaleConfig,
            "an action needs a `target`, and `update`, `copy` or `remove`",
        )
    };
    let edit = match (action.is("remove"), action.value.get("update"), query("copy")) {
        (true, _, _) => Edit::Remove,
        (_, Some(update), _) => Edit::Update(update.clone()),
        (_, _, Some(source)) => Edit::Copy(source?),
        _ => return Err(incomplete()),
    };
    let target = query("target").ok_or_else(incomplete)??;
    Ok(Action { place: action.place.join("target"), target, edit })
}

impl Action {
    fn apply(self, document: &mut Value, budget: &mut usize) -> Result<(), Refusal> {
        let refuse = |code, message: &str| Refusal::new(code, &self.place, message);
        let matches = self.target.query_located(document);
        let mut pointers: Vec<_> = matches.locations().map(|path| path.to_json_pointer()).collect();
        if pointers.is_empty() {
            let help = "if the spec has been mended, remove the action";
            return Err(
                refuse(Code::StaleConfig, "this action's target matches nothing").help(help)
            );
        }
        // From the end, so that taking an item out of a list moves none that is still to come.
        pointers.sort_by_cached_key(|pointer| {
            Vec::from_iter(pointer_keys(pointer).map(|key| (key.len(), key)))
        });
        pointers.dedup();
        pointers.reverse();

        let update = match self.edit {
            Edit::Update(update) => update,
            Edit::Copy(source) => source.query(document).exactly_one().cloned().map_err(|_| {
                refuse(Code::StaleConfig, "this action's `copy` should match exactly one value")
            })?,
            Edit::Remove => {
                pointers.iter().for_each(|pointer| remove(document, pointer));
                return Ok(());
            }
        };
        let size = measure(&update);
        for pointer in pointers {
            if size.bytes > *budget || size.depth + pointer.matches('/').count() > limits::DEPTH {
                return Err(refuse(
                    Code::InvalidSpec,
                    "this action makes the spec too large or too deep",
                ));
            }
            *budget -= size.bytes;
            match document.pointer_mut(&pointer) {
                Some(Value::Array(items)) if !update.is_array() => items.push(update.clone()),
                Some(Value::Object(_)) if !update.is_object() => {
                    return Err(refuse(Code::StaleConfig, "only a mapping can update a mapping"));
                }
                Some(target) => merge(target, &update),
                None => {}
            }
        }
        Ok(())
    }
}

/// Mappings merge, lists grow, and anything else is replaced.
fn merge(target: &mut Value, update: &Value) {
    match (target, update) {
        (Value::Object(entries), Value::Object(updates)) => {
            for (key, update) in updates {
                merge(entries.entry(key).or_insert(Value::Null), update);
            }
        }
        (Value::Array(items), Value::Array(more)) => items.extend_from_slice(more),
        (target, _) => target.clone_from(update),
    }
}

fn remove(document: &mut Value, pointer: &str) {
    let (Some((parent, _)), Some(key)) = (pointer.rsplit_once('/'), pointer_keys(pointer).last())
    else {
        return;
    };
    match (document.pointer_mut(parent), key.parse::<usize>()) {
        (Some(Value::Array(items)), Ok(index)) if index < items.len() => drop(items.remove(index)),
        (Some(Value::Object(entries)), _) => drop(entries.remove(&key)),
        _ => {}
    }
}
