//! What each kind of overlay action does, and which are refused.

use serde_json::{Value, json};

use crate::Case;

fn with_actions(actions: &str) -> Case {
    let spec = "paths: {/things: {get: {parameters: [{name: size, in: query, schema: {enum: [1], default: 1}}]}}}";
    Case::things(spec, "overlays = ['repairs.yaml']")
        .with("spec/repairs.yaml", &format!("overlay: 1.1.0\nactions: {actions}"))
}

#[test]
fn a_list_grows_and_an_entry_is_removed() {
    let size = |actions| {
        with_actions(actions).tool("get_things")["inputSchema"]["properties"]["size"].take()
    };
    assert_eq!(size("[{target: $..enum, update: 2}]")["enum"], json!([1, 2]));
    assert_eq!(size("[{target: $..schema, update: {enum: [2, 3]}}]")["enum"], json!([1, 2, 3]));
    assert_eq!(size("[{target: $..enum, update: 2}]")["default"], 1);
    assert_eq!(size("[{target: $..default, remove: true}]")["default"], Value::Null);
}

#[test]
fn an_action_that_has_no_one_meaning_is_refused_at_its_line() {
    for (actions, cause) in [
        ("[]", "has no `actions`"),
        ("[{target: 'paths.*', remove: true}]", "`target` is not JSONPath"),
        ("[{target: $.paths}]", "needs a `target`, and `update`, `copy` or `remove`"),
        ("[{remove: true}]", "needs a `target`"),
        ("[{target: $.paths, update: 1}]", "only a mapping can update a mapping"),
        ("[{target: $.paths, copy: $..nothing}]", "should match exactly one value"),
    ] {
        let refusal = with_actions(actions).refusal();
        let holds = ["error[stale-config]", cause, "--> spec/repairs.yaml:"];
        assert!(holds.iter().all(|it| refusal.contains(it)), "{refusal}");
    }
}

#[test]
fn copies_past_the_limit_are_refused() {
    let text = format!("{{target: $.info, update: {{x-text: {}}}}},", "a".repeat(100_000));
    let copies = "{target: $.info.title, copy: \"$.info['x-text']\"},\n  ".repeat(100);
    let refusal = with_actions(&format!("[{text}\n  {copies}]")).refusal();
    assert!(refusal.contains("makes the spec too large or too deep"), "{refusal}");
}
