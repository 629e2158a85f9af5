//! The keys of `toolmill.toml`, which docs/config.md explains.
//!
//! Users store this file, so every later release must open it: a key may be added, never changed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use toolmill_runtime::catalogue::{self, Destructive, Envelope, Expose};
use toolmill_runtime::path::Path;

use super::{Argument, Tool};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Config {
    pub name: Option<String>,
    pub spec: Option<PathBuf>,
    pub overlays: Vec<PathBuf>,
    /// Folders outside the spec's own that a `$ref` may read from.
    pub ref_folders: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub vendor: Option<PathBuf>,
    #[cfg(feature = "cli")]
    pub source: Source,
    #[cfg(not(feature = "cli"))]
    #[serde(rename = "source")]
    _source: serde_json::Value,

    pub select: Select,
    pub exclude: Exclude,
    pub toolsets: BTreeMap<String, Toolset>,
    pub ignored_tags: Vec<String>,
    pub prefix: String,
    pub brief: bool,
    pub recursive: Vec<String>,
    pub instructions: Option<String>,
    pub expose: Expose,
    pub destructive: Destructive,

    pub server: Option<String>,
    pub server_variables: BTreeMap<String, String>,
    pub headers: BTreeMap<String, String>,
    pub credentials: BTreeMap<String, Credential>,
    pub security: Option<Vec<Vec<String>>>,
    pub replies: Replies,

    /// For the argument of this name in every tool.
    pub arguments: BTreeMap<String, Argument>,
    pub tools: BTreeMap<String, Tool>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Replies {
    pub budget: Option<usize>,
    pub structured: bool,
    pub redact: Vec<Path>,
    pub secrets: Vec<Path>,
    pub not_secret: Vec<Path>,
    pub envelope: Option<Envelope>,
}

impl Replies {
    /// Returns all but `secrets`, which go into each tool's own file.
    pub fn for_catalogue(&self) -> catalogue::Replies {
        let Self { budget, structured, redact, not_secret, envelope, secrets: _ } = self.clone();
        catalogue::Replies { budget, structured, redact, not_secret, envelope }
    }
}

/// Where `sync` gets the spec.
#[cfg(feature = "cli")]
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Source {
    pub urls: Vec<String>,
    pub headers: BTreeMap<String, SourceHeader>,
    /// A program and its arguments, which no shell reads.
    pub command: Vec<String>,
    /// Where `command` runs, from the config's folder.
    pub folder: std::path::PathBuf,
}

#[cfg(feature = "cli")]
#[derive(Clone, Debug, Deserialize)]
pub struct SourceHeader {
    pub env: String,
    #[serde(default)]
    pub prefix: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Select {
    /// Every operation that isn't excluded.
    #[default]
    All,
    /// Only the operations under [tools].
    Listed,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Exclude {
    pub tags: Vec<String>,
    pub methods: Vec<String>,
    pub paths: Vec<String>,
    pub deprecated: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Toolset {
    pub description: Option<String>,
    pub tags: Vec<String>,
}

/// A credential of its own, or changes to the spec's security scheme of the same name.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Credential {
    pub r#type: Option<CredentialType>,
    pub name: Option<String>,
    pub prefix: Option<String>,
    pub env: Option<String>,
    pub token_url: Option<String>,
    pub client_id_env: Option<String>,
    pub scopes: Option<Vec<String>>,
    pub audience: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CredentialType {
    Bearer,
    Basic,
    Header,
    Query,
    Cookie,
    OAuth2,
}
