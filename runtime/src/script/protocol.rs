//! The messages between the server and the engine: one line of JSON each.
//!
//! prelude/types.d.ts declares the same messages for the JavaScript side.

use serde::{Deserialize, Serialize};

/// The first message to the engine.
#[derive(Serialize)]
pub struct Start<'a> {
    pub script: &'a str,
    pub replay: Option<Replay>,
}

/// The clock and the random seed, fixed so that a run repeats its rehearsal.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Replay {
    /// Milliseconds since the Unix epoch.
    pub now: u64,
    pub seed: u32,
}

/// A message from the engine. The server trusts none of it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Message {
    /// The engine has confined itself as far as the platform allows, and waits for a script.
    Ready {
        confined: bool,
    },
    Call(CallRequest),
    Sleep {
        id: u32,
        milliseconds: u64,
    },
    Log(String),
    /// The JSON of the script's value, or `None` for `undefined`.
    Returned(Option<String>),
    Threw(Thrown),
    OutOfMemory,
}

/// An uncaught error.
#[derive(Deserialize)]
pub struct Thrown {
    pub message: String,
    pub misread: Option<Misread>,
}

/// A reply whose shape may explain an error.
#[derive(Deserialize)]
pub struct Misread {
    /// The function that returned it, such as `api.list_users.all`.
    pub call: String,
    /// JSON of the same shape.
    pub sample: String,
}

/// A call of a tool by a script.
#[derive(Deserialize)]
pub struct CallRequest {
    pub id: u32,
    pub tool: String,
    /// JSON text, so that a fault in it fails this call alone.
    pub arguments: String,
    /// The number of the list whose next page is wanted, for `all` and `items`.
    pub list: Option<u32>,
}

/// The answer to a call or a sleep.
pub enum Answer {
    /// JSON on one line.
    Value(String),
    /// A JSON array on one line, and whether another page follows.
    Page {
        items: String,
        has_more: bool,
    },
    /// A binary reply in base64.
    Bytes(String),
    /// The call was held back by a rehearsal.
    Held,
    Error {
        message: String,
        status: Option<u16>,
    },
}

impl Answer {
    /// Returns the line for the request `id`. Replies stay text, so that no number is rounded.
    pub fn into_line(self, id: u32) -> String {
        let members = match self {
            Self::Value(json) => format!(r#""value":{json}"#),
            Self::Page { items, has_more } => format!(r#""value":{items},"hasMore":{has_more}"#),
            Self::Bytes(base64) => format!(r#""bytes":"{base64}""#),
            Self::Held => r#""held":true"#.to_owned(),
            Self::Error { message, status } => {
                format!(r#""error":{}"#, serde_json::json!({"message": message, "status": status}))
            }
        };
        format!("{{\"id\":{id},{members}}}\n")
    }
}
