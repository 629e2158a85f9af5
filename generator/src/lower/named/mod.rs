//! The named schemas that the tools reach, from as they were read to as they are shown.

mod faults;
pub mod keys;

use std::collections::BTreeSet;

use serde_json::Value;

use super::tool::Draft;
use crate::config::ConfigFile;
use crate::limits;
use crate::load::Spec;
use crate::model::ToolModel;
use crate::refusal::{Code, Refusal};
use crate::schema::{Graph, Inliner, NamedSchema, Schema, Simplifier, Target};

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
            schema: Schema::default(),
            recursive: config.recursive.contains(&target.name),
            shared: None,
        };
        let schemas: Vec<_> = targets.iter().zip(keys::keys(&targets, spec)).map(named).collect();

        faults::refuse_stale_recursive(&targets, spec, config, refusals);
        let graph = Graph::new(targets.iter().map(|target| &target.schema));
        let order = faults::find_cycles(&mut targets, &roots, |index| schemas[index].recursive);
        faults::refuse_what_is_reached(&targets, &graph, drafts, refusals);

        let read = targets.into_iter().map(|target| target.schema).collect();
        let mut simplifier = Simplifier::new(read, limits::copied_bytes(spec.bytes()));
        for index in order {
            simplifier.named(index);
        }
        Self { simplifier, schemas, roots }
    }

    /// Gives each tool its input schema, and returns the named schemas.
    pub fn finish(
        self,
        tools: &mut [ToolModel],
        spec: &Spec,
        refusals: &mut Vec<Refusal>,
    ) -> Vec<NamedSchema> {
        let Self { mut simplifier, mut schemas, roots } = self;
        let too_large = |when: &str| {
            let message =
                format!("the schemas are too large once {when}: over 20 times the spec's size");
            spec.root().refuse(Code::InvalidSpec, message)
        };
        let simplified = simplifier.finish();
        if simplifier.is_over_budget() {
            refusals.push(too_large("merged"));
        } else {
            for (named, schema) in schemas.iter_mut().zip(simplified) {
                named.schema = schema;
            }
        }
        // Merging copies a parent into its children, which can close a cycle that no listed schema is
        // on.
        let graph = Graph::new(schemas.iter().map(|named| &named.schema));
        for cycle in graph.walk(roots, |index| schemas[index].recursive).cycles {
            schemas[cycle[0]].recursive = true;
        }

        let fixed = tools.iter().flat_map(|tool| &tool.fixed).map(|(argument, _)| argument);
        let arguments = tools.iter().flat_map(|tool| &tool.arguments).chain(fixed);
        let reached = arguments.flat_map(|argument| argument.schema.references());
        let order = graph.walk(reached, |index| schemas[index].recursive).order;
        let mut inliner = Inliner::new(&mut schemas, &order, limits::copied_bytes(spec.bytes()));
        for tool in tools {
            write_input_schema(tool, &mut inliner);
        }
        if inliner.is_over_budget() {
            refusals.push(too_large("inlined"));
        }
        schemas
    }
}

fn write_input_schema(tool: &mut ToolModel, inliner: &mut Inliner) {
    let root = &mut tool.definition.input_schema;
    let properties = tool
        .arguments
        .iter()
        .map(|argument| (argument.name.clone(), inliner.inline_to_json(&argument.schema)));
    root.insert("properties".into(), Value::Object(properties.collect()));
    root.insert("type".into(), "object".into());
    root.insert("additionalProperties".into(), false.into());
    let required = tool.arguments.iter().filter(|argument| argument.required);
    let required: BTreeSet<&str> = required.map(|argument| argument.name.as_str()).collect();
    if !required.is_empty() {
        root.insert("required".into(), required.into_iter().collect());
    }
    for (argument, _) in &mut tool.fixed {
        argument.schema = inliner.inline(std::mem::take(&mut argument.schema));
    }
}
