// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The `files` toolset.
//!
//! Upload and download files.

use toolmill_runtime::prelude::*;

object! {
    /// Delete a file
    ///
    /// `DELETE /files/{id}`
    pub struct DeleteFile {
        /// The file's id.
        #[path]
        pub id: i64,
    }
}

impl Operation for DeleteFile {
    const TOOL: Tool = Tool {
        name: "delete_file",
        effect: Effect::Destroy,
        toolsets: &["files"],
        definition: include_str!("catalogue/delete_file.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("DELETE", "/files/{id}").path("id", &self.id)
    }
}

object! {
    /// Download a file
    ///
    /// `GET /files/{id}`
    pub struct DownloadFile {
        /// The file's id.
        #[path]
        pub id: i64,
    }
}

impl Operation for DownloadFile {
    const TOOL: Tool = Tool {
        name: "download_file",
        effect: Effect::Read,
        toolsets: &["files"],
        definition: include_str!("catalogue/download_file.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("GET", "/files/{id}").path("id", &self.id)
    }
}

object! {
    /// List uploaded files
    ///
    /// `GET /files`
    pub struct ListFiles {}
}

impl Operation for ListFiles {
    const TOOL: Tool = Tool {
        name: "list_files",
        effect: Effect::Read,
        toolsets: &["files"],
        definition: include_str!("catalogue/list_files.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("GET", "/files")
    }
}

object! {
    /// Upload a file
    ///
    /// It may have up to 2 MB.
    ///
    /// `POST /files`
    pub struct UploadFile {
        /// The file's content.
        #[required]
        pub file: Binary,
        /// What the file is for.
        pub note: Option<String>,
        /// The name of the file in `file`.
        pub file_filename: Option<String>,
    }
}

impl Operation for UploadFile {
    const TOOL: Tool = Tool {
        name: "upload_file",
        effect: Effect::Write,
        toolsets: &["files"],
        definition: include_str!("catalogue/upload_file.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::multipart("multipart/form-data")
            .required()
            .file("file", "application/octet-stream")
            .field("file", &self.file)
            .field("note", &self.note)
            .filename("file", &self.file_filename);
        Request::new("POST", "/files").body(body)
    }
}

pub(super) const TOOLS: &[Tool] = &[
    DeleteFile::TOOL,
    DownloadFile::TOOL,
    ListFiles::TOOL,
    UploadFile::TOOL,
];
