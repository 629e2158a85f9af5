//! The first toolmill.toml: the decisions that a spec makes plain, and comments on the others.

use std::collections::{BTreeMap, BTreeSet};

use toml_edit::{Array, Key, Value};

use super::{Auth, Options, base64, envelope};
use crate::config::{ConfigFile, Select};
use crate::load::Spec;
use crate::lower::operations::{self, Operation};
use crate::lower::{describe, effect, parameters, security, servers, toolsets};
use crate::sync::fetch;
use crate::{naming, prose, words};

/// Clients warn or give up past about this many tools.
const MOST_LISTED: usize = 80;
const LOOKUPS_COMMENT: &str =
    "# These POSTs seem only to look something up. Remove the entry of any that changes something.";
const BASE64_COMMENT: &str =
    "# These fields seem to be base64. Remove the entry of any that takes something else.";

pub fn starter(
    spec: &Spec,
    provisional: &ConfigFile,
    spec_file: &str,
    name: &str,
    source: Option<String>,
    options: &Options,
    notes: &mut Vec<String>,
) -> String {
    let operations = operations::all(spec, provisional, &mut Vec::new());
    let mut head = vec![
        "# Every decision about this server. After a change, run `codegen`.".to_owned(),
        format!("name = {}", Value::from(name)),
        format!("spec = {}", Value::from(spec_file)),
    ];
    if options.from.is_none() {
        head.push("vendor = \"../vendor/toolmill-runtime\"".to_owned());
    }
    if options.select == Select::Listed {
        head.push("select = \"listed\"".to_owned());
    } else if operations.len() > MOST_LISTED {
        head.push("expose = \"code\"".to_owned());
        notes.push(format!(
            "{} are too many to list, so the config says `expose = \"code\"`",
            words::count(operations.len(), "tool")
        ));
    }
    if servers::main(spec, provisional, &mut Vec::new()).is_none() {
        head.push(server_line(spec, provisional, options.url(), notes));
    }

    let mut tables = vec![source.unwrap_or_else(|| {
        commented(
            "[source]  # Where `sync` gets the spec.\n\
             urls = [\"https://api.example.com/openapi.json\"]",
        )
    })];
    if options.url().is_some_and(|url| url.contains('?')) {
        notes.push("the config records the URL with its query: see that it holds no secret".into());
    }
    let token = token_parameter(&operations);
    if let Some(Auth(kind, name)) = &options.auth {
        let name =
            name.as_ref().map(|name| format!("\nname = {}", Value::from(name))).unwrap_or_default();
        tables.push(format!("[credentials.key]\ntype = \"{kind}\"{name}"));
    } else if security::declared_schemes(spec).is_empty() && token.is_none() {
        tables.push("# [credentials.key]\n# type = \"bearer\"".to_owned());
        notes.push(
            "the spec declares no credentials: if the API needs one, uncomment `[credentials.key]`"
                .into(),
        );
    }
    if let Some(token) = token {
        // An entry that matches no tool is stale, and a list starts empty.
        let entry = format!("[arguments.{}]\ncredential = true", Key::new(&token));
        tables.push(if options.select == Select::Listed { commented(&entry) } else { entry });
        notes.push(format!(
            "most operations take `{token}`, so the config marks it as a credential"
        ));
    }
    if let Some(envelope) = envelope::detect(spec, &operations) {
        let data = envelope.data.map(|data| format!("\ndata = \"{data}\"")).unwrap_or_default();
        tables.push(format!("[replies.envelope]\nsuccess = \"{}\"{data}", envelope.success));
        notes.push(format!(
            "replies carry `{0}`, so the config makes `\"{0}\": false` an error",
            envelope.success
        ));
    }

    let lookups =
        Vec::from_iter(operations.iter().filter(|operation| effect::is_lookup_by_post(operation)));
    if !lookups.is_empty() {
        let keys = Vec::from_iter(lookups.iter().map(|operation| words::code(&operation.id.key)));
        notes.push(format!(
            "the config says `effect = \"read\"` for {} by POST, which `--read-only` then allows: check {}",
            words::count(lookups.len(), "lookup"),
            words::some_of(&keys, 3),
        ));
    }

    let encoded = base64::detect(spec, provisional);
    if !encoded.is_empty() {
        let fields = BTreeSet::from_iter(encoded.values().flatten().map(words::code));
        notes.push(format!(
            "the config says `base64 = true` for {} of {}, which then take `text:` and `file:`: check {}",
            words::count(encoded.values().map(BTreeSet::len).sum(), "field"),
            words::count(encoded.len(), "tool"),
            words::some_of(&Vec::from_iter(fields), 3),
        ));
    }
    let base64_entries = |key: &str| {
        let fields = encoded.get(key).into_iter().flatten();
        Vec::from_iter(fields.map(|field| {
            format!("[tools.{}.arguments.{}]\nbase64 = true", Key::new(key), Key::new(field))
        }))
    };

    let mut by_toolset: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for tag in operations.iter().flat_map(|operation| &operation.tags) {
        by_toolset.entry(toolsets::name_for(tag)).or_default().insert(tag);
    }
    for (toolset, tags) in &by_toolset {
        tables.push(format!(
            "[toolsets.{toolset}]\ntags = {}",
            Array::from_iter(tags.iter().copied())
        ));
        if options.select == Select::Listed {
            let is_own =
                |operation: &&Operation| toolsets::name_for(&operation.tags[0]) == *toolset;
            let mut entries = Vec::new();
            for operation in operations.iter().filter(is_own) {
                entries.push(entry(operation));
                entries.extend(base64_entries(&operation.id.key));
            }
            if !entries.is_empty() {
                tables.push(commented(&entries.join("\n")));
            }
        }
    }
    if options.select == Select::All && !lookups.is_empty() {
        let entries = Vec::from_iter(lookups.into_iter().map(entry));
        tables.push(format!("{LOOKUPS_COMMENT}\n{}", entries.join("\n\n")));
    }
    if options.select == Select::All && !encoded.is_empty() {
        let entries = Vec::from_iter(encoded.keys().flat_map(|key| base64_entries(key)));
        tables.push(format!("{BASE64_COMMENT}\n{}", entries.join("\n\n")));
    }
    format!("{}\n\n{}\n", head.join("\n"), tables.join("\n\n"))
}

