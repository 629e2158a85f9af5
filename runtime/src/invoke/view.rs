//! The arguments with which a model says how it wants to see a reply.

use serde_json::{Value, json};

use super::{Arguments, Audience, Context, Entry};
use crate::catalogue::{Definition, Effect};
use crate::error::{ArgumentError, ArgumentErrors};
use crate::reply::Selector;

const MAX_PATHS: usize = 200;

/// `reply_fields` and `reply_items`.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub fields: Selector,
    /// How many items to fetch, from as many pages as it takes.
    pub items: Option<usize>,
}

impl View {
    pub const FIELDS: &str = "reply_fields";
    pub const ITEMS: &str = "reply_items";

    pub fn fields_schema() -> Value {
        json!({"type": "array", "items": {"type": "string"}})
    }

    pub fn items_schema() -> Value {
        json!({"type": "integer"})
    }

    /// Adds these arguments to the schema of a tool that they suit.
    pub fn declare_in(definition: &mut Definition) {
        let properties = definition.input_schema.entry("properties").or_insert_with(|| json!({}));
        if let (Effect::Read, Value::Object(properties)) = (definition.effect, properties) {
            properties.entry(Self::FIELDS).or_insert_with(Self::fields_schema);
            if definition.paging.is_some() {
                properties.entry(Self::ITEMS).or_insert_with(Self::items_schema);
            }
        }
    }

    /// Returns the view of a model's call, and takes its arguments out of the call's.
    pub(super) fn of(
        arguments: &mut Arguments,
        entry: &Entry,
        context: &Context,
    ) -> Result<Option<Self>, ArgumentErrors> {
        let Audience::Model(outer) = &context.audience else { return Ok(None) };
        Ok(Some(outer.clone().or(Self::take_from(arguments, entry)?)))
    }

    /// Takes these arguments out of a call's, unless the tool has its own of those names.
    fn take_from(arguments: &mut Arguments, entry: &Entry) -> Result<Self, ArgumentErrors> {
        let mut take = |name| {
            let value = (!entry.checker().declares(name)).then(|| arguments.remove(name));
            value.flatten().unwrap_or_default()
        };
        let fields = take(Self::FIELDS);
        Self::parse(entry.name(), &fields, &take(Self::ITEMS))
    }

    pub fn parse(
        tool: &'static str,
        fields: &Value,
        items: &Value,
    ) -> Result<Self, ArgumentErrors> {
        let error = |name, expected: &str| {
            let error = ArgumentError::at(name, format!("`{name}` must be {expected}."));
            ArgumentErrors::new(tool, vec![error])
        };
        let paths = match fields {
            Value::String(text) => Ok(serde_json::from_str(text)
                .unwrap_or_else(|_| Some(text.split(',').map(str::to_owned).collect()))),
            other => <Option<Vec<String>> as serde::Deserialize>::deserialize(other),
        };
        let paths =
            paths.ok().map(Option::unwrap_or_default).filter(|paths| paths.len() <= MAX_PATHS);
        let paths = paths.ok_or_else(|| {
            let example = r#"["id", "owner.name"]"#;
            error(
                Self::FIELDS,
                &format!("an array of up to {MAX_PATHS} dotted paths, such as {example}"),
            )
        })?;
        let count = match items {
            Value::Null => Some(0),
            Value::String(text) if text.is_empty() => Some(0),
            Value::String(text) => text.parse().ok(),
            other => other.as_u64().map(|count| count.try_into().unwrap_or(usize::MAX)),
        };
        let count = count.ok_or_else(|| error(Self::ITEMS, "a whole number of items"))?;
        let fields = Selector::parse(paths.iter().map(String::as_str));
        Ok(Self { fields, items: Some(count).filter(|&count| count > 0) })
    }

    /// Returns this view, with `other` for whatever it leaves unset.
    pub fn or(self, other: Self) -> Self {
        let fields = if self.fields.is_empty() { other.fields } else { self.fields };
        Self { fields, items: self.items.or(other.items) }
    }

    pub(super) fn add_to(&self, arguments: &mut Arguments) {
        if !self.fields.is_empty() {
            arguments.insert(Self::FIELDS.to_owned(), self.fields.to_strings().into());
        }
        if let Some(count) = self.items {
            arguments.insert(Self::ITEMS.to_owned(), count.into());
        }
    }
}
