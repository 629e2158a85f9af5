//! An operation's body: which media type is sent, and how each field of it is encoded.

use serde_json::{Value, json};

use super::media::{self, Shape};
use super::operations::Operation;
use super::parameters::{self, Input};
use crate::config::ConfigFile;
use crate::load::{Dialect, Node};
use crate::model::{Body, Encoding, Escape, Format, Layout, Location, Slot, Style};
use crate::refusal::{Code, Refusal};
use crate::schema::{self, Reader, Simplifier};

/// A body whose schema is read but not yet simplified.
pub struct Draft {
    pub content: Input,
    pub body: Body,
    /// In 3.1 a part without a type is a file.
    untyped_parts_are_files: bool,
}

/// One media type that an operation takes.
struct Offer<'s> {
    media_type: String,
    schema: Option<Node<'s>>,
    media: Option<Node<'s>>,
}

pub struct Context<'a, 's> {
    pub operation: &'a Operation<'s>,
    pub config: &'a ConfigFile,
    pub chosen: Option<&'a str>,
    pub reader: &'a mut Reader<'s>,
    pub faults: &'a mut Vec<Refusal>,
}

impl<'s> Context<'_, 's> {
    /// The body, from `requestBody`, or from Swagger 2.0's parameters `in` `body` or `formData`.
    pub fn read(mut self, parameters: &[Node<'s>]) -> Result<Option<Draft>, Refusal> {
        let whole = parameters.iter().find(|it| it.value["in"] == "body");
        if let Some(holder) = self.operation.node.field("requestBody")? {
            let mut offers = Vec::new();
            for (media_type, media) in holder.map("content")? {
                let media = media.follow()?;
                let schema = media.get("schema").or_else(|| media.get("itemSchema"));
                offers.push(Offer {
                    media_type: media_type.to_owned(),
                    schema,
                    media: Some(media),
                });
            }
            self.of_offers(&holder, offers)
        } else if let Some(holder) = whole {
            let schema = holder.get("schema");
            let mut consumed = self.consumed();
            // Raw bytes are no JSON and no form, although an API-wide `consumes` may say so.
            if media::shape(schema.as_ref()) == Shape::Bytes {
                consumed.retain(|it| media::format_of(it).is_none());
                consumed.extend(consumed.is_empty().then(|| "application/octet-stream".to_owned()));
            }
            consumed.extend(consumed.is_empty().then(|| "application/json".to_owned()));
            let offer = |media_type| Offer { media_type, schema: schema.clone(), media: None };
            self.of_offers(holder, consumed.into_iter().map(offer).collect())
        } else if parameters.is_empty() {
            self.choose(&self.operation.node, Vec::new()).map(|_| None)
        } else {
            self.of_form_data(parameters).map(Some)
        }
    }

    fn consumed(&self) -> Vec<String> {
        let listed = self
            .operation
            .node
            .find(&["consumes"])
            .or_else(|| self.operation.node.spec.root().find(&["consumes"]));
        listed.iter().flat_map(|it| schema::strings(it.value)).map(str::to_owned).collect()
    }

    fn choose(
        &self,
        holder: &Node,
        offers: Vec<(String, Shape)>,
    ) -> Result<Option<(usize, Format)>, Refusal> {
        let list = || {
            let named: Vec<String> =
                offers.iter().take(5).map(|(it, _)| format!("`{it}`")).collect();
            named.join(", ") + if offers.len() > named.len() { " and others" } else { "" }
        };
        let is_chosen = |media_type: &str| {
            self.chosen.is_none_or(|it| media::essence(it) == media::essence(media_type))
        };
        if let Some(chosen) = self.chosen.filter(|_| !offers.iter().any(|(it, _)| is_chosen(it))) {
            let keys = ["tools", &self.operation.id.key, "media_type"];
            let refusal = self.config.stale(&keys, format!("the operation takes no `{chosen}`"));
            return Err(if offers.is_empty() {
                refusal
            } else {
                refusal.help(format!("choose among {}, or take it out", list()))
            });
        }
        let candidates = offers.iter().enumerate().filter(|(_, (it, _))| is_chosen(it));
        let sendable = candidates.filter_map(|(index, (media_type, shape))| {
            let format = media::format(media_type, *shape)?;
            Some(((media::rank(media_type, format, *shape), media_type), (index, format)))
        });
        match sendable.min_by_key(|(rank, _)| *rank) {
            None if !offers.is_empty() => {
                Err(holder
                    .refuse(Code::Unsupported, format!("this body can't be sent as {}", list())))
            }
            best => Ok(best.map(|(_, choice)| choice)),
        }
    }

    fn of_offers(
        &mut self,
        holder: &Node<'s>,
        offers: Vec<Offer<'s>>,
    ) -> Result<Option<Draft>, Refusal> {
        let shapes: Vec<_> = offers
            .iter()
            .map(|it| (it.media_type.clone(), media::shape(it.schema.as_ref())))
            .collect();
        let Some((index, format)) = self.choose(holder, shapes.clone())? else { return Ok(None) };
        let (offer, shape) = (&offers[index], shapes[index].1);
        let mut media_type = media::concrete(&offer.media_type, format).to_owned();
        let mut read = || offer.schema.as_ref().map(|schema| self.reader.read(schema, self.faults));
        let is_one_item = offer.media.as_ref().is_some_and(|media| media.get("schema").is_none());
        let schema = match (format, shape) {
            (Format::Binary, _) => {
                // The runtime picks among these by what the bytes show.
                let is_binary = |(it, shape): &&(String, Shape)| {
                    media::format(it, *shape) == Some(Format::Binary)
                };
                let all = shapes
                    .iter()
                    .filter(is_binary)
                    .map(|(it, _)| it.as_str())
                    .filter(|_| self.chosen.is_none());
                let mut all: Vec<&str> = all.collect();
                all.sort_by_key(|it| (*it != "application/octet-stream", *it));
                media_type = if all.is_empty() { media_type } else { all.join(", ") };
                if shape == Shape::Bytes { read() } else { Some(schema::binary()) }
            }
            (Format::Text, Shape::Unknown) => Some(json!({"type": "string"})),
            (Format::Form | Format::Multipart, _) => read().or(Some(json!({"type": "object"}))),
            (Format::JsonLines, _) if is_one_item => {
                read().map(|item| json!({"type": "array", "items": item}))
            }
            _ => read(),
        };
        let mut encodings = Vec::new();
        if let Some(media) =
            offer.media.as_ref().filter(|_| matches!(format, Format::Form | Format::Multipart))
        {
            for (field, encoding) in media.map("encoding")? {
                encodings.extend(
                    read_encoding(&encoding.follow()?, format)?.map(|it| (field.to_owned(), it)),
                );
            }
        }
        let schema = parameters::described(schema.unwrap_or(json!({})), holder, self.config.brief);
        let place = offer.schema.as_ref().unwrap_or(holder);
        Ok(Some(Draft::new(
            place,
            schema,
            holder.is("required"),
            Body { format, media_type, always_sent: false, encodings },
        )))
    }

    fn of_form_data(&mut self, fields: &[Node<'s>]) -> Result<Draft, Refusal> {
        let has_file = fields.iter().any(schema::declares_bytes);
        let shape = if has_file { Shape::StructuredWithFile } else { Shape::Structured };
        let mut offers = self.consumed();
        offers.retain(|it| {
            media::format_of(it) == Some(Format::Multipart)
                || (!has_file && media::format_of(it) == Some(Format::Form))
        });
        let usual =
            if has_file { "multipart/form-data" } else { "application/x-www-form-urlencoded" };
        offers.extend(offers.is_empty().then(|| usual.to_owned()));
        let choice =
            self.choose(&fields[0], offers.iter().map(|it| (it.clone(), shape)).collect())?;
        let (index, format) = choice.unwrap_or((0, Format::Form));

        let (mut schema, mut required, mut encodings) =
            (json!({"type": "object"}), Vec::new(), Vec::new());
        for field in fields {
            let name = field
                .text("name")
                .ok_or_else(|| field.refuse(Code::InvalidSpec, "this parameter has no `name`"))?;
            schema["properties"][name.as_ref()] =
                parameters::schema(field, self.reader, self.config.brief, self.faults);
            if field.value["type"] == "array" {
                encodings.push((
                    name.to_string(),
                    Encoding::Styled(parameters::collection_style(field, Layout::Form)?),
                ));
            }
            required.extend(field.is("required").then_some(name));
        }
        required.sort();
        let is_required = !required.is_empty();
        schema["required"] = required.into();
        let media_type = media::concrete(&offers[index], format).to_owned();
        Ok(Draft::new(
            &fields[0],
            schema,
            is_required,
            Body { format, media_type, always_sent: false, encodings },
        ))
    }
}

fn read_encoding(node: &Node, format: Format) -> Result<Option<Encoding>, Refusal> {
    let is_styled = ["style", "explode", "allowReserved"].iter().any(|key| node.get(key).is_some());
    let media_type = node.text("contentType").filter(|it| http::HeaderValue::from_str(it).is_ok());
    // Only from 3.1 on do styles apply to the parts of a multipart body.
    if is_styled && (format == Format::Form || node.spec.dialect == Dialect::OpenApi31) {
        let style = serde_json::from_value(node.text("style").unwrap_or("form".into()).into())
            .map_err(|error| {
                node.refuse(Code::InvalidSpec, format!("this encoding can't be read: {error}"))
            })?;
        let layout = parameters::query_layout(&style);
        let exploded =
            layout != Layout::Brackets && node.flag("explode").unwrap_or(layout == Layout::Form);
        let escape = node.is("allowReserved").then_some(Escape::AllowReserved);
        return Ok(Some(Encoding::Styled(Style { layout, exploded, escape })));
    }
    Ok(media_type.and_then(|media_type| match format {
        Format::Multipart => Some(Encoding::Part(media_type.into_owned())),
        _ => (media::format_of(&media_type) == Some(Format::Json))
            .then_some(Encoding::Styled(Style::new(Layout::Json, false))),
    }))
}

impl Draft {
    fn new(at: &Node, schema: Value, required: bool, body: Body) -> Self {
        let slot = Slot { location: Location::Body, name: "body".to_owned(), style: None };
        let content = Input { slot, place: at.place.clone(), schema, required };
        Self { content, body, untyped_parts_are_files: at.spec.dialect == Dialect::OpenApi31 }
    }

    /// Simplifies the schema, and then settles the encoding of each field by what it holds.
    pub fn simplify(&mut self, simplifier: &mut Simplifier) {
        self.content.schema = simplifier.simplify(self.content.schema.take());
        if !matches!(self.body.format, Format::Form | Format::Multipart) {
            return;
        }
        let mut declared: std::collections::BTreeMap<_, _> =
            self.body.encodings.drain(..).collect();
        let mut root = simplifier.open(&self.content.schema).unwrap_or_default();
        let mut fields: std::collections::BTreeMap<String, Value> = Default::default();
        for part in schema::branches(&root).into_iter().flatten().chain([&root]) {
            fields.extend(
                schema::inputs(simplifier.peek(part)).map(|(name, it)| (name.clone(), it.clone())),
            );
        }
        for (name, field) in fields {
            let (encoding, is_multipart) =
                (declared.remove(&name), self.body.format == Format::Multipart);
            let media_types = match &encoding {
                Some(Encoding::Part(media_types)) => Some(media_types.clone()),
                _ => simplifier.peek(&field)["contentMediaType"].as_str().map(str::to_owned),
            };
            let is_raw = media_types
                .as_deref()
                .is_some_and(|it| media::format(it, Shape::Unknown) == Some(Format::Binary));
            let resolved = simplifier.peek(&field);
            let is_bare_file = is_multipart
                && root["properties"].get(&name).is_some()
                && match schema::accepts_anything(resolved) {
                    true => is_raw || (self.untyped_parts_are_files && media_types.is_none()),
                    false => {
                        is_raw
                            && resolved["type"] == "string"
                            && resolved["format"].is_null()
                            && resolved["contentEncoding"].is_null()
                    }
                };
            let is_text = resolved["type"] == "string";
            if is_bare_file {
                root["properties"][&name] = simplifier.merge(field.clone(), schema::binary());
                self.content.schema = root.clone();
            }
            let encoding = match encoding {
                _ if is_multipart && (is_bare_file || holds_bytes(&field, simplifier, 4)) => {
                    Some(Encoding::File(
                        media_types
                            .filter(|it| http::HeaderValue::from_str(it).is_ok())
                            .unwrap_or("*/*".into()),
                    ))
                }
                // A string is spelt alike in every style, and one that is declared as JSON is that already.
                Some(Encoding::Styled(Style { escape: None, .. })) if is_text => None,
                Some(Encoding::Part(media_types)) => media_types
                    .split(',')
                    .map(str::trim)
                    .find(|it| !it.contains('*'))
                    .map(|it| Encoding::Part(it.into())),
                other => other,
            };
            self.body.encodings.extend(encoding.map(|encoding| (name, encoding)));
        }
    }
}

/// Whether a field is a file, a list of files, or a union with such a branch.
fn holds_bytes(field: &Value, simplifier: &mut Simplifier, depth: usize) -> bool {
    let field = simplifier.peek(field);
    if schema::is_binary(field) || depth == 0 {
        return schema::is_binary(field);
    }
    let inner: Vec<Value> =
        schema::branches(field).into_iter().flatten().chain(field.get("items")).cloned().collect();
    inner.iter().any(|inner| holds_bytes(inner, simplifier, depth - 1))
}
