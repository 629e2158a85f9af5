//! How each field of a form or of a multipart body is sent.

use std::collections::BTreeMap;

use toolmill_runtime::request::{BodyFormat, Encoding, Escape, Layout, Style};

use super::Draft;
use crate::load::{Dialect, Node};
use crate::lower::media::{self, Content};
use crate::lower::parameters;
use crate::refusal::{Code, Refusal};
use crate::schema::{Schema, Simplifier, Type};

/// What a Media Type Object's `encoding` says.
pub fn declared(media: &Node, format: BodyFormat) -> Result<BTreeMap<String, Encoding>, Refusal> {
    let mut encodings = BTreeMap::new();
    if matches!(format, BodyFormat::Form | BodyFormat::Multipart) {
        for (field, encoding) in media.map("encoding")? {
            let encoding = read(&encoding.follow()?, format)?;
            encodings.extend(encoding.map(|encoding| (field.to_owned(), encoding)));
        }
    }
    Ok(encodings)
}

fn read(node: &Node, format: BodyFormat) -> Result<Option<Encoding>, Refusal> {
    let is_styled = ["style", "explode", "allowReserved"].iter().any(|key| node.get(key).is_some());
    // Only from 3.1 on do styles apply to the parts of a multipart body.
    if is_styled && (format == BodyFormat::Form || node.spec.dialect == Dialect::OpenApi31) {
        return style(node).map(Encoding::Styled).map(Some);
    }
    let Some(media_type) = node.text("contentType") else { return Ok(None) };
    Ok(match (format, media::format_of(&media_type)) {
        (BodyFormat::Multipart, _) => Some(Encoding::Part(media_type.into_owned())),
        (_, Some(BodyFormat::Json)) => Some(Encoding::Styled(Style::new(Layout::Json, false))),
        _ => None,
    })
}

fn style(node: &Node) -> Result<Style, Refusal> {
    let name = node.text("style").unwrap_or("form".into());
    let unknown = |_| node.refuse(Code::InvalidSpec, format!("`{name}` is no style of a field"));
    let style = serde_json::from_value(name.as_ref().into()).map_err(unknown)?;
    let layout = parameters::query_layout(&style);
    let explodes = node.flag("explode").unwrap_or(layout == Layout::Form);
    let escape = if node.is("allowReserved") { Escape::AllowReserved } else { Escape::All };
    Ok(Style { layout, exploded: explodes && layout != Layout::Brackets, escape })
}

/// Settles each field's encoding by what it holds, which only its simplified schema shows.
pub fn settle(draft: &mut Draft, simplifier: &mut Simplifier) {
    let mut declared = std::mem::take(&mut draft.body.encodings);
    let mut root = simplifier.open(&draft.content.schema).unwrap_or_default();
    let mut fields = BTreeMap::new();
    for part in root.branches().iter().chain([&root]) {
        let own = simplifier.peek(part).fields();
        fields.extend(own.map(|(name, field)| (name.clone(), field.clone())));
    }
    let is_multipart = draft.body.format == BodyFormat::Multipart;
    for (name, mut field) in fields {
        let encoding = declared.remove(&name);
        let resolved = simplifier.peek(&field);
        let is_text = resolved.types.is(Type::String);
        let media_types = match &encoding {
            Some(Encoding::Part(media_types)) => Some(media_types.as_str()),
            _ => resolved.content_media_type.as_deref(),
        };
        let media_types = media_types.filter(|list| media::is_sendable(list)).map(str::to_owned);
        if is_multipart
            && root.properties.contains_key(&name)
            && is_unmarked_file(resolved, media_types.as_deref(), draft.dialect)
        {
            field = simplifier.merge(field, Schema::binary());
            root.properties.insert(name.clone(), field.clone());
            draft.content.schema = root.clone();
        }
        let encoding = match encoding {
            _ if is_multipart && holds_bytes(&field, simplifier, 4) => {
                Some(Encoding::File(media_types.unwrap_or("*/*".to_owned())))
            }
            // A string is spelt alike in every style, and one declared as JSON is that already.
            Some(Encoding::Styled(Style { escape: Escape::All, .. })) if is_text => None,
            Some(Encoding::Part(_)) => media_types.and_then(|list| {
                let concrete = list.split(',').find(|media_type| !media_type.contains('*'))?;
                Some(Encoding::Part(concrete.trim().to_owned()))
            }),
            other => other,
        };
        draft.body.encodings.extend(encoding.map(|encoding| (name, encoding)));
    }
}

/// Whether a part is a file although its schema doesn't say so: by its media type, or in 3.1 by
/// having no type at all.
fn is_unmarked_file(part: &Schema, media_types: Option<&str>, dialect: Dialect) -> bool {
    let is_untyped = part.accepts_anything();
    let is_bare_string =
        part.types.is(Type::String) && part.format.is_none() && part.content_encoding.is_none();
    match media_types.map(|list| media::format(list, Content::Unknown)) {
        Some(format) => format == Some(BodyFormat::Binary) && (is_untyped || is_bare_string),
        None => is_untyped && dialect == Dialect::OpenApi31,
    }
}

/// Whether a field is a file, a list of files, or a union with such a branch.
fn holds_bytes(field: &Schema, simplifier: &mut Simplifier, depth: usize) -> bool {
    let field = simplifier.peek(field);
    if field.is_binary() || depth == 0 {
        return field.is_binary();
    }

    let inner: Vec<Schema> =
        field.branches().iter().chain(field.items.as_deref()).cloned().collect();
    inner.iter().any(|inner| holds_bytes(inner, simplifier, depth - 1))
}
