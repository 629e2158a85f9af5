//! The gaps that the keywords about a value itself leave: its type, its bounds and its pattern.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use serde_json::Value;

use super::case::Case;
use super::gap::Reason;
use super::types::Types;
use super::view::Schema;
use crate::schema::json::constants;
use crate::words::literal;

/// Each bound, the types that it applies to, and the way in which it gets tighter.
const BOUNDS: [(&str, Types, Ordering); 10] = [
    ("minimum", Types::NUMBER, Greater),
    ("exclusiveMinimum", Types::NUMBER, Greater),
    ("maximum", Types::NUMBER, Less),
    ("exclusiveMaximum", Types::NUMBER, Less),
    ("minLength", Types::STRING, Greater),
    ("maxLength", Types::STRING, Less),
    ("minItems", Types::ARRAY, Greater),
    ("maxItems", Types::ARRAY, Less),
    ("minProperties", Types::OBJECT, Greater),
    ("maxProperties", Types::OBJECT, Less),
];

pub fn reasons(case: &Case, schema: Schema) -> Vec<Reason> {
    let mut reasons = Vec::new();
    let refused = case.types.without(Types::of(schema));
    if !refused.is_empty() {
        reasons.push(Reason::Refuses(refused.names()));
    }
    let types = case.types.without(refused);
    if let Some(values) = constants(schema.value).filter(|_| !types.is_empty()) {
        reasons.push(Reason::Only(values.iter().map(literal).collect()));
    }

    let mut check = |keyword: &'static str, applies: Types, holds: &dyn Fn(&Value) -> bool| {
        if let Some(wanted) =
            schema.value.get(keyword).filter(|wanted| types.meets(applies) && !holds(wanted))
        {
            let known = case.all(keyword).next().map(|known| known.value.clone());
            reasons.push(Reason::Keyword(keyword, known, wanted.clone()));
        }
    };
    for (keyword, applies, tighter) in BOUNDS {
        check(keyword, applies, &|wanted| is_within(case, keyword, wanted, tighter));
    }
    check("multipleOf", Types::NUMBER, &|wanted| {
        let divides =
            |step: u64| wanted.as_u64().is_some_and(|divisor| step.is_multiple_of(divisor));
        case.all("multipleOf")
            .any(|known| known.value == wanted || known.value.as_u64().is_some_and(divides))
    });
    check("pattern", Types::STRING, &|wanted| {
        case.all("pattern").any(|known| known.value == wanted)
    });
    check("uniqueItems", Types::ARRAY, &|wanted| {
        *wanted == false || case.all("uniqueItems").any(|known| *known.value == true)
    });

    // These depend on their neighbours, so only the very same schema is known to meet them.
    let whole = [
        ("contains", Types::ARRAY),
        ("unevaluatedItems", Types::ARRAY),
        ("unevaluatedProperties", Types::OBJECT),
    ];
    if let Some((keyword, _)) = whole
        .iter()
        .find(|(keyword, applies)| types.meets(*applies) && schema.get(keyword).is_some())
        && !case
            .members
            .iter()
            .any(|member| member.get(keyword).is_some() && member.bare() == schema.bare())
    {
        reasons.push(Reason::Unproven(keyword));
    }
    if schema.get("$ref").is_some() && schema.target().is_none() {
        reasons.push(Reason::Unproven("$ref"));
    }
    reasons
}

/// Whether the bounds of `case` keep its values within `wanted`.
fn is_within(case: &Case, keyword: &str, wanted: &Value, tighter: Ordering) -> bool {
    let (sibling, equal_will_do) = match keyword {
        "minimum" => ("exclusiveMinimum", true),
        "maximum" => ("exclusiveMaximum", true),
        "exclusiveMinimum" => ("minimum", false),
        "exclusiveMaximum" => ("maximum", false),
        _ if tighter == Greater && *wanted == 0 => return true,
        _ => (keyword, true),
    };
    [(keyword, true), (sibling, equal_will_do)].into_iter().any(|(keyword, equal_will_do)| {
        let mut orders = case.all(keyword).filter_map(|known| order(known.value, wanted));
        orders.any(|order| order == tighter || (order == Equal && equal_will_do))
    })
}

/// Compares two numbers, without rounding 64-bit integers.
fn order(one: &Value, other: &Value) -> Option<Ordering> {
    let whole =
        |number: &Value| Some(number.as_number()?.as_i128().unwrap_or(number.as_f64()? as i128));
    Some(one.as_f64()?.partial_cmp(&other.as_f64()?)?.then(whole(one)?.cmp(&whole(other)?)))
}
