//! The MCP side of the runtime, against an API in the same process.

mod arguments;
mod budget;
mod client;
mod confirmation;
mod hand_written;
mod lists;
mod policy;
mod protocol;
mod replies;
mod returns;
mod search;
mod secrets;
mod settings;
mod support;
