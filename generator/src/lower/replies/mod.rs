//! An operation's successful replies: their media types, headers and schema.
//!
//! Nothing here is refused. What can't be read is left out, or accepts anything.

mod responses;
mod shapes;

use toolmill_runtime::catalogue::shape::NamedShapes;

pub use responses::read;

use super::named::keys;
use crate::limits;
use crate::load::Spec;
use crate::model::{ReplyModel, ToolModel};
use crate::schema::{Direction, Graph, NamedSchema, Schema, Simplifier, Target, View};

/// Simplifies the schemas of `replies`, which refer to `all_targets`. Returns the named schemas
/// that they refer to afterwards.
pub fn simplify(
    mut replies: Vec<&mut ReplyModel>,
    all_targets: &[Target],
    spec: &Spec,
) -> Vec<NamedSchema> {
    let mut view = View::new(Direction::Reply, false, all_targets);
    for schema in replies.iter_mut().filter_map(|reply| reply.schema.as_mut()) {
        view.apply(schema);
    }
    let mut targets = view.finish();

    // Walks start in an order that no operation's position in the spec decides.
    let mut roots = Vec::from_iter(0..targets.len());
    roots.sort_by_key(|index| (&targets[*index].name, &targets[*index].place));
    let in_place = Graph::in_place(targets.iter().map(|target| &target.schema));
    for cycle in in_place.walk(roots.clone(), |_| false).cycles {
        targets[cycle[0]].schema = Schema::default();
    }
    let graph = Graph::new(targets.iter().map(|target| &target.schema));

    let read = targets.iter_mut().map(|target| std::mem::take(&mut target.schema));
    let mut simplifier = Simplifier::new(read.collect(), limits::copied_bytes(spec.bytes()));
    for index in graph.walk(roots, |_| false).order {
        simplifier.named(index);
    }
    for reply in replies {
        reply.schema = reply.schema.take().map(|schema| simplifier.simplify(schema));
    }

    let schemas = simplifier.finish();
    let on_cycle = Graph::new(schemas.iter()).on_cycle();
    let names = keys::keys(&targets, spec).into_iter().zip(targets);
    let named = names.zip(schemas).zip(on_cycle).map(|(((key, target), schema), recursive)| {
        NamedSchema { name: target.name, key, schema, recursive, shared: None }
    });
    named.collect()
}

/// Writes the shape of each tool's reply into its definition. Returns the shapes that have a name.
pub fn write_shapes(tools: &mut [ToolModel], named: &[NamedSchema]) -> NamedShapes {
    let mut shaper = shapes::Shaper::new(named);
    for tool in tools {
        let schema = tool.reply.json_schema();
        tool.definition.reply.shape = schema.map(|schema| shaper.shape(schema).into());
    }
    shaper.finish()
}
