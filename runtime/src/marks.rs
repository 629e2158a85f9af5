//! The marks that stand for data which a reply leaves out: a cut, a redaction or a sealed secret.
//!
//! Written back, a mark would replace the data that it stands for, so a write that holds one is
//! refused. A sealed secret is the exception: it is opened, with the user's consent.

/// How every mark begins. Every mark ends at the next `]`.
pub const PREFIX: &str = "[toolmill:";

/// The mark of a value that is hidden for good.
pub const REDACTED: &str = "[toolmill:redacted]";

/// Returns the mark of a cut, such as `[toolmill:cut 3 more items]`.
pub fn cut(count: usize, what: &str) -> String {
    format!("{PREFIX}cut {count} {what}]")
}
