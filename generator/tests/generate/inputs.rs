//! Every version and every way of saving a spec lowers to the one model, within the limits.

use serde_json::json;

use crate::{Case, OPENAPI_30, OPENAPI_31, SWAGGER, THINGS, spec_with_schema, yaml};

const PATHS: &str = "
servers: [{url: 'https://{region}.things.example/v1/', variables: {region: {default: eu}}}]
paths:
  /things:
    post:
      operationId: add
      description: |
        Two
        lines.
      parameters: [{name: tags, in: query, explode: false, schema: {type: array, items: {type: string}}}]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, properties: {size: {type: integer, maximum: 9}}}}}
";

fn reference() -> Case {
    Case::new(&format!("{OPENAPI_31}{PATHS}"), THINGS)
}

#[test]
fn every_version_gives_the_same_files() {
    let swagger = "
host: eu.things.example
basePath: /v1
paths:
  /things:
    post:
      operationId: add
      description: Two lines.
      parameters:
        - {name: tags, in: query, type: array, items: {type: string}}
        - {name: thing, in: body, required: true, schema: {properties: {size: {type: integer, maximum: 9}}}}
";
    let newest = OPENAPI_31.replace("3.1.0", "3.2.0");
    for spec in
        [format!("{SWAGGER}{swagger}"), format!("{OPENAPI_30}{PATHS}"), format!("{newest}{PATHS}")]
    {
        assert_eq!(Case::new(&spec, THINGS).files(), reference().files(), "{spec}");
    }
    assert_eq!(reference().json("catalogue.json")["server"], "https://eu.things.example/v1");
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let spec = format!("{OPENAPI_31}{PATHS}");
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let json = serde_json::to_string_pretty(&yaml(&spec)).unwrap().replace("  ", "\t");
    for spec in [&spec, &json, &format!("---\n{spec}...\n")] {
        assert_eq!(
            Case::new(&as_on_windows(spec), &as_on_windows(THINGS)).files(),
            reference().files()
        );
    }
}

#[test]
fn utf_16_is_read_by_its_mark_and_other_bytes_are_never_guessed_at() {
    let case = reference();
    let text = format!("\u{feff}{OPENAPI_31}{PATHS}");
    let as_powershell_writes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(case.path("spec/openapi.yaml"), as_powershell_writes).unwrap();
    assert_eq!(case.files(), reference().files());
    std::fs::write(case.path("spec/openapi.yaml"), b"openapi: caf\xe9").unwrap();
    assert_eq!(case.refusal(), "can't read spec/openapi.yaml: it isn't valid UTF-8");
}

#[test]
fn yaml_has_anchors_merge_keys_number_keys_and_huge_integers() {
    let case = Case::things(
        "
        paths:
          /things:
            get:
              parameters:
                - &page {name: a, in: query, schema: {properties: {200: {maximum: 99999999999999999999999}, 1.10: {}}}}
                - {name: b, <<: [*page, {required: true}]}
        ",
        "",
    );
    let schema = &case.tool("get_things")["inputSchema"];
    assert_eq!(schema["required"], json!(["b"]));
    assert_eq!(
        schema["properties"]["b"]["properties"],
        json!({"200": {"maximum": 1e23}, "1.10": {}})
    );
}

#[test]
fn a_reference_may_stand_anywhere_and_lead_to_any_file() {
    let root = "
servers: [{url: 'https://eu.things.example/v1'}]
paths: {/things: {post: {$ref: 'ops/add%20thing.yaml'}}}
components: {$ref: parts.json}
";
    let operation = "
operationId: add
description: {$ref: '#/x-text'}
x-text: Two lines.
parameters: [{$ref: '../openapi.yaml#/components/parameters/a~1b'}]
requestBody: {required: true, content: {application/json: {schema: {properties: {$ref: '../parts.json#/fields'}}}}}
";
    let parts = json!({
        "parameters": {"a/b": {"name": "tags", "in": "query", "explode": false, "schema": {"items": {"type": "string"}}}},
        "fields": {"size": {"$ref": "#size"}},
        "x": [{"$anchor": "size", "type": "integer", "maximum": 9}],
    });
    let case = Case::new(&format!("{OPENAPI_31}{root}"), THINGS);
    let case =
        case.with("spec/ops/add thing.yaml", operation).with("spec/parts.json", &parts.to_string());
    assert_eq!(case.files(), reference().files());
}

