//! Names the environment variable of each credential.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use toolmill_runtime::catalogue::{Credential, Scheme};

use super::{CLIENT, Security};
use crate::model::ToolModel;
use crate::naming;

impl Security<'_> {
    /// Returns the credentials that `tools` name.
    ///
    /// The one that most prefer reads `<NAME>_API_KEY`. OAuth clients share `<NAME>_CLIENT_SECRET`
    /// only if they share a token endpoint, so that no issuer is sent another's secret.
    pub fn used_by(&self, tools: &[ToolModel]) -> BTreeMap<String, Credential> {
        let requirements = tools.iter().flat_map(|tool| &tool.definition.request.credentials);
        let used: BTreeSet<&str> = requirements.flatten().map(String::as_str).collect();
        let preferred = self.most_preferred(tools);
        let has_several_issuers = self.token_urls(&used).len() > 1;

        let suffixes =
            naming::distinct(used.iter().copied(), |name| self.suffix(name), str::to_owned);
        let credential = |(&name, suffix): (&&str, String)| {
            let mut scheme = self.usable(name)?.clone();
            let settings = self.config.credentials.get(name).cloned().unwrap_or_default();
            let suffix = match &mut scheme {
                Scheme::OAuth2 { client_id_env, .. }
                    if has_several_issuers && settings.env.is_none() =>
                {
                    let own = self.catalogue.variable(&suffix.replacen("SECRET", "ID", 1));
                    *client_id_env = settings.client_id_env.unwrap_or(own);
                    &suffix
                }
                Scheme::OAuth2 { .. } => "CLIENT_SECRET",
                scheme if preferred == Some(scheme) => "API_KEY",
                _ => &suffix,
            };
            let env = settings.env.unwrap_or_else(|| self.catalogue.variable(suffix));
            Some((name.to_owned(), Credential { scheme, env }))
        };
        used.iter().zip(suffixes).filter_map(credential).collect()
    }

    /// Returns the scheme that most tools prefer, of those whose variable the config doesn't name.
    fn most_preferred(&self, tools: &[ToolModel]) -> Option<&Scheme> {
        let first_choices =
            tools.iter().filter_map(|tool| tool.definition.request.credentials.first());
        let mut uses: BTreeMap<&String, usize> = BTreeMap::new();
        for name in first_choices.flatten().filter(|name| !self.has_configured_variable(name)) {
            *uses.entry(name).or_default() += 1;
        }
        let best = uses
            .into_iter()
            .min_by_key(|&(name, uses)| (Reverse(uses), self.rank(slice::from_ref(name))));
        self.usable(best?.0)
    }

    /// Returns the token endpoints of the OAuth clients whose variable the config doesn't name.
    fn token_urls(&self, names: &BTreeSet<&str>) -> BTreeSet<&String> {
        let names = names.iter().filter(|name| !self.has_configured_variable(name));
        let token_url = |name: &&str| match self.usable(name)? {
            Scheme::OAuth2 { token_url, .. } => Some(token_url),
            _ => None,
        };
        names.filter_map(token_url).collect()
    }

    fn has_configured_variable(&self, name: &str) -> bool {
        self.config.credentials.get(name).is_some_and(|settings| settings.env.is_some())
    }

    /// Returns how the variable of a credential ends if it needs one of its own. The scheme's name
    /// alone would give `ACME_TOKEN` or `ACME_USER`, which may be set for another program.
    fn suffix(&self, name: &str) -> String {
        let (kind, scheme) = match self.usable(name) {
            Some(Scheme::OAuth2 { .. }) => {
                ("CLIENT_SECRET", name.strip_suffix(CLIENT).unwrap_or(name))
            }
            _ => ("API_KEY", name),
        };
        let suffix = format!("{kind}_{}", naming::snake(scheme).to_uppercase());
        // That ending names the file which holds another variable's value.
        if suffix.ends_with("_FILE") { suffix + "_SCHEME" } else { suffix }
    }
}
