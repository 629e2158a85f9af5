//! Finds the fields of request bodies that are base64 only by their name or their description.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use toolmill_runtime::path::Path;
use toolmill_runtime::request::Location;

use crate::config::ConfigFile;
use crate::load::Spec;
use crate::lower;
use crate::model::ToolModel;
use crate::project::with_deep_stack;
use crate::schema::{NamedSchema, Schema, Type};

/// Anywhere in a name or a description, these words mean another alphabet or another form.
const OTHER_FORMS: &[&str] = &[
    "base64url",
    "either",
    "jwt",
    "pem",
    "uri",
    "uris",
    "url",
    "urls",
    "urlsafe",
    "web",
    "websafe",
];
/// In the sentence that says "base64", these words make it a choice, or one part of the value.
const HEDGES: &[&str] = &[
    "also",
    "can",
    "cannot",
    "could",
    "followed",
    "if",
    "may",
    "no",
    "not",
    "optionally",
    "otherwise",
    "plain",
    "prefix",
    "prefixed",
    "unless",
    "when",
    "whether",
    "without",
];
/// How many words from "base64" an "or" offers an alternative to it.
const ALTERNATIVE_WITHIN: usize = 3;
/// The most keys in a path. Deeper fields are mostly those of related resources.
const DEEPEST: usize = 3;

/// For each operation's key, the keys of such fields under its `arguments`.
pub fn detect(spec: &Spec, config: &ConfigFile) -> BTreeMap<String, BTreeSet<String>> {
    let spellings = ["ase64", "ase 64", "ase-64", "ASE64"];
    if !spec.texts().any(|(_, text)| spellings.iter().any(|spelling| text.contains(spelling))) {
        return BTreeMap::new();
    }
    // `codegen` reports the refusals, once the config is written.
    let model = with_deep_stack(|| lower::lower(spec, config, &mut Vec::new()));
    let found = model.tools.iter().map(|tool| (tool.id.key.clone(), fields(tool, &model.schemas)));
    found.filter(|(_, fields)| !fields.is_empty()).collect()
}

fn fields(tool: &ToolModel, named: &[NamedSchema]) -> BTreeSet<String> {
    // A field such as `encoding` lets the caller choose how those beside it are read.
    let chooses = |name: &str| name.to_lowercase().ends_with("encoding");
    let mut pending = VecDeque::new();
    if !tool
        .arguments
        .iter()
        .any(|argument| argument.slot.location == Location::Field && chooses(&argument.slot.name))
    {
        for argument in &tool.arguments {
            if matches!(argument.slot.location, Location::Field | Location::Body) {
                pending.push_back((vec![argument.key.as_str()], &argument.schema, None));
            }
        }
    }
    let mut entered = HashSet::new();
    let mut found = BTreeSet::new();
    while let Some((keys, schema, outer_description)) = pending.pop_front() {
        let target = schema.resolve(named);
        let description = [schema, target].into_iter().find_map(description).or(outer_description);
        if is_free_text(target) {
            if says_base64(keys[keys.len() - 1], description.unwrap_or_default()) {
                found.insert(Path::from_keys(keys).as_str().to_owned());
            }
        } else if entered.insert(std::ptr::from_ref(target)) {
            // A union's description is about all its branches, so only a list's holds for a part.
            let items = target.items.as_deref().or(target.beside_null());
            pending.extend(items.map(|items| (keys.clone(), items, description)));
            let branches =
                target.branches().iter().filter(|branch| !is_free_text(branch.resolve(named)));
            pending.extend(branches.map(|branch| (keys.clone(), branch, None)));
            if keys.len() < DEEPEST && !target.fields().any(|(name, _)| chooses(name)) {
                for (name, field) in target.fields() {
                    pending.push_back(([&keys[..], &[name]].concat(), field, None));
                }
            }
        }
    }
    found
}

fn description(schema: &Schema) -> Option<&str> {
    schema.annotations.description.as_deref()
}

fn is_free_text(schema: &Schema) -> bool {
    schema.types.without(Type::Null).is(Type::String)
        && schema.constants.is_none()
        && schema.format.is_none()
        && schema.content_encoding.is_none()
}

fn says_base64(name: &str, description: &str) -> bool {
    let name = crate::naming::words(name).join(" ");
    let sentences = Vec::from_iter(
        description.split(". ").flat_map(str::lines).chain([name.as_str()]).map(words),
    );
    let has_any = |sentence: &[String], list: &[&str]| {
        sentence.iter().any(|word| list.contains(&word.as_str()))
    };
    let is_plain = |sentence: &[String], at: usize| {
        let mut near = sentence
            .iter()
            .enumerate()
            .filter(|(index, _)| index.abs_diff(at) <= ALTERNATIVE_WITHIN);
        !has_any(sentence, HEDGES) && !near.any(|(_, word)| word == "or")
    };
    let mentions = sentences.iter().filter_map(|sentence| {
        let at = sentence.iter().position(|word| word == "base64")?;
        Some(is_plain(sentence, at))
    });
    let mentions = Vec::from_iter(mentions);
    !mentions.is_empty()
        && !mentions.contains(&false)
        && !description.contains(";base64")
        && !sentences.iter().any(|sentence| has_any(sentence, OTHER_FORMS))
}

fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace("base-64", "base64").replace("base 64", "base64");
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
