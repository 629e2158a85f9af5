//! How one credential is sent, as the spec or the config says.

use openapiv3::{APIKeyLocation, SecurityScheme};
use toolmill_runtime::catalogue::{Catalogue, Scheme};

use crate::config::{self, CredentialType};
use crate::load::Node;
use crate::refusal::{Code, Refusal};

/// Returns how to send a scheme that the spec declares at `node`.
pub fn declared(declared: SecurityScheme, node: &Node) -> Result<Scheme, Refusal> {
    let unsupported =
        |what: String| Err(node.refuse(Code::Unsupported, format!("{what} can't be sent")));
    Ok(match declared {
        SecurityScheme::APIKey { location, name, .. } => match location {
            APIKeyLocation::Header if name.parse::<http::HeaderName>().is_err() => {
                return unsupported(format!("a header called `{name}`"));
            }
            APIKeyLocation::Header => Scheme::Header { name, prefix: String::new() },
            APIKeyLocation::Query => Scheme::Query { name },
            APIKeyLocation::Cookie => Scheme::Cookie { name },
        },
        SecurityScheme::HTTP { scheme, .. } => match scheme.to_lowercase().as_str() {
            "bearer" => Scheme::Bearer,
            "basic" => Scheme::Basic,
            "token" | "apikey" => {
                Scheme::Header { name: "Authorization".into(), prefix: format!("{scheme} ") }
            }
            _ => return unsupported(format!("HTTP `{scheme}` authentication")),
        },
        SecurityScheme::OAuth2 { .. } | SecurityScheme::OpenIDConnect { .. } => Scheme::Bearer,
    })
}

/// Returns the `declared` scheme with the config's changes, or the config's own. An error says what
/// it lacks.
pub fn configured(
    settings: &config::Credential,
    declared: Option<&Scheme>,
    catalogue: &Catalogue,
) -> Result<Scheme, &'static str> {
    let name = || settings.name.clone().ok_or("needs a `name`");
    let mut scheme = match settings.r#type {
        None => declared
            .cloned()
            .ok_or("is no usable security scheme of the spec, so it needs a `type`")?,
        Some(CredentialType::Bearer) => Scheme::Bearer,
        Some(CredentialType::Basic) => Scheme::Basic,
        Some(CredentialType::Header) => Scheme::Header { name: name()?, prefix: String::new() },
        Some(CredentialType::Query) => Scheme::Query { name: name()? },
        Some(CredentialType::Cookie) => Scheme::Cookie { name: name()? },
        Some(CredentialType::OAuth2) => Scheme::OAuth2 {
            token_url: settings.token_url.clone().ok_or("needs a `token_url`")?,
            client_id_env: catalogue.variable("CLIENT_ID"),
            scopes: Vec::new(),
            audience: None,
        },
    };
    let mut unused = settings.clone();
    let set = |field: &mut String, given: &mut Option<String>| {
        *field = given.take().unwrap_or(field.clone())
    };
    match &mut scheme {
        Scheme::Bearer | Scheme::Basic => {}
        Scheme::Header { name, prefix } => {
            set(name, &mut unused.name);
            set(prefix, &mut unused.prefix);
            name.parse::<http::HeaderName>().map_err(|_| "has a `name` that no header can have")?;
        }
        Scheme::Query { name } | Scheme::Cookie { name } => set(name, &mut unused.name),
        Scheme::OAuth2 { token_url, client_id_env, scopes, audience } => {
            set(token_url, &mut unused.token_url);
            set(client_id_env, &mut unused.client_id_env);
            *scopes = unused.scopes.take().unwrap_or(scopes.clone());
            *audience = unused.audience.take();
        }
    }
    let has_more =
        [unused.name, unused.prefix, unused.token_url, unused.client_id_env, unused.audience]
            .iter()
            .any(Option::is_some);
    if has_more || unused.scopes.is_some() {
        Err("has a key that its type doesn't take")
    } else {
        Ok(scheme)
    }
}