/// For a spec that names no absolute server. A relative one starts from where the spec came from.
fn server_line(
    spec: &Spec,
    provisional: &ConfigFile,
    url: Option<&str>,
    notes: &mut Vec<String>,
) -> String {
    let relative = servers::urls(&spec.root(), provisional).into_iter().next();
    // A server's last slash is trimmed, so `/` has become empty.
    let resolved =
        url.zip(relative).and_then(|(url, relative)| fetch::resolve(url, &format!("{relative}/")));
    let Some(server) =
        resolved.as_deref().map(|url| url.trim_end_matches('/')).filter(|url| fetch::is_url(url))
    else {
        let note = "the spec names no absolute server: set `server` in the config, or run with \
                    `--base-url`";
        notes.push(note.into());
        return commented("server = \"https://api.example.com\"");
    };
    let line = format!("server = {}", Value::from(server));
    notes.push(format!("the spec's server is relative to its URL, so the config says `{line}`"));
    line
}

fn commented(lines: &str) -> String {
    textwrap::indent(lines, "# ")
}

/// Returns the operation's entry under `[tools]`: one line, and a second if it is a lookup by POST.
fn entry(operation: &Operation) -> String {
    let title = describe::title(operation, &Default::default()).map(|title| format!(": {title}"));
    let about = prose::tidy(&format!("{}{}", operation.id.route(), title.unwrap_or_default()))
        .replace('\n', " ");
    let effect = if effect::is_lookup_by_post(operation) { "\neffect = \"read\"" } else { "" };
    format!("[tools.{}]  # {about}{effect}", Key::new(&operation.id.key))
}

/// A parameter that most operations take and whose name says that it is a secret.
fn token_parameter(operations: &[Operation]) -> Option<String> {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "token", "apikey", "apitoken", "accesstoken", "authtoken", "xapikey", "xauthtoken",
        "xapitoken",
    ];
    let schemes = security::declared_schemes(operations.first()?.node.spec);
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    for parameter in
        operations.iter().flat_map(|operation| parameters::declared(operation, &mut Vec::new()))
    {
        let name = parameter.text("name").unwrap_or_default();
        let is_declared = schemes.iter().any(|(_, scheme)| {
            scheme.text("name").is_some_and(|own| own.eq_ignore_ascii_case(&name))
        });
        let can_be_sent = parameter.value["in"] == "header" || parameter.value["in"] == "query";
        if can_be_sent && !is_declared && NAMES.contains(&naming::letters_only(&name).as_str()) {
            *uses.entry(name.into_owned()).or_default() += 1;
        }
    }
    uses.into_iter()
        .find(|(_, uses)| *uses >= 3 && 2 * uses > operations.len())
        .map(|(name, _)| name)
}
