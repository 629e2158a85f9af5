//! The committed catalogue, as the generator writes it and the runtime reads it.
//!
//! Users store these files, so every later release must open them: a new field needs a default,
//! and any other change needs a new [`FORMAT`] and a migration.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Credential, Replies};

/// The version of the catalogue's format.
pub const FORMAT: u32 = 2;

/// `catalogue.json`: what holds for the API as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Catalogue {
    /// The [`FORMAT`] that it was written in.
    pub format: u32,
    /// The server's name. In upper snake case it opens each of its environment variables.
    pub name: String,
    /// The API's name for people.
    pub title: String,
    /// What the server tells a model about itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    /// The base URL, where the spec names an absolute one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// The default of `--expose`.
    pub expose: Expose,
    /// The default of `--destructive`.
    pub destructive: Destructive,
    /// Each toolset's description, which may be empty.
    pub toolsets: BTreeMap<String, String>,
    /// The credentials that [`Wire::credentials`](super::Wire::credentials) refers to.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub credentials: BTreeMap<String, Credential>,
    /// Headers for every request that doesn't set them itself.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    /// How replies reach the model.
    #[serde(skip_serializing_if = "is_default")]
    pub replies: Replies,
}

impl Catalogue {
    /// The name of one of the server's environment variables: `API_KEY` gives `<NAME>_API_KEY`.
    pub fn variable(&self, suffix: &str) -> String {
        let prefix = self.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        format!("{}_{suffix}", prefix.to_ascii_uppercase())
    }
}

/// How a server shows its tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Expose {
    /// List every tool.
    #[default]
    List,
    /// List a few tools that find, describe and call the others.
    Search,
    /// List a few tools that find the others, and that run scripts which call them.
    Code,
}

/// What a server does when a tool would destroy something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Destructive {
    /// Run it.
    Allow,
    /// Ask the user, and refuse where the client can't ask.
    #[default]
    Confirm,
    /// Turn such tools off.
    Deny,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
