//! Which strings a tool shows as base64: by the spec, by the config, and by what `init` reads.

use std::process::Command;

use serde_json::{Value, json};

use crate::Case;

const SPEC: &str = r##"
    paths:
      /things:
        post:
          operationId: add_one
          requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/File"}}}}
        put:
          operationId: add_many
          requestBody:
            content:
              application/json:
                schema:
                  properties:
                    files: {type: array, items: {$ref: "#/components/schemas/File"}}
                    tree: {$ref: "#/components/schemas/Tree"}
                    named: {additionalProperties: {type: string}}
    components:
      schemas:
        File:
          properties:
            content: {type: [string, "null"]}
            size: {type: integer}
            digest: {type: string, format: byte}
        Tree:
          properties:
            blob: {type: string}
            parent: {$ref: "#/components/schemas/Tree"}
"##;

fn case(config: &str) -> Case {
    Case::things(SPEC, &format!("recursive = [\"Tree\"]\n{config}"))
}

/// The paths of the strings that are shown as base64.
fn marked(case: &Case, tool: &str) -> Vec<String> {
    fn walk(schema: &Value, path: &str, found: &mut Vec<String>) {
        if schema["contentEncoding"] == "base64" {
            found.push(path[1..].to_owned());
        }
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            walk(property, &format!("{path}.{name}"), found);
        }
        for inner in ["items", "additionalProperties"].iter().filter_map(|key| schema.get(key)) {
            walk(inner, path, found);
        }
    }
    let mut found = Vec::new();
    walk(&case.tool(tool)["inputSchema"], "", &mut found);
    found
}

fn spec_with_fields(properties: Value) -> String {
    let body = json!({"content": {"application/json": {"schema": {"properties": properties}}}});
    let paths = json!({"/things": {"post": {"operationId": "add", "requestBody": body}}});
    json!({"openapi": "3.1.0", "paths": paths}).to_string()
}

#[test]
fn every_spelling_of_standard_base64_shows_one_keyword() {
    let spec = spec_with_fields(json!({
        "a": {"type": "string", "format": "byte"},
        "b": {"type": "array", "items": {"type": "string", "format": "base64"}},
        "c": {"type": "string", "contentEncoding": "Base64"},
        "d": {"type": "string", "format": "binary"},
        "small": {"type": "integer", "format": "byte"},
        "other": {"type": "string", "contentEncoding": "base64url"},
        "said": {"type": "string", "format": "byte", "description": "In URL-safe base64."},
    }));
    assert_eq!(marked(&Case::new(&spec, crate::THINGS), "add"), ["a", "b", "c", "d"]);
}

#[test]
fn the_config_marks_fields_at_any_depth_and_changes_no_rust() {
    let config = r#"
        tools."add_*".arguments.content.base64 = true
        tools.add_one.arguments.digest.base64 = false
        tools.add_many.arguments."files.content".base64 = true
        tools.add_many.arguments."tree.parent.blob".base64 = true
        arguments."named.*".base64 = true
    "#;
    let marking = case(config);
    assert_eq!(marked(&marking, "add_one"), ["content"]);
    let expected = ["files.content", "files.digest", "named", "tree.parent.blob"];
    assert_eq!(marked(&marking, "add_many"), expected);

    let others = |case: &Case| {
        let mut files = case.files();
        files.retain(|name, _| !name.starts_with("catalogue/add_"));
        files
    };
    assert_eq!(others(&marking), others(&case("")));
}

#[test]
fn a_key_that_changes_nothing_is_stale() {
    for key in [
        "tools.add_one.arguments.size.base64 = true",
        "tools.add_one.arguments.digest.base64 = true",
        "tools.add_one.arguments.content.base64 = false",
        "tools.add_many.arguments.'files.contents'.base64 = true",
        "tools.'add_*'.arguments.nothing.base64 = true",
        "arguments.'tree.parent'.base64 = true",
    ] {
        let case = case(key);
        let refusal = case.refusal();
        assert!(
            refusal.contains("stale-config") && refusal.contains("names no string"),
            "{refusal}"
        );
        case.fix().unwrap();
    }
}

#[test]
fn init_marks_the_fields_whose_text_is_plain() {
    let text = |description: &str| json!({"type": "string", "description": description});
    let spec = spec_with_fields(json!({
        "content": text("New or changed content of the file, which must be Base64-encoded."),
        "logoBase64": {"type": "string"},
        "pages": {"type": "array", "items": {"properties": {"scan": text("A base 64 image.")}}},
        "either": text("Text or base64."),
        "link": text("The picture in base64. A URL works too."),
        "maybe": text("May be base64-encoded."),
        "safe": text("Encoded as base64url."),
        "blob": {"properties": {"data": text("In base64."), "encoding": {"type": "string"}}},
        "flag": {"type": "boolean", "description": "Answer in base64."},
    }));
    let case = Case(tempfile::tempdir().unwrap()).with("api.json", &spec);
    let mut init = Command::new(env!("CARGO_BIN_EXE_toolmill"));
    let init = init.args(["init", "api.json", "--out", ".", "--name", "things"]);
    let said = String::from_utf8(init.current_dir(case.path("")).output().unwrap().stderr).unwrap();
    assert!(said.contains("`base64 = true` for 3 fields of 1 tool"), "{said}");
    let config = case.read("spec/toolmill.toml").replace("vendor =", "# vendor =");
    let case = case.with("spec/toolmill.toml", &config);
    assert_eq!(marked(&case, "add"), ["content", "logoBase64", "pages.scan"]);
}
