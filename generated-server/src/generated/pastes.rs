// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The `pastes` toolset.
//!
//! Keep snippets of text.

use toolmill_runtime::prelude::*;

use super::schemas;

object! {
    /// Create a paste
    ///
    /// `POST /pastes`
    pub struct CreatePaste {
        /// The text to keep.
        #[required]
        pub content: String,
        /// Words to file it under.
        pub labels: Option<schemas::Labels>,
        /// What the text is written in.
        pub language: Option<schemas::Language>,
        pub title: Option<Nullable<String>>,
    }
}

impl Operation for CreatePaste {
    const TOOL: Tool = Tool {
        name: "create_paste",
        effect: Effect::Write,
        toolsets: &["pastes"],
        definition: include_str!("catalogue/create_paste.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json("application/json")
            .required()
            .field("content", &self.content)
            .field("labels", &self.labels)
            .field("language", &self.language)
            .field("title", &self.title);
        Request::new("POST", "/pastes").body(body)
    }
}

object! {
    /// Delete a paste
    ///
    /// `DELETE /pastes/{id}`
    pub struct DeletePaste {
        /// The paste's id.
        #[path]
        pub id: i64,
    }
}

impl Operation for DeletePaste {
    const TOOL: Tool = Tool {
        name: "delete_paste",
        effect: Effect::Destroy,
        toolsets: &["pastes"],
        definition: include_str!("catalogue/delete_paste.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("DELETE", "/pastes/{id}").path("id", &self.id)
    }
}

object! {
    /// Get a paste
    ///
    /// `GET /pastes/{id}`
    pub struct GetPaste {
        /// The paste's id.
        #[path]
        pub id: i64,
    }
}

impl Operation for GetPaste {
    const TOOL: Tool = Tool {
        name: "get_paste",
        effect: Effect::Read,
        toolsets: &["pastes"],
        definition: include_str!("catalogue/get_paste.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("GET", "/pastes/{id}").path("id", &self.id)
    }
}

object! {
    /// Get a paste's text alone
    ///
    /// `GET /pastes/{id}/text`
    pub struct GetPasteText {
        /// The paste's id.
        #[path]
        pub id: i64,
    }
}

impl Operation for GetPasteText {
    const TOOL: Tool = Tool {
        name: "get_paste_text",
        effect: Effect::Read,
        toolsets: &["pastes"],
        definition: include_str!("catalogue/get_paste_text.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("GET", "/pastes/{id}/text").path("id", &self.id)
    }
}

object! {
    /// List pastes
    ///
    /// Oldest first, a page at a time.
    ///
    /// `GET /pastes`
    pub struct ListPastes {
        /// Start after the paste with this id.
        pub after: Option<i64>,
        /// What the text is written in.
        pub language: Option<schemas::Language>,
        /// The most pastes on a page.
        pub limit: Option<i64>,
    }
}

impl Operation for ListPastes {
    const TOOL: Tool = Tool {
        name: "list_pastes",
        effect: Effect::Read,
        toolsets: &["pastes"],
        definition: include_str!("catalogue/list_pastes.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("GET", "/pastes")
            .query("after", &self.after)
            .query("language", &self.language)
            .query("limit", &self.limit)
    }
}

object! {
    /// Update a paste
    ///
    /// Changes the fields that are given, and leaves the rest.
    ///
    /// `PATCH /pastes/{id}`
    pub struct UpdatePaste {
        /// The paste's id.
        #[path]
        pub id: i64,
        /// The new text.
        pub content: Option<String>,
        /// Words to file it under.
        pub labels: Option<schemas::Labels>,
        /// What the text is written in.
        pub language: Option<schemas::Language>,
        /// The new title, or null to remove it.
        pub title: Option<Nullable<String>>,
    }
}

impl Operation for UpdatePaste {
    const TOOL: Tool = Tool {
        name: "update_paste",
        effect: Effect::Write,
        toolsets: &["pastes"],
        definition: include_str!("catalogue/update_paste.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json("application/merge-patch+json")
            .required()
            .field("content", &self.content)
            .field("labels", &self.labels)
            .field("language", &self.language)
            .field("title", &self.title);
        Request::new("PATCH", "/pastes/{id}").path("id", &self.id).body(body)
    }
}

pub(super) const TOOLS: &[Tool] = &[
    CreatePaste::TOOL,
    DeletePaste::TOOL,
    GetPaste::TOOL,
    GetPasteText::TOOL,
    ListPastes::TOOL,
    UpdatePaste::TOOL,
];
