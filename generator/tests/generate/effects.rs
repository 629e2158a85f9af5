//! What a tool does to the API's data: the rules, the arguments that matter, and the config.

use serde_json::{Value, json};

use crate::{Case, THINGS, yaml};

#[test]
fn the_first_rule_that_applies_decides() {
    let lines = include_str!("effects.txt").lines();
    let mut wrong = Vec::new();
    for line in lines.filter(|line| line.starts_with(char::is_alphabetic)) {
        let (head, operation) = line.split_at(line.find(" {").unwrap());
        let [effect, rule, method, path] = Vec::from_iter(head.split_whitespace())[..] else {
            panic!("malformed: {line}");
        };
        let mut operation = yaml(operation);
        operation["tags"] = json!(["things"]);
        let names = path.split('{').skip(1).filter_map(|rest| rest.split('}').next());
        operation["parameters"] = names.map(|name| json!({"name": name, "in": "path"})).collect();
        let spec = json!({"openapi": "3.1.0", "paths": {path: {method.to_lowercase(): operation}}});
        let files = Case::new(&spec.to_string(), THINGS).files();
        let (_, tool) = files.iter().find(|(file, _)| file.starts_with("catalogue/")).unwrap();
        let tool: Value = tool.parse().unwrap();
        if tool["effect"] != effect || tool["effectRule"] != rule {
            wrong.push(format!("{line}\n  got {} by {}", tool["effect"], tool["effectRule"]));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const CHANGES: &str = "
    paths:
      /things:
        get: {operationId: read_things}
        patch:
          operationId: changeThings
          parameters: [{name: Idempotency-Key, in: header}]
          requestBody:
            content:
              application/json:
                schema:
                  properties:
                    confirm: {type: boolean}
                    force: {type: boolean}
                    force_ssl: {type: boolean}
                    delete_on_merge: {type: boolean}
                    events: {type: array, items: {enum: [create, delete]}}
                    permissions: {properties: {delete: {type: boolean}}}
                    visibility: {enum: [private, public]}
                    status: {enum: [open, closed, deleted]}
                    changes:
                      type: array
                      items: {properties: {operation: {enum: [create, delete]}}}
                    step: {$ref: '#/components/schemas/Step'}
        delete: {operationId: dropThings}
      /things/seen:
        post: {operationId: read_seen}
    components:
      schemas:
        Step:
          properties:
            then: {$ref: '#/components/schemas/Step'}
            deleteAlias: {type: object}
";

fn changes(config: &str) -> Case {
    Case::things(CHANGES, &format!("recursive = ['Step']\n{config}"))
}

#[test]
fn arguments_make_a_call_destructive_at_any_depth() {
    let expected = json!([
        {"argument": "changes.operation", "values": ["delete"]},
        {"argument": "confirm"},
        {"argument": "force"},
        {"argument": "status", "values": ["deleted"]},
        {"argument": "step.**.deleteAlias"},
    ]);
    assert_eq!(changes("").tool("change_things")["destructiveWhen"], expected);
}

#[test]
fn the_config_adds_and_removes_such_arguments() {
    let case = changes(
        "[tools.'*']\ndestructive_when = { visibility = 'public', status = ['closed'] }\n\
         [tools.changeThings]\nnot_destructive = ['force', 'changes.operation', 'step.**.deleteAlias']",
    );
    let expected = json!([
        {"argument": "confirm"},
        {"argument": "status", "values": ["closed", "deleted"]},
        {"argument": "visibility", "values": ["public"]},
    ]);
    assert_eq!(case.tool("change_things")["destructiveWhen"], expected);
    assert_eq!(case.tool("read_seen")["destructiveWhen"], Value::Null);
}

#[test]
fn an_exact_entry_outranks_a_glob_and_a_longer_glob_a_shorter() {
    let case = changes(
        "tools.'*'.effect = 'destroy'\ntools.'read_*' = { effect = 'read', pinned = true }\n\
         tools.read_things.effect = 'write'\ntools.'drop*s'.exclude = 'too dangerous'",
    );
    let effects =
        ["change_things", "read_seen", "read_things"].map(|name| case.tool(name)["effect"].take());
    assert_eq!(effects, ["destroy", "read", "write"]);
    assert_eq!(case.tool("read_things")["pinned"], true);
    assert_eq!(case.tool("read_seen")["effectRule"], "config");
    assert_eq!(case.tool_names().len(), 3);
}

#[test]
fn a_glob_selects_nothing_from_a_list() {
    let case = changes("select = 'listed'\ntools.read_seen = {}\ntools.'read_*'.effect = 'read'");
    assert_eq!(case.tool_names(), ["read_seen"]);
}

#[test]
fn entries_that_match_nothing_are_refused() {
    for (config, complaint) in [
        ("tools.'write_*'.effect = 'read'", "`write_*` matches no operation"),
        ("tools.'read_*'.name = 'x'", "`name` is for one tool"),
        ("tools.'*'.destructive_when.froce = true", "`froce` is no argument that takes"),
        (
            "tools.changeThings.destructive_when.status = 'gone'",
            "`status` is no argument that takes",
        ),
        (
            "tools.changeThings.not_destructive = ['force_ssl']",
            "`force_ssl` is no argument that makes",
        ),
    ] {
        let refusal = changes(config).refusal();
        assert!(refusal.contains("stale-config") && refusal.contains(complaint), "{refusal}");
    }
}

#[test]
fn a_write_is_repeated_only_with_a_key_or_by_the_config() {
    let case = changes("");
    assert_eq!(
        case.tool("change_things")["request"]["repeat"],
        json!({"withKey": "Idempotency-Key"})
    );
    let delete = case.tool("drop_things");
    assert!(
        delete["request"]["repeat"].is_null() && delete["annotations"]["idempotentHint"].is_null()
    );

    let delete = changes("tools.dropThings.annotations.idempotent = true").tool("drop_things");
    assert_eq!(delete["request"]["repeat"], "always");
    assert_eq!(delete["annotations"]["idempotentHint"], true);
}
