// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The replies of the `text` toolset.

use toolmill_runtime::prelude::*;

use super::super::text as arguments;
use super::schemas;

reply_object! {
    /// The reply to `decode_text`.
    pub struct DecodeTextReply {
        pub text: Option<String>,
        #[undeclared]
        pub extra: Map<Value>,
    }
}

impl Returns for arguments::DecodeText {
    type Reply = DecodeTextReply;
}

reply_object! {
    /// The reply to `encode_text`.
    pub struct EncodeTextReply {
        pub text: Option<String>,
        #[undeclared]
        pub extra: Map<Value>,
    }
}

impl Returns for arguments::EncodeText {
    type Reply = EncodeTextReply;
}

/// The reply to `generate_uuids`.
pub type GenerateUuidsReply = Vec<Uuid>;

impl Returns for arguments::GenerateUuids {
    type Reply = GenerateUuidsReply;
}

/// The reply to `hash_text`.
pub type HashTextReply = schemas::Digest;

impl Returns for arguments::HashText {
    type Reply = HashTextReply;
}
