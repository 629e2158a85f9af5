//! Media types: how each is sent, and which to choose of several.

use toolmill_runtime::request::BodyFormat;

use crate::load::Node;

/// What a schema describes, as far as choosing a media type needs to know.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Unknown,
    /// A string, or another scalar.
    Text,
    Bytes,
    List,
    Structured,
    StructuredWithFile,
}

/// A media type in lower case, without its parameters.
pub fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or_default().trim().to_lowercase()
}

/// Whether it can stand in a header.
pub fn is_sendable(media_type: &str) -> bool {
    http::HeaderValue::from_str(media_type).is_ok()
}

/// Whether it is XML, or a format that is written in XML.
pub fn is_xml(media_type: &str) -> bool {
    let essence = essence(media_type);
    matches!(essence.as_str(), "application/xml" | "text/xml") || essence.ends_with("+xml")
}

/// The format that a media type has whatever its schema says.
pub fn format_of(media_type: &str) -> Option<BodyFormat> {
    let essence = essence(media_type);
    let (family, subtype) = essence.split_once('/').unwrap_or(("", &essence));
    match subtype.trim_start_matches("x-") {
        "ndjson" | "jsonl" | "jsonlines" | "json-lines" => Some(BodyFormat::JsonLines),
        "www-form-urlencoded" => Some(BodyFormat::Form),
        "json" => Some(BodyFormat::Json),
        other if other.ends_with("+json") || other.starts_with("amz-json") => {
            Some(BodyFormat::Json)
        }
        _ => (family == "multipart").then_some(BodyFormat::Multipart),
    }
}

/// How a body of `content` is sent as `media_type`, if we can send it.
pub fn format(media_type: &str, content: Content) -> Option<BodyFormat> {
    let essence = essence(media_type);
    let is_text = essence.starts_with("text/")
        || ["xml", "yaml", "graphql", "sql", "jwt", "javascript", "sdp"]
            .iter()
            .any(|suffix| essence.ends_with(suffix));
    let is_any = matches!(essence.as_str(), "*/*" | "application/*");
    let is_structured =
        matches!(content, Content::List | Content::Structured | Content::StructuredWithFile);
    let is_raw = essence == "application/octet-stream"
        || ["image/", "audio/", "video/"].iter().any(|family| essence.starts_with(family));
    match (format_of(media_type), content) {
        _ if !is_sendable(media_type) => None,
        // Parts and pairs need names.
        (Some(BodyFormat::Multipart), Content::Text | Content::Bytes | Content::List)
        | (Some(BodyFormat::Form), Content::List) => None,
        (Some(BodyFormat::JsonLines | BodyFormat::Form), Content::Text) => Some(BodyFormat::Text),
        (_, Content::Bytes) => Some(BodyFormat::Binary),
        (Some(format), _) => Some(format),
        _ if is_any => Some(BodyFormat::Json),
        _ if is_raw => Some(BodyFormat::Binary),
        _ if is_structured && is_xml(media_type) => Some(BodyFormat::Xml),
        // JSON is YAML too, and it is the only text that a structure has.
        _ if is_structured => {
            (essence.ends_with("yaml") || essence == "text/plain").then_some(BodyFormat::Json)
        }
        _ if is_text => Some(BodyFormat::Text),
        _ => Some(BodyFormat::Binary),
    }
}

/// Lower is better: multipart if it carries a file, else JSON, else a form.
pub fn rank(media_type: &str, format: BodyFormat, content: Content) -> u8 {
    match (format, essence(media_type).as_str()) {
        (BodyFormat::Multipart, _) if content == Content::StructuredWithFile => 0,
        (BodyFormat::Json, "application/json") => 1,
        (BodyFormat::Json, "application/merge-patch+json") => 2,
        (BodyFormat::Json, "application/json-patch+json") => 5,
        (BodyFormat::Json, essence) if essence.contains('*') => 4,
        (BodyFormat::Json, _) if format_of(media_type).is_some() => 3,
        (BodyFormat::Form, _) => 6,
        (BodyFormat::Multipart, _) => 7,
        (BodyFormat::JsonLines, _) => 8,
        (BodyFormat::Text, _) => 9,
        (BodyFormat::Json, _) => 10,
        (BodyFormat::Binary, _) => 11,
        (BodyFormat::Xml, _) => 12,
    }
}

/// The `Content-Type` for a media type that may be a range.
pub fn concrete(media_type: &str, format: BodyFormat) -> &str {
    match format {
        BodyFormat::Json if media_type.contains('*') => "application/json",
        BodyFormat::Text if media_type.contains('*') => "text/plain",
        BodyFormat::Multipart if media_type.contains('*') => "multipart/form-data",
        BodyFormat::Xml if media_type.contains('*') => "application/xml",
        // The document is UTF-8, whatever the spec names.
        BodyFormat::Xml if has_other_charset(media_type) => {
            media_type.split(';').next().unwrap_or_default()
        }
        BodyFormat::Multipart => media_type.split(';').next().unwrap_or_default(),
        _ => media_type,
    }
}

fn has_other_charset(media_type: &str) -> bool {
    let media_type = media_type.to_lowercase();
    media_type.contains("charset") && !media_type.contains("utf-8")
}

pub fn content(schema: Option<&Node>) -> Content {
    let Some(schema) = schema.and_then(|schema| schema.clone().follow().ok()) else {
        return Content::Unknown;
    };
    let has = |keys: &[&str]| keys.iter().any(|key| schema.get(key).is_some());
    let types = crate::schema::strings(&schema.value["type"]);
    if crate::schema::declares_bytes(&schema) {
        Content::Bytes
    } else if types.iter().any(|name| ["string", "integer", "number", "boolean"].contains(name)) {
        Content::Text
    } else if types.contains(&"array") || has(&["items"]) {
        Content::List
    } else if carries_file(&schema) {
        Content::StructuredWithFile
    } else if has(&["properties", "allOf", "anyOf", "oneOf"]) {
        Content::Structured
    } else {
        Content::Unknown
    }
}

fn carries_file(schema: &Node) -> bool {
    let mut seen = std::collections::HashSet::new();
    let mut pending = vec![(schema.clone(), false)];
    while let Some((node, is_field)) = pending.pop() {
        let Some(node) = node.follow().ok().filter(|node| seen.insert(node.place.clone())) else {
            continue;
        };
        if is_field && crate::schema::declares_bytes(&node) {
            return true;
        }
        let parts =
            ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|key| node.list(key)).flatten();
        pending.extend(parts.chain(node.get("items")).map(|part| (part, is_field)));
        let fields = node.map("properties").unwrap_or_default().into_iter().filter(|_| !is_field);
        pending.extend(fields.map(|(_, field)| (field, true)));
    }
    false
}
