//! Reads the Response Objects of an operation's successful statuses.

use std::collections::BTreeSet;

use toolmill_runtime::catalogue::ReplyContract;
use toolmill_runtime::request::BodyFormat;

use crate::load::Node;
use crate::lower::media::{self, Content};
use crate::lower::operations::Operation;
use crate::model::{BodyKind, ReplyModel};
use crate::schema::{Reader, Schema, strings};

/// One media type of one response.
struct Representation<'s> {
    /// `None` for a Swagger 2.0 operation without `produces`.
    media_type: Option<&'s str>,
    schema: Option<Node<'s>>,
}

/// Returns the operation's reply, not yet simplified, and adds its media types and headers to
/// `contract`.
pub fn read<'s>(
    operation: &Operation<'s>,
    reader: &mut Reader<'s>,
    contract: &mut ReplyContract,
) -> ReplyModel {
    let mut media_types = BTreeSet::new();
    let mut headers = BTreeSet::new();
    let mut best = Vec::new();
    for response in successes(operation) {
        let declared = response.map("headers").unwrap_or_default();
        headers.extend(declared.into_iter().map(|(name, _)| name).filter(|name| is_header(name)));
        let offered = representations(&response, operation);
        media_types.extend(offered.iter().filter_map(|offer| offer.media_type));
        best.push(offered.into_iter().min_by_key(Representation::rank));
    }
    let sendable = media_types.into_iter().filter(|media_type| media::is_sendable(media_type));
    contract.media_types = sendable.map(str::to_owned).collect();
    contract.headers = headers.into_iter().map(str::to_owned).collect();

    let is_json = best.iter().flatten().any(Representation::is_json);
    let described = best.iter().flatten().filter(|offer| offer.is_json() == is_json);
    let nodes = described.filter_map(|offer| offer.schema.as_ref());
    let mut schemas = Vec::from_iter(nodes.map(|node| reader.read(node, &mut Vec::new())));
    schemas.retain(|schema| !schema.accepts_anything());
    let may_be_empty = schemas.len() < best.len();
    let schema = (!schemas.is_empty()).then(|| Schema { any_of: schemas, ..Schema::default() });
    let kind = if is_json || best.iter().all(Option::is_none) {
        BodyKind::Json
    } else if best.iter().flatten().all(Representation::is_text) {
        BodyKind::Text
    } else {
        BodyKind::Bytes
    };
    ReplyModel { schema, kind, may_be_empty }
}

/// Returns the 2xx responses in the order of their statuses. `default` counts if no other status
/// can mean success.
fn successes<'s>(operation: &Operation<'s>) -> Vec<Node<'s>> {
    let responses = operation.node.map("responses").unwrap_or_default();
    let has_success = responses.iter().any(|(status, _)| status.starts_with(['2', '3']));
    let is_success =
        |status: &str| status.starts_with('2') || (status == "default" && !has_success);
    let successes = responses.into_iter().filter(|(status, _)| is_success(status));
    successes.filter_map(|(_, response)| response.follow().ok()).collect()
}

/// OpenAPI says to ignore a declared `Content-Type`.
fn is_header(name: &str) -> bool {
    name.parse::<http::HeaderName>().is_ok_and(|name| name != http::header::CONTENT_TYPE)
}

fn representations<'s>(response: &Node<'s>, operation: &Operation<'s>) -> Vec<Representation<'s>> {
    if let Some(schema) = response.get("schema") {
        let produces = operation.inherited("produces").map(|list| strings(list.value));
        let mut media_types = Vec::from_iter(produces.into_iter().flatten().map(Some));
        if media_types.is_empty() {
            media_types.push(None);
        }
        let offer = |media_type| Representation { media_type, schema: Some(schema.clone()) };
        return media_types.into_iter().map(offer).collect();
    }
    let offer = |(media_type, media): (&'s str, Node<'s>)| {
        let media = media.follow().ok();
        let schema =
            media.and_then(|media| media.get("schema").or_else(|| media.get("itemSchema")));
        Representation { media_type: Some(media_type), schema }
    };
    response.map("content").unwrap_or_default().into_iter().map(offer).collect()
}

impl Representation<'_> {
    fn is_json(&self) -> bool {
        // A range says JSON only together with a schema.
        let is_json = |media_type: &str| match media::essence(media_type).as_str() {
            "*/*" | "application/*" => self.schema.is_some(),
            _ => media::format_of(media_type) == Some(BodyFormat::Json),
        };
        self.media_type.is_none_or(is_json)
            && media::content(self.schema.as_ref()) != Content::Bytes
    }

    fn is_text(&self) -> bool {
        let format =
            self.media_type.and_then(|media_type| media::format(media_type, Content::Text));
        format == Some(BodyFormat::Text) && media::content(self.schema.as_ref()) != Content::Bytes
    }

    /// Lower is better: JSON, then a schema, then text, then plain `application/json`.
    fn rank(&self) -> [bool; 4] {
        let is_plain = self.media_type == Some("application/json");
        [!self.is_json(), self.schema.is_none(), !self.is_text(), !is_plain]
    }
}
