//! What is wrong among the named schemas, and which operations that stops.

use crate::config::{ConfigFile, Decision};
use crate::limits::REFERENCE_CHAIN;
use crate::load::Spec;
use crate::lower::tool::Draft;
use crate::refusal::{Code, Refusal};
use crate::schema::{Graph, Schema, Target};

/// Adds a fault to a schema of each cycle, and of each chain that is too long. Returns the schemas,
/// each after those that it refers to.
pub fn find_cycles(
    targets: &mut [Target],
    roots: &[usize],
    is_listed: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let in_place = Graph::in_place(targets.iter().map(|target| &target.schema));
    for cycle in in_place.walk(roots.to_vec(), |_| false).cycles {
        let message = format!("a schema is defined as itself: {}", chain(&cycle, targets));
        let first = &mut targets[cycle[0]];
        first.faults.push(Refusal::new(Code::CyclicRef, &first.place, message));
        first.schema = Schema::default();
    }

    let graph = Graph::new(targets.iter().map(|target| &target.schema));
    let walk = graph.walk(roots.to_vec(), &is_listed);
    for cycle in &walk.cycles {
        let message = format!("an input reaches a cycle of references: {}", chain(cycle, targets));
        let first = &mut targets[cycle[0]];
        let refusal = Refusal::new(Code::CyclicRef, &first.place, message);
        let decision = Decision::append(["recursive"], &first.name);
        first.faults.push(refusal.help("allow it as a recursive type").settled_by(decision));
    }
    // Until the cycles are settled, a chain's length depends on where the walk entered them.
    if walk.cycles.is_empty() {
        for (target, length) in targets.iter_mut().zip(graph.chain_lengths(&walk, &is_listed)) {
            if length == REFERENCE_CHAIN + 1 {
                let message =
                    format!("`{}` leads through over {REFERENCE_CHAIN} references", target.name);
                target.faults.push(Refusal::new(Code::InvalidSpec, &target.place, message));
            }
        }
    }
    walk.order
}

fn chain(cycle: &[usize], targets: &[Target]) -> String {
    let names = cycle.iter().chain(&cycle[..1]).map(|index| format!("`{}`", targets[*index].name));
    let mut names: Vec<String> = names.collect();
    if names.len() > 12 {
        names.splice(6..names.len() - 5, ["...".to_owned()]);
    }
    names.join(" -> ")
}

pub fn refuse_what_is_reached(
    targets: &[Target],
    graph: &Graph,
    drafts: &[Draft],
    refusals: &mut Vec<Refusal>,
) {
    /// A fault that one decision settles for all its operations names no more than this many.
    const ENOUGH: usize = 100;
    if targets.iter().all(|target| target.faults.is_empty()) {
        return;
    }
    let mut reports = vec![0; targets.len()];
    for draft in drafts {
        let roots = draft.schemas().flat_map(Schema::references);
        for index in graph.walk(roots, |_| false).order {
            reports[index] += 1;
            for fault in &targets[index].faults {
                if reports[index] <= ENOUGH || !fault.is_settled() {
                    refusals.push(fault.clone().stopping(&draft.selected.operation.id));
                }
            }
        }
    }
}

pub fn refuse_stale_recursive(
    targets: &[Target],
    spec: &Spec,
    config: &ConfigFile,
    refusals: &mut Vec<Refusal>,
) {
    let root = spec.root();
    let components = root.find(&["components", "schemas"]).or_else(|| root.find(&["definitions"]));
    for name in &config.recursive {
        let is_declared = components.as_ref().is_some_and(|schemas| schemas.get(name).is_some());
        if !is_declared && !targets.iter().any(|target| target.name == *name) {
            let why = format!("no schema is called `{name}`");
            refusals.push(config.stale(&["recursive", name], why));
        }
    }
}
