//! Takes out of a schema what some model APIs refuse, along with the whole request.

use serde_json::{Map, Value};

use super::each_subschema_mut;

/// Removes from a schema that is about to be shown each pattern with lookaround, and turns each
/// enum with `""` into a pattern. Calls are still validated against the original.
///
/// Returns whether the schema changed.
pub fn make_portable(schema: &mut Map<String, Value>) -> bool {
    let mut has_changed = false;
    for subschema in each_subschema_mut(schema).filter_map(Value::as_object_mut) {
        has_changed |= make_portable(subschema);
    }
    // What was removed may be what told the branches apart.
    if has_changed
        && !schema.contains_key("anyOf")
        && let Some(branches) = schema.remove("oneOf")
    {
        schema.insert("anyOf".to_owned(), branches);
    }
    if schema.get("pattern").and_then(Value::as_str).is_some_and(has_lookaround) {
        schema.remove("pattern");
        has_changed = true;
    }
    // A shorter enum would have a client that validates refuse `""`.
    let empty = Value::from("");
    if schema.get("enum").and_then(Value::as_array).is_some_and(|values| values.contains(&empty))
        && let Some(Value::Array(values)) = schema.remove("enum")
    {
        let choices = Vec::from_iter(values.iter().filter_map(Value::as_str).map(escaped));
        schema.insert("pattern".to_owned(), format!("^({})$", choices.join("|")).into());
        has_changed = true;
    }
    has_changed
}

/// Returns a regular expression that matches `text` literally.
fn escaped(text: &str) -> String {
    let escape = |c: char| r"\^$.|?*+()[]{}".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).collect()
}

fn has_lookaround(pattern: &str) -> bool {
    ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|opening| pattern.contains(opening))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_lookaround_and_enums_with_an_empty_string_are_removed() {
        let mut schema = json!({"properties": {
            "name": {"oneOf": [{"pattern": "^(?!-)"}, {"pattern": "^-"}]},
            "side": {"items": {"description": "Where.", "enum": ["", "left", "GMT+1"]}},
            "pattern": {"enum": ["(?="]},
        }});
        assert!(make_portable(schema.as_object_mut().unwrap()));
        let expected = json!({"properties": {
            "name": {"anyOf": [{}, {"pattern": "^-"}]},
            "side": {"items": {"description": "Where.", "pattern": "^(|left|GMT\\+1)$"}},
            "pattern": {"enum": ["(?="]},
        }});
        assert_eq!(schema, expected);
    }
}
