//! Changes to the shape of a reply, as they affect whoever reads it.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use serde_json::Value;
use toolmill_runtime::catalogue::shape::{NamedShapes, Shape, View};

use super::Class::{self, Additive, Breaking, Wording};
use super::{Snapshot, missing_from};
use crate::words::{code, literal, some_of};

/// Unions of recursive shapes can have any number of distinct places.
const MAX_PLACES: usize = 10_000;

/// One change: the field's path, which is empty for the whole shape, its class, and what happened.
pub type FieldChange = (String, Class, String);

/// Compares two shapes. Where both refer to the same names it stops, since each named shape is
/// compared once, by itself.
pub fn compare(old: &Shape, new: &Shape, names: [&NamedShapes; 2]) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    let mut seen = HashSet::new();
    // Breadth first, so that a recursive shape is met by its shortest path.
    let mut places = VecDeque::from([(String::new(), vec![old], vec![new])]);
    while let Some((path, old, new)) = places.pop_front() {
        if old == new {
            continue;
        }
        let old = View::of(&old, names[0]);
        let new = View::of(&new, names[1]);
        changes.extend(
            compare_types(&old, &new).into_iter().map(|(class, what)| (path.clone(), class, what)),
        );
        if old.is_any || new.is_any || !seen.insert((old.identity(), new.identity())) {
            continue;
        }
        if seen.len() > MAX_PLACES {
            changes.push((path, Breaking, "is too involved to compare".to_owned()));
            break;
        }
        let inside =
            |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
        if !old.objects.is_empty() && !new.objects.is_empty() {
            let mut added = new.fields();
            for (name, before) in old.fields() {
                let Some(after) = added.remove(name) else {
                    changes.push((inside(name), Breaking, "removed".to_owned()));
                    continue;
                };
                match (before.optional, after.optional) {
                    (false, true) => {
                        changes.push((inside(name), Breaking, "may now be absent".to_owned()))
                    }
                    (true, false) => {
                        changes.push((inside(name), Additive, "now always present".to_owned()))
                    }
                    _ => {}
                }
                places.push_back((inside(name), before.shapes, after.shapes));
            }
            changes
                .extend(added.into_keys().map(|name| (inside(name), Additive, "added".to_owned())));
            match [old.rest(), new.rest()] {
                [before, after] if !before.is_empty() && !after.is_empty() => {
                    places.push_back((inside("*"), before, after))
                }
                [before, _] if before.iter().any(|rest| **rest != Shape::Any) => {
                    changes.push((inside("*"), Breaking, "removed".to_owned()));
                }
                _ => {}
            }
        }
        if !old.items.is_empty() && !new.items.is_empty() {
            places.push_back((format!("{path}[]"), old.items, new.items));
        }
    }
    changes
}

/// A reader is broken by a type that it didn't have to expect. It must expect new enum values.
fn compare_types(old: &View, new: &View) -> Vec<(Class, String)> {
    let [was, is] = [old, new].map(types);
    let expected = |name: &&str| {
        was.contains(name) || was.contains("any") || (*name == "integer" && was.contains("number"))
    };
    let unexpected = Vec::from_iter(is.iter().copied().filter(|name| !expected(name)));
    if unexpected == ["null"] && was.is_subset(&is) {
        return vec![(Breaking, "may now be `null`".to_owned())];
    }
    if was != is {
        let class = if unexpected.is_empty() { Additive } else { Breaking };
        let [was, is] = [was, is].map(|names| code(Vec::from_iter(names).join(" | ")));
        return vec![(class, format!("was {was}, is {is}"))];
    }
    let [were, are] = [old, new].map(enum_values);
    let listed = |values: Vec<&String>| some_of(&Vec::from_iter(values.into_iter().cloned()), 6);
    if were.is_empty() != are.is_empty() {
        let what = if are.is_empty() { "no longer an enum" } else { "now an enum" };
        return vec![(Wording, what.to_owned())];
    }
    let gained = (Additive, "may now be", Vec::from_iter(missing_from(&were, &are)));
    let lost = (Wording, "can no longer be", Vec::from_iter(missing_from(&are, &were)));
    let changed = [gained, lost].into_iter().filter(|(.., values)| !values.is_empty());
    changed.map(|(class, what, values)| (class, format!("{what} {}", listed(values)))).collect()
}

fn types(view: &View) -> BTreeSet<&'static str> {
    if view.is_any {
        return BTreeSet::from(["any"]);
    }
    let scalars = view.scalars.iter().map(|scalar| match scalar {
        Shape::Null => "null",
        Shape::Boolean | Shape::Literal(Value::Bool(_)) => "boolean",
        Shape::Integer => "integer",
        Shape::Literal(Value::Number(number)) if !number.is_f64() => "integer",
        Shape::Number | Shape::Literal(Value::Number(_)) => "number",
        _ => "string",
    });
    let arrays = view.items.first().map(|_| "array");
    scalars.chain(arrays).chain(view.objects.first().map(|_| "object")).collect()
}

fn enum_values(view: &View) -> Vec<String> {
    let values = view.scalars.iter().filter_map(|scalar| match scalar {
        Shape::Literal(value) => Some(literal(value)),
        _ => None,
    });
    values.collect()
}

/// Which tools and named shapes refer directly to each named shape.
pub struct Referrers<'a> {
    tools: BTreeMap<String, Vec<&'a str>>,
    shapes: BTreeMap<String, Vec<&'a str>>,
}

impl<'a> Referrers<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let replies = snapshot.tools.iter();
        let replies = replies
            .filter_map(|(name, tool)| Some((name.as_str(), tool.reply.shape.as_ref()?.get())));
        Self { tools: invert(replies), shapes: invert(snapshot.shapes.iter()) }
    }

    /// Returns the tools whose replies hold the named shape at any depth.
    pub fn tools_with(&self, name: &str) -> BTreeSet<&'a str> {
        let mut tools = BTreeSet::new();
        let mut seen = HashSet::from([name]);
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            tools.extend(self.tools.get(name).into_iter().flatten());
            let referrers = self.shapes.get(name).into_iter().flatten().copied();
            pending.extend(referrers.filter(|referrer| seen.insert(referrer)));
        }
        tools
    }
}

fn invert<'a>(
    shapes: impl Iterator<Item = (&'a str, &'a Shape)>,
) -> BTreeMap<String, Vec<&'a str>> {
    let mut referrers = BTreeMap::<_, Vec<_>>::new();
    for (referrer, shape) in shapes {
        for inner in shape.descendants(&NamedShapes::default()) {
            if let Shape::Named(name) = inner {
                referrers.entry(name.clone()).or_default().push(referrer);
            }
        }
    }
    referrers
}
