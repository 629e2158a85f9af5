//! Which fields of replies are sealed, and which arguments stay out of the log.

use serde_json::{Value, json};

use crate::{Case, THINGS, yaml};

const CARD: &str = "
    properties:
      number: {type: string, description: The full card number.}
      client_secret: {type: string}
      parent: {anyOf: [{type: string}, {$ref: '#/components/schemas/Card'}]}
      note: {type: string}
      metadata: {type: object}
";

fn returning(path: &str, schema: Value, config: &str) -> Case {
    let responses = json!({"200": {"content": {"application/json": {"schema": schema}}}});
    let operation = json!({"operationId": "get", "tags": ["things"], "responses": responses});
    let spec = json!({
        "openapi": "3.1.0",
        "paths": {path: {"get": operation}},
        "components": {"schemas": {"Card": yaml(CARD)}},
    });
    Case::new(&spec.to_string(), &format!("{config}\n{THINGS}"))
}

fn card(config: &str) -> Case {
    returning("/things", json!({"$ref": "#/components/schemas/Card"}), config)
}

#[test]
fn secrets_are_told_from_what_only_looks_like_them() {
    let lines = include_str!("secrets.txt").lines();
    let mut wrong = Vec::new();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (head, schema) = line.split_at(line.find(" {").unwrap());
        let (expected, path) = head.split_once(' ').unwrap();
        let expected = if expected == "-" { Value::Null } else { expected.split(',').collect() };
        let tool = returning(path.trim(), yaml(schema), "").tool("get");
        if tool["reply"]["secrets"] != expected {
            wrong.push(format!("{line}\n  got {}", tool["reply"]["secrets"]));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_config_adds_and_removes_secrets_for_one_tool_or_all() {
    let case = card(
        "replies = { secrets = ['note'], not_secret = ['**.number'] }\n\
         tools.'g*' = { secrets = ['metadata.pin'], not_secret = ['metadata.token'] }",
    );
    let reply = &case.tool("get")["reply"];
    assert_eq!(reply["secrets"], json!(["metadata.pin", "note", "**.client_secret"]));
    assert_eq!(reply["notSecret"], json!(["metadata.token"]));
    assert_eq!(case.json("catalogue.json")["replies"]["notSecret"], json!(["**.number"]));
}

#[test]
fn entries_that_match_nothing_are_refused() {
    for (config, complaint) in [
        ("tools.get.secrets = ['ntoe']", "has no `ntoe`"),
        ("tools.'g*'.redact = ['ntoe']", "has no `ntoe`"),
        ("replies.secrets = ['ntoe']", "has no `ntoe`"),
        ("tools.get.not_secret = ['note']", "`note` is no secret that was found"),
        ("replies.not_secret = ['parent.number']", "`parent.number` is no secret that was found"),
    ] {
        let refusal = card(config).refusal();
        assert!(refusal.contains("stale-config") && refusal.contains(complaint), "{refusal}");
    }
}

#[test]
fn a_secret_in_the_path_is_named_for_the_log() {
    let spec = "
        paths:
          /things/{id}/{hook_token}:
            post:
              operationId: post
              parameters:
                - {name: id, in: path}
                - {name: hook_token, in: path}
                - {name: password, in: query}
    ";
    let names = |config| Case::things(spec, config).tool("post")["secretArguments"].take();
    assert_eq!(names(""), json!(["hook_token"]));
    assert_eq!(names("arguments = { id.secret = true, hook_token.secret = false }"), json!(["id"]));
}
