//! The environment variables that a server reads, and the check for misspelt ones.

use std::collections::{BTreeMap, BTreeSet};
use std::env;

use sha2::{Digest, Sha256};

use super::{Failure, flags};
use crate::catalogue::{Catalogue, Credential, Scheme};
use crate::upstream::{Secret, SetupError, variables};

pub const SHARED_SECRET: &str = "MCP_SECRET";
const CONFIRMATION_KEY: &str = "MCP_CONFIRMATION_KEY";

/// Returns the variables that hold secrets, which have no flag, and what each holds.
pub fn secrets(catalogue: &Catalogue) -> Vec<(String, String)> {
    let mut api_secrets = BTreeMap::new();
    for Credential { scheme, env } in catalogue.credentials.values() {
        let content = match scheme {
            Scheme::Bearer => "The API's bearer token".to_owned(),
            Scheme::Basic => "user:password, for the API".to_owned(),
            Scheme::Header { name, .. } => format!("The API's key, for the header {name}"),
            Scheme::Query { name } => format!("The API's key, for the query parameter {name:?}"),
            Scheme::Cookie { name } => format!("The API's key, for the cookie {name:?}"),
            Scheme::OAuth2 { client_id_env, .. } => {
                api_secrets.insert(client_id_env.clone(), "The OAuth 2 client's id".to_owned());
                "The OAuth 2 client's secret".to_owned()
            }
        };
        api_secrets.insert(env.clone(), content);
    }
    let own = [
        (SHARED_SECRET, "What callers over HTTP must send"),
        (
            CONFIRMATION_KEY,
            "Signs confirmations and encrypts sealed secrets; by default, derived from the above",
        ),
    ];
    api_secrets
        .into_iter()
        .chain(own.map(|(suffix, content)| (catalogue.variable(suffix), content.into())))
        .collect()
}

/// Refuses an unknown `<NAME>_MCP_*` variable: a misspelt `READ_ONLY` would leave writes on.
pub fn check(catalogue: &Catalogue) -> Result<(), Failure> {
    let prefix = catalogue.variable("MCP_");
    let names = env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
    let ours: BTreeSet<_> = names
        .filter(|name| name.strip_prefix(&prefix).is_some_and(|rest| !is_service_link(rest)))
        .collect();
    if ours.is_empty() {
        return Ok(());
    }
    let secrets = secrets(catalogue).into_iter();
    let mut known: BTreeSet<_> =
        secrets.flat_map(|(name, _)| [format!("{name}_FILE"), name]).collect();
    known.extend(flags::ids().iter().map(|id| flags::variable(catalogue, id)));
    let complaints: Vec<_> = ours
        .difference(&known)
        .map(|name| {
            let distance = |known: &&String| strsim::damerau_levenshtein(name, known);
            match known.iter().min_by_key(distance).filter(|nearest| distance(nearest) <= 3) {
                Some(nearest) => format!("{name} is no setting; did you mean {nearest}?"),
                None => format!("{name} is no setting; --help lists them"),
            }
        })
        .collect();
    if complaints.is_empty() { Ok(()) } else { Err(Failure::Usage(complaints.join("\n"))) }
}

/// Whether this is a variable that Kubernetes sets in every pod for a Service that is called `<name>-mcp`.
fn is_service_link(suffix: &str) -> bool {
    (suffix.starts_with("PORT") || suffix.starts_with("SERVICE_"))
        && env::var_os("KUBERNETES_SERVICE_HOST").is_some()
}

pub fn credential_variables(catalogue: &Catalogue) -> BTreeSet<&str> {
    catalogue.credentials.values().flat_map(variables).collect()
}

pub fn shared_secret(catalogue: &Catalogue) -> Result<Option<Secret>, SetupError> {
    Secret::from_env(&catalogue.variable(SHARED_SECRET))
}

/// Returns the key that was set, or else one made from the secrets that replicas already share.
pub fn confirmation_key(catalogue: &Catalogue) -> Result<Option<Vec<u8>>, SetupError> {
    let mut secrets = Vec::from_iter(Secret::from_env(&catalogue.variable(CONFIRMATION_KEY))?);
    if secrets.is_empty() {
        secrets.extend(shared_secret(catalogue)?);
        for variable in credential_variables(catalogue) {
            secrets.extend(Secret::from_env(variable)?);
        }
    }
    let hash = secrets.iter().fold(Sha256::new_with_prefix("confirmation key"), |hash, secret| {
        hash.chain_update([0]).chain_update(secret.expose())
    });
    Ok((!secrets.is_empty()).then(|| hash.finalize().to_vec()))
}
