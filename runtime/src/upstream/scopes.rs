//! Limits a server's OAuth tokens to the scopes of the tools that are on.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::catalogue::{Api, Catalogue, Scheme, Tool};

/// The part of a definition that matters here. Parsing the rest would slow the start.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ScopedTool {
    request: ScopedRequest,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ScopedRequest {
    scopes: BTreeMap<String, Vec<String>>,
}

/// Removes from each OAuth client the scopes that only tools which are off need. A scope that no
/// tool names came from the config, and stays.
pub(crate) fn drop_unused_scopes(
    catalogue: &mut Catalogue,
    api: &Api,
    is_on: impl Fn(&Tool) -> bool,
) {
    for (name, credential) in &mut catalogue.credentials {
        let Scheme::OAuth2 { scopes, .. } = &mut credential.scheme else { continue };
        if scopes.is_empty() || api.tools().all(&is_on) {
            continue;
        }
        let mut is_needed = BTreeMap::<String, bool>::new();
        for tool in api.tools() {
            let mut scoped: ScopedTool = serde_json::from_str(tool.definition).unwrap_or_default();
            for scope in scoped.request.scopes.remove(name).unwrap_or_default() {
                *is_needed.entry(scope).or_default() |= is_on(tool);
            }
        }
        scopes.retain(|scope| is_needed.get(scope) != Some(&false));
    }
}
