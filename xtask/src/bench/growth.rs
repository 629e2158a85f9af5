//! How a server and the generator grow with the API.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use xshell::cmd;

use super::api::{self, Api};
use super::meter;
use super::session::{Session, Wiring};
use super::table::Figure::{Bytes, Seconds};
use super::table::{self, Goal::Within};
use super::workshop::Workshop;

/// Each query, and a tool that it must find.
const SEARCHES: [(&str, &str); 5] = [
    ("create issue", "issues_create"),
    ("merge a pull request", "pulls_merge"),
    ("list workflow runs for a repository", "actions_list_workflow_runs"),
    ("remove member from organization team", "teams_remove_membership"),
    ("latest release", "repos_get_latest_release"),
];

pub fn search(workshop: &Workshop) -> Result<()> {
    let (github, (toolbox, _)) = (workshop.server("github.json")?, workshop.toolbox()?);
    let url = Api::plain(&api::service())?.url;
    let open = |server: &PathBuf| {
        Session::open(cmd!(workshop.shell, "{server} --base-url {url}").into(), Wiring::Pipes)
    };
    let figures = workshop.race(&[&github, &toolbox], |server| {
        let session = open(server)?;
        Ok([session.start_up, session.process.peak_memory()?])
    })?;
    let ([start_up, memory], [small_start_up, small_memory]) = (figures[0], figures[1]);
    let (goal, other) = (Some(Within(1.5)), "the toolbox");
    let measure = "GitHub in search mode: spawn to the tool list";
    table::compared(measure, Seconds(start_up), (other, Seconds(small_start_up)), goal);
    let measure = "GitHub in search mode: peak memory by then";
    table::compared(measure, Bytes(memory), (other, Bytes(small_memory)), goal);

    let [first, later, memory] = workshop.medians(|| {
        let mut session = open(&github)?;
        let mut search = |count, (query, hit)| {
            let call = json!({"name": "search_tools", "arguments": {"query": query}});
            session.cpu_a_call(count, &call, hit)
        };
        let first = search(1, SEARCHES[0])?;
        let all = SEARCHES.into_iter().map(|it| search(20, it)).sum::<Result<f64>>()?;
        Ok([first, all / SEARCHES.len() as f64, session.process.peak_memory()?])
    })?;
    table::below("GitHub: CPU of the first search", Seconds(first), Seconds(0.02));
    table::below("GitHub: CPU of a later search", Seconds(later), Seconds(0.001));
    table::plain("GitHub: peak memory after searching", Bytes(memory));
    Ok(())
}

pub fn codegen(workshop: &Workshop) -> Result<()> {
    let (shell, toolmill) = (workshop.shell, &workshop.toolmill);
    let (spec, (_, probe)) = (workshop.spec("github.json")?, workshop.toolbox()?);
    let large = workshop.folder.join("tenfold.json");
    shell.write_file(&large, format!("{:#}", multiplied(&shell.read_file(&spec)?, 10)?))?;
    let crates = [workshop.generate("github", &spec)?, workshop.generate("tenfold", &large)?];

    let codegen =
        |folder: &Path| cmd!(shell, "{toolmill} codegen --config {folder}/spec/toolmill.toml");
    let figures = workshop.race(&crates, |folder| {
        Ok([meter::cpu(codegen(folder))?, meter::peak_memory(codegen(folder))?])
    })?;
    let [parsing] = workshop.medians(|| Ok([meter::cpu(cmd!(shell, "{probe} parse {spec}"))?]))?;
    let ([cpu, memory], [large_cpu, large_memory]) = (figures[0], figures[1]);
    let measure = "GitHub: CPU of `codegen`";
    table::compared(measure, Seconds(cpu), ("serde_json's parse", Seconds(parsing)), None);
    table::below(measure, Seconds(cpu), Seconds(f64::max(1.5, 5.0 * parsing)));
    let (measure, goal) = ("Ten times GitHub: CPU of `codegen`", Some(Within(12.0)));
    table::compared(measure, Seconds(large_cpu), ("GitHub", Seconds(cpu)), goal);
    let measure = "Ten times GitHub: peak memory of `codegen`";
    table::compared(measure, Bytes(large_memory), ("GitHub", Bytes(memory)), goal);
    Ok(())
}

/// A spec with `times` copies of each path and each component, under names of their own.
fn multiplied(text: &str, times: usize) -> Result<Value> {
    let mut whole: Value = serde_json::from_str(text)?;
    for copy in 1..times {
        let mut part: Value = serde_json::from_str(text)?;
        let prefix = format!("c{copy}-");
        rename(&mut part, &prefix);
        let mut sections = vec![("/paths".to_owned(), format!("/c{copy}"))];
        let kinds = object(&mut part, "/components")?.keys();
        sections.extend(kinds.map(|kind| (format!("/components/{kind}"), prefix.clone())));
        sections.push(("/x-webhooks".to_owned(), prefix));
        for (pointer, prefix) in sections {
            let entries = std::mem::take(object(&mut part, &pointer)?).into_iter();
            object(&mut whole, &pointer)?
                .extend(entries.map(|(key, it)| (prefix.clone() + &key, it)));
        }
    }
    Ok(whole)
}

/// Puts `prefix` before each operation's id, and before the name in each reference.
fn rename(value: &mut Value, prefix: &str) {
    if let Some(Value::String(id)) = value.get_mut("operationId") {
        id.insert_str(0, prefix);
    }
    match value {
        Value::String(text) if text.starts_with("#/components/") => {
            let name = text.match_indices('/').nth(2).map_or(0, |(slash, _)| slash + 1);
            text.insert_str(name, prefix);
        }
        Value::Array(items) => items.iter_mut().for_each(|item| rename(item, prefix)),
        Value::Object(entries) => entries.values_mut().for_each(|entry| rename(entry, prefix)),
        _ => {}
    }
}

fn object<'a>(spec: &'a mut Value, pointer: &str) -> Result<&'a mut Map<String, Value>> {
    let object = spec.pointer_mut(pointer).and_then(Value::as_object_mut);
    object.with_context(|| format!("the spec has no {pointer}"))
}
