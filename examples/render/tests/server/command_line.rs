//! The program and its variables.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::stand_in::assert_holds;

fn run(arguments: &[&str], variables: &[(&str, &str)]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_render-mcp"))
        .args(["--base-url", "http://127.0.0.1:9/v1"])
        .args(arguments)
        .env_clear()
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn tools(variables: &[(&str, &str)]) -> Vec<Value> {
    let manifest: Value = run(&["manifest"], variables).parse().unwrap();
    manifest["tools"].as_array().unwrap().clone()
}

fn toolsets(tools: &[Value]) -> BTreeSet<&str> {
    tools.iter().map(|tool| tool["toolsets"][0].as_str().unwrap()).collect()
}

#[test]
fn every_operation_is_a_tool_with_the_prefix() {
    let operations = include_str!("../../spec/openapi.json").matches(r#""operationId""#).count();
    let tools = tools(&[]);
    assert_eq!(tools.len(), operations + 4);
    assert!(tools.iter().all(|tool| tool["name"].as_str().unwrap().starts_with("render_")));
    assert_eq!(toolsets(&tools).len(), 17);
}

#[test]
fn variables_narrow_the_tools() {
    let tools =
        tools(&[("RENDER_MCP_TOOLSETS", "services,logs"), ("RENDER_MCP_READ_ONLY", "true")]);
    assert_eq!(toolsets(&tools), ["logs", "services"].into());
    assert!(tools.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
    assert_eq!(tools.iter().filter(|tool| tool["method"].is_null()).count(), 4);
}

#[test]
fn variables_give_the_key_and_the_workspace() {
    let request = run(
        &["call", "render_list_workspace_members", "--dry-run"],
        &[("RENDER_API_KEY", "a-key-of-some-length"), ("RENDER_WORKSPACE_ID", "tea-1")],
    );
    assert_holds(&request, "GET http://127.0.0.1:9/v1/owners/tea-1/members");
    assert_holds(&request, "authorization: ");
    assert!(!request.contains("a-key-of-some-length"));
}
