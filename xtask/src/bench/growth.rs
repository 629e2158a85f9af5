//! How a server and the generator grow with the API.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use xshell::cmd;

use super::api::{self, Api, MARK};
use super::meter;
use super::session::{Session, Wiring};
use super::table::Figure::{Bytes, Seconds};
use super::table::{
    self,
    Goal::{Within, WithinOrBelow},
};
use super::workshop::Workshop;

/// In each lap, since one start-up is short beside the noise.
const SPAWNS: usize = 11;

/// Each query, and a tool that it must find.
const SEARCHES: [(&str, &str); 5] = [
    ("create issue", "issues_create"),
    ("merge a pull request", "pulls_merge"),
    ("list workflow runs for a repository", "actions_list_workflow_runs"),
    ("remove member from organization team", "teams_remove_membership"),
    ("latest release", "repos_get_latest_release"),
];

pub fn search(workshop: &Workshop) -> Result<()> {
    let (github, toolbox) = (workshop.server("github.json")?, workshop.toolbox()?);
    let url = Api::plain(&api::service())?.url;
    let open = |server: &PathBuf| {
        let mode = if *server == github { "search" } else { "list" };
        let command = cmd!(workshop.shell, "{server} --base-url {url} --expose {mode}");
        Session::open(command.into(), Wiring::Pipes)
    };
    let figures = workshop.race(&[&github, &toolbox], |server| {
        let spawn =
            |_| open(server).and_then(|open| Ok([open.start_up, open.process.peak_memory()?]));
        Ok(meter::medians(&(0..SPAWNS).map(spawn).collect::<Result<Vec<_>>>()?))
    })?;
    let [first, later, used, small_used] = workshop.medians(|| {
        let (mut large, mut small) = (open(&github)?, open(&toolbox)?);
        let mut search = |count, (query, hit)| {
            let call = json!({"name": "search_tools", "arguments": {"query": query}});
            large.cpu_a_call(count, &call, hit)
        };
        let first = search(1, SEARCHES[0])?;
        let all = SEARCHES.into_iter().map(|query| search(20, query)).sum::<Result<f64>>()?;
        let user = json!({"name": "users_get_by_username", "arguments": {"username": "ada"}});
        large.cpu_a_call(100, &json!({"name": "call_read_tool", "arguments": user}), MARK)?;
        small.cpu_a_call(100, &json!({"name": "get_job", "arguments": {"id": 1}}), MARK)?;
        let later = all / SEARCHES.len() as f64;
        Ok([first, later, large.process.peak_memory()?, small.process.peak_memory()?])
    })?;

    let ([start_up, memory], [small_start_up, small_memory]) = (figures[0], figures[1]);
    for (measure, large, small) in [
        ("spawn to the tool list", Seconds(start_up), Seconds(small_start_up)),
        ("peak memory by then", Bytes(memory), Bytes(small_memory)),
        ("peak memory after searches and calls", Bytes(used), Bytes(small_used)),
    ] {
        let measure = format!("GitHub in search mode: {measure}");
        table::compared(&measure, large, ("the toolbox", small), Some(Within(1.5)));
    }
    table::below("GitHub: CPU of the first search", Seconds(first), Seconds(0.02));
    table::below("GitHub: CPU of a later search", Seconds(later), Seconds(0.001));
    Ok(())
}

pub fn codegen(workshop: &Workshop) -> Result<()> {
    let (shell, toolmill) = (workshop.shell, &workshop.toolmill);
    let (spec, probe) = (workshop.spec("github.json")?, workshop.example("probe")?);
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
    let goal = Some(WithinOrBelow(5.0, Seconds(1.5)));
    table::compared(measure, Seconds(cpu), ("serde_json's parse", Seconds(parsing)), goal);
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
