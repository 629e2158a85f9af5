//! What a model reads about a tool: its name, its title and its description.

use super::operations::{Operation, is_version, segments};
use crate::config::{self, ConfigFile};
use crate::{naming, prose};

/// A summary longer than this is a description, and no title.
const LONGEST_TITLE: usize = 120;
/// Some clients cut a longer description off, and with it the usage note and the examples.
const LONGEST_DESCRIPTION: usize = 4096;

pub fn name(operation: &Operation, settings: &config::Tool, config: &ConfigFile) -> String {
    format!("{}{}", config.prefix, settings.name.clone().unwrap_or_else(|| own_name(operation)))
}

/// The operationId in snake case. Without one, `GET /v1/pets/{id}` is `get_pets_by_id`.
fn own_name(operation: &Operation) -> String {
    let from_id = naming::snake(operation.operation_id.as_deref().unwrap_or_default());
    if !from_id.is_empty() {
        return from_id;
    }
    let telling = segments(&operation.id.path)
        .skip_while(|segment| segment.eq_ignore_ascii_case("api") || is_version(segment));
    let path = telling.map(|segment| segment.replace('{', " by ")).collect::<Vec<_>>().join(" ");
    naming::snake(&format!(
        "{} {}",
        operation.id.method.to_lowercase(),
        if path.is_empty() { "root" } else { &path }
    ))
}

pub fn title(operation: &Operation, settings: &config::Tool) -> Option<String> {
    let summary =
        || Some(prose::first_sentence(&summary(operation)?).trim_end_matches('.').to_owned());
    settings
        .title
        .clone()
        .or_else(|| summary().filter(|title| !title.is_empty() && title.len() <= LONGEST_TITLE))
}

pub fn description(operation: &Operation, settings: &config::Tool, brief: bool) -> String {
    let given = settings.description.as_deref().map(prose::tidy).filter(|text| !text.is_empty());
    let mut lines = vec![given.unwrap_or_else(|| from_spec(operation, brief))];
    lines.extend(settings.usage.as_deref().map(prose::tidy));
    lines.extend(settings.examples.iter().map(|arguments| {
        let mut arguments = arguments.clone();
        arguments.sort_all_objects();
        format!("Example: {arguments}")
    }));
    if operation.node.is("deprecated") && !lines[0].to_lowercase().contains("deprecated") {
        lines.push("Deprecated.".to_owned());
    }
    let rest: usize = lines[1..].iter().map(|line| line.len() + 1).sum();
    shorten(&mut lines[0], LONGEST_DESCRIPTION.saturating_sub(rest).max(LONGEST_DESCRIPTION / 4));
    let mut description = lines.join("\n");
    shorten(&mut description, LONGEST_DESCRIPTION);
    description
}

/// Cuts `text` to at most `bytes`, at the end of a sentence or line if one is near, and marks it.
fn shorten(text: &mut String, bytes: usize) {
    const MARK: &str = " […]";
    if text.len() <= bytes {
        return;
    }
    let room = (0..=bytes - MARK.len()).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    let ends = [text[..room].rfind(". ").map(|dot| dot + 1), text[..room].rfind('\n')];
    text.truncate(ends.into_iter().flatten().max().filter(|&end| end > room / 2).unwrap_or(room));
    text.push_str(MARK);
}

fn summary(operation: &Operation) -> Option<String> {
    prose::description(&operation.node.text("summary")?, false)
}

fn from_spec(operation: &Operation, brief: bool) -> String {
    let text = |node: &crate::load::Node, key| prose::description(&node.text(key)?, brief);
    let opens_with = |long: &str, short: &str| {
        naming::letters_only(long).starts_with(&naming::letters_only(short))
    };
    match (text(&operation.node, "summary"), text(&operation.node, "description")) {
        (Some(summary), Some(description))
            if summary.is_ascii() && opens_with(&description, &summary) =>
        {
            description
        }
        (Some(summary), Some(description)) if summary != description => {
            format!("{summary}\n{description}")
        }
        (Some(only), _) | (None, Some(only)) => only,
        (None, None) => {
            let mut words = own_name(operation).replace('_', " ");
            words[..1].make_ascii_uppercase();
            let of_path =
                text(&operation.item, "summary").or_else(|| text(&operation.item, "description"));
            let own = format!("{words} ({}).", prose::tidy(&operation.id.route()));
            [Some(own), of_path].into_iter().flatten().collect::<Vec<_>>().join("\n")
        }
    }
}
