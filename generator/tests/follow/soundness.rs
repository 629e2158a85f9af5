//! Random schemas and random edits: what the diff calls harmless refuses no call that worked.

use fastrand::Rng;
use serde_json::{Value, json};
use toolmill::diff::{Class, Diff, Snapshot};

use crate::support::Folder;

const NAMES: [&str; 3] = ["a", "b", "c"];
const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn some<T>(rng: &mut Rng, most: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(1..=most)).map(|_| make(rng)).collect()
}

/// Values come from a small world, so that they often meet a schema and often just miss it.
fn value(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(..if depth == 0 { 4 } else { 9 }) {
        0 => json!(pick(rng, &[None, Some(true), Some(false)])),
        1 => json!(rng.i8(-1..5)),
        2 => json!(pick(rng, &[0.5, 2.0, 2.5])),
        3 => json!(pick(rng, &["", "a", "b", "ab", "abc"])),
        4 | 5 => (0..rng.u8(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => (0..rng.u8(..4))
            .map(|_| (pick(rng, &["a", "b", "c", "d"]), value(rng, depth - 1)))
            .collect(),
    }
}

/// A reference stands only inside a part of the value, as in all that the generator writes.
fn part(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(..8) {
        0 => json!({"$ref": pick(rng, &["#/$defs/A", "#/$defs/B"])}),
        1 => json!(rng.bool()),
        _ => schema(rng, depth),
    }
}

fn schema(rng: &mut Rng, depth: usize) -> Value {
    let mut schema: Value = some(rng, 2, |rng| keyword(rng, depth)).into_iter().collect();
    if rng.bool() {
        schema["type"] = pick(rng, &TYPES).into();
    }
    schema
}

fn keyword(rng: &mut Rng, depth: usize) -> (&'static str, Value) {
    let names = |rng: &mut Rng| json!(NAMES[rng.usize(..3)..][..1]);
    let bounds = [
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "minLength",
        "maxLength",
    ];
    let counts = ["minItems", "maxItems", "minProperties", "maxProperties", "minContains"];
    let inner = depth.saturating_sub(1);
    match rng.u8(..if depth == 0 { 9 } else { 25 }) {
        0 => ("type", json!(TYPES[rng.usize(..5)..][..rng.usize(1..4)])),
        1 => ("enum", some(rng, 3, |rng| value(rng, 0)).into()),
        2 => ("const", value(rng, 1)),
        3 => (pick(rng, &bounds), json!(rng.u8(1..5))),
        4 => (pick(rng, &counts), json!(rng.u8(..3))),
        5 => ("pattern", json!(pick(rng, &["^a", "b$"]))),
        6 => ("uniqueItems", json!(rng.bool())),
        7 => ("required", names(rng)),
        8 => ("dependentRequired", json!({pick(rng, &NAMES): names(rng)})),
        9..=12 => (
            "properties",
            some(rng, 3, |rng| (pick(rng, &NAMES), part(rng, inner))).into_iter().collect(),
        ),
        13 => ("additionalProperties", json!(false)),
        14 | 15 => (pick(rng, &["items", "additionalProperties"]), part(rng, inner)),
        16..=19 => (
            pick(rng, &["anyOf", "oneOf", "oneOf", "allOf"]),
            some(rng, 3, |rng| schema(rng, inner)).into(),
        ),
        20 | 21 => (pick(rng, &["not", "if", "if", "then", "then", "else"]), schema(rng, inner)),
        22 => (
            pick(rng, &["contains", "propertyNames", "unevaluatedProperties", "unevaluatedItems"]),
            part(rng, inner),
        ),
        23 => ("prefixItems", some(rng, 2, |rng| part(rng, inner)).into()),
        _ => (
            pick(rng, &["patternProperties", "dependentSchemas"]),
            json!({pick(rng, &NAMES): schema(rng, inner)}),
        ),
    }
}

/// Adds, replaces or takes out one keyword, somewhere in `schema`.
fn edit(rng: &mut Rng, schema: &mut Value) {
    let Value::Object(keywords) = schema else { return *schema = self::schema(rng, 1) };
    let mut inner = Vec::from_iter(toolmill_runtime::catalogue::each_subschema_mut(keywords));
    if !inner.is_empty() && rng.u8(..3) > 0 {
        let index = rng.usize(..inner.len());
        return edit(rng, inner.swap_remove(index));
    }
    match rng.choice(keywords.keys().cloned()).filter(|_| rng.bool()) {
        Some(name) => drop(keywords.remove(&name)),
        None => keywords.extend([keyword(rng, 1)].map(|(name, value)| (name.to_owned(), value))),
    }
}

/// The input of a tool with the argument `x`.
fn input([x, a, b]: &[Value; 3]) -> Value {
    json!({"type": "object", "properties": {"x": x}, "$defs": {"A": a, "B": b}})
}

/// A tool for each input, named by its position.
fn catalogue<'a>(inputs: impl IntoIterator<Item = &'a Value>) -> Snapshot {
    let folder = Folder::empty();
    folder.write("catalogue.json", r#"{"format": 1}"#);
    for (index, input) in inputs.into_iter().enumerate() {
        let tool = json!({"name": index.to_string(), "inputSchema": input});
        folder.write(&format!("catalogue/{index}.json"), &tool.to_string());
    }
    Snapshot::read(folder.path("")).unwrap()
}

#[test]
fn what_is_not_called_breaking_refuses_nothing_that_was_taken() {
    let rounds = std::env::var("TOOLMILL_ROUNDS").map_or(2000, |text| text.parse().unwrap());
    let rng = &mut Rng::with_seed(1);
    let pairs = Vec::from_iter((0..rounds).map(|_| {
        let mut schemas = [schema(rng, 3), schema(rng, 2), schema(rng, 2)];
        let before = input(&schemas);
        for _ in 0..rng.u8(1..3) {
            let index = pick(rng, &[0, 0, 0, 0, 1, 2]);
            edit(rng, &mut schemas[index]);
        }
        [before, input(&schemas)]
    }));
    let [old, new] = [0, 1].map(|side| catalogue(pairs.iter().map(|pair| &pair[side])));
    let mut gravest = vec![None::<Class>; rounds];
    for change in Diff::between(&old, &new).changes().iter().rev() {
        // The one exception: an open object took any value under a new property's name.
        let is_exempt = change.message == "new, in an open object";
        let class = if is_exempt { Class::Breaking } else { change.class };
        let gravest = &mut gravest[change.tool.as_ref().unwrap().parse::<usize>().unwrap()];
        *gravest = Some(class.min(gravest.unwrap_or(class)));
    }

    let mut harmless = 0;
    let mut taken = 0;
    for ([before, after], class) in
        pairs.iter().zip(gravest).filter(|(_, class)| *class != Some(Class::Breaking))
    {
        harmless += 1;
        let [was, is] = [before, after].map(|schema| jsonschema::validator_for(schema).unwrap());
        for arguments in (0..150).map(|_| json!({"x": value(rng, 3)})) {
            let was_taken = was.is_valid(&arguments);
            let is_taken = is.is_valid(&arguments);
            taken += usize::from(was_taken);
            let fault = match (was_taken, is_taken) {
                (true, false) => "is refused, but nothing is called breaking",
                (false, true) if class.is_none() => "is now taken, but no change is shown",
                _ => continue,
            };
            panic!("{arguments} {fault}\nold: {before}\nnew: {after}");
        }
    }
    // Calling everything breaking would be sound too.
    assert!(
        harmless > rounds / 2 && taken > 10 * rounds,
        "{harmless} harmless edits, {taken} calls taken"
    );
}

#[test]
fn unions_that_multiply_past_the_effort_count_as_breaking() {
    let union = json!({"anyOf": Vec::from_iter((0..50).map(|least| json!({"minimum": least})))});
    let [old, new] = [50, 60].map(|most| {
        let x = json!({"type": "integer", "allOf": [union, union, union], "maximum": most});
        catalogue([&input(&[x, json!({}), json!({})])])
    });
    let diff = Diff::between(&old, &new);
    assert!(diff.is_breaking() && diff.changes()[0].message.contains("too involved"));
}
