//! What a spec says of an operation's replies. No tool depends on it: it only informs advice.

use std::collections::{BTreeMap, HashSet, VecDeque};

use toolmill_runtime::request::BodyFormat;

use crate::load::Node;
use crate::lower::media;
use crate::lower::operations::Operation;
use crate::schema::{declares_bytes, strings};

/// How many properties deep [`text_fields`] looks.
const DEEPEST: usize = 5;

/// The schema of a successful reply in JSON.
pub fn schema<'s>(operation: &Operation<'s>) -> Option<Node<'s>> {
    let reply = success(operation)?;
    let content = reply.map("content").ok()?;
    let json = content
        .into_iter()
        .find(|(media_type, _)| media::format_of(media_type) == Some(BodyFormat::Json));
    json.map_or(reply, |(_, media)| media).get("schema")
}

/// The media type of a successful reply, if that comes only as bytes that are no image.
pub fn binary_type(operation: &Operation) -> Option<String> {
    let reply = success(operation)?;
    let mut types = Vec::from_iter(reply.map("content").ok()?.into_iter().map(|(name, _)| name));
    if reply.find(&["schema"]).is_some_and(|it| declares_bytes(&it)) {
        types = strings(&operation.node.value["produces"]);
    }
    let is_binary = |name: &&str| {
        let kinds = ["audio/", "video/", "octet-stream", "zip", "pdf", "tar", "protobuf", "binary"];
        kinds.iter().any(|kind| name.contains(kind))
    };
    types.first().filter(|_| types.iter().all(is_binary)).map(|&name| name.to_owned())
}

/// The names that lead to each string in a reply, through arrays and unions. A schema that stands
/// in several places is looked at in the shallowest.
pub fn text_fields<'s>(reply: Node<'s>) -> Vec<Vec<&'s str>> {
    let (mut fields, mut seen) = (Vec::new(), HashSet::new());
    let mut pending = VecDeque::from([(Vec::new(), reply)]);
    while let Some((path, schema)) = pending.pop_front() {
        let Some(schema) = schema.follow().ok().filter(|it| !it.is("writeOnly")) else { continue };
        if strings(&schema.value["type"]).contains(&"string") && schema.value["enum"].is_null() {
            fields.push(path);
        } else if seen.insert(std::ptr::from_ref(schema.value)) {
            let mut same_place = Vec::from_iter(
                ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|it| schema.list(it)).flatten(),
            );
            // A string beside objects is an id that the API expands only when asked to.
            if let Some(id) = same_place.iter().find(|it| it.value["type"] == "string") {
                same_place = vec![id.clone()];
            }
            for inner in same_place.into_iter().chain(schema.get("items")) {
                pending.push_front((path.clone(), inner));
            }
            let properties =
                schema.map("properties").into_iter().flatten().filter(|_| path.len() < DEEPEST);
            pending.extend(properties.map(|(name, it)| ([&path[..], &[name]].concat(), it)));
        }
    }
    fields
}

/// An object's own properties, and those that it inherits through `depth` levels of `allOf`.
pub fn properties<'s>(schema: Node<'s>, depth: usize) -> BTreeMap<&'s str, Node<'s>> {
    let Ok(schema) = schema.follow() else { return BTreeMap::new() };
    let members = schema.list("allOf").unwrap_or_default().into_iter().filter(|_| depth > 0);
    let inherited = members.flat_map(|member| properties(member, depth - 1));
    inherited.chain(schema.map("properties").unwrap_or_default()).collect()
}

fn success<'s>(operation: &Operation<'s>) -> Option<Node<'s>> {
    ["200", "201", "2XX"].iter().find_map(|status| operation.node.find(&["responses", status]))
}
