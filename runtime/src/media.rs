//! What a media type says about the syntax of a body.

/// The syntax of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    /// One event or one JSON value on each line.
    Lines,
    Xml,
    Html,
    Yaml,
    Form,
    /// Comma-separated or tab-separated values.
    Table,
    /// Plain text, or bytes.
    Other,
}

impl Syntax {
    /// Returns the syntax of a media type, which may have parameters.
    pub fn of(media_type: &str) -> Self {
        let essence = media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        let subtype = essence.rsplit(['/', '+']).next().unwrap_or_default();
        match subtype.trim_start_matches("x-") {
            "ndjson" | "jsonl" | "jsonlines" | "json-seq" | "event-stream" => Self::Lines,
            "xml" => Self::Xml,
            "html" => Self::Html,
            "yaml" | "yml" => Self::Yaml,
            "www-form-urlencoded" => Self::Form,
            "csv" | "tab-separated-values" => Self::Table,
            subtype if subtype.contains("json") => Self::Json,
            _ => Self::Other,
        }
    }
}