#[test]
fn a_reference_stays_in_the_specs_folder_unless_the_config_allows_another() {
    let spec = spec_with_schema("3.1.0", json!({"$ref": "../common/size.yaml"}), json!({}));
    let case = |config: &str| {
        Case::new(&spec, &format!("{config}\n{THINGS}")).with("common/size.yaml", "type: integer")
    };
    assert!(case("").refusal().contains("is outside the spec's folder"));
    assert_eq!(
        case("ref_folders = ['../common']").tool("add")["inputSchema"]["properties"]["it"]["type"],
        "integer"
    );
    #[cfg(unix)]
    {
        let linked = case("").with("spec/openapi.yaml", &spec.replace("../common/size", "link"));
        std::os::unix::fs::symlink(linked.path("common/size.yaml"), linked.path("spec/link.yaml"))
            .unwrap();
        assert!(linked.refusal().contains("is outside the spec's folder"));
    }
}

#[test]
fn an_overlay_repairs_a_spec_and_is_stale_once_it_matches_nothing() {
    let broken = PATHS.replace("operationId: add", "x-id: add").replace("maximum: 9", "maximum: 1");
    let broken =
        broken.replace("parameters: [", "parameters: [{name: a, in: path}, {name: b, in: path}, ");
    let overlay = "
overlay: 1.1.0
actions:
  - {target: \"$.paths.*.post.parameters[?@.in == 'path']\", remove: true}
  - {target: $..size, update: {maximum: 9}}
  - {target: $.paths.*.post, update: {operationId: ''}}
  - {target: $.paths.*.post.operationId, copy: \"$..['x-id']\"}
";
    let config = format!("overlays = ['repairs.yaml']\n{THINGS}");
    let case =
        Case::new(&format!("{OPENAPI_31}{broken}"), &config).with("spec/repairs.yaml", overlay);
    assert_eq!(case.files(), reference().files());
    insta::assert_snapshot!(
        case.with("spec/openapi.yaml", &format!("{OPENAPI_31}{PATHS}")).refusal()
    );
}

#[test]
fn openapi_3_2_has_more_methods_and_a_whole_query() {
    let case = Case::things(
        "
        paths:
          /things:
            query: {operationId: find}
            additionalOperations:
              LINK:
                parameters:
                  - {name: q, in: querystring, content: {application/x-www-form-urlencoded: {schema: {type: object}}}}
        ",
        "",
    );
    assert_eq!(case.tool("find")["effect"], "read");
    assert_eq!(
        case.tool("link_things")["request"]["arguments"]["q"],
        serde_json::json!({"in": "querystring", "style": "form", "exploded": true})
    );
}

#[test]
fn a_spec_past_a_limit_is_refused() {
    let mut laughs = format!("{OPENAPI_31}a0: &a0 [{}]\n", "laugh, ".repeat(5000));
    for n in 1..12 {
        laughs += &format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
    }
    let mut chain = json!({"S300": {"type": "string"}});
    for n in 0..300 {
        chain[format!("S{n}")] =
            json!({"items": {"$ref": format!("#/components/schemas/S{}", n + 1)}});
    }
    let cases = [
        (laughs, "aliases expand"),
        (
            format!("{OPENAPI_31}a: {}{}", "[".repeat(500), "]".repeat(500)),
            "nested over 120 levels",
        ),
        (format!("{OPENAPI_31}a: {}", "[".repeat(1_000_000)), "nested over 120 levels"),
        (format!("{{\"a\": {}", "[".repeat(1_000_000)), "nested over 120 levels"),
        (
            spec_with_schema("3.1.0", json!({"$ref": "#/components/schemas/S0"}), chain),
            "over 200 references",
        ),
    ];
    for (spec, cause) in cases {
        let refusal = Case::new(&spec, THINGS).refusal();
        assert!(refusal.starts_with("error[invalid-spec]") && refusal.contains(cause), "{refusal}");
    }
}
