//! Validation errors in words that let a model put its call right.

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::paths::LocationSegment;
use serde_json::Value;

use super::effort::referent;
use super::unions;
use crate::error::ArgumentError;
use crate::text::{clip, joined, nearest};

const MAX_LIST_BYTES: usize = 4_000;
const MAX_ECHO_BYTES: usize = 80;
/// More than fit in one message.
const MAX_ERRORS: usize = 200;
const MAX_FORMS: usize = 4;

pub fn explain(errors: &[ValidationError<'_>], schema: &Value) -> Vec<ArgumentError> {
    let mut explained = Vec::new();
    for error in errors.iter().take(MAX_ERRORS) {
        let argument = match (error.instance_path().segments().next(), error.kind()) {
            (Some(LocationSegment::Property(name)), _) => Some(name.into_owned()),
            (None, Kind::Required { property }) => property.as_str().map(str::to_owned),
            _ => None,
        };
        let at_argument = |message| ArgumentError { argument: argument.clone(), message };
        explained.extend(messages(error, schema).into_iter().map(at_argument));
    }
    explained
}

fn messages(error: &ValidationError<'_>, root: &Value) -> Vec<String> {
    if let Some(branches) = unions::branches(error) {
        return union_messages(error, branches, root);
    }
    let path = path(error);
    match error.kind() {
        Kind::Required { property } => {
            let name = property.as_str().unwrap_or_default();
            let field = &holder(error, root)["properties"][name];
            let wanted =
                outline(field, root).map(|wanted| format!(": {wanted}")).unwrap_or_default();
            let is_dependent = error.schema_path().as_str().contains("/dependentRequired");
            let when = if is_dependent { " with the fields that were given" } else { "" };
            vec![format!("`{}` is required{when}{wanted}.", inside(&path, name))]
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            unknown_fields(&path, unexpected, holder(error, root))
        }
        _ => vec![format!("{} {}.", subject(&path), complaint(error))],
    }
}

fn complaint(error: &ValidationError<'_>) -> String {
    let got = echo(error.instance());
    if super::convert::would_be_rounded(error) {
        return format!("has more digits than a 64-bit number holds, so {got} would be rounded");
    }
    if let Some(wanted) = expectation([error]) {
        return format!("must be {wanted}, not {got}");
    }
    match error.kind() {
        Kind::Minimum { limit } => format!("must be at least {limit}, not {got}"),
        Kind::Maximum { limit } => format!("must be at most {limit}, not {got}"),
        Kind::ExclusiveMinimum { limit } => format!("must be more than {limit}, not {got}"),
        Kind::ExclusiveMaximum { limit } => format!("must be less than {limit}, not {got}"),
        Kind::MultipleOf { multiple_of } => {
            format!("must be a multiple of {multiple_of}, not {got}")
        }
        Kind::MinLength { limit } => wrong_size("at least", *limit, "character", error),
        Kind::MaxLength { limit } => wrong_size("at most", *limit, "character", error),
        Kind::MinItems { limit } => wrong_size("at least", *limit, "item", error),
        Kind::MaxItems { limit } => wrong_size("at most", *limit, "item", error),
        Kind::MinProperties { limit } => wrong_size("at least", *limit, "field", error),
        Kind::MaxProperties { limit } => wrong_size("at most", *limit, "field", error),
        Kind::Pattern { pattern } => format!("must match the pattern `{pattern}`, unlike {got}"),
        Kind::UniqueItems => "must not hold an item twice".to_owned(),
        Kind::FalseSchema => "is not allowed here".to_owned(),
        Kind::Not { schema } => format!("must not match {}", clip(&schema.to_string(), 400)),
        Kind::PropertyNames { error } => format!("has a key that {}", complaint(error)),
        Kind::OneOfMultipleValid { .. } => {
            "fits more than one of its forms, and must have the fields of only one".to_owned()
        }
        _ => format!("is wrong: {}", error.masked_with(got)),
    }
}

fn wrong_size(bound: &str, limit: u64, unit: &str, error: &ValidationError<'_>) -> String {
    let size = match error.instance().as_ref() {
        Value::String(text) => text.chars().count(),
        Value::Array(items) => items.len(),
        other => other.as_object().map_or(0, serde_json::Map::len),
    };
    let plural = if limit == 1 { "" } else { "s" };
    format!("must have {bound} {limit} {unit}{plural}, not {size}")
}

/// What would do instead, if every error is about the type or the set of values.
fn expectation<'a>(errors: impl IntoIterator<Item = &'a ValidationError<'a>>) -> Option<String> {
    let (mut values, mut types) = (Vec::new(), Vec::new());
    for error in errors {
        match error.kind() {
            Kind::Type { kind: TypeKind::Single(one) } => types.push(one.to_string()),
            Kind::Type { kind: TypeKind::Multiple(any) } => {
                types.extend(any.iter().map(|one| one.to_string()));
            }
            _ => values.extend(unions::allowed_values(error)?),
        }
    }
    alternatives(values, types)
}

fn alternatives(values: Vec<&Value>, mut types: Vec<String>) -> Option<String> {
    types.sort_by_key(|name| name == "null");
    let mut all = match distinct(values.into_iter().map(Value::to_string)) {
        values if values.len() > 1 => {
            vec![format!("one of {}", joined(values, ", ", MAX_LIST_BYTES))]
        }
        values => values,
    };
    all.extend(distinct(types.into_iter().map(|name| match name.as_str() {
        "null" => name,
        "array" | "integer" | "object" => format!("an {name}"),
        _ => format!("a {name}"),
    })));
    (!all.is_empty()).then(|| all.join(" or "))
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    texts.filter(|text| seen.insert(text.clone())).collect()
}

