//! An operation's body: which of its media types is sent, and with what schema.

mod encodings;
mod offers;
mod xml;

use std::collections::BTreeMap;

use toolmill_runtime::catalogue::{Slot, WireBody};
use toolmill_runtime::request::{BodyFormat, Encoding, Layout, Location};

use super::media::{self, Content};
use super::parameters::{self, Input};
use super::select::Selected;
use crate::config::ConfigFile;
use crate::load::{Dialect, Node};
use crate::refusal::{Code, Refusal};
use crate::schema::{Reader, Schema, Simplifier, Type};
use offers::{Declaration, Offer, Offers};

/// A body whose schema is read but not yet simplified.
pub struct Draft {
    pub content: Input,
    pub body: WireBody,
    dialect: Dialect,
}

/// The body, from `requestBody`, or from Swagger 2.0's `parameters` in `body` or `formData`.
pub fn read<'s>(
    selected: &Selected<'_, 's>,
    parameters: &[Node<'s>],
    config: &ConfigFile,
    reader: &mut Reader<'s>,
    faults: &mut Vec<Refusal>,
) -> Result<Option<Draft>, Refusal> {
    let offers = Offers::of(selected.operation, parameters)?.narrowed(selected, config)?;
    let Some((offer, format)) = offers.best()? else { return Ok(None) };
    let media_type = match format {
        BodyFormat::Binary => offers.binary_media_types(),
        _ => media::concrete(&offer.media_type, format).to_owned(),
    };
    let xml_schema = offer.schema().filter(|_| format == BodyFormat::Xml);
    let xml = xml_schema.map(|schema| xml::layout(&schema)).transpose()?;
    let mut body =
        WireBody { format, media_type, always_sent: false, encodings: BTreeMap::new(), xml };
    let holder = &offers.holder;
    let (schema, required) = match &offer.declaration {
        Declaration::Fields(fields) => {
            let schema = object_of(fields, &mut body, reader, faults)?;
            (schema, fields.iter().any(|field| field.is("required")))
        }
        Declaration::Media(media) => {
            body.encodings = encodings::declared(media, format)?;
            let schema = content_schema(offer, format, reader, faults);
            (parameters::described(schema, holder), holder.is("required"))
        }
    };
    let slot = Slot { location: Location::Body, name: "body".to_owned(), style: None };
    let place = offer.schema().unwrap_or(holder.clone()).place;
    let content = Input { slot, place, schema, required };
    Ok(Some(Draft { content, body, dialect: holder.spec.dialect }))
}

fn content_schema<'s>(
    offer: &Offer<'s>,
    format: BodyFormat,
    reader: &mut Reader<'s>,
    faults: &mut Vec<Refusal>,
) -> Schema {
    match (format, offer.content, offer.schema()) {
        (BodyFormat::Binary, content, _) if content != Content::Bytes => Schema::binary(),
        (BodyFormat::Text, Content::Unknown, _) => Schema::of_type(Type::String),
        (BodyFormat::Form | BodyFormat::Multipart, _, None) => Schema::of_type(Type::Object),
        (_, _, None) => Schema::default(),
        (_, _, Some(item)) if item.place.pointer.ends_with("/itemSchema") => {
            let items = Some(Box::new(reader.read(&item, faults)));
            Schema { items, ..Schema::of_type(Type::Array) }
        }
        (_, _, Some(schema)) => reader.read(&schema, faults),
    }
}

/// The object whose properties are these `formData` parameters.
fn object_of<'s>(
    fields: &[Node<'s>],
    body: &mut WireBody,
    reader: &mut Reader<'s>,
    faults: &mut Vec<Refusal>,
) -> Result<Schema, Refusal> {
    let mut object = Schema::of_type(Type::Object);
    for field in fields {
        let nameless = || field.refuse(Code::InvalidSpec, "this parameter has no `name`");
        let name = field.text("name").ok_or_else(nameless)?.into_owned();
        let mut schema = parameters::schema(field, reader, faults);
        // A parameter is sent, whatever its schema says.
        schema.annotations.read_only = false;
        object.properties.insert(name.clone(), schema);
        if field.value["type"] == "array" {
            let style = parameters::collection_style(field, Layout::Form)?;
            body.encodings.insert(name.clone(), Encoding::Styled(style));
        }
        if field.is("required") {
            object.required.insert(name);
        }
    }

    Ok(object)
}

impl Draft {
    pub fn simplify(&mut self, simplifier: &mut Simplifier) {
        self.content.schema = simplifier.simplify(std::mem::take(&mut self.content.schema));
        if matches!(self.body.format, BodyFormat::Form | BodyFormat::Multipart) {
            encodings::settle(self, simplifier);
        }
    }
}
