//! Credentials: the spec's security schemes, as the config changes or replaces them.

mod schemes;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

use openapiv3::SecurityScheme;
use toolmill_runtime::catalogue::{Catalogue, Scheme, Slot};
use toolmill_runtime::request::Location;

use super::operations::Operation;
use super::select::Selected;
use super::skeleton;
use crate::config::ConfigFile;
use crate::load::{Node, Spec};
use crate::naming;
use crate::refusal::{Code, Refusal};

/// Alternatives, each of credentials that are sent together.
pub type Requirement = Vec<Vec<String>>;

/// Follows the name of an OAuth scheme, for the credential that fetches its tokens.
const CLIENT: &str = "_client";

pub struct Security<'a> {
    config: &'a ConfigFile,
    catalogue: Catalogue,
    schemes: BTreeMap<String, Result<Scheme, Refusal>>,
    /// The names of the schemes of mutual TLS.
    certificates: BTreeSet<String>,
    /// For every operation, in place of what the spec says of each.
    universal: Option<Requirement>,
}

pub fn declared_schemes<'s>(spec: &'s Spec) -> Vec<(&'s str, Node<'s>)> {
    let root = spec.root();
    let schemes = root
        .find(&["components", "securitySchemes"])
        .or_else(|| root.find(&["securityDefinitions"]));
    schemes.map(|schemes| schemes.entries()).unwrap_or_default()
}

/// Returns the spec's schemes. One with a client-credentials flow is two: a token, and a client
/// that fetches tokens.
fn read_schemes(
    spec: &Spec,
    catalogue: &Catalogue,
    selected: &[Selected],
) -> BTreeMap<String, Result<Scheme, Refusal>> {
    let mut schemes = BTreeMap::new();
    for (name, node) in declared_schemes(spec) {
        let declared = node.clone().follow().and_then(|node| skeleton::security_scheme(&node));
        if let Ok(SecurityScheme::OAuth2 { flows, .. }) = &declared
            && let Some(flow) = &flows.client_credentials
        {
            let client = Scheme::OAuth2 {
                token_url: flow.token_url.clone(),
                client_id_env: catalogue.variable("CLIENT_ID"),
                scopes: scopes(name, selected.iter().map(|selected| selected.operation)),
                audience: None,
            };
            schemes.insert(format!("{name}{CLIENT}"), Ok(client));
        }
        schemes
            .insert(name.to_owned(), declared.and_then(|scheme| schemes::declared(scheme, &node)));
    }
    schemes
}

impl<'a> Security<'a> {
    pub fn new(
        spec: &Spec,
        config: &'a ConfigFile,
        catalogue: &Catalogue,
        operations: &[Operation],
        selected: &[Selected],
        refusals: &mut Vec<Refusal>,
    ) -> Self {
        let mut schemes = read_schemes(spec, catalogue, selected);
        let is_unused =
            operations.iter().all(|operation| operation.inherited("security").is_none());
        let any_declared =
            is_unused.then(|| schemes.keys().map(|name| vec![name.clone()]).collect());

        let is_named =
            |name| operations.iter().flat_map(named_schemes).any(|(named, _)| named == name);
        let mut own = Vec::new();
        for (name, settings) in &config.credentials {
            if !schemes.contains_key(name) && !is_named(name) {
                own.push(name.clone());
            }
            let declared = schemes.get(name).and_then(|scheme| scheme.as_ref().ok());
            match schemes::configured(settings, declared, catalogue) {
                Ok(scheme) => drop(schemes.insert(name.clone(), Ok(scheme))),
                Err(why) => {
                    let why = format!("the credential `{name}` {why}");
                    refusals.push(config.refuse(["credentials", name], why));
                }
            }
        }
        for name in config.security.iter().flatten().flatten() {
            if !matches!(schemes.get(name), Some(Ok(_))) {
                let why = format!("no credential that can be sent is called `{name}`");
                refusals.push(config.refuse(["security"], why));
            }
        }
        let all_own = (!own.is_empty()).then(|| vec![own]);
        let universal = config.security.clone().or(all_own).or(any_declared);
        let certificates = declared_schemes(spec).into_iter();
        let certificates = certificates.filter(|(_, scheme)| is_client_certificate(scheme));
        let certificates = certificates.map(|(name, _)| name.to_owned()).collect();
        Self { config, catalogue: catalogue.clone(), schemes, certificates, universal }
    }

    /// Returns what `operation` may be sent with. An alternative that we can't serve is left out,
    /// as long as another remains.
    pub fn of(&self, operation: &Operation) -> Result<Requirement, Refusal> {
        let is_usable = |names: &Vec<String>| names.iter().all(|name| self.usable(name).is_some());
        let mut alternatives = self.universal.clone().unwrap_or_else(|| self.listed(operation));
        if !alternatives.iter().any(is_usable) {
            // The connection presents a client certificate, so a request needs only the rest.
            for names in &mut alternatives {
                names.retain(|name| {
                    self.usable(name).is_some() || !self.certificates.contains(name)
                });
            }
        }
        alternatives.retain(is_usable);
        if alternatives.is_empty() && self.universal.is_none() {
            named_schemes(operation).try_for_each(|(name, node)| self.check(name, &node))?;
        }
        alternatives.retain(|names| !names.is_empty());
        for names in &mut alternatives {
            // Two schemes that say the same are one header.
            names.dedup_by_key(|name| self.usable(name).cloned());
        }
        if self.config.security.is_none() {
            alternatives.sort_by_cached_key(|names| (self.rank(names), names.clone()));
        }
        alternatives.dedup();
        Ok(alternatives)
    }

