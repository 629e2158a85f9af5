//! How a server authenticates to its API.

use serde::{Deserialize, Serialize};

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
    /// OAuth 2 client credentials: the secret is the client's, and is exchanged for a bearer token.
    OAuth2 {
        /// Where to ask for tokens. A relative URL is resolved against the base URL.
        token_url: String,
        /// The variable that holds the client's id.
        client_id_env: String,
        /// The scopes to ask for when every tool is on.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        scopes: Vec<String>,
        /// The API that the token is for, where the issuer serves several.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        audience: Option<String>,
    },
}
