//! A request's body, in each of the encodings that an API may ask for.

use serde_json::{Map, Value};

use super::encoding::{BodyFormat, Encoding, Style};
use super::multipart::{self, Part};
use super::style::plain_text;
use super::{Unsendable, given, xml};
use crate::typed::{Argument, Binary, FromJson, Mismatch};

/// A body whose content is not yet encoded.
#[derive(Debug)]
#[must_use]
pub struct Body(Box<Parts>);

#[derive(Debug)]
struct Parts {
    format: BodyFormat,
    media_type: &'static str,
    /// `None` until something is given, so that an optional body can be left out.
    content: Option<Value>,
    encodings: Vec<(&'static str, Encoding<&'static str>)>,
    /// The stored definition of the tool, which holds the layout of an XML body.
    definition: &'static str,
    /// For each field, the name of its file or a list of names.
    filenames: Vec<(&'static str, Value)>,
    files: Vec<FileInfo>,
    /// The first value that JSON can't hold.
    mismatch: Option<Mismatch>,
}

/// A file that is streamed. Until the request is sent, a placeholder stands for its bytes.
#[derive(Clone, Debug)]
pub(crate) struct FileInfo {
    pub placeholder: [u8; 32],
    pub name: String,
    /// The type that its name implies.
    pub media_type: Option<&'static str>,
}

impl Body {
    /// JSON.
    pub fn json(media_type: &'static str) -> Self {
        Self::new(BodyFormat::Json, media_type)
    }

    /// JSON with one item of an array on each line.
    pub fn json_lines(media_type: &'static str) -> Self {
        Self::new(BodyFormat::JsonLines, media_type)
    }

    /// A URL-encoded form.
    pub fn form(media_type: &'static str) -> Self {
        Self::new(BodyFormat::Form, media_type)
    }

    /// A part for each field.
    pub fn multipart(media_type: &'static str) -> Self {
        Self::new(BodyFormat::Multipart, media_type)
    }

    /// Text, as it is.
    pub fn text(media_type: &'static str) -> Self {
        Self::new(BodyFormat::Text, media_type)
    }

    /// Bytes. Given a list or a wildcard of media types, it sends the one that the bytes show.
    pub fn binary(media_types: &'static str) -> Self {
        Self::new(BodyFormat::Binary, media_types)
    }

    /// XML, by the layout in the tool's stored [`definition`](crate::catalogue::Tool::definition).
    pub fn xml(media_type: &'static str, definition: &'static str) -> Self {
        let mut body = Self::new(BodyFormat::Xml, media_type);
        body.0.definition = definition;
        body
    }

    fn new(format: BodyFormat, media_type: &'static str) -> Self {
        Self(Box::new(Parts {
            format,
            media_type,
            content: None,
            encodings: Vec::new(),
            definition: "",
            filenames: Vec::new(),
            files: Vec::new(),
            mismatch: None,
        }))
    }

    /// Sends an object even if no field is given.
    pub fn required(mut self) -> Self {
        self.0.content.get_or_insert_with(|| Map::new().into());
        self
    }

    /// Sets the whole content.
    pub fn content(mut self, value: &dyn Argument) -> Self {
        self.0.content = given("body", value, &mut self.0.mismatch);
        self
    }

    /// Sets one field of an object.
    pub fn field(mut self, name: &'static str, value: &dyn Argument) -> Self {
        if let Some(value) = given(name, value, &mut self.0.mismatch)
            && let Value::Object(fields) = self.0.content.get_or_insert_with(|| Map::new().into())
        {
            fields.insert(name.to_owned(), value);
        }
        self
    }

    /// Encodes a field of a form or of a multipart body in `style`.
    pub fn style(self, field: &'static str, style: Style) -> Self {
        self.encoding(field, Encoding::Styled(style))
    }

    /// Sends a field of a multipart body as `media_type`.
    pub fn part(self, field: &'static str, media_type: &'static str) -> Self {
        self.encoding(field, Encoding::Part(media_type))
    }

    /// Sends a field of a multipart body as a file, or as several, of one of `media_types`.
    pub fn file(self, field: &'static str, media_types: &'static str) -> Self {
        self.encoding(field, Encoding::File(media_types))
    }

    /// Names the file in a field, or with a list its files by position. Without this a file is
    /// named after the field.
    pub fn filename(mut self, field: &'static str, name: &dyn Argument) -> Self {
        if let Some(name) = given(field, name, &mut self.0.mismatch) {
            self.0.filenames.push((field, name));
        }
        self
    }

    pub(super) fn take_mismatch(&mut self) -> Option<Mismatch> {
        self.0.mismatch.take()
    }

    #[cfg(feature = "client")]
    pub(super) fn with_files(mut self, files: Vec<FileInfo>) -> Self {
        self.0.files = files;
        self
    }

    fn encoding(mut self, field: &'static str, encoding: Encoding<&'static str>) -> Self {
        self.0.encodings.push((field, encoding));
        self
    }

