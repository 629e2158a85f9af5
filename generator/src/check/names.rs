//! Names that clash, that are too long, or that clients would reject.

use std::collections::{BTreeMap, BTreeSet};

use toolmill_runtime::catalogue::BUILT_IN_TOOLS;
use toolmill_runtime::request::Location;

use super::propose;
use crate::config::{ConfigFile, Decision};
use crate::model::{Argument, Model, ToolModel};
use crate::naming::{self, LONGEST};
use crate::refusal::{Code, Refusal};

pub fn check_tools(api: &Model, config: &ConfigFile, refusals: &mut Vec<Refusal>) {
    let prefix = config.prefix.as_str();
    if prefix.len() > LONGEST / 2 || !(prefix.is_empty() || naming::is_plain(prefix)) {
        let why = format!("a prefix is at most {} letters, digits, `_` and `-`", LONGEST / 2);
        return refusals.push(config.refuse(["prefix"], why));
    }
    let mut by_name: BTreeMap<&str, Vec<&ToolModel>> = BTreeMap::new();
    for tool in &api.tools {
        by_name.entry(&tool.definition.name).or_default().push(tool);
    }
    let names = by_name.keys().copied().chain(BUILT_IN_TOOLS);
    let mut taken: BTreeSet<String> =
        names.filter_map(|name| name.strip_prefix(prefix)).map(str::to_owned).collect();
    for (name, mut tools) in by_name {
        let given = |tool: &ToolModel| {
            config.tools.get(&tool.id.key).is_some_and(|settings| settings.name.is_some())
        };
        // The name stays with the tool that a person gave it to, that has it now, or the plainest.
        let holder = (tools.len() > 1).then(|| committed_route(name, config)).flatten();
        tools.sort_by_key(|tool| {
            (
                !given(tool),
                holder != Some(tool.id.route()),
                tool.id.path.len(),
                tool.id.method != "GET",
                tool.id.route(),
            )
        });
        for (index, tool) in tools.iter().enumerate() {
            let first = tools[0];
            let refusal = if index > 0 {
                Refusal::new(
                    Code::NameCollision,
                    &tool.place,
                    format!("two tools would be called `{name}`"),
                )
                .related(&first.place, "the other")
                .operation(&first.id)
            } else if BUILT_IN_TOOLS.contains(&name) {
                Refusal::new(
                    Code::NameCollision,
                    &tool.place,
                    format!("every server has a tool called `{name}`"),
                )
            } else if name.len() > LONGEST {
                let message = format!(
                    "the tool's name `{name}` has {} characters, and clients take {LONGEST}",
                    name.len()
                );
                Refusal::new(Code::NameTooLong, &tool.place, message)
            } else if !naming::is_plain(name) {
                let why = format!("`{name}` can't name a tool: use letters, digits, `_` and `-`");
                config.refuse(["tools", &tool.id.key, "name"], why)
            } else {
                continue;
            };
            let refusal = refusal.operation(&tool.id).help("rename it");
            // A name that a person chose is theirs to change.
            refusals.push(if given(tool) {
                refusal.related(&config.place(["tools", &tool.id.key, "name"]), "named here")
            } else {
                let rival = (index > 0).then_some(first);
                let name = propose::tool_name(
                    &name[prefix.len()..],
                    tool,
                    rival,
                    LONGEST - prefix.len(),
                    &mut taken,
                );
                refusal.settled_by(Decision::set(["tools", &tool.id.key, "name"], name))
            });
        }
    }
}

/// The operation that the committed catalogue calls `name`.
fn committed_route(name: &str, config: &ConfigFile) -> Option<String> {
    let text =
        std::fs::read_to_string(config.output().join(format!("catalogue/{name}.json"))).ok()?;
    // Read as a value, since the file may be in an earlier format.
    let request = &text.parse::<serde_json::Value>().ok()?["request"];
    Some(format!("{} {}", request["method"].as_str()?, request["path"].as_str()?))
}

pub fn check_arguments(tool: &ToolModel, config: &ConfigFile, refusals: &mut Vec<Refusal>) {
    let mut by_name: BTreeMap<&str, Vec<&Argument>> = BTreeMap::new();
    for argument in &tool.arguments {
        by_name.entry(&argument.name).or_default().push(argument);
    }
    let mut taken: BTreeSet<String> = by_name.keys().map(|name| (*name).to_owned()).collect();
    let entry = |argument: &Argument| config.tools.get(&tool.id.key)?.arguments.get(&argument.key);
    let given =
        |argument: &Argument| entry(argument).is_some_and(|settings| settings.name.is_some());
    for (name, mut arguments) in by_name {
        arguments.sort_by_key(|argument| {
            (
                !given(argument),
                argument.slot.name != name,
                argument.slot.location != Location::Body,
                argument.slot.location,
            )
        });
        for (index, argument) in arguments.iter().enumerate() {
            let first = arguments[0];
            let wire = &argument.slot.name;
            let refusal = if name.is_empty() {
                Refusal::new(
                    Code::NameCollision,
                    &argument.place,
                    format!("no character of `{wire}` can stand in an argument's name"),
                )
            } else if index > 0 {
                let message = format!(
                    "the {} and the {} would both be the argument `{name}`",
                    first.slot, argument.slot
                );
                Refusal::new(Code::NameCollision, &argument.place, message)
                    .related(&first.place, "the other")
            } else if name.len() > LONGEST {
                let message = format!(
                    "the argument's name `{name}` has {} characters, and clients take {LONGEST}",
                    name.len()
                );
                Refusal::new(Code::NameTooLong, &argument.place, message)
            } else if naming::argument(name) != name {
                let why = format!(
                    "`{name}` can't name an argument: use letters, digits, `_`, `.` and `-`"
                );
                refusals
                    .push(config.refuse(["tools", &tool.id.key, "arguments", &argument.key], why));
                continue;
            } else {
                continue;
            };
            let refusal = refusal.operation(&tool.id).help("rename it");
            let at = ["tools", &tool.id.key, "arguments", &argument.key, "name"];
            refusals.push(match given(argument) {
                true => refusal.related(&config.place(at), "named here"),
                false => refusal
                    .settled_by(Decision::set(at, propose::argument_name(argument, &mut taken))),
            });
        }
    }
}
