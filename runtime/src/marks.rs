//! The marks that stand for data which a reply leaves out: a cut, a redaction or a sealed secret.
//!
//! Written back, a mark would replace the data that it stands for, so a write that holds one is
//! refused. A sealed secret is the exception: it is opened, with the user's consent.

/// How every mark begins. Every mark ends at the next `]`.
pub const PREFIX: &str = "[toolmill:";

/// The mark of a value that is hidden for good.
pub const REDACTED: &str = "[toolmill:redacted]";

/// How a sealed secret begins.
pub const SEALED: &str = "[toolmill:secret:";

/// Returns the mark of a cut, such as `[toolmill:cut 3 more items]`.
pub fn cut(count: usize, what: &str) -> String {
    format!("{PREFIX}cut {count} {what}]")
}

/// Returns how many items a JSON value stands for, if it is the mark of a cut in an array.
pub fn cut_items(json: &str) -> Option<usize> {
    let words = json.strip_prefix('"')?.strip_prefix(PREFIX)?.strip_prefix("cut ")?;
    words.strip_suffix(" items]\"")?.split(' ').next()?.parse().ok()
}

/// Returns whether a JSON value is a sealed secret and nothing else.
pub fn is_sealed(json: &str) -> bool {
    json.strip_prefix('"').is_some_and(|text| text.starts_with(SEALED) && text.ends_with("]\""))
}

/// Returns whether `text` holds a mark: as it is, percent-encoded, or inside base64.
pub fn occurs_in(text: &str) -> bool {
    // A substring has three spellings in base64, by its position modulo three.
    const IN_BASE64: [&str; 3] = ["W3Rvb2xtaWxsO", "t0b29sbWlsbD", "bdG9vbG1pbGw6"];
    let is_in_base64 = |text: &str| IN_BASE64.iter().any(|spelling| text.contains(spelling));
    [PREFIX, "%5Btoolmill%3A"].iter().any(|spelling| text.contains(spelling))
        || is_in_base64(text)
        || (text.contains('\n') && is_in_base64(&text.replace(['\r', '\n'], "")))
}
