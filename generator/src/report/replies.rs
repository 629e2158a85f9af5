//! What was worked out about replies: their secrets, their paging, and whether they are text.

use toolmill_runtime::catalogue::Definition;

use crate::model::ToolModel;
use crate::words::code;

pub fn secrets(tool: &Definition) -> Vec<String> {
    let arguments = tool.secret_arguments.iter().map(|name| format!("the argument {}", code(name)));
    tool.reply.secrets.iter().map(code).chain(arguments).collect()
}

pub fn paging_doubt(tool: &ToolModel) -> Option<String> {
    let (argument, doubt) = tool.paging_doubt.as_ref()?;
    Some(format!("takes {}, but {doubt}", code(argument)))
}

/// Names the reply's media type, if it comes only as bytes that are no image.
pub fn unreadable(tool: &Definition) -> Option<String> {
    const BINARY: &[&str] =
        &["audio/", "binary", "octet-stream", "pdf", "protobuf", "tar", "video/", "zip"];
    let media_types = &tool.reply.media_types;
    let is_binary = |name: &String| BINARY.iter().any(|kind| name.contains(kind));
    let first = media_types.first().filter(|_| media_types.iter().all(is_binary))?;
    Some(format!("replies with {}, which a model can't read", code(first)))
}
