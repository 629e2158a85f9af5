//! Reads lines `[TOOL, REPLY]`, and prints how many replies pass through their types unchanged.
//! It fails if the percentage is below its argument.

// It names every operation, the deprecated ones too.
#![allow(deprecated)]

use std::fmt::Debug;
use std::process::ExitCode;

use server::runtime::prelude::*;
use server::runtime::serde::{Serialize, de::DeserializeOwned};
use server::runtime::serde_json;

/// Returns the reply as its type writes it, and whether any part of it was unrecognized.
type RoundTrip = fn(&Value) -> serde_json::Result<(Value, bool)>;

fn entry<A: Returns<Reply: DeserializeOwned + Serialize + Debug>>() -> (&'static str, RoundTrip) {
    (A::TOOL.name, |reply| {
        let typed: A::Reply = serde_json::from_value(reply.clone())?;
        Ok((serde_json::to_value(&typed)?, format!("{typed:?}").contains("Unrecognized(")))
    })
}

fn main() -> ExitCode {
    let goal: f64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let tools = std::collections::HashMap::from(include!("entries.in"));
    let mut total = 0;
    let mut whole = 0;
    let mut unrecognized = 0;
    for line in std::io::stdin().lines() {
        let (tool, reply): (String, Value) = serde_json::from_str(&line.unwrap()).unwrap();
        let Some(round_trip) = tools.get(tool.as_str()) else { continue };
        total += 1;
        match round_trip(&reply) {
            Ok((written, has_unrecognized)) if written == reply => {
                whole += 1;
                unrecognized += u32::from(has_unrecognized);
            }
            Ok(_) => eprintln!("{tool}: the reply came back changed"),
            Err(error) => eprintln!("{tool}: {error}"),
        }
    }
    let share = 100.0 * f64::from(whole) / f64::from(total);
    println!(
        "{whole} of {total} replies ({share:.1}%) parse into their types with nothing lost; \
         {unrecognized} of them hold an `Unrecognized` value."
    );
    if share >= goal { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
