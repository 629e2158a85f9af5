//! An estimate of o200k_base tokens, for a runtime that carries no vocabulary.

use serde_json::json;

use crate::catalogue::Definition;
use crate::text::words;

pub fn of_tool(tool: &Definition) -> usize {
    let shown = json!({"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema});
    of(&shown.to_string())
}

pub fn of(text: &str) -> usize {
    words(text).count()
}
