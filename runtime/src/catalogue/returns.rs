//! The traits that tie an operation to its generated reply types.

use super::Operation;
use crate::typed::FromJson;

/// An operation whose reply has a Rust type.
#[diagnostic::on_unimplemented(
    note = "turn on the generated crate's feature `replies`, and declare it as `replies = []` \
            under `[features]` if its Cargo.toml doesn't"
)]
pub trait Returns: Operation {
    /// A successful reply, without its envelope.
    type Reply;
}

/// An operation that returns a list in pages.
#[diagnostic::on_unimplemented(
    note = "it needs the generated crate's feature `replies`, and `paging` in the tool's catalogue \
            file, which toolmill.toml can set"
)]
pub trait Paged: Returns {
    /// One item of the list.
    type Item: FromJson + Send + 'static;
}
