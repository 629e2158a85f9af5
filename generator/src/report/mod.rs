//! What a server's tools cost a model, and what about them would confuse it.

mod descriptions;
pub mod effects;
mod inputs;
mod replies;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Display};

use toolmill_runtime::catalogue::{Definition, Expose};

use crate::diff::Snapshot;
use crate::model::ToolModel;
use crate::words::{count, grouped, some_of};
use crate::{Error, Project, tokens};

/// How many rows a table has, and how many findings a piece of advice, unless all are asked for.
const ROWS: usize = 10;
const FINDINGS: usize = 5;

pub struct Report {
    heading: String,
    total: usize,
    /// The tokens and the name of each, the largest first.
    toolsets: Vec<(usize, String)>,
    tools: Vec<(usize, String)>,
    advice: Vec<Advice>,
    /// Whether nothing is left out for brevity.
    is_whole: bool,
}

struct Advice {
    title: &'static str,
    remedy: &'static str,
    /// What was found and in which tools, the most widespread first.
    findings: Vec<(String, Vec<String>)>,
}

/// A tool's definition with its shared schemas, and its model.
struct Subject<'a> {
    tool: &'a Definition,
    model: &'a ToolModel,
}

impl Report {
    pub fn on(project: &Project, is_whole: bool) -> Result<Self, Error> {
        let api = project.api()?;
        let tools = Vec::from_iter(Snapshot::of_api(&api).definitions());
        let models: HashMap<_, _> =
            api.tools.iter().map(|model| (&model.definition.name, model)).collect();
        let subjects =
            Vec::from_iter(tools.iter().map(|tool| Subject { tool, model: models[&tool.name] }));
        let advice = advice(&subjects, project);

        let costs = Vec::from_iter(tokens::count(&Vec::from_iter(&tools)).into_iter().zip(&tools));
        let mut toolsets: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
        for (cost, tool) in &costs {
            for toolset in &tool.toolsets {
                let (tokens, members) = toolsets.entry(toolset).or_default();
                (*tokens, *members) = (*tokens + cost, *members + 1);
            }
        }
        let total = costs.iter().map(|(cost, _)| cost).sum();
        let mut heading = format!(
            "{}: {}, {} (o200k_base)",
            api.catalogue.name,
            count(tools.len(), "tool"),
            count(total, "token")
        );
        heading += &format!("\nEffects: {}", effects::totals(&tools));
        let paged = tools.iter().filter(|tool| tool.paging.is_some()).count();
        heading += &format!(". Paged lists: {}", grouped(paged));
        if api.catalogue.expose != Expose::List {
            let pinned = costs.iter().filter(|(_, tool)| tool.pinned).map(|(cost, _)| cost).sum();
            heading += "\nIn search mode a model pays for a tool only once it asks for it.";
            if pinned > 0 {
                heading += &format!(" Pinned tools take {} a turn.", count(pinned, "token"));
            }
        }
        let row =
            |(name, (tokens, members))| (tokens, format!("{name} ({})", count(members, "tool")));
        Ok(Self {
            heading,
            total,
            toolsets: largest_first(toolsets.into_iter().map(row)),
            tools: largest_first(costs.iter().map(|(cost, tool)| (*cost, tool.name.clone()))),
            advice,
            is_whole,
        })
    }

    fn most(&self, usual: usize) -> usize {
        if self.is_whole { usize::MAX } else { usual }
    }
}

fn advice(subjects: &[Subject], project: &Project) -> Vec<Advice> {
    let each = |title, remedy, find: &dyn Fn(&Subject) -> Vec<String>| {
        let mut tools: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for subject in subjects {
            for found in find(subject) {
                tools.entry(found).or_default().push(subject.tool.name.clone());
            }
        }
        let mut findings = Vec::from_iter(tools);
        findings.iter_mut().for_each(|(_, tools)| tools.dedup());
        Advice { title, remedy, findings }
    };
    let alike = Advice {
        title: "Near-identical tools",
        remedy: "Say what sets each apart in its `description`, or `exclude` one.",
        findings: descriptions::near_identical(subjects.iter().map(|subject| subject.tool)),
    };
    let mut all = vec![
        each("Effects to check", "Set `effect` for the tool, or for a glob.", &|subject| {
            Vec::from_iter(effects::doubt(subject.tool))
        }),
        each("Effects that words or the config decided", "`effect` overrides them.", &|subject| {
            Vec::from_iter(effects::decision(subject.tool))
        }),
        each(
            "Arguments that make a call destructive",
            "`destructive_when` adds to them, and `not_destructive` removes them.",
            &|subject| effects::conditions(subject.tool),
        ),
        each(
            "Secrets that are sealed",
            "`secrets` adds fields, and `not_secret` removes them.",
            &|subject| replies::secrets(subject.tool),
        ),
        each("Lists whose paging is unknown", "Set the tool's `paging`.", &|subject| {
            Vec::from_iter(replies::paging_doubt(subject.model))
        }),
        alike,
        each(
            "Unions that check nothing",
            "Tie the branches to a property under the tool's `unions`, or close them with an \
             overlay.",
            &|subject| {
                inputs::lax_unions(subject.tool, project.config.tools.get(&subject.model.id.key))
            },
        ),
        each(
            "Poor fits for a model",
            "`hide` the argument, `exclude` the tool, or write a simpler one by hand.",
            &|subject| inputs::poor_fits(subject.tool),
        ),
        each(
            "Descriptions that don't open with a verb",
            "Give the tool a `description` that says what it does.",
            &|subject| Vec::from_iter(descriptions::opening_without_verb(subject.tool)),
        ),
        each(
            "Descriptions that don't say when to use the tool",
            "Add a `usage` note.",
            &|subject| {
                Vec::from_iter(
                    descriptions::only_restates_name(subject.tool)
                        .then(|| "says no more than the name".to_owned()),
                )
            },
        ),
    ];
    all.retain(|advice| !advice.findings.is_empty());
    all.iter_mut()
        .for_each(|advice| advice.findings.sort_by_key(|(_, tools)| Reverse(tools.len())));
    all
}

fn largest_first(rows: impl Iterator<Item = (usize, String)>) -> Vec<(usize, String)> {
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|(tokens, _)| Reverse(*tokens));
    rows
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.heading)?;
        let rest = |f: &mut fmt::Formatter<'_>, all: usize, shown: usize| match all
            .saturating_sub(shown)
        {
            0 => Ok(()),
            rest => writeln!(f, "  and {} more, which `--all` lists", grouped(rest)),
        };
        for (kind, rows) in [("Toolset", &self.toolsets), ("Tool", &self.tools)] {
            writeln!(f, "\n{:>9}  Share  {kind}", "Tokens")?;
            for (tokens, name) in rows.iter().take(self.most(ROWS)) {
                let share = 100.0 * *tokens as f64 / self.total as f64;
                writeln!(f, "{:>9} {share:>5.1}%  {name}", grouped(*tokens))?;
            }
            rest(f, rows.len(), self.most(ROWS))?;
        }
        for Advice { title, remedy, findings } in &self.advice {
            writeln!(f, "\n{title}. {remedy}")?;
            for (found, tools) in findings.iter().take(self.most(FINDINGS)) {
                writeln!(f, "  {found}: {}", some_of(tools, self.most(2)))?;
            }
            rest(f, findings.len(), self.most(FINDINGS))?;
        }
        Ok(())
    }
}
