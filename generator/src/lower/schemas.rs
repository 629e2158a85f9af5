//! The named schemas that the tools reach: their faults and cycles, and each tool's input schema.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::tool::Draft;
use crate::config::{ConfigFile, Decision};
use crate::limits;
use crate::load::Spec;
use crate::model::{NamedSchema, Tool};
use crate::naming::{self, Spelling};
use crate::refusal::{Code, Place, Refusal};
use crate::schema::{self, Graph, Shower, Simplifier, Target};

pub struct Named {
    pub simplifier: Simplifier,
    /// Each one's name, place, and whether the config lists it as recursive.
    labels: Vec<(String, Place, bool)>,
    /// Where walks start, in an order that no operation's place in the spec decides.
    roots: Vec<usize>,
}

impl Named {
    pub fn new(
        mut targets: Vec<Target>,
        drafts: &[Draft],
        spec: &Spec,
        config: &ConfigFile,
        refusals: &mut Vec<Refusal>,
    ) -> Self {
        let mut roots: Vec<usize> = (0..targets.len()).collect();
        roots.sort_by_key(|index| (&targets[*index].name, &targets[*index].place));
        let is_listed: Vec<bool> =
            targets.iter().map(|it| config.recursive.contains(&it.name)).collect();
        refuse_stale_recursive(&targets, spec, config, refusals);
        refuse_duplicate_keys(&targets, drafts, spec, refusals);

        let graph = Graph::new(targets.iter().map(|target| &target.schema));
        for cycle in Graph::in_place(targets.iter().map(|it| &it.schema))
            .walk(roots.clone(), |_| false)
            .cycles
        {
            let message = format!("a schema is defined as itself: {}", chain(&cycle, &targets));
            let first = &mut targets[cycle[0]];
            first.faults.push(Refusal::new(Code::CyclicRef, &first.place, message));
            first.schema = json!({});
        }
        let walk = Graph::new(targets.iter().map(|it| &it.schema))
            .walk(roots.clone(), |index| is_listed[index]);
        for cycle in &walk.cycles {
            let message =
                format!("an input reaches a cycle of references: {}", chain(cycle, &targets));
            let first = &mut targets[cycle[0]];
            let refusal = Refusal::new(Code::CyclicRef, &first.place, message)
                .help("allow it as a recursive type");
            first.faults.push(refusal.settled_by(Decision::append(["recursive"], &first.name)));
        }
        // Until the cycles are settled, a chain's length depends on where the walk entered them.
        let mut lengths = graph.chain_lengths(&walk, |index| is_listed[index]);
        lengths.retain(|_| walk.cycles.is_empty());
        for (target, _) in targets
            .iter_mut()
            .zip(lengths)
            .filter(|(_, length)| *length == limits::REFERENCE_CHAIN + 1)
        {
            let message = format!(
                "`{}` leads through over {} references",
                target.name,
                limits::REFERENCE_CHAIN
            );
            target.faults.push(Refusal::new(Code::InvalidSpec, &target.place, message));
        }
        if targets.iter().any(|target| !target.faults.is_empty()) {
            refuse_what_is_reached(&targets, &graph, drafts, refusals);
        }

        let labels = targets
            .iter()
            .zip(is_listed)
            .map(|(it, is_listed)| (it.name.clone(), it.place.clone(), is_listed));
        let labels = labels.collect();
        let mut simplifier = Simplifier::new(
            targets.into_iter().map(|it| it.schema),
            limits::copied_bytes(spec.bytes()),
        );
        for index in walk.order {
            simplifier.named(index);
        }
        Self { simplifier, labels, roots }
    }

    /// Gives each tool its input schema, and returns the named schemas.
    pub fn show(
        self,
        tools: &mut [Tool],
        spec: &Spec,
        refusals: &mut Vec<Refusal>,
    ) -> Vec<NamedSchema> {
        let too_large = |what: &str| {
            let message =
                format!("the schemas are too large once {what}: over 20 times the spec's size");
            spec.root().refuse(Code::InvalidSpec, message)
        };
        let simple = self.simplifier.finish().unwrap_or_else(|| {
            refusals.push(too_large("merged"));
            vec![json!({}); self.labels.len()]
        });
        // Merging copies a parent into its heirs, which can close a cycle that passes no listed schema.
        let graph = Graph::new(simple.iter());
        let mut is_recursive: Vec<bool> =
            self.labels.iter().map(|(_, _, is_listed)| *is_listed).collect();
        for cycle in graph.walk(self.roots.clone(), |index| is_recursive[index]).cycles {
            is_recursive[cycle[0]] = true;
        }
        let arguments = tools
            .iter()
            .flat_map(|tool| tool.arguments.iter().chain(tool.fixed.iter().map(|(it, _)| it)));
        let reached = arguments.flat_map(|argument| schema::references(&argument.schema, |_| true));
        let order = graph.walk(reached, |index| is_recursive[index]).order;

        let mut named: Vec<NamedSchema> =
            (self.labels.iter().zip(keys(&self.labels, spec)).zip(simple).zip(is_recursive))
                .map(|((((name, ..), key), schema), recursive)| NamedSchema {
                    name: name.clone(),
                    key,
                    schema,
                    recursive,
                    shared: None,
                })
                .collect();
        let mut shower = Shower::new(&mut named, &order, limits::copied_bytes(spec.bytes()));
        for tool in tools {
            let root = &mut tool.definition.input_schema;
            let properties =
                tool.arguments.iter().map(|it| (it.name.clone(), shower.show(&it.schema)));
            root.insert("properties".into(), Value::Object(properties.collect()));
            let required: BTreeSet<&str> =
                tool.arguments.iter().filter(|it| it.required).map(|it| it.name.as_str()).collect();
            root.extend(
                (!required.is_empty())
                    .then(|| ("required".to_owned(), required.into_iter().collect())),
            );
            root.insert("type".into(), "object".into());
            root.insert("additionalProperties".into(), false.into());
            for (argument, _) in &mut tool.fixed {
                argument.schema = shower.show(&argument.schema);
            }
        }
        refusals.extend(shower.is_over_budget().then(|| too_large("inlined")));
        named
    }
}

