//! Arguments that take bytes: as base64, as `text:` and the text, or as `file:` and a path.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::effort::referent;
use crate::advice::either;
use crate::catalogue::Definition;
use crate::error::ArgumentError;
use crate::files::{Files, no_folder};
use crate::marks;
use crate::request::{BodyFormat, Encoding, Location};
use crate::text::clip;
use crate::upstream::Upload;

/// The largest file that goes into JSON or a form, where it is held in memory as base64.
const MAX_INLINE_BYTES: usize = 64 << 20;
/// The largest file that is searched for marks. `save_to` hides nothing in a larger one.
const MAX_SEARCHED_BYTES: usize = 16 << 20;
const MAX_PATH_BYTES: usize = 1_000;

/// Turns `text:` and `file:` into base64 in one call's arguments.
pub struct ByteArguments<'a> {
    definition: &'a Definition,
    files: Option<&'a dyn Files>,
    /// The files that will be streamed. The arguments hold their placeholders.
    pub uploads: Vec<Upload>,
    pub errors: Vec<ArgumentError>,
}

impl<'a> ByteArguments<'a> {
    pub fn new(definition: &'a Definition, files: Option<&'a dyn Files>) -> Self {
        Self { definition, files, uploads: Vec::new(), errors: Vec::new() }
    }

    /// Replaces each `text:` and `file:`. With `check`, it also refuses what isn't base64.
    pub fn expand(&mut self, schema: &Value, arguments: &mut Value, check: bool) {
        self.visit(schema, &[schema], arguments, &mut Vec::new(), check);
    }

    fn visit(
        &mut self,
        root: &Value,
        schemas: &[&Value],
        value: &mut Value,
        keys: &mut Vec<String>,
        check: bool,
    ) {
        let schemas = alternatives(root, schemas);
        match value {
            _ if schemas.is_empty() => {}
            Value::String(text) if schemas.iter().any(|schema| takes_bytes(schema)) => {
                // Beside bytes, a union may take other text, such as the id of an earlier upload.
                let takes_text =
                    schemas.iter().any(|schema| is_string(schema) && !takes_bytes(schema));
                if let Err(problem) = self.replace(text, keys, check && !takes_text) {
                    let message = format!("`{}` {problem}.", keys.join("."));
                    self.errors.push(ArgumentError { argument: keys.first().cloned(), message });
                }
            }
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    let inner = schemas.iter().filter_map(|schema| {
                        schema["prefixItems"].get(index).or(schema.get("items"))
                    });
                    self.visit(root, &Vec::from_iter(inner), item, keys, check);
                }
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    let inner = schemas.iter().filter_map(|schema| {
                        schema["properties"].get(key).or(schema.get("additionalProperties"))
                    });
                    keys.push(key.clone());
                    self.visit(root, &Vec::from_iter(inner), field, keys, check);
                    keys.pop();
                }
            }
            _ => {}
        }
    }

    fn replace(&mut self, value: &mut String, keys: &[String], check: bool) -> Result<(), String> {
        let bytes = if let Some(text) = value.strip_prefix("text:") {
            text.as_bytes().to_vec()
        } else if let Some(path) = value.strip_prefix("file:") {
            // A `file://` URL names the same path.
            let path = path.strip_prefix("//").unwrap_or(path);
            let cannot = |problem| format!("can't be the file `{}`: {problem}", clip(path, 200));
            self.file(path, keys).map_err(cannot)?
        } else if check && (!is_base64(value) || is_path(value)) {
            let what = if is_path(value) { "looks like a path" } else { "isn't base64" };
            let folder = if self.files.is_some() {
                "the server's folder"
            } else {
                either(
                    "the folder of `--files`, which this server lacks",
                    "the folder of `Builder::files`, which this server lacks",
                )
            };
            return Err(format!(
                "takes bytes, and {} {what}. Write `text:` and then the text, or `file:` and a \
                 path in {folder}, or base64",
                Value::from(clip(value, 60)),
            ));
        } else {
            return Ok(());
        };
        *value = BASE64_STANDARD.encode(bytes);
        Ok(())
    }

    /// Returns a file's bytes, or its placeholder if the request carries them as they are.
    fn file(&mut self, path: &str, keys: &[String]) -> Result<Vec<u8>, String> {
        let files = self.files.ok_or(no_folder())?;
        let read = |limit| files.read(path, limit).map_err(|error| error.to_string());
        if !is_sent_raw(self.definition, keys) {
            let too_large = || {
                format!(
                    "this API takes it as base64, which is limited to {} MiB",
                    MAX_INLINE_BYTES >> 20
                )
            };
            return read(MAX_INLINE_BYTES)?.ok_or_else(too_large);
        }
        let content = read(MAX_SEARCHED_BYTES)?.unwrap_or_default();
        if str::from_utf8(&content).is_ok_and(marks::occurs_in) {
            return Err(format!(
                "it holds a `{}…]` mark, which would replace the data that it stands for",
                marks::PREFIX
            ));
        }
        let upload = files.open(path).map_err(|error| error.to_string())?;
        let placeholder = upload.placeholder().0;
        self.uploads.push(upload);
        Ok(placeholder)
    }
}

