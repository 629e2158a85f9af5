//! What a user is asked before a dangerous call, and what their answer approves.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// A request for the user's confirmation.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Question {
    /// The tool that needs it.
    pub tool: String,
    /// The text to show the user.
    #[serde(skip)]
    pub message: String,
    /// The settings that would let the call run without a question.
    pub(crate) remedy: String,
    /// What a yes approves.
    pub(crate) approval: Approval,
}

impl Question {
    /// Returns the stand-in for a question that is asked elsewhere, and approves nothing.
    #[cfg(feature = "mcp")]
    pub(crate) fn pending(tool: &str) -> Self {
        Self {
            tool: tool.to_owned(),
            message: String::new(),
            remedy: String::new(),
            approval: Approval::default(),
        }
    }
}

/// The calls that a user was shown. It travels through the client, signed, so no replica has to
/// remember a question.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Approval {
    /// One digest for each call. A call that is approved twice is listed twice.
    pub calls: Vec<CallDigest>,
    /// Anything else that the tool which asked needs back.
    pub state: Value,
}

/// A hash of a tool's name and its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct CallDigest(String);

impl CallDigest {
    pub fn of(tool: &str, arguments: &Value) -> Self {
        let mut call = serde_json::json!([tool, arguments]);
        call.sort_all_objects();
        Self(BASE64_URL_SAFE_NO_PAD.encode(&Sha256::digest(call.to_string())[..18]))
    }
}
