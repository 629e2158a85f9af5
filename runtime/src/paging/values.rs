//! Reading and setting the arguments that select a page.

use serde_json::{Map, Value};

use crate::catalogue::Definition;
use crate::path::Path;
use crate::request::Location;

type Arguments = Map<String, Value>;

/// Returns the arguments with the page size at its maximum, if they name no size and no page.
pub fn with_largest_page(definition: &Definition, arguments: Arguments) -> Arguments {
    let larger = definition.paging.as_ref().and_then(|paging| {
        let size = paging.size.as_ref().filter(|size| !has_argument(&arguments, size))?;
        // The number of a page means nothing under another size.
        let max_size = paging.max_size.filter(|_| !has_argument(&arguments, &paging.argument))?;
        with_argument(definition, &arguments, size, max_size.into())
    });
    larger.unwrap_or(arguments)
}

pub fn has_argument(arguments: &Arguments, path: &Path) -> bool {
    argument(arguments, path).is_some_and(|value| !value.is_null() && value != "")
}

pub fn integer_argument(arguments: &Arguments, path: &Path) -> Option<u64> {
    let value = argument(arguments, path)?;
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

fn argument<'a>(arguments: &'a Arguments, path: &Path) -> Option<&'a Value> {
    arguments.get(path.as_str()).or_else(|| {
        let mut keys = path.keys();
        let first = arguments.get(keys.next()?)?;
        keys.try_fold(first, |value, key| value.get(key))
    })
}

/// Returns the arguments with `value` at `path`, or `None` if that changes nothing.
pub fn with_argument(
    definition: &Definition,
    arguments: &Arguments,
    path: &Path,
    value: Value,
) -> Option<Arguments> {
    if argument(arguments, path).is_some_and(|current| text_of(current) == text_of(&value)) {
        return None;
    }
    let mut changed = arguments.clone();
    if let Some(schema) = schema_of(definition, path.as_str()) {
        changed.insert(path.as_str().to_owned(), as_declared(value, schema));
        return Some(changed);
    }
    let mut keys = path.keys();
    let mut place = changed.entry(keys.next()?).or_insert(Value::Null);
    for key in keys {
        if !place.is_object() {
            *place = Map::new().into();
        }
        place = &mut place[key];
    }
    *place = value;
    Some(changed)
}

pub fn is_url(text: &str) -> bool {
    let is_relative = text.split_once('?').is_some_and(|(_, query)| query.contains('='));
    text.starts_with("https://") || text.starts_with("http://") || is_relative
}

/// Returns the arguments with the values that the query of the next page's URL gives them, or
/// `None` if that changes nothing. The URL itself is never fetched: it could lead anywhere.
pub fn from_url(definition: &Definition, arguments: &Arguments, url: &str) -> Option<Arguments> {
    let (_, query) = url.split('#').next()?.split_once('?')?;
    let paging = definition.paging.as_ref();
    let mut changed = arguments.clone();
    let mut moves_on = false;
    for (parameter, text) in url::form_urlencoded::parse(query.as_bytes()) {
        let Some(path) = argument_for(definition, &parameter) else { continue };
        // A list or an object is a filter, whose spelling in the URL needn't be read back.
        let is_compound =
            argument(arguments, &path).is_some_and(|value| value.is_array() || value.is_object());
        let is_hidden = text.contains(crate::marks::PREFIX);
        if !is_compound
            && !is_hidden
            && !text.is_empty()
            && let Some(with_value) = with_argument(definition, &changed, &path, text.into())
        {
            changed = with_value;
            moves_on |= paging.is_none_or(|paging| paging.size.as_ref() != Some(&path));
        }
    }
    moves_on.then_some(changed)
}

/// Returns the argument that goes out as this query parameter, such as `page.after` for
/// `page[after]`.
fn argument_for(definition: &Definition, parameter: &str) -> Option<Path> {
    let sent_as = |name: &str| {
        let mut slots = definition.request.arguments.iter();
        let found = slots.find(|(_, slot)| slot.location == Location::Query && slot.name == name);
        found.map(|(argument, _)| argument.as_str())
    };
    if let Some(argument) = sent_as(parameter) {
        return Some(argument.into());
    }
    let (outer, inner) = parameter.strip_suffix(']')?.split_once('[')?;
    let path = Path::from_keys([sent_as(outer)?, inner]);
    let paging = definition.paging.as_ref()?;
    (paging.argument == path || paging.size.as_ref() == Some(&path)).then_some(path)
}

fn schema_of<'a>(definition: &'a Definition, argument: &str) -> Option<&'a Value> {
    definition.input_schema.get("properties")?.get(argument)
}

/// Converts between text and a number or a boolean, where the schema takes only the other.
fn as_declared(value: Value, schema: &Value) -> Value {
    let types =
        schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    let takes = |name: &str| types.iter().any(|declared| declared == name);
    match value {
        Value::String(text) if takes("array") => vec![text].into(),
        Value::String(text) if !takes("string") && !schema["type"].is_null() => {
            serde_json::from_str(&text).unwrap_or(text.into())
        }
        Value::Number(number) if takes("string") && !takes("integer") => number.to_string().into(),
        value => value,
    }
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
