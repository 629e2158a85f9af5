//! What a tool returns, as a folded shape. `list_pods.returns.items.spec` opens one of its folds.

use serde_json::json;

use crate::catalogue::Definition;
use crate::catalogue::shape::{DEFAULT_TOKENS, NamedShapes, Shape, View};
use crate::invoke::Backend;
use crate::path::{Path, Step, after_key};

/// The size of a part that was asked for by name.
const OPENED_TOKENS: usize = 1_000;
/// A part with very many fields gets this much for each, so that every field can be reached.
const TOKENS_PER_FIELD: usize = 12;
/// No rendered shape takes more bytes for each token.
const MAX_BYTES_PER_TOKEN: usize = 4;

/// Returns the entries of a tool's description that say what it returns, each with a comma after it.
pub fn summary(backend: &Backend, tool: &Definition, room: usize) -> String {
    match backend.catalogue.replies.returned_shape(tool, backend.shapes()) {
        Some(shape) => {
            let tokens = DEFAULT_TOKENS.min(room / MAX_BYTES_PER_TOKEN);
            entries(
                &shape.render(backend.shapes(), tokens),
                &format!("{}.returns[.FIELD]", tool.name),
            ) + ","
        }
        None if tool.reply.media_types.is_empty() => String::new(),
        None => format!(r#""returns":{},"#, json!(tool.reply.media_types.join(" or "))),
    }
}

/// Returns the entries for the part of the reply at `path`, if that is `returns` or a field in it.
pub fn part(backend: &Backend, tool: &Definition, path: &str, room: usize) -> Option<String> {
    let names = backend.shapes();
    let parsed = Path::from(path);
    let steps =
        after_key(parsed.steps(), "returns").filter(|_| parsed.steps()[0] != Step::AnyKey)?;
    let whole = backend.catalogue.replies.returned_shape(tool, names)?;
    let shape = whole.at(&Path::from_steps(steps.iter().cloned()), names)?;
    let tokens = OPENED_TOKENS.max(TOKENS_PER_FIELD * field_count(&shape, names));
    let text = shape.render(names, tokens.min(room / MAX_BYTES_PER_TOKEN));
    Some(entries(&text, &format!("{}.{path}.FIELD", tool.name)))
}

fn entries(shape: &str, opened_by: &str) -> String {
    let mut entries = format!(r#""returns":{}"#, json!(shape));
    if shape.contains('…') {
        entries += &format!(r#","returnsMore":{}"#, json!(format!("describe_tools {opened_by}")));
    }
    entries
}

/// Returns how many fields an object has, or the items of an array.
fn field_count(shape: &Shape, names: &NamedShapes) -> usize {
    let view = View::of(&[shape], names);
    view.fields().len() + View::of(&view.items, names).fields().len()
}
