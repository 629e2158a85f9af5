//! Compiles and runs the code that openapi.yaml generates, and looks at the requests that it makes.

// A test can't use all that a library would export.
#[allow(dead_code)]
#[rustfmt::skip]
mod generated;
mod random;
mod requests;
mod round_trip;
mod sample;

use serde_json::Value;
use toolmill_runtime::catalogue::Tool;

fn tool(name: &str) -> &'static Tool {
    generated::API.tools().find(|tool| tool.name == name).unwrap()
}

fn accepts(name: &str, arguments: &Value) -> bool {
    jsonschema::is_valid(&generated::API.definition(tool(name)).enforced_schema(), arguments)
}

#[test]
fn the_committed_output_is_fresh() {
    let generated =
        toolmill::Project::open("tests/wire/toolmill.toml").unwrap().generate().unwrap();
    assert_eq!(
        generated.changes().unwrap(),
        [],
        "run `cargo xtask codegen --config generator/tests/wire/toolmill.toml`"
    );
}
