//! Sees whether a spec's replies plainly share a wrapper that says `"ok": false` on failure.

use toolmill_runtime::catalogue::{Envelope, ReplyContract};

use crate::load::Spec;
use crate::lower::operations::Operation;
use crate::lower::replies;
use crate::schema::{Reader, Resolved, Type};

pub fn detect(spec: &Spec, operations: &[Operation]) -> Option<Envelope> {
    let mut reader = Reader::default();
    let read = |operation| replies::read(operation, &mut reader, &mut ReplyContract::default());
    let mut models = Vec::from_iter(operations.iter().map(read));
    let named = replies::simplify(models.iter_mut().collect(), &reader.finish(), spec);
    let schemas = models.iter().filter_map(|reply| reply.json_schema());
    let replies = Vec::from_iter(schemas.map(|schema| Resolved::new([schema], &named).fields()));

    let wrapped_by = |flag: &str| {
        let is_flag = |field: &Resolved| field.may_be(Type::Boolean);
        Vec::from_iter(replies.iter().filter(|reply| reply.get(flag).is_some_and(is_flag)))
    };
    let is_usual = |count: usize| count >= 2 && 5 * count >= 4 * replies.len();
    let mut candidates = ["ok", "success"].into_iter().map(|flag| (flag, wrapped_by(flag)));
    let (success, wrapped) = candidates.find(|(_, wrapped)| is_usual(wrapped.len()))?;

    // Unwrapping must lose nothing, such as a cursor that stands beside the data.
    let is_all_there_is = |data: &&str| {
        let is_wrapper =
            |key: &str| [success, data, "error", "errors", "message", "messages"].contains(&key);
        wrapped.iter().any(|reply| reply.contains_key(data))
            && wrapped.iter().all(|reply| reply.keys().all(|key| is_wrapper(key)))
    };
    let data = ["data", "result"].into_iter().find(is_all_there_is);
    Some(Envelope { success: success.into(), data: data.map(Into::into) })
}
