//! The JSON Schemas of the types of arguments, so that a hand-written tool can take one.
//!
//! They state what the type holds, with its docs. Constraints such as bounds are checked when the
//! value is passed on to a generated operation.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::fields::Presence;
use super::{Binary, Date, DateTime, Nullable, Number, Uuid, Value};

/// The lines of a doc comment.
type Doc<'a> = &'a [&'a str];
/// A field or a variant: its doc comment, and [`schema_of`] its type.
type Member<'a> = (Doc<'a>, fn(&mut SchemaGenerator) -> Schema);

/// Returns the schema of `T`, or a reference to it.
pub fn schema_of<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    generator.subschema_for::<T>()
}

/// Returns the full path of `T`, as a key for `$defs`.
pub fn schema_name<T>() -> Cow<'static, str> {
    std::any::type_name::<T>().replace("::", ".").into()
}

/// Returns the schema of a struct.
pub fn object_schema(
    generator: &mut SchemaGenerator,
    doc: Doc,
    fields: &[Presence],
    members: &[Member],
) -> Schema {
    let mut properties = serde_json::Map::new();
    let mut required = Vec::new();
    let mut undeclared = Schema::from(false);
    for (field, (doc, schema)) in fields.iter().zip(members) {
        let schema = described(schema(generator), doc);
        if let Some(name) = field.name() {
            properties.insert(name.to_owned(), schema.into());
        } else {
            undeclared = schema;
        }
        if let Presence::Required(name) = field {
            required.push(name);
        }
    }
    let schema = json_schema!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": undeclared,
    });
    described(schema, doc)
}

/// Returns the schema of an enum of strings.
pub fn choice_schema(doc: Doc, names: &[&str]) -> Schema {
    described(json_schema!({"type": "string", "enum": names}), doc)
}

/// Returns the schema of a union.
pub fn union_schema(generator: &mut SchemaGenerator, doc: Doc, variants: &[Member]) -> Schema {
    let branches = variants.iter().map(|(doc, schema)| described(schema(generator), doc));
    described(json_schema!({"anyOf": Vec::from_iter(branches)}), doc)
}

fn described(mut schema: Schema, doc: Doc) -> Schema {
    if !doc.is_empty() {
        let lines = Vec::from_iter(doc.iter().map(|line| line.trim()));
        schema.insert("description".to_owned(), Value::from(lines.join("\n")));
    }
    schema
}

impl<T: JsonSchema> JsonSchema for Nullable<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        Option::<T>::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        Option::<T>::schema_id()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Option::<T>::json_schema(generator)
    }
}

macro_rules! scalar_schemas {
    ($($type:ty => $schema:tt,)*) => {$(
        impl JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                schema_name::<Self>()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

scalar_schemas! {
    Number => {"type": "number"},
    Binary => {"type": "string", "contentEncoding": "base64"},
    Uuid => {"type": "string", "format": "uuid"},
    Date => {"type": "string", "format": "date"},
    DateTime => {"type": "string", "format": "date-time"},
}
