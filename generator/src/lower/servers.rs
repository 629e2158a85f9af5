//! The base URL of an API, and of an operation that has its own.

use toolmill_runtime::catalogue::Catalogue;

use super::operations::Operation;
use super::skeleton;
use crate::config::ConfigFile;
use crate::load::{Dialect, Node, Spec};
use crate::refusal::Refusal;

/// The config's server, or else the spec's first absolute one.
pub fn main(spec: &Spec, config: &ConfigFile, refusals: &mut Vec<Refusal>) -> Option<String> {
    let root = spec.root();
    let declares = |name: &str| {
        root.list("servers").iter().flatten().any(|server| {
            server.text("url").is_some_and(|url| url.contains(&format!("{{{name}}}")))
        })
    };
    for name in config.server_variables.keys().filter(|name| !declares(name)) {
        refusals.push(
            config
                .stale(&["server_variables", name], format!("no server has the variable `{name}`")),
        );
    }
    match &config.server {
        Some(url) if !is_absolute(url) => {
            refusals
                .push(config.refuse(["server"], format!("`{url}` is not an http or https URL")));
            None
        }
        Some(url) => Some(url.trim_end_matches('/').to_owned()),
        None => urls(&root, config).into_iter().find(|url| is_absolute(url)),
    }
}

/// An operation's server, where that isn't the API's.
pub fn own(operation: &Operation, config: &ConfigFile, catalogue: &Catalogue) -> Option<String> {
    let holders = [&operation.node, &operation.item].into_iter();
    let own = holders.map(|holder| urls(holder, config)).find(|urls| !urls.is_empty())?;
    let url =
        own.iter().find(|url| is_absolute(url)).or(own.iter().find(|url| url.starts_with('/')))?;
    let is_the_main_one = catalogue.server.as_ref() == Some(url)
        || urls(&operation.node.spec.root(), config).first() == Some(url);
    (!is_the_main_one).then(|| url.clone())
}

/// The URLs that `holder` lists, with their variables filled in.
pub fn urls(holder: &Node, config: &ConfigFile) -> Vec<String> {
    let urls = match holder.spec.dialect {
        Dialect::Swagger2 => Vec::from_iter(swagger_url(holder)),
        _ => holder
            .list("servers")
            .iter()
            .flatten()
            .filter_map(|server| filled(server, config))
            .collect(),
    };
    let tidy = |url: String| match url.trim().trim_end_matches('/') {
        url if url.starts_with("//") => format!("https:{url}"),
        url => url.to_owned(),
    };
    urls.into_iter().map(tidy).collect()
}

fn filled(server: &Node, config: &ConfigFile) -> Option<String> {
    let server = skeleton::server(server).ok()?;
    let defaults =
        server.variables.iter().flatten().map(|(name, variable)| (name, &variable.default));
    let values = config.server_variables.iter().chain(defaults);
    Some(
        values.fold(server.url.clone(), |url, (name, value)| {
            url.replace(&format!("{{{name}}}"), value)
        }),
    )
}

fn swagger_url(root: &Node) -> Option<String> {
    let host = root.text("host");
    let base = root.text("basePath");
    let base =
        format!("/{}", base.as_deref().or(host.as_ref().map(|_| ""))?.trim_start_matches('/'));
    let Some(host) = host else { return Some(base) };
    let schemes = crate::schema::strings(&root.value["schemes"]);
    let scheme =
        if schemes.contains(&"http") && !schemes.contains(&"https") { "http" } else { "https" };
    Some(format!("{scheme}://{}{base}", host.trim_end_matches('/')))
}

fn is_absolute(url: &str) -> bool {
    let uri = url.parse::<http::Uri>().ok().filter(|_| !url.contains(['{', '}']));
    uri.is_some_and(|uri| {
        matches!(uri.scheme_str(), Some("http" | "https"))
            && uri.host().is_some_and(|host| !host.is_empty())
    })
}
