//! The committed catalogue, as the generator writes it and the runtime reads it.
//!
//! Users store these files, so every later release must open them: a new field needs a default,
//! and any other change needs a new [`FORMAT`] and a migration.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The version of the catalogue's format.
pub const FORMAT: u32 = 1;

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
    /// The credentials that [`Wire::credentials`] refers to.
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

/// What a tool does to the API's data, from least to most.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// Changes nothing.
    Read,
    /// Adds or changes something.
    Write,
    /// Deletes or overwrites something.
    #[default]
    Destroy,
}

/// One way to authenticate to the API. It names environment variables and holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Credential {
    /// How the secret is sent.
    #[serde(flatten)]
    pub scheme: Scheme,
    /// The variable that holds the secret. With `_FILE` appended, it names a file that does.
    pub env: String,
}

/// How a secret is sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Scheme {
    /// `Authorization: Bearer SECRET`.
    Bearer,
    /// `Authorization: Basic`, from a secret of the form `user:password`.
    Basic,
    /// In a header.
    Header {
        /// The header's name.
        name: String,
        /// Text to put before the secret, such as `token `.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        prefix: String,
    },
    /// In a query parameter.
    Query {
        /// The parameter's name.
        name: String,
    },
    /// In a cookie.
    Cookie {
        /// The cookie's name.
        name: String,
    },
    /// OAuth 2 client credentials: the secret is the client's, and buys a bearer token.
    OAuth2 {
        /// Where to ask for tokens. A relative URL is resolved against the base URL.
        token_url: String,
        /// The variable that holds the client's id.
        client_id_env: String,
        /// The scopes to ask for.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        scopes: Vec<String>,
    },
}

/// How replies reach the model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Replies {
    /// The most bytes of text in a result, where it isn't the runtime's default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<usize>,
    /// Dotted paths, through arrays, whose values the model must not see.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub redact: Vec<String>,
    /// The wrapper in which the API reports failure under status 200.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub envelope: Option<Envelope>,
}

/// A wrapper around every reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Envelope {
    /// The field that is `false` when the call failed.
    pub success: String,
    /// The field that holds the reply proper, if one does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
}

/// `catalogue/NAME.json`: one tool, as a model sees it and as the API gets it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Definition {
    /// The name that a model calls it by.
    pub name: String,
    /// A short name for people: the operation's summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What it does, in plain text. It opens with the summary, and is never empty.
    pub description: String,
    /// More words to find it by.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    /// The toolsets that turn it on.
    pub toolsets: Vec<String>,
    /// What it does to the API's data.
    pub effect: Effect,
    /// Whether it stays listed in search mode.
    #[serde(skip_serializing_if = "is_default")]
    pub pinned: bool,
    /// Whether the API's owners advise against it.
    #[serde(skip_serializing_if = "is_default")]
    pub deprecated: bool,
    /// The MCP hints.
    pub annotations: Annotations,
    /// The HTTP request.
    pub request: Wire,
    /// Arguments that the environment supplies when a call leaves them out.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub defaults: BTreeMap<String, EnvDefault>,
    /// Paths to redact, on top of [`Replies::redact`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub redact: Vec<String>,
    /// JSON Schema 2020-12 for the arguments: a plain, closed object.
    pub input_schema: Map<String, Value>,
    /// Schemas that are enforced as the input schema's `allOf` but not shown, because clients
    /// reject that keyword at the root. Their references point into the input schema.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Value>,
}

impl Definition {
    /// The schema that arguments must meet: the one that is shown, and the rules.
    pub fn enforced_schema(&self) -> Value {
        let mut schema = self.input_schema.clone();
        if !self.rules.is_empty() {
            schema.insert("allOf".to_owned(), self.rules.clone().into());
        }
        schema.into()
    }
}

/// MCP's tool annotations. One that is absent is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Annotations {
    /// It changes nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_only_hint: Option<bool>,
    /// It may delete or overwrite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destructive_hint: Option<bool>,
    /// A second call with the same arguments changes nothing more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotent_hint: Option<bool>,
    /// It reaches people or systems outside the API.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open_world_hint: Option<bool>,
}

/// A tool's HTTP request. The handler builds it; the fields from `body` on restate the handler so
/// that two catalogues can be compared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Wire {
    /// The method, in upper case.
    pub method: String,
    /// The path template, as the spec writes it.
    pub path: String,
    /// The operation's own base URL, in place of [`Catalogue::server`]. One that isn't absolute
    /// is resolved against that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// Alternatives in order of preference, each naming the [`Catalogue::credentials`] that are
    /// sent together. With none, the operation takes no credential.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub credentials: Vec<Vec<String>>,
    /// The body's media type and encodings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// Whether a flattened body is sent even when a call gives none of its fields.
    #[serde(skip_serializing_if = "is_default")]
    pub body_required: bool,
    /// Where each argument goes, such as `query page[size]`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub arguments: BTreeMap<String, String>,
    /// The values that no caller can change, by where they go.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fixed: BTreeMap<String, Value>,
}

/// An argument that the environment supplies when a call leaves it out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct EnvDefault {
    /// The variable. Its text is converted like a string argument; for an array it is one item.
    pub env: String,
    /// Whether the API needs a value, so that a call with neither is refused.
    #[serde(skip_serializing_if = "is_default")]
    pub required: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
