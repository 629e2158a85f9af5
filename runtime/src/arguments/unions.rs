//! Which branch of a union a wrong value was meant for.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;

use super::convert::repair_for;

type Branch = Vec<ValidationError<'static>>;

/// How far a value is from a branch. Earlier fields weigh more.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    wrong_type: bool,
    wrong_tag: bool,
    /// Fields that are missing or unknown, which is how untagged objects differ.
    wrong_fields: usize,
    other_errors: usize,
}

/// Each branch's errors, if `error` says that no branch of a union fits.
pub fn branches<'a>(error: &'a ValidationError<'_>) -> Option<&'a [Branch]> {
    match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => Some(context),
        _ => None,
    }
}

/// The positions of the branches that are equally closest.
pub fn closest(union: &ValidationError<'_>, branches: &[Branch]) -> Vec<usize> {
    let distances: Vec<_> = branches.iter().map(|branch| distance(union, branch)).collect();
    let least = distances.iter().min();
    // A value of another type or tag is as far from one such branch as from the next.
    let ties = |a: &Distance, b: &Distance| match (a.wrong_type, a.wrong_tag) {
        (true, _) => b.wrong_type,
        (_, true) => !b.wrong_type,
        _ => a == b,
    };
    let mut tied: Vec<_> = (0..branches.len())
        .filter(|&branch| least.is_some_and(|a| ties(a, &distances[branch])))
        .collect();
    tied.sort_by_key(|&branch| distances[branch]);
    tied
}

/// The values that a field of the union's object may have, if they are few enough to be a tag.
pub fn tag_values<'a>(
    union: &ValidationError<'_>,
    error: &'a ValidationError<'_>,
) -> Option<&'a [Value]> {
    let values = allowed_values(error).filter(|values| values.len() == 1)?;
    (depth_below(union, error) == 1).then_some(values)
}

/// The values that an `enum` or a `const` allows.
pub fn allowed_values<'a>(error: &'a ValidationError<'_>) -> Option<&'a [Value]> {
    match error.kind() {
        Kind::Constant { expected_value } => Some(std::slice::from_ref(expected_value)),
        Kind::Enum { options } => options.as_array().map(Vec::as_slice),
        _ => None,
    }
}

fn distance(union: &ValidationError<'_>, branch: &Branch) -> Distance {
    let mut total = Distance::default();
    // What can be converted is no sign of the wrong branch.
    for error in branch.iter().filter(|error| repair_for(error).is_none()) {
        let is_on_top = depth_below(union, error) == 0;
        match (error.kind(), branches(error)) {
            (_, Some(inner)) => {
                let least =
                    inner.iter().map(|branch| distance(error, branch)).min().unwrap_or_default();
                if is_on_top {
                    total.wrong_type |= least.wrong_type;
                    total.wrong_tag |= least.wrong_tag;
                    total.wrong_fields += least.wrong_fields;
                    total.other_errors += least.other_errors;
                } else {
                    total.other_errors += usize::from(least != Distance::default());
                }
            }
            (Kind::Type { .. } | Kind::Enum { .. } | Kind::Constant { .. }, _) if is_on_top => {
                total.wrong_type = true;
            }
            (Kind::Required { .. }, _) if is_on_top => total.wrong_fields += 1,
            (Kind::AdditionalProperties { unexpected }, _) if is_on_top => {
                total.wrong_fields += unexpected.len();
            }
            _ if tag_values(union, error).is_some() => total.wrong_tag = true,
            // It may be a tag that has several values for this branch.
            (Kind::Enum { .. }, _) if depth_below(union, error) == 1 => total.wrong_fields += 1,
            _ => total.other_errors += 1,
        }
    }
    total
}

pub fn depth_below(union: &ValidationError<'_>, error: &ValidationError<'_>) -> usize {
    let depth = |error: &ValidationError<'_>| error.instance_path().as_str().matches('/').count();
    depth(error).saturating_sub(depth(union))
}
