// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The replies of the `files` toolset.

use toolmill_runtime::prelude::*;

use super::super::files as arguments;
use super::schemas;

/// The reply to `delete_file`.
pub type DeleteFileReply = Value;

impl Returns for arguments::DeleteFile {
    type Reply = DeleteFileReply;
}

/// The reply to `download_file`.
pub type DownloadFileReply = Bytes;

impl Returns for arguments::DownloadFile {
    type Reply = DownloadFileReply;
}

/// The reply to `list_files`.
pub type ListFilesReply = Vec<schemas::File>;

impl Returns for arguments::ListFiles {
    type Reply = ListFilesReply;
}

/// The reply to `upload_file`.
pub type UploadFileReply = schemas::File;

impl Returns for arguments::UploadFile {
    type Reply = UploadFileReply;
}
