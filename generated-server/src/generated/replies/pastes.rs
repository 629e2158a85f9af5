// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The replies of the `pastes` toolset.

use toolmill_runtime::prelude::*;

use super::super::pastes as arguments;
use super::schemas;

/// The reply to `create_paste`.
pub type CreatePasteReply = schemas::Paste;

impl Returns for arguments::CreatePaste {
    type Reply = CreatePasteReply;
}

/// The reply to `delete_paste`.
pub type DeletePasteReply = Value;

impl Returns for arguments::DeletePaste {
    type Reply = DeletePasteReply;
}

/// The reply to `get_paste`.
pub type GetPasteReply = schemas::Paste;

impl Returns for arguments::GetPaste {
    type Reply = GetPasteReply;
}

/// The reply to `get_paste_text`.
pub type GetPasteTextReply = String;

impl Returns for arguments::GetPasteText {
    type Reply = GetPasteTextReply;
}

/// The reply to `list_pastes`.
pub type ListPastesReply = Vec<schemas::Paste>;

impl Returns for arguments::ListPastes {
    type Reply = ListPastesReply;
}

impl Paged for arguments::ListPastes {
    type Item = schemas::Paste;
}

/// The reply to `update_paste`.
pub type UpdatePasteReply = schemas::Paste;

impl Returns for arguments::UpdatePaste {
    type Reply = UpdatePasteReply;
}
