//! What the catalogue and the Rust source say of an operation's replies.

use serde_json::{Value, json};

use crate::{Case, OPENAPI_31, SWAGGER, THINGS, yaml};

/// A spec whose one operation, `get`, has these responses. `REF/` abbreviates a reference.
fn case(responses: &str, schemas: &str) -> Case {
    let read = |text: &str| yaml(&text.replace("REF/", "#/components/schemas/"));
    let paths = json!({"/things": {"get": {"operationId": "get", "responses": read(responses)}}});
    let spec =
        json!({"openapi": "3.1.0", "paths": paths, "components": {"schemas": read(schemas)}});
    Case::new(&spec.to_string(), THINGS)
}

fn returning(schema: &str, schemas: &str) -> Case {
    case(&format!("{{'200': {{content: {{application/json: {{schema: {schema}}}}}}}}}"), schemas)
}

fn shape(schema: &str) -> Value {
    returning(schema, "{}").tool("get")["reply"]["shape"].take()
}

#[test]
fn media_types_headers_and_shapes_come_from_every_successful_status() {
    let responses = "
        '200':
          headers: {Link: {}, Content-Type: {}}
          content: {text/csv: {schema: {type: string}}, application/json: {schema: {$ref: 'REF/Thing'}}}
        '202':
          headers: {Retry-After: {}}
          content: {application/json: {schema: {type: integer}}}
        '404':
          headers: {X-Why: {}}
          content: {text/html: {}}";
    let case = case(responses, "Thing: {required: [id], properties: {id: {type: integer}}}");
    let expected = json!({
        "mediaTypes": ["application/json", "text/csv"],
        "headers": ["Link", "Retry-After"],
        "shape": "#Thing | integer",
    });
    assert_eq!(case.tool("get")["reply"], expected);
    assert_eq!(case.json("catalogue/shapes/Thing.json"), json!({"id": "integer"}));
}

#[test]
fn default_is_the_success_only_where_no_other_status_is() {
    let default = "default: {content: {application/json: {schema: {type: string}}}}";
    assert_eq!(case(default, "{}").tool("get")["reply"]["shape"], "string");
    assert_eq!(case(&format!("{default}\n'204': {{}}"), "{}").tool("get")["reply"], Value::Null);
}

#[test]
fn swagger_replies_come_as_what_the_operation_produces() {
    let paths = "produces: [application/json]\npaths:
      /things: {get: {operationId: get, responses: {'200': {schema: {type: boolean}}}}}
      /things/zip: {get: {operationId: zip, produces: [application/zip], responses: {'200': {schema: {type: file}}}}}";
    let case = Case::new(&format!("{SWAGGER}{paths}"), THINGS);
    let json = json!({"mediaTypes": ["application/json"], "shape": "boolean"});
    assert_eq!(case.tool("get")["reply"], json);
    assert_eq!(case.tool("zip")["reply"], json!({"mediaTypes": ["application/zip"]}));
}

#[test]
fn one_schema_is_read_as_a_request_and_as_a_reply() {
    let user = "{application/json: {schema: {$ref: '#/components/schemas/User'}}}";
    let spec = format!(
        "
        paths:
          /things:
            post:
              operationId: add
              requestBody: {{required: true, content: {user}}}
              responses: {{'201': {{content: {user}}}}}
        components:
          schemas:
            User:
              required: [id, password]
              properties:
                id: {{type: integer, readOnly: true}}
                password: {{type: string, writeOnly: true}}
                manager: {{$ref: '#/components/schemas/User', readOnly: true}}"
    );
    let case = Case::things(&spec, "");
    let input = &case.tool("add")["inputSchema"];
    assert_eq!(input["properties"], json!({"password": {"type": "string"}}));
    assert_eq!(input["required"], json!(["password"]));
    let reply = json!({"id": "integer", "manager?": "#User", "password?": "string"});
    assert_eq!(case.json("catalogue/shapes/User.json"), reply);
}

