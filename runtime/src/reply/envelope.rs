//! The wrapper in which some APIs report failure under status 200.

use super::Selector;
use crate::catalogue::Envelope;
use crate::json;

/// What an envelope holds.
pub enum Unwrapped {
    /// The reply has no envelope, or one without a field for its data.
    Whole,
    Data {
        data: String,
        /// The envelope's other fields, which may hold a cursor or a warning.
        others: Option<String>,
    },
    Failure,
}

pub fn unwrap(envelope: &Envelope, reply: &str) -> Unwrapped {
    let success = json::get(reply, envelope.success.steps());
    let data =
        envelope.data.as_ref().and_then(|path| Some((path, json::get(reply, path.steps())?)));
    match (success, data) {
        (Some("false"), _) => Unwrapped::Failure,
        (Some(_), Some((path, data))) => {
            let exclude = vec![envelope.success.clone(), path.clone()];
            let rest = Selector { include: Vec::new(), exclude }.select(reply).json;
            let rest =
                json::object(json::fields(&rest).filter(|(_, value)| !json::is_blank(value)));
            Unwrapped::Data {
                data: data.to_owned(),
                others: Some(rest).filter(|rest| rest != "{}"),
            }
        }
        _ => Unwrapped::Whole,
    }
}
