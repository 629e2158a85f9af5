//! What kind of thing an object is, where that makes a plain field such as `value` a secret.

use crate::lower::operations::{Operation, segments};
use crate::lower::phrase::{Phrase, is_listed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    Other,
    Webhook,
    /// An environment variable, or a set of them.
    Variable,
    /// A secret that the API stores under a name or key.
    Secret,
    /// A key, token or password that the API issues.
    Credential,
}

/// Last words of a schema's name that don't say what it is.
#[rustfmt::skip]
const SUFFIXES: &[&str] = &[
    "bundle", "create", "created", "detail", "dto", "entry", "full", "info", "item", "list",
    "model", "object", "output", "public", "resource", "response", "result", "schema", "version",
];
/// Keys under which an object is still the thing that holds it.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "attribute", "data", "item", "payload", "property", "result", "spec", "string data", "value",
];

impl Owner {
    /// Classifies the name of a field, a schema or a path's segment.
    pub fn of_name(name: &str) -> Self {
        const STEMS: &[&str] =
            &["cred", "env", "hook", "key", "password", "secret", "setting", "token", "var"];
        #[rustfmt::skip]
        const VARIABLES: &[&str] = &[
            "app setting", "config var", "env var", "env variable", "env", "environment var",
            "environment variable", "envvar", "pipeline variable",
        ];
        #[rustfmt::skip]
        const CREDENTIALS: &[&str] = &[
            "access key", "account key", "admin key", "api key", "apikey", "app key",
            "application key", "auth key", "client secret", "connection string", "credential",
            "list key", "password", "private key", "secret key", "token",
        ];
        let lower = name.to_ascii_lowercase();
        if !STEMS.iter().any(|stem| lower.contains(stem)) {
            return Self::Other;
        }
        let name = Phrase::of_name(name);
        let telling = name.words().iter().rposition(|word| !is_listed(SUFFIXES, word));
        let name: Phrase =
            name.words()[..telling.map_or(0, |last| last + 1)].iter().cloned().collect();
        if name.ends_with(CREDENTIALS) && !name.contains(super::words::OTHER_TOKEN_OWNERS) {
            Self::Credential
        } else if name.ends_with(&["secret", "secret file", "secret value"]) {
            Self::Secret
        } else if name.ends_with(VARIABLES) {
            Self::Variable
        } else if name.ends_with(&["hook", "webhook"]) {
            Self::Webhook
        } else {
            Self::Other
        }
    }

    /// Classifies the resource that an operation's path ends in.
    pub fn of_operation(operation: &Operation) -> Self {
        const ACTIONS: &[&str] =
            &["access", "create", "find", "get", "list", "regenerate", "reveal", "rotate", "value"];
        let literals =
            segments(&operation.id.path).rev().filter(|segment| !segment.starts_with('{'));
        let mut names = literals.map(|segment| segment.trim_end_matches(".json"));
        let resource = names.find(|name| !is_listed(ACTIONS, name)).unwrap_or_default();
        let summary = Phrase::of_text(&operation.node.text("summary").unwrap_or_default());
        if Phrase::of_name(resource).is(&["key"]) && summary.contains(&["api key", "access key"]) {
            return Self::Credential;
        }
        Self::of_name(resource)
    }

    /// Classifies the value under `key` in an object of this kind.
    pub fn of_field(self, key: &str) -> Self {
        let is_wrapper = || self != Self::Other && Phrase::of_name(key).is(WRAPPERS);
        match Self::of_name(key) {
            Self::Other if is_wrapper() => self,
            own => own,
        }
    }
}