    /// Returns the scopes that `operation` needs of each OAuth client in `requirement`. Scopes that
    /// the config sets are asked for whichever tools are on, and so are left out.
    pub fn scopes_of(
        &self,
        operation: &Operation,
        requirement: &Requirement,
    ) -> BTreeMap<String, Vec<String>> {
        let needed = |client: &String| {
            let configured = self.config.credentials.get(client);
            let scheme = client.strip_suffix(CLIENT)?;
            let scopes = scopes(scheme, [operation].into_iter());
            let is_fixed = configured.is_some_and(|settings| settings.scopes.is_some());
            (!is_fixed && !scopes.is_empty()).then(|| (client.clone(), scopes))
        };
        requirement.iter().flatten().filter_map(needed).collect()
    }

    /// Refuses the scheme that a requirement names at `node`, unless it can be sent.
    fn check(&self, name: &str, node: &Node) -> Result<(), Refusal> {
        let fault = match self.schemes.get(name) {
            Some(Ok(_)) => return Ok(()),
            _ if self.certificates.contains(name) => return Ok(()),
            Some(Err(fault)) => fault.clone(),
            None => {
                node.refuse(Code::UnresolvedRef, format!("no security scheme is called `{name}`"))
            }
        };
        Err(fault.help("say how it is sent under `[credentials]`, or leave the operation out"))
    }

    /// Returns the spec's alternatives, each also with clients in place of its OAuth tokens.
    fn listed(&self, operation: &Operation) -> Requirement {
        let as_client = |name: &String| {
            let client = format!("{name}{CLIENT}");
            if self.schemes.contains_key(&client) { client } else { name.clone() }
        };
        let both = |listed: Node| {
            let names: Vec<String> =
                listed.entries().iter().map(|(name, _)| (*name).to_owned()).collect();
            [names.iter().map(as_client).collect(), names]
        };
        requirements(operation).into_iter().flat_map(both).collect()
    }

    /// Returns whether one of the credentials of `requirement` goes into `slot`.
    pub fn fills(&self, requirement: &Requirement, slot: &Slot) -> bool {
        requirement.iter().flatten().any(|name| match (self.usable(name), slot.location) {
            (Some(Scheme::Header { name, .. }), _) => slot.is_header(name),
            (Some(Scheme::Query { name }), Location::Query)
            | (Some(Scheme::Cookie { name }), Location::Cookie) => *name == slot.name,
            _ => false,
        })
    }

    /// Adds a credential for a parameter that carries one although no scheme says so, and returns
    /// its name.
    pub fn add_for(&mut self, slot: &Slot) -> Option<String> {
        let name = slot.name.clone();
        let scheme = match slot.location {
            Location::Header => Scheme::Header { name, prefix: String::new() },
            Location::Query => Scheme::Query { name },
            Location::Cookie => Scheme::Cookie { name },
            _ => return None,
        };
        let name = format!("{}_{}", naming::snake(&slot.name), slot.location.as_str());
        self.schemes.entry(name.clone()).or_insert(Ok(scheme));
        Some(name)
    }

    fn usable(&self, name: &str) -> Option<&Scheme> {
        self.schemes.get(name)?.as_ref().ok()
    }

    /// Ranks an alternative. Lower is better: fewer secrets, and those where they are least likely to be logged.
    fn rank(&self, names: &[String]) -> (usize, Option<u8>) {
        let rank = |scheme: &Scheme| match scheme {
            Scheme::Bearer => 0,
            Scheme::Header { name, .. } if name.eq_ignore_ascii_case("authorization") => 1,
            Scheme::Header { .. } => 2,
            Scheme::Basic => 3,
            Scheme::OAuth2 { .. } => 4,
            Scheme::Query { .. } => 5,
            Scheme::Cookie { .. } => 6,
        };
        (names.len(), names.iter().filter_map(|name| self.usable(name)).map(rank).max())
    }
}

fn requirements<'s>(operation: &Operation<'s>) -> Vec<Node<'s>> {
    operation.inherited("security").map(|listed| listed.items()).unwrap_or_default()
}

fn named_schemes<'s>(operation: &Operation<'s>) -> impl Iterator<Item = (&'s str, Node<'s>)> {
    requirements(operation).into_iter().flat_map(|listed| listed.entries())
}

/// Returns the scopes of the scheme `name` that `operations` ask for.
fn scopes<'s>(name: &str, operations: impl Iterator<Item = &'s Operation<'s>>) -> Vec<String> {
    let listed = operations.flat_map(requirements);
    let scopes = listed.filter_map(|listed| listed.value[name].as_array()).flatten();
    let scopes: BTreeSet<&str> = scopes.filter_map(|scope| scope.as_str()).collect();
    scopes.into_iter().map(str::to_owned).collect()
}

fn is_client_certificate(scheme: &Node) -> bool {
    scheme.clone().follow().is_ok_and(|scheme| scheme.text("type").as_deref() == Some("mutualTLS"))
}
