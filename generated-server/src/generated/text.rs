// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The `text` toolset.
//!
//! Hash, encode and decode text, and make UUIDs.

use toolmill_runtime::prelude::*;

use super::schemas;

object! {
    /// Decode text
    ///
    /// Use when you have encoded text and need to read it. The result must be UTF-8.
    ///
    /// `POST /decode`
    pub struct DecodeText {
        #[required]
        pub encoding: schemas::Encoding,
        #[required]
        pub text: String,
    }
}

impl Operation for DecodeText {
    const TOOL: Tool = Tool {
        name: "decode_text",
        effect: Effect::Read,
        toolsets: &["text"],
        definition: include_str!("catalogue/decode_text.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json("application/json")
            .required()
            .field("encoding", &self.encoding)
            .field("text", &self.text);
        Request::new("POST", "/decode").body(body)
    }
}

object! {
    /// Encode text
    ///
    /// Use when text has to fit into a URL, a header or a config file.
    ///
    /// `POST /encode`
    pub struct EncodeText {
        #[required]
        pub encoding: schemas::Encoding,
        #[required]
        pub text: String,
    }
}

impl Operation for EncodeText {
    const TOOL: Tool = Tool {
        name: "encode_text",
        effect: Effect::Read,
        toolsets: &["text"],
        definition: include_str!("catalogue/encode_text.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json("application/json")
            .required()
            .field("encoding", &self.encoding)
            .field("text", &self.text);
        Request::new("POST", "/encode").body(body)
    }
}

object! {
    /// Generate random UUIDs
    ///
    /// `GET /uuids`
    pub struct GenerateUuids {
        /// How many to make.
        pub count: Option<i64>,
    }
}

impl Operation for GenerateUuids {
    const TOOL: Tool = Tool {
        name: "generate_uuids",
        effect: Effect::Read,
        toolsets: &["text"],
        definition: include_str!("catalogue/generate_uuids.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("GET", "/uuids").query("count", &self.count)
    }
}

object! {
    /// Hash text
    ///
    /// Gives the digest of the text's UTF-8 bytes, in hexadecimal.
    ///
    /// `POST /hash`
    pub struct HashText {
        pub algorithm: Option<schemas::Algorithm>,
        /// The text to hash.
        #[required]
        pub text: String,
    }
}

impl Operation for HashText {
    const TOOL: Tool = Tool {
        name: "hash_text",
        effect: Effect::Read,
        toolsets: &["text"],
        definition: include_str!("catalogue/hash_text.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json("application/json")
            .required()
            .field("algorithm", &self.algorithm)
            .field("text", &self.text);
        Request::new("POST", "/hash").body(body)
    }
}

pub(super) const TOOLS: &[Tool] = &[
    DecodeText::TOOL,
    EncodeText::TOOL,
    GenerateUuids::TOOL,
    HashText::TOOL,
];
