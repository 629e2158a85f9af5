//! The gaps that the keywords for objects leave.

use super::case::Case;
use super::gap::{Gap, Reason};
use super::prover::{Prover, gap};
use super::view::Schema;
use crate::schema::strings;
use crate::words::code;

pub fn gaps<'a>(prover: &mut Prover, case: &Case<'a>, schema: Schema<'a>) -> Vec<Gap> {
    let mut gaps = missing_properties(case, schema);
    for (name, property) in schema.entries("properties") {
        let step = format!(".{name}");
        let known = case.property(name);
        let is_unknown = known.is_empty();
        let found = prover.within(&step, known, property);
        if is_unknown && !found.is_empty() {
            gaps.push(gap(property, &step, Reason::Declared));
        } else {
            gaps.extend(found);
        }
    }
    for (pattern, property) in schema.entries("patternProperties") {
        let known =
            case.all("patternProperties").filter_map(|patterns| patterns.get(pattern)).collect();
        let refuses = Reason::Refuses(vec![format!("names that match {}", code(pattern))]);
        gaps.extend(unnamed_properties(prover, known, property, gap(property, "", refuses)));
    }
    if let Some(others) = schema.get("additionalProperties") {
        gaps.extend(undeclared_properties(prover, case, schema, others));
    }
    if let Some(names) = schema.get("propertyNames")
        && !prover.within("", case.all("propertyNames").collect(), names).is_empty()
    {
        gaps.push(gap(schema, "", Reason::Unproven("propertyNames")));
    }
    for (name, dependent) in
        schema.entries("dependentSchemas").filter(|(name, _)| !case.forbids(name))
    {
        let known = case.all("dependentSchemas").filter_map(|schemas| schemas.get(name));
        gaps.extend(prover.gaps(&case.and(known), dependent));
    }
    gaps
}

fn missing_properties(case: &Case, schema: Schema) -> Vec<Gap> {
    let present = case.required();
    let missing = |names| strings(names).into_iter().filter(|name| !present.contains(name));
    let at = |name: &str, reason| gap(schema, &format!(".{name}"), reason);
    let mut gaps =
        Vec::from_iter(missing(&schema.value["required"]).map(|name| at(name, Reason::Required)));
    for (given, needed) in
        schema.entries("dependentRequired").filter(|(name, _)| !case.forbids(name))
    {
        let known = Vec::from_iter(
            case.all("dependentRequired").flat_map(|lists| strings(&lists.value[given])),
        );
        let unknown = missing(needed.value).filter(|name| *name != given && !known.contains(name));
        gaps.extend(unknown.map(|name| at(name, Reason::RequiredWith(given.to_owned()))));
    }
    // An optional body's required field is needed with each of the others. Naming one will do.
    gaps.sort_by(|one, other| one.path.cmp(&other.path));
    gaps.dedup_by(|one, other| one.path == other.path);
    gaps
}

/// The gaps for the properties that `schema` leaves to `others`.
fn undeclared_properties<'a>(
    prover: &mut Prover,
    case: &Case<'a>,
    schema: Schema<'a>,
    others: Schema<'a>,
) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for name in
        case.declared().into_iter().filter(|name| schema.value["properties"].get(name).is_none())
    {
        gaps.extend(prover.within(&format!(".{name}"), case.property(name), others));
    }
    // A member says something of such a property only if none of its own patterns can claim it.
    let has_no_other_pattern = |member: &&Schema| {
        member
            .entries("patternProperties")
            .all(|(pattern, _)| schema.value["patternProperties"].get(pattern).is_some())
    };
    let known = case
        .members
        .iter()
        .filter(has_no_other_pattern)
        .filter_map(|member| member.get("additionalProperties"));
    let closed = gap(schema, "", Reason::Closed);
    gaps.extend(unnamed_properties(prover, known.collect(), others, closed));
    gaps
}

/// The gaps for a whole kind of properties. If `schema` allows none of them, `forbidden` says so.
fn unnamed_properties<'a>(
    prover: &mut Prover,
    known: Vec<Schema<'a>>,
    schema: Schema<'a>,
    forbidden: Gap,
) -> Vec<Gap> {
    let found = prover.within(".*", known, schema);
    if *schema.value == false && !found.is_empty() { vec![forbidden] } else { found }
}
