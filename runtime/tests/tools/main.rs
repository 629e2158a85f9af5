//! The MCP side of the runtime, against an API in the same process.

mod arguments;
mod budget;
mod client;
mod confirmation;
mod hand_written;
mod hooks;
mod lists;
mod own_handler;
mod policy;
mod protocol;
mod replies;
mod reply_types;
mod returns;
mod search;
mod secrets;
mod settings;
mod signatures;
mod support;
mod tenants;
mod types;

/// Real output of the generator, whose own tests keep it fresh.
#[allow(dead_code)]
#[rustfmt::skip]
#[path = "../../../generator/tests/wire/generated/mod.rs"]
mod generated;
