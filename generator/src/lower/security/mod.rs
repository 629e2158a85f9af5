//! Credentials: the spec's security schemes, as the config changes or replaces them.

mod schemes;

use std::collections::{BTreeMap, BTreeSet};

use openapiv3::SecurityScheme;
use toolmill_runtime::catalogue::{Catalogue, Credential, Scheme};

use super::operations::Operation;
use super::select::Selected;
use super::skeleton;
use crate::config::ConfigFile;
use crate::load::{Node, Spec};
use crate::model::{Location, Slot, Tool};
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

impl<'a> Security<'a> {
    pub fn new(
        spec: &Spec,
        config: &'a ConfigFile,
        catalogue: &Catalogue,
        selected: &[Selected],
        refusals: &mut Vec<Refusal>,
    ) -> Self {
        let mut schemes = BTreeMap::new();
        for (name, node) in declared_schemes(spec) {
            let declared = node.clone().follow().and_then(|node| skeleton::security_scheme(&node));
            if let Ok(SecurityScheme::OAuth2 { flows, .. }) = &declared
                && let Some(flow) = &flows.client_credentials
            {
                let (token_url, scopes) = (flow.token_url.clone(), scopes(name, selected));
                let client = Scheme::OAuth2 {
                    token_url,
                    client_id_env: catalogue.variable("CLIENT_ID"),
                    scopes,
                };
                schemes.insert(format!("{name}{CLIENT}"), Ok(client));
            }
            schemes.insert(name.to_owned(), declared.and_then(|it| schemes::declared(it, &node)));
        }
        let is_unused = spec.root().get("security").is_none()
            && selected.iter().all(|it| it.operation.node.get("security").is_none());
        let usable =
            schemes.iter().filter(|(_, scheme)| scheme.is_ok()).map(|(name, _)| vec![name.clone()]);
        let mut universal = is_unused.then(|| usable.collect());

        let own: Vec<String> =
            config.credentials.keys().filter(|it| !schemes.contains_key(*it)).cloned().collect();
        for (name, settings) in &config.credentials {
            let declared = schemes.get(name).and_then(|scheme| scheme.as_ref().ok());
            match schemes::configured(settings, declared, catalogue) {
                Ok(scheme) => drop(schemes.insert(name.clone(), Ok(scheme))),
                Err(why) => refusals.push(
                    config.refuse(["credentials", name], format!("the credential `{name}` {why}")),
                ),
            }
        }
        for name in
            config.security.iter().flatten().flatten().filter(|it| !schemes.contains_key(*it))
        {
            refusals.push(config.refuse(["security"], format!("no credential is called `{name}`")));
        }
        universal = config.security.clone().or((!own.is_empty()).then(|| vec![own])).or(universal);
        Self { config, catalogue: catalogue.clone(), schemes, universal }
    }

    /// What `operation` may be sent with. An alternative that we can't serve is left out, as long
    /// as another remains.
    pub fn of(&self, operation: &Operation) -> Result<Requirement, Refusal> {
        if let Some(universal) = &self.universal {
            let is_known = |names: &&Vec<String>| {
                names.iter().all(|it| matches!(self.schemes.get(it), Some(Ok(_))))
            };
            let mut alternatives: Requirement =
                universal.iter().filter(is_known).cloned().collect();
            if self.config.security.is_none() {
                alternatives.sort_by_key(|names| self.rank(names));
            }
            return Ok(alternatives);
        }
        let (mut alternatives, mut fault, mut is_optional) = (Requirement::new(), None, false);
        for listed in requirements(operation) {
            let names: Vec<String> =
                listed.entries().into_iter().map(|(name, _)| name.to_owned()).collect();
            let unusable =
                names.iter().find_map(|name| match self.schemes.get(name) {
                    Some(scheme) => scheme.clone().err(),
                    None => Some(listed.refuse(
                        Code::UnresolvedRef,
                        format!("no security scheme is called `{name}`"),
                    )),
                });
            if unusable.is_some() {
                fault = unusable;
            } else if names.is_empty() {
                is_optional = true;
            } else {
                let as_client = |name: &String| {
                    Some(format!("{name}{CLIENT}")).filter(|it| self.schemes.contains_key(it))
                };
                alternatives.push(
                    names.iter().map(|name| as_client(name).unwrap_or(name.clone())).collect(),
                );
                alternatives.push(names);
            }
        }
        for names in &mut alternatives {
            // Two schemes that say the same, as Google's do, are one header.
            names.dedup_by_key(|name| self.usable(name).cloned());
        }
        alternatives.sort_by_cached_key(|names| (self.rank(names), names.clone()));
        alternatives.dedup();
        match fault.filter(|_| alternatives.is_empty() && !is_optional) {
            Some(fault) => {
                Err(fault
                    .help("say how it is sent under `[credentials]`, or leave the operation out"))
            }
            None => Ok(alternatives),
        }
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
        let name = format!("{}_{}", naming::snake(&slot.name), slot.location.word());
        self.schemes.entry(name.clone()).or_insert(Ok(scheme));
        Some(name)
    }

    /// The credentials that `tools` name. The API's usual one is `<NAME>_API_KEY`.
    pub fn used_by(&self, tools: &[Tool]) -> BTreeMap<String, Credential> {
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
        let credential = |name: &String| {
            let scheme = self.usable(name)?;
            let suffix = match scheme {
                Scheme::OAuth2 { .. } => "CLIENT_SECRET".to_owned(),
                _ if usual == Some(scheme) => "API_KEY".to_owned(),
                _ => match naming::snake(name).to_uppercase() {
                    taken if taken == "API_KEY" || taken.starts_with("MCP_") => {
                        format!("OTHER_{taken}")
                    }
                    free => free,
                },
            };
            let env = named_env(name).unwrap_or_else(|| self.catalogue.variable(&suffix));
            Some((name.clone(), Credential { scheme: scheme.clone(), env }))
        };
        used.into_iter().filter_map(credential).collect()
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

fn requirements<'s>(operation: &Operation<'s>) -> Vec<Node<'s>> {
    operation.inherited("security").map(|listed| listed.items()).unwrap_or_default()
}

/// The scopes of the scheme `name` that the selected operations ask for.
fn scopes(name: &str, selected: &[Selected]) -> Vec<String> {
    let listed = selected.iter().flat_map(|selected| requirements(selected.operation));
    let scopes: BTreeSet<&str> =
        listed.flat_map(|it| crate::schema::strings(&it.value[name])).collect();
    scopes.into_iter().map(str::to_owned).collect()
}
