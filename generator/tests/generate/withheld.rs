//! What the config hides or fixes can't be sent by another way.

use serde_json::{Value, json};
use toolmill_runtime::catalogue::Definition;

use crate::Case;

const SPEC: &str = "
paths:
  /things?api=2:
    get:
      operationId: list
      parameters:
        - {name: tenant, in: query, schema: {type: string}}
        - {name: debug, in: query, schema: {type: boolean}}
        - {name: filter, in: query, schema: {type: object}}
        - {name: deep, in: query, style: deepObject, schema: {type: object}}
        - {name: crumbs, in: cookie, schema: {type: object}}
  /things/form:
    post:
      operationId: submit
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {properties: {tenant: {type: string}, more: {type: object}}}
            encoding: {more: {explode: true}}
  /things:
    post:
      operationId: add
      requestBody:
        content:
          application/json:
            schema:
              required: [tenant]
              properties: {tenant: {type: string}, debug: {type: boolean}, name: {type: string}}
              additionalProperties: true
    patch:
      operationId: change
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
                - {required: [tenant], properties: {tenant: {const: a}, size: {type: integer}}}
                - {required: [tenant], properties: {tenant: {const: b}, name: {type: string}}}
";

fn case() -> Case {
    Case::things(SPEC, "arguments = {tenant.fixed = 'a', debug.hide = true}")
}

fn accepts(tool: &str, arguments: Value) -> bool {
    let tool: Definition = serde_json::from_value(case().tool(tool)).unwrap();
    jsonschema::is_valid(&tool.enforced_schema(), &arguments)
}

#[test]
fn an_exploded_object_cannot_repeat_a_withheld_parameter() {
    for key in ["tenant", "Tenant", "tenant[]", "debug", "api"] {
        assert!(!accepts("list", json!({"filter": {key: "x"}})), "{key}");
    }
    assert!(accepts("list", json!({"filter": {"tenants": "x", "subtenant": "x"}})));
    assert!(accepts("list", json!({"deep": {"tenant": "x"}, "crumbs": {"tenant": "x"}})));
    assert!(!accepts("submit", json!({"more": {"tenant": "x"}})));
    assert!(accepts("submit", json!({"more": {"debug": "x"}})));
}

#[test]
fn a_body_that_is_one_argument_loses_its_withheld_properties() {
    let tool = case().tool("add");
    let shown = json!({"type": "object", "properties": {"name": {"type": "string"}}});
    assert_eq!(tool["inputSchema"]["properties"]["body"], shown);
    assert_eq!(tool["inputSchema"]["required"], json!(["body"]));
    assert!(accepts("add", json!({"body": {"name": "n", "other": 1}})));
    for key in ["tenant", "TENANT", "debug"] {
        assert!(!accepts("add", json!({"body": {key: "x"}})), "{key}");
    }
    let source = case().files()["things.rs"].replace([' ', '\n'], "");
    assert_eq!(source.matches(r#".content(&self.body).field("tenant",&"a")"#).count(), 2);
}

#[test]
fn so_does_each_branch_of_a_union() {
    assert!(accepts("change", json!({"body": {"size": 1}})));
    assert!(!accepts("change", json!({"body": {"tenant": "b"}})));
}

#[test]
fn a_required_property_of_such_a_body_cannot_just_be_hidden() {
    let refusal = Case::things(SPEC, "tools.add.arguments.tenant.hide = true").refusal();
    assert!(refusal.contains("`tenant` is required, so it can't be hidden"), "{refusal}");
}
