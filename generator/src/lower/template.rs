//! A path key as the runtime fills it in, and whether its parameters agree with it.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use toolmill_runtime::request::Location;

use super::operations::Operation;
use super::parameters::Input;
use crate::refusal::{Code, Refusal};

const NOT_IN_A_URL: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'|')
    .add(b'{')
    .add(b'}');

/// The path and its fixed query. A `#fragment` only tells two keys of one path apart.
pub fn template(operation: &Operation, parameters: &[Input], faults: &mut Vec<Refusal>) -> String {
    let key = operation.id.path.split('#').next().unwrap_or_default();
    let (path, query) = key.split_once('?').unwrap_or((key, ""));
    let declares = |location, name: &str| {
        parameters.iter().find(|input| input.slot.location == location && input.slot.name == name)
    };
    // A pair that is declared as a parameter too is sent as that, unless it is left out there.
    let is_fixed = |pair: &&str| {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        let is_sent_anyway =
            |input: &Input| input.required || value.is_empty() || value.starts_with('{');
        !pair.is_empty() && !declares(Location::Query, name).is_some_and(is_sent_anyway)
    };
    let query: Vec<&str> = query.split('&').filter(is_fixed).collect();
    let separator = if query.is_empty() { "" } else { "?" };
    let written =
        format!("/{}{separator}{}", path.strip_prefix('/').unwrap_or(path), query.join("&"));

    let mut template = String::new();
    let mut rest = written.as_str();
    let mut names = Vec::new();
    while let Some((literal, opened)) = rest.split_once('{')
        && let Some((name, after)) = opened.split_once('}')
    {
        // `{+name}`, `{name+}` and `{*name}` are how gateways spell a value of several segments.
        let bare = name.trim_matches(['+', '*']);
        let name = if declares(Location::Path, name).is_none()
            && declares(Location::Path, bare).is_some()
        {
            bare
        } else {
            name
        };
        if declares(Location::Path, name).is_none() {
            let message = format!("`{{{name}}}` is in the path, but no path parameter declares it");
            faults.push(operation.node.refuse(Code::PathParameter, message));
        }
        template.extend(utf8_percent_encode(literal, NOT_IN_A_URL).chain(["{", name, "}"]));
        names.push(name);
        rest = after;
    }
    template.extend(utf8_percent_encode(rest, NOT_IN_A_URL));
    if rest.contains(['{', '}']) {
        faults.push(
            operation
                .node
                .refuse(Code::PathParameter, format!("the braces in `{key}` don't match")),
        );
    }
    for Input { slot, place, .. } in parameters {
        if slot.location == Location::Path && !names.contains(&slot.name.as_str()) {
            let message = format!("the path parameter `{}` is not in the path `{key}`", slot.name);
            faults.push(Refusal::new(Code::PathParameter, place, message));
        }
    }
    template
}

/// Whether the path spells `name` as a value of several segments.
pub fn is_greedy(path: &str, name: &str) -> bool {
    let spellings = [
        format!("{{+{name}}}"),
        format!("{{{name}+}}"),
        format!("{{*{name}}}"),
        format!("{{{name}*}}"),
    ];
    name.ends_with('+') || spellings.iter().any(|spelling| path.contains(spelling))
}
