//! Selecting an operation's credentials, and putting each where its scheme says.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http::header::{AUTHORIZATION, COOKIE};
use http::{HeaderName, HeaderValue};

use super::caller::Key;
use super::client_credentials::{TokenSource, token_form};
use super::error::UNSENDABLE;
use super::target::{Target, with_query_pair};
use super::{Caller, Error, Scrubber, Secret, SetupError, Upstream};
use crate::catalogue::{Catalogue, Credential, Scheme, Wire};
use crate::request::escape;

/// The API's credentials by name, each with the server's own secret if it has one.
#[derive(Debug)]
pub(super) struct Credentials(BTreeMap<String, Entry>);

#[derive(Debug)]
struct Entry {
    credential: Credential,
    source: Option<Source>,
}

#[derive(Debug)]
enum Source {
    Static(Secret),
    OAuth(Box<TokenSource>),
}

/// One credential to send with a request.
pub(super) enum Selected<'a> {
    Static(&'a Scheme, &'a Secret),
    OAuth(&'a TokenSource),
}

impl Credentials {
    /// Gathers the secrets that the settings give, and registers them with `scrubber`.
    pub(super) fn new(
        settings: &Upstream,
        catalogue: &Catalogue,
        target: &Target,
        scrubber: &mut Scrubber,
    ) -> Result<Self, SetupError> {
        let known: Vec<_> = catalogue.credentials.values().flat_map(variables).collect();
        if let Some(unknown) = settings.secrets.keys().find(|name| !known.contains(&name.as_str()))
        {
            let problem = format!("is none of this API's credentials, which are {known:?}");
            return Err(SetupError::invalid(unknown, problem));
        }
        let read = |variable: &str| match settings.secrets.get(variable) {
            Some(secret) => Ok(Some(secret.clone()).filter(|secret| !secret.expose().is_empty())),
            None if settings.reads_environment => Secret::from_env(variable),
            None => Ok(None),
        };
        let mut entries = BTreeMap::new();
        for (name, credential) in &catalogue.credentials {
            let Credential { scheme, env } = credential;
            let secret = read(env)?;
            if let Some(secret) = &secret {
                attach(scheme, secret.expose(), &mut http::Request::default())
                    .map_err(|_| SetupError::invalid(env, UNSENDABLE))?;
                register_secret(scrubber, scheme, secret);
            }
            let source = match (scheme, secret) {
                (_, None) => None,
                (Scheme::OAuth2 { token_url, client_id_env, scopes, audience }, Some(secret)) => {
                    let Some(id) = read(client_id_env)? else {
                        let problem = format!("is set, but {client_id_env} is not");
                        return Err(SetupError::invalid(env, problem));
                    };
                    let url = target.token_url(settings.token_url.as_deref(), token_url)?;
                    let audience = settings.token_audience.as_ref().or(audience.as_ref());
                    let form = token_form(scopes, audience.map(String::as_str));
                    Some(Source::OAuth(TokenSource::new(url, form, id, secret, scrubber).into()))
                }
                (_, Some(secret)) => Some(Source::Static(secret)),
            };
            entries.insert(name.clone(), Entry { credential: credential.clone(), source });
        }
        Ok(Self(entries))
    }

    pub(super) fn holds_any(&self) -> bool {
        self.0.values().any(|entry| entry.source.is_some())
    }

    /// Returns the first alternative that can be met in full, or nothing: the API may not insist.
    pub(super) fn select<'a>(&'a self, wire: &Wire, caller: &'a Caller) -> Vec<Selected<'a>> {
        let mut alternatives = wire.credentials.iter().filter(|names| !names.is_empty());
        let selected = match &caller.key {
            Key::Missing => None,
            Key::Callers(key) => {
                self.for_one_key(wire).map(|scheme| vec![Selected::Static(scheme, key)])
            }
            Key::Servers => alternatives
                .find_map(|names| names.iter().map(|name| self.servers_own(name)).collect()),
        };
        selected.unwrap_or_default()
    }

    /// Returns what to do about a call that goes out with no credential though it takes one.
    pub(super) fn hint(&self, wire: &Wire, caller: &Caller) -> Option<String> {
        if self.0.is_empty() && matches!(caller.key, Key::Callers(_)) && caller.forwarded.is_none()
        {
            let hint = "Your key was not passed on: this server knows no security scheme for the \
                        API. Whoever runs it can add a credential to its toolmill.toml.";
            return Some(hint.to_owned());
        }
        if wire.credentials.iter().all(Vec::is_empty) || !self.select(wire, caller).is_empty() {
            return None;
        }
        Some(match caller.key {
            Key::Servers => {
                format!("No credential was sent: set {} for the server.", self.unset(wire))
            }
            _ if self.for_one_key(wire).is_some() => {
                "No credential was sent: have the MCP client send your API key, in `X-API-Key` \
                 or as `Authorization: Bearer`."
                    .to_owned()
            }
            _ => "No credential was sent: this operation takes several at once, which one \
                  forwarded key can't stand for."
                .to_owned(),
        })
    }

