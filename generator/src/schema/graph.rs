//! The graph of references between named schemas, and the cycles in it.

use std::collections::VecDeque;

use super::Schema;

/// For each named schema, those that it refers to.
pub struct Graph(Vec<Vec<usize>>);

/// The result of a depth-first walk.
#[derive(Default)]
pub struct Walk {
    /// Each schema after all that it refers to, as far as cycles allow.
    pub order: Vec<usize>,
    /// Chains that lead back to their first schema. Without those schemas no cycle is left.
    pub cycles: Vec<Vec<usize>>,
}

impl Schema {
    /// Returns the named schemas that this refers to, at any depth.
    pub fn references(&self) -> Vec<usize> {
        references_under(self, Self::subschemas)
    }
}

fn references_under<'a, I>(schema: &'a Schema, subschemas: fn(&'a Schema) -> I) -> Vec<usize>
where
    I: Iterator<Item = &'a Schema>,
{
    let mut found = Vec::new();
    let mut pending = vec![schema];
    while let Some(schema) = pending.pop() {
        found.extend(schema.reference);
        pending.extend(subschemas(schema));
    }
    found
}

impl Graph {
    pub fn new<'a>(schemas: impl Iterator<Item = &'a Schema>) -> Self {
        Self(schemas.map(Schema::references).collect())
    }

    /// Builds the graph of the references that apply to the same value. A cycle in it never ends.
    pub fn in_place<'a>(schemas: impl Iterator<Item = &'a Schema>) -> Self {
        Self(schemas.map(|schema| references_under(schema, Schema::in_place_subschemas)).collect())
    }

    /// Walks from `roots`. It doesn't pass through a schema that is a `stop`, but starts anew
    /// there.
    pub fn walk(
        &self,
        roots: impl IntoIterator<Item = usize>,
        stop: impl Fn(usize) -> bool,
    ) -> Walk {
        #[derive(Clone, Copy, PartialEq)]
        enum Mark {
            Unseen,
            Open,
            OpenAndCyclic,
            Done,
        }
        let mut marks = vec![Mark::Unseen; self.0.len()];
        let mut walk = Walk::default();
        let mut roots: VecDeque<usize> = roots.into_iter().collect();
        while let Some(root) = roots.pop_front() {
            if marks[root] != Mark::Unseen {
                continue;
            }
            marks[root] = Mark::Open;
            let mut path = vec![(root, self.0[root].iter())];
            while let Some((schema, edges)) = path.last_mut() {
                match edges.next().map(|next| (*next, marks[*next])) {
                    Some((next, _)) if stop(next) => roots.push_back(next),
                    Some((next, Mark::Unseen)) => {
                        marks[next] = Mark::Open;
                        path.push((next, self.0[next].iter()));
                    }
                    Some((next, Mark::Open)) => {
                        marks[next] = Mark::OpenAndCyclic;
                        walk.cycles.push(
                            path.iter()
                                .map(|step| step.0)
                                .skip_while(|step| *step != next)
                                .collect(),
                        );
                    }
                    Some(_) => {}
                    None => {
                        marks[*schema] = Mark::Done;
                        walk.order.push(*schema);
                        path.pop();
                    }
                }
            }
        }
        walk
    }

    /// Returns for each schema whether it is on a cycle, by Kosaraju's algorithm.
    pub fn on_cycle(&self) -> Vec<bool> {
        let mut referrers = vec![Vec::new(); self.0.len()];
        for (from, targets) in self.0.iter().enumerate() {
            for to in targets {
                referrers[*to].push(from);
            }
        }
        let mut components = vec![None; self.0.len()];
        for root in self.walk(0..self.0.len(), |_| false).order.into_iter().rev() {
            let mut pending = vec![root];
            while let Some(schema) = pending.pop() {
                if components[schema].is_none() {
                    components[schema] = Some(root);
                    pending.extend(&referrers[schema]);
                }
            }
        }
        let refers_to_own_component = |(from, targets): (usize, &Vec<usize>)| {
            targets.iter().any(|to| components[*to] == components[from])
        };
        self.0.iter().enumerate().map(refers_to_own_component).collect()
    }

    /// Returns the longest chain of references from each schema, without those that close a cycle.
    pub fn chain_lengths(&self, walk: &Walk, stop: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut lengths = vec![0; self.0.len()];
        for &schema in &walk.order {
            let onward =
                self.0[schema].iter().filter(|next| !stop(**next)).map(|next| lengths[*next]);
            lengths[schema] = 1 + onward.max().unwrap_or(0);
        }
        lengths
    }
}