/// The values or the types that a schema allows.
fn outline(schema: &Value, root: &Value) -> Option<String> {
    let schema = referent(schema, root).unwrap_or(schema);
    let several =
        |value| Value::as_array(value).map_or(vec![value], |items| items.iter().collect());
    if let Some(values) =
        schema.get("enum").map(several).or(schema.get("const").map(|value| vec![value]))
    {
        return alternatives(values, Vec::new());
    }
    let types = several(&schema["type"]).into_iter().filter_map(Value::as_str);
    alternatives(Vec::new(), types.map(str::to_owned).collect())
}

fn unknown_fields(path: &str, names: &[String], object: &Value) -> Vec<String> {
    let known =
        || object["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
    let kind = if path.is_empty() { "argument" } else { "field" };
    let mut are_all_typos = true;
    let mut messages = Vec::new();
    for name in names.iter().take(MAX_ERRORS).map(|name| clip(name, MAX_ECHO_BYTES)) {
        let guess = nearest(&name, known(), 1).pop().map(|near| format!(" Did you mean `{near}`?"));
        are_all_typos &= guess.is_some();
        let guess = guess.unwrap_or_default();
        messages.push(format!("There is no {kind} `{}`.{guess}", inside(path, &name)));
    }
    if !are_all_typos {
        let known = joined(known().map(|name| format!("`{name}`")), ", ", MAX_LIST_BYTES);
        let owner = if path.is_empty() { "The tool".to_owned() } else { subject(path) };
        messages.push(format!("{owner} takes {}.", if known.is_empty() { "none" } else { &known }));
    }
    messages
}

fn union_messages(
    union: &ValidationError<'_>,
    branches: &[Vec<ValidationError<'static>>],
    root: &Value,
) -> Vec<String> {
    let closest = unions::closest(union, branches);
    let title = |branch: usize| {
        let schema = root.pointer(&format!("{}/{branch}", union.schema_path()))?;
        schema["title"].as_str().or_else(|| referent(schema, root)?["title"].as_str())
    };
    let messages_of = |branch: usize| {
        let errors = branches[branch].iter().take(MAX_ERRORS);
        distinct(errors.flat_map(|error| messages(error, root)))
    };
    if let [branch] = closest[..] {
        let form = title(branch).map(|title| format!("As {title}: ")).unwrap_or_default();
        return messages_of(branch).into_iter().map(|message| form.clone() + &message).collect();
    }
    let closest_branches = closest.iter().map(|&branch| branches[branch].as_slice());
    if let Some(message) = shared_error(union, closest_branches) {
        return vec![message];
    }
    let forms: Vec<_> =
        closest.iter().take(MAX_FORMS).map(|&branch| (branch, messages_of(branch))).collect();
    if forms.len() == closest.len() && forms.windows(2).all(|pair| pair[0].1 == pair[1].1) {
        return forms.into_iter().next().map(|(_, messages)| messages).unwrap_or_default();
    }
    let name = |branch| title(branch).map_or_else(|| format!("form {}", branch + 1), str::to_owned);
    let mut message = format!("{} must take one of these forms.", subject(&path(union)));
    for (branch, messages) in forms {
        message += &format!("\n  - As {}: {}", name(branch), joined(messages, " ", 1_000));
    }
    if let Some(others @ [_, ..]) = closest.get(MAX_FORMS..) {
        let others = joined(others.iter().map(|&branch| name(branch)), ", ", 1_000);
        message += &format!("\n  - Or as {others}.");
    }
    vec![message]
}

/// One message for branches that all turn down the same value: the whole, or its tag.
fn shared_error<'a>(
    union: &ValidationError<'_>,
    branches: impl Iterator<Item = &'a [ValidationError<'static>]>,
) -> Option<String> {
    let mut errors = Vec::new();
    for branch in branches {
        let on_top = branch.iter().filter(|error| unions::depth_below(union, error) == 0);
        let values = on_top.clone().find(|error| unions::allowed_values(error).is_some());
        let types = || on_top.clone().find(|error| matches!(error.kind(), Kind::Type { .. }));
        let tag = || branch.iter().find(|error| unions::tag_values(union, error).is_some());
        errors.push(values.or_else(types).or_else(tag)?);
    }
    let first = *errors.first()?;
    if errors.iter().any(|error| error.instance_path() != first.instance_path()) {
        return None;
    }
    let wanted = expectation(errors)?;
    Some(format!("{} must be {wanted}, not {}.", subject(&path(first)), echo(first.instance())))
}

/// The schema that holds the keyword which failed.
fn holder<'a>(error: &ValidationError<'_>, root: &'a Value) -> &'a Value {
    let parent = error.schema_path().as_str().rsplit_once('/').map_or("", |(parent, _)| parent);
    root.pointer(parent).unwrap_or(&Value::Null)
}

/// Where the value is, as in `rules[0].name`.
fn path(error: &ValidationError<'_>) -> String {
    error.instance_path().segments().fold(String::new(), |path, step| match step {
        LocationSegment::Property(name) => inside(&path, &clip(&name, MAX_ECHO_BYTES)),
        LocationSegment::Index(index) => format!("{path}[{index}]"),
    })
}

fn inside(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

fn subject(path: &str) -> String {
    if path.is_empty() { "The call".to_owned() } else { format!("`{path}`") }
}

fn echo(value: &Value) -> String {
    match value {
        Value::Array(_) => "an array".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        Value::String(text) => Value::from(clip(text, MAX_ECHO_BYTES)).to_string(),
        _ => value.to_string(),
    }
}
