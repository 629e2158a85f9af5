//! `toolmill report`.

use serde_json::{Value, json};

use crate::support::{Folder, shop, yaml};

const CONFUSING: &str = r#"
/hooks:
  get:
    operationId: listHooks
    summary: Hooks of this shop
    tags: [Reports]
    parameters: [{name: cursor, in: query, schema: {type: string}}]
    responses:
      "200":
        content:
          application/json:
            schema:
              type: array
              items:
                properties:
                  clientSecret: {type: string}
                  login: {properties: {password: {type: string}}}
                  nextPageToken: {type: string}
                  secretName: {type: string}
                  hasPassword: {type: boolean}
  post:
    operationId: createHook
    summary: Create a hook
    tags: [Reports]
    requestBody:
      content:
        application/json:
          schema:
            properties:
              target:
                oneOf:
                  - {type: object, required: [url], properties: {url: {type: string}}}
                  - {type: object, title: Queue, properties: {queue: {type: string}}}
              a: {properties: {b: {properties: {c: {properties: {d: {properties: {e: {properties: {f: {properties: {g: {}}}}}}}}}}}}}
/v2/totals:
  get:
    operationId: getSums
    summary: Get what was sold each day.
    tags: [Reports]
    responses: {"200": {content: {application/pdf: {}}}}
/logo:
  put:
    operationId: setLogo
    summary: Permanently replaces the picture on receipts
    tags: [Reports]
    requestBody: {content: {image/png: {}}}
"#;

#[test]
fn it_gives_each_kind_of_advice_where_that_is_due() {
    let mut spec = shop();
    spec["paths"].as_object_mut().unwrap().append(yaml(CONFUSING).as_object_mut().unwrap());
    let ran = Folder::with(&spec, "replies.redact = ['**.password']").run("report");
    ran.gave(0, "shop: 10 tools");
    insta::assert_snapshot!(ran.stdout);
}

#[test]
fn it_counts_what_a_model_is_shown_and_stays_short() {
    let mut spec = shop();
    for index in 0..30 {
        spec["paths"][format!("/shelf{index}")] =
            json!({"get": {"tags": ["Orders"], "summary": format!("Row {index}")}});
    }
    let folder = Folder::with(&spec, "");
    let short = folder.run("report").stdout;
    let whole = folder.run("report --all").stdout;
    assert!(
        short.lines().count() < 45 && short.contains("and 26 more, which `--all` lists"),
        "{short}"
    );

    folder.project().generate().unwrap().write().unwrap();
    let tool: Value = folder.read("src/generated/catalogue/get_order.json").parse().unwrap();
    let description = &tool["description"];
    let schema = &tool["inputSchema"];
    let shown =
        format!(r#"{{"name":"get_order","description":{description},"inputSchema":{schema}}}"#);
    let tokens = tiktoken_rs::o200k_base().unwrap().encode_ordinary(&shown).len();
    let row = whole.lines().find(|line| line.ends_with("%  get_order")).unwrap();
    assert_eq!(row.split_whitespace().next(), Some(tokens.to_string().as_str()));
}