    /// The media type and the bytes, unless there is nothing to send.
    pub(super) fn encode(mut self) -> Result<Option<(String, Vec<u8>)>, Unsendable> {
        let Some(content) = self.0.content.take() else { return Ok(None) };
        let body = *self.0;
        let text = match (body.format, &content) {
            (BodyFormat::Json, _) => content.to_string(),
            (_, Value::Null) => return Ok(None),
            (BodyFormat::Xml, _) => {
                let document = xml::encode(body.definition, &content)?;
                return Ok(document.map(|document| (body.media_type.to_owned(), document)));
            }
            (BodyFormat::JsonLines, _) => {
                items(&content).iter().map(|item| format!("{item}\n")).collect()
            }
            (BodyFormat::Form, Value::Object(fields)) => body.form(fields),
            (BodyFormat::Multipart, Value::Object(fields)) => {
                let parts = fields.iter().flat_map(|(name, value)| body.parts(name, value));
                return Ok(Some(multipart::encode(body.media_type, &parts.collect::<Vec<_>>())));
            }
            (BodyFormat::Binary, _) => {
                let Ok(Binary(bytes)) = Binary::from_json(&content) else { return Ok(None) };
                return Ok(Some((
                    choose_media_type(body.type_of(&bytes), body.media_type).to_owned(),
                    bytes,
                )));
            }
            (BodyFormat::Form | BodyFormat::Multipart | BodyFormat::Text, _) => {
                plain_text(&content).into()
            }
        };
        Ok(Some((body.media_type.to_owned(), text.into_bytes())))
    }
}

impl Parts {
    fn form(&self, fields: &Map<String, Value>) -> String {
        let mut pairs = Vec::new();
        for (name, value) in fields {
            match find(&self.encodings, name) {
                Some(Encoding::Styled(style)) => style.pairs(name, value, &mut pairs),
                // By default each item of an array is a pair, and an object is JSON text.
                _ => {
                    for item in items(value) {
                        Style::FORM.pairs(name, &plain_text(item).into(), &mut pairs);
                    }
                }
            }
        }
        pairs.join("&")
    }

    fn parts(&self, name: &str, value: &Value) -> Vec<Part> {
        let each = |part: &dyn Fn(&Value) -> Part| items(value).iter().map(part).collect();
        match find(&self.encodings, name).copied() {
            Some(Encoding::Styled(style)) => {
                let mut parts = Vec::new();
                style.verbatim().each_pair(name, value, &mut |name, text| {
                    parts.push(Part::new(name, None, text));
                });
                parts
            }
            Some(Encoding::Part(media_type)) if media_type.contains("json") => {
                // A string that is declared as JSON holds the JSON text already.
                vec![Part::new(name, Some(media_type), plain_text(value).into_owned())]
            }
            Some(Encoding::Part(media_type)) => {
                each(&|item| Part::new(name, Some(media_type), plain_text(item).into_owned()))
            }
            Some(Encoding::File(media_types)) => {
                let part = |(index, item)| match Binary::from_json(item) {
                    Ok(Binary(bytes)) => self.file_part(name, index, media_types, bytes),
                    // The field is a union of a file and something else.
                    Err(_) => default_part(name, item),
                };
                items(value).iter().enumerate().map(part).collect()
            }
            None => each(&|item| default_part(name, item)),
        }
    }

    fn file(&self, bytes: &[u8]) -> Option<&FileInfo> {
        self.files.iter().find(|file| file.placeholder == bytes)
    }

    /// Returns the media type that a file's name or its first bytes show.
    fn type_of(&self, bytes: &[u8]) -> Option<&'static str> {
        match self.file(bytes) {
            Some(file) => file.media_type,
            None => infer::get(bytes).map(|kind| kind.mime_type()),
        }
    }

    fn file_part(
        &self,
        name: &str,
        index: usize,
        media_types: &'static str,
        bytes: Vec<u8>,
    ) -> Part {
        let given = find(&self.filenames, name).and_then(|names| items(names).get(index));
        // Some APIs tell a file's kind by its extension alone.
        let filename = given.map(|given| plain_text(given).into_owned()).unwrap_or_else(|| {
            if let Some(file) = self.file(&bytes) {
                return file.name.clone();
            }
            let extension = infer::get(&bytes).map(|kind| kind.extension());
            extension.map_or(name.to_owned(), |extension| format!("{name}.{extension}"))
        });
        // For a part, `application/octet-stream` is only the default.
        let named = self.file(&bytes).and_then(|file| file.media_type);
        let named = named.filter(|_| media_types == "application/octet-stream");
        let media_type =
            named.unwrap_or_else(|| choose_media_type(self.type_of(&bytes), media_types));
        Part { filename: Some(filename), ..Part::new(name, Some(media_type), bytes) }
    }
}

fn default_part(name: &str, value: &Value) -> Part {
    let media_type = (value.is_object() || value.is_array()).then_some("application/json");
    Part::new(name, media_type, plain_text(value).into_owned())
}

fn find<'a, T>(by_field: &'a [(&str, T)], name: &str) -> Option<&'a T> {
    by_field.iter().find(|(field, _)| *field == name).map(|(_, found)| found)
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Returns `shown` if `allowed`, a list that may hold wildcards, covers it, or else one of the list.
fn choose_media_type(shown: Option<&'static str>, allowed: &'static str) -> &'static str {
    let mut allowed = allowed.split(',').map(str::trim);
    let shown = shown.filter(|shown| {
        let covers = |range: &str| match range.strip_suffix('*') {
            Some(family) => family == "*/" || shown.starts_with(family),
            None => range == *shown,
        };
        allowed.clone().any(covers)
    });
    shown
        .or_else(|| allowed.find(|range| !range.contains('*')))
        .unwrap_or("application/octet-stream")
}
