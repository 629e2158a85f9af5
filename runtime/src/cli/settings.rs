//! From flags to a server, and to the gate in front of it.

use std::mem;

use clap::ArgMatches;
use clap::parser::ValueSource;
use http::uri::Authority;
use http::{HeaderName, HeaderValue};

use super::flags::{self, Flags};
use super::{Failure, audit, environment};
use crate::catalogue::Catalogue;
use crate::gate::{Access, Gate, OAuth};
use crate::mount::Mount;
use crate::upstream::{SetupError, Upstream, is_credential_header};
use crate::{Builder, Expose, Server, script};

/// Applies a setting if it was given, so that otherwise the program's own choice stands.
fn apply<T, V>(target: T, value: Option<V>, set: impl FnOnce(T, V) -> T) -> T {
    match value {
        Some(value) => set(target, value),
        None => target,
    }
}

pub fn server(mut builder: Builder, flags: &Flags) -> Result<Server, Failure> {
    let upstream = upstream(mem::take(builder.upstream_mut()), &flags.api)?;
    let key = environment::confirmation_key(builder.catalogue())?;
    let builder = apply(builder, key, Builder::confirmation_key);
    let mut builder = tools(builder, &flags.tools).upstream(upstream);
    let is_unconfined = flags.remote.http.is_some() && !script::CAN_BE_CONFINED;
    if is_unconfined && builder.exposure() == Expose::Code {
        tracing::warn!("scripts can't be confined on this system, so HTTP gets search mode");
        builder = builder.expose(Expose::Search);
    }
    if let Some(path) = &flags.audit_log {
        builder = audit::log_to(builder, path).map_err(|error| {
            Failure::Usage(format!("--audit-log can't write to {}: {error}", path.display()))
        })?;
    }
    Ok(builder.build()?)
}

/// Returns a server to describe and never to call, which needs no base URL and no credential.
pub fn offline_server(builder: Builder, flags: &Flags) -> Result<Server, Failure> {
    let offline = Upstream::default().base_url("http://offline.invalid");
    Ok(tools(builder, &flags.tools).upstream(offline).build()?)
}

pub fn mount(builder: Builder, flags: &Flags, address: &Authority) -> Result<Mount, Failure> {
    let remote = &flags.remote;
    let secret = builder.catalogue().variable(environment::SHARED_SECRET);
    let access = access(builder.catalogue(), flags)?;
    let public_host = remote.public_url.as_ref().and_then(url::Url::host_str);
    let own_hosts = Gate::LOOPBACK.into_iter().chain([address.host()]).chain(public_host);
    let gate = Gate::new(access, own_hosts.chain(items(&remote.allowed_hosts)))
        .origins(items(&remote.allowed_origins));
    let mount = server(builder, flags)?.mount(gate).map_err(|error| match error {
        SetupError::UnguardedCredential | SetupError::SeveralHosts => Failure::Usage(format!(
            "{error}\nOn any address, since a proxy makes even loopback public, do one of these:
  set {secret}, for callers to send
  pass --oauth-issuer and --public-url
  pass --no-auth, if something in front keeps others out
  serve one API with no credential, so that each caller sends their own key"
        )),
        error => error.into(),
    })?;
    Ok(apply(mount, flags.max_request_bytes.map(usize::from), Mount::max_request_bytes))
}

/// Refuses a secret in a flag, which shows in the list of processes and stays in the shell's history.
pub fn refuse_secrets_in_flags(
    flags: &Flags,
    matches: &ArgMatches,
    catalogue: &Catalogue,
) -> Result<(), Failure> {
    let has_secret_header = headers(&flags.api)?.iter().any(|(name, _)| is_credential_header(name));
    let has_password = flags.api.proxy.as_ref().is_some_and(|url| url.contains('@'));
    for (id, has_secret) in [("header", has_secret_header), ("proxy", has_password)] {
        if has_secret && matches.value_source(id) == Some(ValueSource::CommandLine) {
            let variable = flags::variable(catalogue, id);
            return Err(Failure::Usage(format!(
                "--{id} holds a credential, which others could read in the list of processes; \
                 set {variable} instead"
            )));
        }
    }
    Ok(())
}

fn tools(builder: Builder, flags: &flags::Tools) -> Builder {
    let toolsets = (!flags.toolsets.is_empty()).then(|| items(&flags.toolsets));
    let builder = apply(builder, toolsets, Builder::toolsets);
    let builder = apply(builder, flags.read_only.then_some(true), Builder::read_only);
    let builder = apply(builder, flags.destructive, Builder::destructive);
    let builder =
        builder.allow(items(&flags.allow)).confirm(items(&flags.confirm)).deny(items(&flags.deny));
    let builder = apply(builder, flags.files.as_ref(), Builder::files);
    let builder = apply(builder, flags.expose, Builder::expose);
    let builder =
        apply(builder, flags.structured_output.then_some(true), Builder::structured_output);
    apply(builder, flags.reply_budget, Builder::reply_budget)
}

