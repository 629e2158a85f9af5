// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The replies of the `request` toolset.

#![allow(deprecated)]

use toolmill_runtime::prelude::*;

use super::super::request as arguments;

/// The reply to `annotate_plate`.
pub type AnnotatePlateReply = Value;

impl Returns for arguments::AnnotatePlate {
    type Reply = AnnotatePlateReply;
}

/// The reply to `append_log`.
pub type AppendLogReply = Value;

impl Returns for arguments::AppendLog {
    type Reply = AppendLogReply;
}

/// The reply to `book`.
pub type BookReply = Value;

impl Returns for arguments::Book {
    type Reply = BookReply;
}

/// The reply to `draw`.
pub type DrawReply = Value;

impl Returns for arguments::Draw {
    type Reply = DrawReply;
}

/// The reply to `index_plates`.
pub type IndexPlatesReply = Value;

impl Returns for arguments::IndexPlates {
    type Reply = IndexPlatesReply;
}

/// The reply to `merge_exposures`.
pub type MergeExposuresReply = Value;

impl Returns for arguments::MergeExposures {
    type Reply = MergeExposuresReply;
}

/// The reply to `replace_log`.
pub type ReplaceLogReply = Value;

impl Returns for arguments::ReplaceLog {
    type Reply = ReplaceLogReply;
}

/// The reply to `replace_plate`.
pub type ReplacePlateReply = Value;

impl Returns for arguments::ReplacePlate {
    type Reply = ReplacePlateReply;
}

/// The reply to `request`.
pub type RequestArgsReply = Value;

impl Returns for arguments::RequestArgs {
    type Reply = RequestArgsReply;
}

/// The reply to `save_values`.
pub type SaveValuesReply = Value;

impl Returns for arguments::SaveValues {
    type Reply = SaveValuesReply;
}

/// The reply to `search_log`.
pub type SearchLogReply = Value;

impl Returns for arguments::SearchLog {
    type Reply = SearchLogReply;
}

/// The reply to `sign_log`.
pub type SignLogReply = Value;

impl Returns for arguments::SignLog {
    type Reply = SignLogReply;
}

/// The reply to `stack`.
pub type StackReply = Value;

impl Returns for arguments::Stack {
    type Reply = StackReply;
}

/// The reply to `styles`.
pub type StylesReply = Value;

impl Returns for arguments::Styles {
    type Reply = StylesReply;
}

/// The reply to `upload_plate`.
pub type UploadPlateReply = Value;

impl Returns for arguments::UploadPlate {
    type Reply = UploadPlateReply;
}