/// A key for each schema. Two files may use one name, and then the file's tells them apart.
fn keys(labels: &[(String, Place, bool)], spec: &Spec) -> Vec<String> {
    let folder = spec.root.parent().unwrap_or("".as_ref());
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    labels.iter().for_each(|(name, ..)| *uses.entry(name).or_default() += 1);
    let spelling = |(name, place, _): &(String, Place, bool)| {
        let file = place.file.strip_prefix(folder).unwrap_or(&place.file);
        let folders = file.iter().map(|it| it.to_string_lossy()).collect::<Vec<_>>().join("/");
        let is_shared = uses[name.as_str()] > 1 && *place.file != *spec.root;
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let text = if is_shared && stem != *name { format!("{stem}_{name}") } else { name.clone() };
        (
            text,
            format!("{}#{}", if *place.file == *spec.root { "" } else { &folders }, place.pointer),
        )
    };
    let spellings: Vec<(String, String)> = labels.iter().map(spelling).collect();
    let key = |text: &str| {
        let key = naming::argument(&deunicode::deunicode(text));
        let key = key.trim_start_matches(['.', '-']);
        match key.len() {
            0 => "schema".to_owned(),
            1..=100 => key.to_owned(),
            _ => format!(
                "{}_{}",
                &key[key.len() - 90..].trim_start_matches(['.', '-']),
                naming::tag(text)
            ),
        }
    };
    naming::distinct(
        spellings.iter().map(|(text, identity)| Spelling { text, identity }),
        key,
        str::to_lowercase,
    )
}

fn chain(cycle: &[usize], targets: &[Target]) -> String {
    let names = cycle.iter().chain(&cycle[..1]).map(|index| format!("`{}`", targets[*index].name));
    let mut names: Vec<String> = names.collect();
    if names.len() > 12 {
        names.splice(6..names.len() - 5, ["...".to_owned()]);
    }
    names.join(" -> ")
}

fn refuse_what_is_reached(
    targets: &[Target],
    graph: &Graph,
    drafts: &[Draft],
    refusals: &mut Vec<Refusal>,
) {
    /// Past this many operations a fault that one decision settles for all names no more of them.
    const ENOUGH: usize = 100;
    let mut reports = vec![0; targets.len()];
    for draft in drafts {
        let roots = draft.schemas().flat_map(|schema| schema::references(schema, |_| true));
        for index in graph.walk(roots, |_| false).order {
            reports[index] += 1;
            let faults = targets[index]
                .faults
                .iter()
                .filter(|it| reports[index] <= ENOUGH || !it.is_settled());
            refusals
                .extend(faults.map(|fault| fault.clone().stopping(&draft.selected.operation.id)));
        }
    }
}

fn refuse_stale_recursive(
    targets: &[Target],
    spec: &Spec,
    config: &ConfigFile,
    refusals: &mut Vec<Refusal>,
) {
    let components =
        [&["components", "schemas"][..], &["definitions"]].map(|keys| spec.root().find(keys));
    for name in &config.recursive {
        let is_declared = components.iter().flatten().any(|schemas| schemas.get(name).is_some());
        if !is_declared && !targets.iter().any(|target| target.name == *name) {
            refusals
                .push(config.stale(&["recursive", name], format!("no schema is called `{name}`")));
        }
    }
}

/// A key that stands twice matters unless it is in a reply, an example, or what no tool reaches.
fn refuse_duplicate_keys(
    targets: &[Target],
    drafts: &[Draft],
    spec: &Spec,
    refusals: &mut Vec<Refusal>,
) {
    for place in &spec.duplicates {
        let keys = place.keys();
        let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
        let Some((key, parents)) = keys.split_last() else { continue };
        let is_data =
            parents.iter().any(|it| matches!(*it, "example" | "examples") || it.starts_with("x-"));
        let in_target = targets.iter().any(|target| target.place.contains(place));
        let in_tool =
            drafts.iter().any(|draft| draft.selected.operation.node.place.contains(place));
        let matters = match keys[..] {
            _ if in_target => true,
            _ if parents.contains(&"responses") => false,
            ["definitions", _, ..]
            | ["components", "schemas", _, ..]
            | ["info" | "tags" | "webhooks", _, ..] => false,
            ["paths", _, method, _, ..] if method != "parameters" => in_tool,
            _ => true,
        };
        if matters && !is_data {
            let message = format!("the key `{key}` stands twice, with different values");
            refusals.push(
                Refusal::new(Code::InvalidSpec, place, message)
                    .help("merge the two, or remove one"),
            );
        }
    }
}
