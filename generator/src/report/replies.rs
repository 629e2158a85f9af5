//! What was worked out about replies: their secrets and their paging.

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
