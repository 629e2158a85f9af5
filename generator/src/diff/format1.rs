//! The migration of a tool's file from format 1, whose `request` described each argument in words:
//! `query ids (form)`, `field avatar (file, */*)`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::Error as _;
use serde_json::{Error, Map, Value};
use toolmill_runtime::catalogue::{Definition, Fixed, Slot, WireBody};
use toolmill_runtime::request::{BodyFormat, Encoding, Location, Style};

use crate::lower::media;

/// The fields of `request` that format 2 changed.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Request {
    body: Option<String>,
    body_required: bool,
    arguments: BTreeMap<String, String>,
    fixed: BTreeMap<String, Value>,
    #[serde(flatten)]
    unchanged: Map<String, Value>,
}

/// Reads a tool's file in format 1.
pub fn migrate(mut file: Map<String, Value>) -> Result<Definition, Error> {
    let old: Request =
        file.remove("request").map_or(Ok(Request::default()), Request::deserialize)?;
    file.insert("request".to_owned(), old.unchanged.into());
    let mut tool = Definition::deserialize(file)?;
    let wire = &mut tool.request;
    wire.body = old.body.map(|text| body(&text, old.body_required));
    for (name, text) in old.arguments {
        wire.arguments.insert(name, slot(&text, wire.body.as_mut())?);
    }
    for (text, value) in old.fixed {
        wire.fixed.push(Fixed { slot: slot(&text, wire.body.as_mut())?, value });
    }
    Ok(tool)
}

/// Gives a migrated tool what format 1 didn't record, taken from the tool that it is compared with,
/// so that an unknown fact doesn't show as a change.
pub fn fill_unrecorded(tool: &mut Definition, other: &Definition) {
    tool.destructive_when.clone_from(&other.destructive_when);
    tool.secret_arguments.clone_from(&other.secret_arguments);
    tool.reply.clone_from(&other.reply);
    tool.paging.clone_from(&other.paging);
    tool.request.scopes.clone_from(&other.request.scopes);
    tool.request.repeat.clone_from(&other.request.repeat);
    // Encodings were recorded only for arguments and fixed fields.
    let has_body_argument =
        tool.request.arguments.values().any(|slot| slot.location == Location::Body);
    let slots = Vec::from_iter(tool.request.slots().cloned());
    if let (Some(body), Some(other)) = (&mut tool.request.body, &other.request.body) {
        body.format = other.format;
        for (field, encoding) in &other.encodings {
            if !has_body_argument && !slots.iter().any(|slot| slot.is_field(field)) {
                body.encodings.insert(field.clone(), encoding.clone());
            }
        }
    }
}

/// Parses `MEDIA_TYPE; FIELD (ENCODING); FIELD (ENCODING)`.
fn body(text: &str, always_sent: bool) -> WireBody {
    let format = media::format_of(text).unwrap_or(BodyFormat::Binary);
    let (media_type, fields) = match text.find(" (").and_then(|open| text[..open].rfind("; ")) {
        Some(end) => (&text[..end], &text[end + 2..]),
        None => (text, ""),
    };
    let fields = fields.split_inclusive("); ").map(|field| field.trim_end_matches("; "));
    let encodings = fields
        .filter_map(|field| split_suffix(field, |words| encoding(words, format)))
        .map(|(field, encoding)| (field.to_owned(), encoding))
        .collect();
    WireBody { format, media_type: media_type.to_owned(), always_sent, encodings, xml: None }
}

/// Parses `LOCATION NAME (STYLE)`. A field has an encoding in place of a style, which goes to `body`.
fn slot(text: &str, body: Option<&mut WireBody>) -> Result<Slot, Error> {
    let (location, mut name) = text.split_once(' ').unwrap_or((text, text));
    let location = Location::deserialize(Value::from(location))
        .map_err(|_| Error::custom(format!("`{text}` is no part of a request")))?;
    let mut style = None;
    if !location.is_in_body() {
        if let Some((bare, parsed)) = split_suffix(name, self::style) {
            name = bare;
            style = Some(parsed);
        }
    } else if let (Location::Field, Some(body)) = (location, body)
        && let Some((bare, parsed)) = split_suffix(name, |words| encoding(words, body.format))
    {
        name = bare;
        body.encodings.insert(name.to_owned(), parsed);
    }
    Ok(Slot { location, name: name.to_owned(), style })
}

/// Splits `NAME (WORDS)`, if `parse` accepts the words. Otherwise they are part of the name.
fn split_suffix<T>(text: &str, parse: impl Fn(&str) -> Option<T>) -> Option<(&str, T)> {
    let (name, words) = text.strip_suffix(')')?.rsplit_once(" (")?;
    Some((name, parse(words)?))
}

fn encoding(words: &str, format: BodyFormat) -> Option<Encoding> {
    match (format, style(words), words.strip_prefix("file, ")) {
        (BodyFormat::Form | BodyFormat::Multipart, Some(style), _) => Some(Encoding::Styled(style)),
        (BodyFormat::Multipart, _, Some(media_types)) => Some(Encoding::File(media_types.into())),
        (BodyFormat::Multipart, ..) if words.contains('/') => Some(Encoding::Part(words.into())),
        _ => None,
    }
}

/// Parses `LAYOUT, exploded, ESCAPE`, of which the last two may be absent.
fn style(words: &str) -> Option<Style> {
    let mut words = words.split(", ").map(Value::from);
    let mut style = Style::new(Deserialize::deserialize(words.next()?).ok()?, false);
    for word in words {
        if word == "exploded" {
            style.exploded = true;
        } else {
            style.escape = Deserialize::deserialize(word).ok()?;
        }
    }
    Some(style)
}
