//! The named schemas that the tools reach, from as they were read to as they are shown.

mod faults;
mod keys;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::tool::Draft;
use crate::config::ConfigFile;
use crate::limits;
use crate::load::Spec;
use crate::model::{NamedSchema, ToolModel};
use crate::refusal::{Code, Refusal};
use crate::schema::{self, Graph, Shower, Simplifier, Target};

pub struct Named {
    pub simplifier: Simplifier,
    /// Without their schemas, which the simplifier holds.
    schemas: Vec<NamedSchema>,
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
        let named = |(target, key): (&Target, String)| NamedSchema {
            name: target.name.clone(),
            key,
            schema: json!({}),
            recursive: config.recursive.contains(&target.name),
            shared: None,
        };
        let schemas: Vec<_> = targets.iter().zip(keys::keys(&targets, spec)).map(named).collect();

        faults::refuse_stale_recursive(&targets, spec, config, refusals);
        let graph = Graph::new(targets.iter().map(|target| &target.schema));
        let order = faults::find_cycles(&mut targets, &roots, |index| schemas[index].recursive);
        faults::refuse_what_is_reached(&targets, &graph, drafts, refusals);

        let read = targets.into_iter().map(|target| target.schema);
        let mut simplifier = Simplifier::new(read, limits::copied_bytes(spec.bytes()));
        for index in order {
            simplifier.named(index);
        }
        Self { simplifier, schemas, roots }
    }

    /// Gives each tool its input schema, and returns the named schemas.
    pub fn show(
        self,
        tools: &mut [ToolModel],
        spec: &Spec,
        refusals: &mut Vec<Refusal>,
    ) -> Vec<NamedSchema> {
        let Self { simplifier, mut schemas, roots } = self;
        let too_large = |when: &str| {
            let message =
                format!("the schemas are too large once {when}: over 20 times the spec's size");
            spec.root().refuse(Code::InvalidSpec, message)
        };
        match simplifier.finish() {
            Some(simple) => {
                schemas.iter_mut().zip(simple).for_each(|(it, simple)| it.schema = simple)
            }
            None => refusals.push(too_large("merged")),
        }
        // Merging copies a parent into its heirs, which can close a cycle that no listed schema is
        // on.
        let graph = Graph::new(schemas.iter().map(|named| &named.schema));
        for cycle in graph.walk(roots, |index| schemas[index].recursive).cycles {
            schemas[cycle[0]].recursive = true;
        }

        let fixed = tools.iter().flat_map(|tool| &tool.fixed).map(|(argument, _)| argument);
        let arguments = tools.iter().flat_map(|tool| &tool.arguments).chain(fixed);
        let reached = arguments.flat_map(|argument| schema::references(&argument.schema, |_| true));
        let order = graph.walk(reached, |index| schemas[index].recursive).order;
        let mut shower = Shower::new(&mut schemas, &order, limits::copied_bytes(spec.bytes()));
        tools.iter_mut().for_each(|tool| show_arguments(tool, &mut shower));
        refusals.extend(shower.is_over_budget().then(|| too_large("inlined")));
        schemas
    }
}

fn show_arguments(tool: &mut ToolModel, shower: &mut Shower) {
    let root = &mut tool.definition.input_schema;
    let properties = tool.arguments.iter().map(|it| (it.name.clone(), shower.show(&it.schema)));
    root.insert("properties".into(), Value::Object(properties.collect()));
    root.insert("type".into(), "object".into());
    root.insert("additionalProperties".into(), false.into());
    let required = tool.arguments.iter().filter(|argument| argument.required);
    let required: BTreeSet<&str> = required.map(|argument| argument.name.as_str()).collect();
    if !required.is_empty() {
        root.insert("required".into(), required.into_iter().collect());
    }
    for (argument, _) in &mut tool.fixed {
        argument.schema = shower.show(&argument.schema);
    }
}
