//! Sees whether a spec's replies plainly share a wrapper that says `"ok": false` on failure.

use toolmill_runtime::catalogue::Envelope;

use crate::load::Node;
use crate::lower::operations::Operation;
use crate::replies::{self, properties};

pub fn detect(operations: &[Operation]) -> Option<Envelope> {
    let replies: Vec<_> =
        operations.iter().filter_map(replies::schema).map(|it| properties(it, 3)).collect();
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
    Some(Envelope { success: success.into(), data: data.map(Into::into) })
}