fn upstream(upstream: Upstream, flags: &flags::Api) -> Result<Upstream, Failure> {
    let upstream = network(upstream, flags).credentials_from_env();
    let upstream = apply(upstream, flags.base_url.as_ref(), Upstream::base_url);
    let upstream = apply(upstream, flags.token_url.as_ref(), Upstream::token_url);
    let upstream = apply(upstream, flags.token_audience.as_ref(), Upstream::token_audience);
    let upstream = apply(upstream, flags.client_cert.as_ref(), Upstream::client_cert);
    let upstream = apply(upstream, flags.client_key.as_ref(), Upstream::client_key);
    let upstream = apply(upstream, flags.timeout, Upstream::timeout);
    let upstream = apply(upstream, flags.retries, Upstream::retries);
    let upstream =
        apply(upstream, flags.max_reply_bytes.map(usize::from), Upstream::max_reply_bytes);
    let upstream = apply(upstream, flags.max_in_flight.map(usize::from), Upstream::max_in_flight);
    let upstream = apply(upstream, flags.max_calls_per_second, Upstream::max_calls_per_second);
    Ok(headers(flags)?
        .into_iter()
        .fold(upstream, |upstream, (name, value)| upstream.header(name, value)))
}

/// Applies the settings that hold for the OAuth issuer as well as the API.
fn network(upstream: Upstream, flags: &flags::Api) -> Upstream {
    let upstream = apply(upstream, flags.proxy.as_ref(), Upstream::proxy);
    let upstream = apply(upstream, flags.ca_file.as_ref(), Upstream::ca_file);
    apply(upstream, flags.connect_timeout, Upstream::connect_timeout)
}

/// Parses `--header`. Clap's own error would repeat the value, which may be a secret.
fn headers(flags: &flags::Api) -> Result<Vec<(HeaderName, HeaderValue)>, Failure> {
    let parse = |line: &str| {
        let (name, value) = line.split_once(':')?;
        Some((name.trim().parse().ok()?, value.trim().parse().ok()?))
    };
    let headers: Option<_> = items(&flags.header).map(parse).collect();
    headers.ok_or_else(|| Failure::Usage("--header takes the form 'Name: value'".to_owned()))
}

fn access(catalogue: &Catalogue, flags: &Flags) -> Result<Access, Failure> {
    let secret = environment::shared_secret(catalogue)?;
    match (secret, oauth(flags)?, flags.remote.no_auth) {
        (None, None, false) => Ok(Access::forward_keys()),
        (Some(secret), None, false) => Ok(Access::shared_secret(secret.expose())),
        (None, Some(oauth), false) => Ok(Access::oauth(oauth)?),
        (None, None, true) => Ok(Access::open()),
        _ => Err(Failure::Usage(format!(
            "choose one of {}, --oauth-issuer and --no-auth",
            catalogue.variable(environment::SHARED_SECRET)
        ))),
    }
}

fn oauth(flags: &Flags) -> Result<Option<OAuth>, Failure> {
    let flags::Remote {
        oauth_audience, oauth_jwks_url, oauth_read_scope, oauth_write_scope, ..
    } = &flags.remote;
    let details = [oauth_audience, oauth_jwks_url, oauth_read_scope, oauth_write_scope];
    let oauth = match (&flags.remote.oauth_issuer, &flags.remote.public_url) {
        (Some(issuer), Some(public_url)) => OAuth::new(issuer, public_url.as_str()),
        (None, _) if details.iter().all(|detail| detail.is_none()) => return Ok(None),
        _ => return Err(Failure::Usage("OAuth needs --oauth-issuer and --public-url".to_owned())),
    };
    let oauth = apply(oauth, oauth_audience.as_ref(), OAuth::audience);
    let oauth = apply(oauth, oauth_jwks_url.as_ref(), OAuth::jwks_url);
    let oauth = apply(oauth, oauth_read_scope.as_ref(), OAuth::read_scope);
    let oauth = apply(oauth, oauth_write_scope.as_ref(), OAuth::write_scope);
    Ok(Some(oauth.network(network(Upstream::default(), &flags.api))))
}

/// Returns the items of a list without spaces and empty entries, as in `a, b,`.
pub fn items(list: &[String]) -> impl Iterator<Item = &str> {
    list.iter().map(|item| item.trim()).filter(|item| !item.is_empty())
}
