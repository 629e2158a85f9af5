//! Following an API that someone else changes: `diff`, `sync`, their workflows, and `report`.

mod catalogues;
#[cfg(unix)]
mod code_first;
mod edits;
mod init;
#[cfg(unix)]
mod pull_request;
mod rendering;
mod replies;
mod report;
mod soundness;
mod support;
mod sync;
