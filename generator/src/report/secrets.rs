//! Fields of a reply whose names say that they hold a secret.

use toolmill_runtime::catalogue::{Definition, Replies};

use crate::load::Node;
use crate::lower::operations::segments;
use crate::words::code;
use crate::{naming, replies};

/// How the name of a secret ends.
const ENDINGS: &str = "password passwd passphrase secret secret_key private_key api_key apikey \
    access_key_secret secret_access_key signing_key encryption_key auth_key access_token \
    refresh_token auth_token api_token bearer_token id_token session_token secret_token \
    secret_value connection_string";

/// A path to redact for each secret in the tool's replies that the config leaves in sight.
pub fn unredacted(reply: Node, tool: &Definition, settings: &Replies) -> Vec<String> {
    let resource = segments(&tool.request.path).rfind(|it| !it.contains('{')).unwrap_or_default();
    let to_redact = |path: Vec<&str>| {
        let (name, parents) = path.split_last().filter(|_| !settings.redacts(tool, &path))?;
        let telling = match name {
            _ if names_a_secret(name) => 1,
            _ if is_content_of_a_secret(name, parents.last().unwrap_or(&resource)) => 2,
            _ => return None,
        };
        let deep = || format!("**.{}", path[path.len() - telling..].join("."));
        Some(code(if path.len() > 2 { deep() } else { path.join(".") }))
    };
    replies::text_fields(reply).into_iter().filter_map(to_redact).collect()
}

fn names_a_secret(name: &str) -> bool {
    let name = naming::snake(name);
    let ends_with = |ending: &str| {
        name.strip_suffix(ending).is_some_and(|it| it.is_empty() || it.ends_with('_'))
    };
    let is_harmless =
        ["has_", "is_", "masked_", "redacted_", "hashed_"].iter().any(|it| name.starts_with(it));
    !is_harmless && (name == "token" || ENDINGS.split(' ').any(ends_with))
}

fn is_content_of_a_secret(name: &str, owner: &str) -> bool {
    let is_secret = |word: &String| ["secret", "secrets", "env"].contains(&word.as_str());
    ["value", "content"].contains(&name) && naming::words(owner).iter().any(is_secret)
}