    fn servers_own(&self, name: &str) -> Option<Selected<'_>> {
        let entry = self.0.get(name)?;
        Some(match entry.source.as_ref()? {
            Source::Static(secret) => Selected::Static(&entry.credential.scheme, secret),
            Source::OAuth(source) => Selected::OAuth(source),
        })
    }

    /// Returns the scheme for a caller's key. Basic is the last choice, since it wants a user's name too.
    fn for_one_key(&self, wire: &Wire) -> Option<&Scheme> {
        let singles = wire.credentials.iter().filter(|names| names.len() == 1);
        let schemes = singles.filter_map(|names| Some(&self.0.get(&names[0])?.credential.scheme));
        schemes.min_by_key(|scheme| **scheme == Scheme::Basic)
    }

    /// Returns the variables that each alternative lacks: `A and B, or C`.
    fn unset(&self, wire: &Wire) -> String {
        let mut alternatives = Vec::new();
        for names in wire.credentials.iter().filter(|names| !names.is_empty()) {
            let entries = names.iter().filter_map(|name| self.0.get(name));
            let unset = entries.filter(|entry| entry.source.is_none());
            let unset = unset.flat_map(|entry| variables(&entry.credential)).collect::<Vec<_>>();
            if !alternatives.contains(&unset) {
                alternatives.push(unset);
            }
        }
        alternatives.iter().map(|unset| unset.join(" and ")).collect::<Vec<_>>().join(", or ")
    }
}

/// Returns the environment variables that make up a credential.
pub(crate) fn variables(credential: &Credential) -> impl Iterator<Item = &str> {
    let client_id = match &credential.scheme {
        Scheme::OAuth2 { client_id_env, .. } => Some(client_id_env.as_str()),
        _ => None,
    };
    client_id.into_iter().chain([credential.env.as_str()])
}

/// Puts `secret` into the request, in place of anything of the same name that arguments set.
pub(super) fn attach(
    scheme: &Scheme,
    secret: &str,
    request: &mut http::Request<Bytes>,
) -> Result<(), Error> {
    let unsendable = || Error::UnsendableKey;
    let (name, value) = match scheme {
        Scheme::Bearer | Scheme::OAuth2 { .. } => {
            // People paste the whole header as often as the token.
            (AUTHORIZATION, format!("Bearer {}", secret.trim_start_matches("Bearer ")))
        }
        Scheme::Basic => {
            (AUTHORIZATION, format!("Basic {}", BASE64_STANDARD.encode(user_and_password(secret))))
        }
        Scheme::Header { name, prefix } => (
            HeaderName::try_from(name).map_err(|_| unsendable())?,
            format!("{prefix}{}", secret.strip_prefix(prefix).unwrap_or(secret)),
        ),
        Scheme::Cookie { .. } if secret.contains(';') => return Err(unsendable()),
        Scheme::Cookie { name } => {
            let ours = format!("{name}={secret}");
            let given = request.headers().get(COOKIE).map_or(&[][..], HeaderValue::as_bytes);
            let given = String::from_utf8_lossy(given);
            let others = given.split(';').map(str::trim);
            let others =
                others.filter(|pair| !pair.is_empty() && pair.split('=').next() != Some(name));
            (COOKIE, others.chain([ours.as_str()]).collect::<Vec<_>>().join("; "))
        }
        Scheme::Query { name } => {
            *request.uri_mut() = with_query_pair(request.uri(), &escape(name), &escape(secret))?;
            return Ok(());
        }
    };
    let mut value = HeaderValue::try_from(value).map_err(|_| unsendable())?;
    value.set_sensitive(true);
    request.headers_mut().insert(name, value);
    Ok(())
}

/// Adds a secret to `scrubber`, with the parts of it that an API might echo alone.
pub(super) fn register_secret(scrubber: &mut Scrubber, scheme: &Scheme, secret: &Secret) {
    let secret = secret.expose();
    match scheme {
        Scheme::Basic => {
            let pair = user_and_password(secret);
            let (user, password) = pair.split_once(':').unwrap_or_default();
            // Some APIs take their key as the user, with no password or with `X`.
            scrubber.add(if password.len() > 1 { password } else { user });
            scrubber.add(&pair);
        }
        Scheme::Header { prefix, .. } => {
            scrubber.add(secret.strip_prefix(prefix).unwrap_or(secret))
        }
        _ => scrubber.add(secret.trim_start_matches("Bearer ")),
    }
}

fn user_and_password(secret: &str) -> String {
    if secret.contains(':') { secret.to_owned() } else { format!("{secret}:") }
}
