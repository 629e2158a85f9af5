//! Sees whether a spec's replies plainly share a wrapper that says `"ok": false` on failure.

use std::collections::BTreeMap;

use toolmill_runtime::catalogue::Envelope;

use crate::load::Node;
use crate::lower::media;
use crate::lower::operations::Operation;
use crate::model::Format;

pub fn detect(operations: &[Operation]) -> Option<Envelope> {
    let replies: Vec<_> =
        operations.iter().filter_map(reply_schema).map(|it| properties(it, 3)).collect();
    let wrapped = |flag: &str| {
        let is_flag = |property: &Node| {
            property.clone().follow().is_ok_and(|it| it.value["type"] == "boolean")
        };
        replies.iter().filter(|reply| reply.get(flag).is_some_and(is_flag)).collect::<Vec<_>>()
    };
    let is_usual = |count: usize| count >= 2 && 5 * count >= 4 * replies.len();
    let (success, wrapped) = ["ok", "success"]
        .into_iter()
        .map(|it| (it, wrapped(it)))
        .find(|(_, it)| is_usual(it.len()))?;

    // Unwrapping must lose nothing, such as a cursor that stands beside the data.
    let is_all_there_is = |data: &&str| {
        let is_wrapper =
            |key: &str| [success, data, "error", "errors", "message", "messages"].contains(&key);
        wrapped.iter().any(|reply| reply.contains_key(data))
            && wrapped.iter().all(|it| it.keys().all(|key| is_wrapper(key)))
    };
    let data = ["data", "result"].into_iter().find(is_all_there_is);
    Some(Envelope { success: success.to_owned(), data: data.map(str::to_owned) })
}

fn reply_schema<'s>(operation: &Operation<'s>) -> Option<Node<'s>> {
    let reply =
        ["200", "201"].iter().find_map(|status| operation.node.find(&["responses", status]))?;
    let content = reply.map("content").ok()?;
    let json = content
        .into_iter()
        .find(|(media_type, _)| media::format_of(media_type) == Some(Format::Json));
    json.map_or(reply, |(_, media)| media).get("schema")
}

fn properties<'s>(schema: Node<'s>, depth: usize) -> BTreeMap<&'s str, Node<'s>> {
    let Ok(schema) = schema.follow() else { return BTreeMap::new() };
    let members = schema.list("allOf").unwrap_or_default().into_iter().filter(|_| depth > 0);
    let inherited = members.flat_map(|member| properties(member, depth - 1));
    inherited.chain(schema.map("properties").unwrap_or_default()).collect()
}