/// Returns whether any part of a schema takes bytes.
pub fn has_bytes(schema: &Value) -> bool {
    match schema {
        Value::Object(keywords) => takes_bytes(schema) || keywords.values().any(has_bytes),
        Value::Array(items) => items.iter().any(has_bytes),
        _ => false,
    }
}

fn takes_bytes(schema: &Value) -> bool {
    schema["contentEncoding"] == "base64"
}

fn is_string(schema: &Value) -> bool {
    let types = &schema["type"];
    types == "string" || types.as_array().is_some_and(|types| types.contains(&"string".into()))
}

/// Returns these schemas with all that they refer to or branch into, each once.
fn alternatives<'a>(root: &'a Value, schemas: &[&'a Value]) -> Vec<&'a Value> {
    let mut found: Vec<&Value> = Vec::new();
    let mut pending = schemas.to_vec();
    while let Some(schema) = pending.pop() {
        if !found.iter().any(|known| std::ptr::eq(*known, schema)) {
            let branches =
                ["allOf", "anyOf", "oneOf"].iter().filter_map(|keyword| schema[keyword].as_array());
            pending.extend(branches.flatten().chain(referent(schema, root)));
            found.push(schema);
        }
    }
    found
}

/// Returns whether the value at `keys` is the whole body, or a file of a multipart body.
fn is_sent_raw(definition: &Definition, keys: &[String]) -> bool {
    let request = &definition.request;
    let slot = keys.first().and_then(|argument| request.arguments.get(argument));
    let Some((slot, body)) = slot.zip(request.body.as_ref()) else { return false };
    let is_file = |field: &String| matches!(body.encodings.get(field), Some(Encoding::File(_)));
    match (slot.location, &keys[1..]) {
        (Location::Body, []) => body.format == BodyFormat::Binary,
        (Location::Body, [field]) => is_file(field),
        (Location::Field, []) => is_file(&slot.name),
        _ => false,
    }
}

/// Returns whether `text` is base64 in either alphabet, with or without padding and line breaks.
fn is_base64(text: &str) -> bool {
    let digits = text
        .trim_end_matches(['=', '\r', '\n'])
        .bytes()
        .filter(|byte| !matches!(byte, b'\r' | b'\n'));
    let mut count = 0;
    let is_digit =
        |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_');
    digits.inspect(|_| count += 1).all(is_digit) && count % 4 != 1
}

/// Returns whether `text` is plainly a path. Base64 has capitals all through, and names don't.
fn is_path(text: &str) -> bool {
    let is_name = |name: &str| {
        let is_plain =
            |c: char| c.is_lowercase() || c.is_ascii_digit() || matches!(c, '.' | '-' | '_' | ':');
        name.chars().skip(1).all(is_plain)
    };
    let names = || text.split(['/', '\\']).filter(|name| !name.is_empty());
    let has_extension = text.rsplit_once('.').is_some_and(|(_, end)| (1..5).contains(&end.len()));
    (8..MAX_PATH_BYTES).contains(&text.len())
        && !text.contains([' ', '+', '='])
        && (has_extension || (names().count() > 1 && names().all(is_name)))
}
