//! Whatever is done to a spec, it gives a crate or a refusal, and never a panic.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::output::observatory;
use crate::yaml;

/// `TOOLMILL_MUTATIONS=20000` makes a longer run by hand.
fn rounds() -> u64 {
    std::env::var("TOOLMILL_MUTATIONS").map_or(150, |rounds| rounds.parse().unwrap())
}

fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    let keys = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, it)| (key.replace('~', "~0").replace('/', "~1"), it));
    let indices = value
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(index, it)| (index.to_string(), it));
    keys.chain(indices).for_each(|(key, inner)| pointers(inner, format!("{at}/{key}"), all));
    all.push(at);
}

fn mutate(spec: &mut Value, rng: &mut Rng) {
    const KEYS: &str = "type enum const items properties allOf oneOf anyOf not required nullable readOnly default $ref format \
        pattern discriminator additionalProperties patternProperties prefixItems title name in style schema content tags 日本 / ";
    let mut all = Vec::new();
    pointers(spec, String::new(), &mut all);
    let elsewhere = rng.choice(&all).unwrap();
    let odd = json!([
        null,
        true,
        false,
        -1,
        1e300,
        "",
        "{",
        "\u{202e}é\n",
        "object",
        "array",
        "null",
        "binary",
        "path",
        [],
        {},
        [{}],
        [null]
    ]);
    let value = match rng.u8(..4) {
        0 => json!({"$ref": format!("#{elsewhere}")}),
        1 => json!([{"$ref": format!("#{elsewhere}")}, spec.pointer(rng.choice(&all).unwrap())]),
        2 => spec.pointer(elsewhere).unwrap().clone(),
        _ => rng.choice(odd.as_array().unwrap()).unwrap().clone(),
    };
    let key = rng.choice(KEYS.split(' ').collect::<Vec<_>>()).unwrap();
    match spec.pointer_mut(rng.choice(&all[..all.len() - 1]).unwrap()).unwrap() {
        Value::Object(entries) if rng.u8(..4) > 0 => drop(entries.insert(key.to_owned(), value)),
        target => *target = value,
    }
}

#[test]
fn a_mutated_spec_generates_or_is_refused() {
    let (original, mut generated) = (yaml(include_str!("../wire/openapi.yaml")), 0);
    for seed in 0..rounds() {
        let (mut spec, rng) = (original.clone(), &mut Rng::with_seed(seed));
        (0..rng.usize(1..12)).for_each(|_| mutate(&mut spec, rng));
        let case = observatory(&spec.to_string());
        println!("seed {seed}");
        let project = toolmill::Project::open(case.path("spec/toolmill.toml"));
        if let Ok(Err(refusals)) = project.as_ref().map(toolmill::Project::generate) {
            assert!(refusals.to_string().starts_with("error["));
        }
        generated += u64::from(project.and_then(|mut it| it.generate_with_fixes()).is_ok());
    }
    assert!(generated > rounds() / 2, "only {generated} generated");
}

#[test]
fn damaged_text_generates_or_is_refused() {
    let original = include_str!("../wire/openapi.yaml");
    for seed in 0..rounds() / 2 {
        let (mut text, rng) = (original.chars().collect::<Vec<_>>(), &mut Rng::with_seed(seed));
        for _ in 0..3 {
            let at = rng.usize(..text.len());
            text[at] = rng
                .choice(['{', '}', '[', ':', '"', '\n', '\t', '*', '&', '!', 'é', '\0'])
                .unwrap();
        }
        if let Err(refusals) = observatory(&String::from_iter(text)).generate() {
            assert!(refusals.to_string().starts_with("error["), "seed {seed}");
        }
    }
}
