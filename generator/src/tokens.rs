//! What a tool's definition costs a model, in tokens of `o200k_base`.

use std::collections::HashSet;
use std::thread;

use serde::Serialize;
use serde_json::{Map, Value};
use toolmill_runtime::catalogue::Definition;

/// Starts loading the tokenizer, for a command that has other work to do before it counts.
pub fn preload() {
    thread::spawn(tiktoken_rs::o200k_base_singleton);
}

/// The tokens of each definition's name, description and input schema, as compact JSON.
pub fn count(definitions: &[&Definition]) -> Vec<usize> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let shares = definitions.chunks(definitions.len().div_ceil(cores).max(1));
    thread::scope(|scope| {
        let count_share =
            |share: &[&Definition]| Vec::from_iter(share.iter().map(|it| count_one(it)));
        let counters = Vec::from_iter(shares.map(|share| scope.spawn(move || count_share(share))));
        counters.into_iter().flat_map(|it| it.join().expect("counting doesn't panic")).collect()
    })
}

fn count_one(Definition { name, description, input_schema, .. }: &Definition) -> usize {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Listed<'a> {
        name: &'a str,
        description: &'a str,
        input_schema: &'a Map<String, Value>,
    }
    let text = serde_json::to_string(&Listed { name, description, input_schema })
        .expect("a schema's keys are strings");
    // The tokenizer gives up on a word of a million letters. No text has more tokens than bytes.
    tiktoken_rs::o200k_base_singleton().count(&text, &HashSet::new()).unwrap_or(text.len())
}
