//! Changes to what holds for the server as a whole.

use toolmill_runtime::catalogue::{Catalogue, Credential, Destructive, Replies, Scheme};

use super::Class::{Additive, Breaking, Security, Wording};
use super::{Log, hidden, side_by_side};
use crate::words::code;

pub fn compare(old: &Catalogue, new: &Catalogue, log: &mut Log) {
    // Every field is named, so that one which is added doesn't compile until it is compared.
    let Catalogue {
        format: _,
        name,
        title,
        instructions,
        server,
        expose,
        destructive,
        toolsets,
        credentials,
        headers,
        replies: Replies { budget, structured, redact, envelope, not_secret },
    } = old;

    log.value(Security, "the base URL", server, &new.server);
    for (name, before, after) in side_by_side(credentials, &new.credentials) {
        // One that is no longer there, or only has a new name, shows in the tools that sent it.
        let message = match (before, after) {
            (Some(before), Some(after)) if before != after => {
                format!("was {}, is {}", credential(before), credential(after))
            }
            (None, Some(after)) if !credentials.values().any(|known| known == after) => {
                format!("is new: {}", credential(after))
            }
            _ => continue,
        };
        log.note(Security, format!("the credential {} {message}", code(name)));
    }
    let asks_less = new.destructive == Destructive::Allow || *destructive == Destructive::Deny;
    log.value(
        if asks_less { Security } else { Breaking },
        "`destructive`",
        destructive,
        &new.destructive,
    );
    hidden::compare_redactions(redact, &new.replies.redact, log);
    hidden::compare_exemptions(not_secret, &new.replies.not_secret, log);

    log.value(Breaking, "the name, which opens each environment variable,", name, &new.name);
    log.value(Breaking, "`expose`", expose, &new.expose);
    for (name, before, after) in side_by_side(headers, &new.headers) {
        log.value(Breaking, &format!("the header {}", code(name)), before, after);
    }
    log.value(Breaking, "the replies' envelope", envelope, &new.replies.envelope);
    let class = if *structured { Breaking } else { Additive };
    log.value(class, "`replies.structured`", structured, &new.replies.structured);
    let is_raised = budget.is_some() && *budget < new.replies.budget;
    log.value(
        if is_raised { Additive } else { Breaking },
        "the replies' budget",
        budget,
        &new.replies.budget,
    );

    for (name, before, after) in side_by_side(toolsets, &new.toolsets) {
        match (before, after) {
            (Some(_), None) => log.note(Breaking, format!("the toolset {} is removed", code(name))),
            (None, _) => log.note(Additive, format!("the toolset {} is new", code(name))),
            _ => log.wording(&format!("description of the toolset {}", code(name)), before, after),
        }
    }
    log.value(Wording, "the title", title, &new.title);
    log.wording("instructions", instructions, &new.instructions);
}

/// Which secret goes where.
pub fn credential(Credential { scheme, env }: &Credential) -> String {
    let place = match scheme {
        Scheme::Bearer => "as a bearer token".to_owned(),
        Scheme::Basic => "by basic authentication".to_owned(),
        Scheme::Header { name, prefix } if prefix.is_empty() => {
            format!("in the header {}", code(name))
        }
        Scheme::Header { name, prefix } => {
            format!("in the header {} after {}", code(name), code(prefix))
        }
        Scheme::Query { name } => format!("in the query parameter {}", code(name)),
        Scheme::Cookie { name } => format!("in the cookie {}", code(name)),
        Scheme::OAuth2 { token_url, client_id_env, scopes, audience } => format!(
            "with {} to {} for the scopes {}{}",
            code(client_id_env),
            code(token_url),
            code(scopes.join(" ")),
            audience.as_ref().map_or_else(String::new, |name| format!(" of {}", code(name)))
        ),
    };
    format!("{} {place}", code(env))
}
