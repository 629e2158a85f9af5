//! Credentials: the spec's security schemes, as the config changes or replaces them.

mod schemes;

use std::collections::{BTreeMap, BTreeSet};

use openapiv3::SecurityScheme;
use toolmill_runtime::catalogue::{Catalogue, Credential, Scheme, Slot};
use toolmill_runtime::request::Location;

use super::operations::Operation;
use super::select::Selected;
use super::skeleton;
use crate::config::ConfigFile;
use crate::load::{Node, Spec};
use crate::model::ToolModel;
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

/// The spec's schemes. One with a client-credentials flow is two: a token, or a client to buy one.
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
                scopes: scopes(name, selected),
            };
            schemes.insert(format!("{name}{CLIENT}"), Ok(client));
        }
        schemes.insert(name.to_owned(), declared.and_then(|it| schemes::declared(it, &node)));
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
        let is_unused = operations.iter().all(|it| it.inherited("security").is_none());
        let any_declared = is_unused.then(|| schemes.keys().map(|it| vec![it.clone()]).collect());

        let is_named = |name| operations.iter().flat_map(named_schemes).any(|(it, _)| it == name);
        let mut own = Vec::new();
        for (name, settings) in &config.credentials {
            own.extend((!schemes.contains_key(name) && !is_named(name)).then(|| name.clone()));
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
        Self { config, catalogue: catalogue.clone(), schemes, universal }
    }

    /// What `operation` may be sent with. An alternative that we can't serve is left out, as long
    /// as another remains.
    pub fn of(&self, operation: &Operation) -> Result<Requirement, Refusal> {
        let mut alternatives = self.universal.clone().unwrap_or_else(|| self.listed(operation));
        alternatives.retain(|names| names.iter().all(|name| self.usable(name).is_some()));
        if alternatives.is_empty() && self.universal.is_none() {
            named_schemes(operation).try_for_each(|(name, node)| self.check(name, &node))?;
        }
        alternatives.retain(|names| !names.is_empty());
        for names in &mut alternatives {
            // Two schemes that say the same, as Google's do, are one header.
            names.dedup_by_key(|name| self.usable(name).cloned());
        }
        if self.config.security.is_none() {
            alternatives.sort_by_cached_key(|names| (self.rank(names), names.clone()));
        }
        alternatives.dedup();
        Ok(alternatives)
    }

    /// Refuses the scheme that a requirement names at `node`, unless it can be sent.
    fn check(&self, name: &str, node: &Node) -> Result<(), Refusal> {
        let fault = match self.schemes.get(name) {
            Some(Ok(_)) => return Ok(()),
            Some(Err(fault)) => fault.clone(),
            None => {
                node.refuse(Code::UnresolvedRef, format!("no security scheme is called `{name}`"))
            }
        };
        Err(fault.help("say how it is sent under `[credentials]`, or leave the operation out"))
    }

    /// The spec's alternatives, each also with clients in place of its OAuth tokens.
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

    /// Whether one of the credentials of `requirement` goes into `slot`.
    pub fn fills(&self, requirement: &Requirement, slot: &Slot) -> bool {
        requirement.iter().flatten().any(|name| match (self.usable(name), slot.location) {
            (Some(Scheme::Header { name, .. }), _) => slot.is_header(name),
            (Some(Scheme::Query { name }), Location::Query)
            | (Some(Scheme::Cookie { name }), Location::Cookie) => *name == slot.name,
            _ => false,
        })
    }

    /// A credential for a parameter that carries one although no scheme says so.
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

    /// The credentials that `tools` name. The API's usual one is `<NAME>_API_KEY`.
    pub fn used_by(&self, tools: &[ToolModel]) -> BTreeMap<String, Credential> {
        let requirements = || tools.iter().map(|tool| &tool.definition.request.credentials);
        let mut preferred: BTreeMap<&String, usize> = BTreeMap::new();
        for name in requirements().filter_map(|alternatives| alternatives.first()).flatten() {
            *preferred.entry(name).or_default() += 1;
        }
        let named_env =
            |name: &String| self.config.credentials.get(name).and_then(|it| it.env.clone());
        let candidates = preferred.iter().filter(|(name, _)| named_env(name).is_none());
        let usual = candidates
            .min_by_key(|(name, uses)| (usize::MAX - **uses, self.rank(&[(**name).clone()])));
        let usual = usual.and_then(|(name, _)| self.usable(name));

        let used: BTreeSet<&String> = requirements().flatten().flatten().collect();
        let names = used.iter().map(|name| name.as_str());
        let own_suffixes = naming::distinct(names, own_suffix, str::to_owned);
        let credential = |(name, own_suffix): (&String, String)| {
            let scheme = self.usable(name)?;
            let suffix = match scheme {
                Scheme::OAuth2 { .. } => "CLIENT_SECRET".to_owned(),
                _ if usual == Some(scheme) => "API_KEY".to_owned(),
                _ => own_suffix,
            };
            let env = named_env(name).unwrap_or_else(|| self.catalogue.variable(&suffix));
            Some((name.clone(), Credential { scheme: scheme.clone(), env }))
        };
        used.into_iter().zip(own_suffixes).filter_map(credential).collect()
    }

    fn usable(&self, name: &str) -> Option<&Scheme> {
        self.schemes.get(name)?.as_ref().ok()
    }

    /// Lower is better: fewer secrets, and those where they are least likely to be logged.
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

/// How the variable of a scheme other than the usual one ends. The scheme's name alone would give
/// `ACME_TOKEN` or `ACME_USER`, which may be set for another program.
fn own_suffix(scheme: &str) -> String {
    let suffix = format!("API_KEY_{}", naming::snake(scheme).to_uppercase());
    // That ending names the file which holds another variable's value.
    if suffix.ends_with("_FILE") { suffix + "_SCHEME" } else { suffix }
}

fn requirements<'s>(operation: &Operation<'s>) -> Vec<Node<'s>> {
    operation.inherited("security").map(|listed| listed.items()).unwrap_or_default()
}

fn named_schemes<'s>(operation: &Operation<'s>) -> impl Iterator<Item = (&'s str, Node<'s>)> {
    requirements(operation).into_iter().flat_map(|listed| listed.entries())
}

/// The scopes of the scheme `name` that the selected operations ask for.
fn scopes(name: &str, selected: &[Selected]) -> Vec<String> {
    let listed = selected.iter().flat_map(|selected| requirements(selected.operation));
    let scopes: BTreeSet<&str> =
        listed.flat_map(|it| crate::schema::strings(&it.value[name])).collect();
    scopes.into_iter().map(str::to_owned).collect()
}