#[test]
fn composition_becomes_a_plain_shape() {
    let merged = "{allOf: [{properties: {a: {type: string}}}, {required: [a], properties: {b: {enum: [x, null]}}}]}";
    assert_eq!(shape(merged), json!({"a": "string", "b?": "'x' | null"}));
    let constrained =
        "{properties: {a: {type: string}}, anyOf: [{required: [a]}, {required: [b]}]}";
    assert_eq!(shape(constrained), json!({"a?": "string"}));
    assert_eq!(shape("{type: [array, 'null'], items: {type: number}}"), "number[] | null");
    assert_eq!(shape("{additionalProperties: {type: boolean}}"), json!({"*": "boolean"}));
}

#[test]
fn a_flaw_or_a_cycle_in_a_reply_stops_nothing() {
    let thing = "
        Thing:
          properties:
            lost: {$ref: 'REF/Lost'}
            odd: {type: wrong}
            code: {type: string, pattern: '('}
            itself: {$ref: 'REF/Itself'}
            parent: {$ref: 'REF/Thing'}
        Itself: {allOf: [{$ref: 'REF/Itself'}]}";
    let case = returning("{$ref: 'REF/Thing'}", thing);
    let expected = json!({
        "code?": "string", "itself?": "any", "lost?": "any", "odd?": "any", "parent?": "#Thing",
    });
    assert_eq!(case.json("catalogue/shapes/Thing.json"), expected);
}

#[test]
fn a_new_reply_field_adds_a_few_lines_however_many_tools_return_it() {
    let files = |added: &str| {
        let thing = format!("Thing: {{properties: {{id: {{type: integer}}, {added} url: {{}}}}}}");
        let both = "{properties: {one: {$ref: 'REF/Thing'}, all: {items: {$ref: 'REF/Thing'}}}}";
        returning(both, &thing).files()
    };
    let before = files("");
    let after = files("ownerId: {type: string, description: Who owns it.},");
    let changed = Vec::from_iter(after.keys().filter(|file| before[*file] != after[*file]));
    assert_eq!(changed, ["catalogue/shapes/Thing.json", "replies/schemas.rs"]);
    let lines = |text: &String| text.lines().count();
    assert_eq!(
        changed.iter().map(|file| lines(&after[*file]) - lines(&before[*file])).sum::<usize>(),
        4
    );
}

#[test]
fn a_reply_type_follows_the_media_types_and_statuses() {
    let json = "content: {application/json: {schema: {items: {type: string}}}}";
    for (responses, alias, reply) in [
        (format!("'200': {{{json}}}"), "Vec<String>", "GetReply"),
        (format!("'200': {{{json}}}\n'204': {{}}"), "Vec<String>", "Option<GetReply>"),
        ("'204': {}".to_owned(), "Value", "GetReply"),
        ("'200': {content: {text/csv: {}}}".to_owned(), "String", "GetReply"),
        (
            "'200': {content: {application/xml: {schema: {properties: {a: {}}}}}}".to_owned(),
            "String",
            "GetReply",
        ),
        ("'200': {content: {application/pdf: {}}}".to_owned(), "Bytes", "GetReply"),
    ] {
        let source = &case(&responses, "{}").files()["replies/things.rs"];
        assert!(source.contains(&format!("pub type GetReply = {alias};")), "{source}");
        assert!(source.contains(&format!("type Reply = {reply};")), "{source}");
    }
}

#[test]
fn a_reply_type_is_that_of_the_data_in_an_envelope() {
    let spec = "
        paths:
          /things:
            get:
              operationId: get
              responses:
                '200':
                  content:
                    application/json:
                      schema: {properties: {ok: {type: boolean}, result: {items: {type: boolean}}}}";
    let case = Case::things(spec, "[replies]\nenvelope = { success = 'ok', data = 'result' }");
    let source = &case.files()["replies/things.rs"];
    assert!(source.contains("pub type GetReply = Vec<bool>;"), "{source}");
}

#[test]
fn a_toolset_called_replies_keeps_its_module() {
    let spec = format!("{OPENAPI_31}paths: {{/replies: {{get: {{operationId: get}}}}}}");
    let files = Case::new(&spec, "[toolsets.replies]\ntags = ['replies']").files();
    assert!(files["replies.rs"].contains("pub struct Get"));
    assert!(files["replies_/replies.rs"].contains("pub type GetReply"));
}
