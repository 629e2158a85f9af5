//! From an operation to a tool: its name, its body and its credentials.

use serde_json::{Value, json};

use crate::{Case, THINGS, yaml};

/// The definition of the one operation of a spec that has `rest` besides.
fn tool(method: &str, path: &str, operation: &str, rest: &str) -> (Value, Case) {
    let mut operation = yaml(operation);
    operation["tags"] = json!(["things"]);
    let mut spec = yaml(rest);
    spec["openapi"] = "3.1.0".into();
    spec["paths"] = json!({path: {method: operation}});
    let case = Case::new(&spec.to_string(), &format!("name = 'acme'\n{THINGS}"));
    (case.tool(&case.tool_names()[0]), case)
}

#[test]
fn a_long_description_is_cut_at_a_sentence_and_keeps_its_usage_note() {
    let description = "It does one more thing. ".repeat(400);
    let paths =
        format!("paths: {{/things: {{get: {{operationId: list, description: {description}}}}}}}");
    let tool = Case::things(&paths, "tools.list.usage = 'Use it first.'").tool("list");
    let shown = tool["description"].as_str().unwrap();
    assert!((4000..=4096).contains(&shown.len()), "{}", shown.len());
    assert!(shown.ends_with("thing. […]\nUse it first."), "{shown}");
}

#[test]
fn an_operation_without_words_is_named_and_described_by_its_route() {
    let (tool, _) =
        tool("get", "/api/v2/things/{thingId}", "{parameters: [{name: thingId, in: path}]}", "{}");
    assert_eq!(tool["name"], "get_things_by_thing_id");
    assert_eq!(tool["description"], "Get things by thing id (GET /api/v2/things/{thingId}).");
}

#[test]
fn a_name_is_the_operation_id_in_snake_case() {
    for (id, name) in [
        ("listDedicatedIPs", "list_dedicated_ips"),
        ("repos/getURLsById", "repos_get_urls_by_id"),
        ("getAPIUsage", "get_api_usage"),
    ] {
        assert_eq!(tool("get", "/things", &format!("{{operationId: {id}}}"), "{}").0["name"], name);
    }
}

#[test]
fn a_body_is_flattened_only_where_that_changes_nothing() {
    let cases = [
        ("{allOf: [{properties: {a: {}}}, {properties: {b: {}}}]}", &["a", "b", "id"][..]),
        ("{properties: {a: {}, b: {readOnly: true}}, required: [b]}", &["a", "id"]),
        ("{type: object, additionalProperties: false}", &["id"]),
        ("{type: object}", &["body", "id"]),
        ("{type: array}", &["body", "id"]),
        ("{properties: {a: {}}, additionalProperties: true}", &["body", "id"]),
        ("{properties: {a: {}}, required: [b]}", &["body", "id"]),
        (
            "{properties: {a: {}, b: {}}, oneOf: [{required: [a]}, {required: [b]}]}",
            &["body", "id"],
        ),
        ("{properties: {id: {}}}", &["body", "id"]),
    ];
    for (schema, arguments) in cases {
        let operation = format!(
            "{{parameters: [{{name: id, in: query}}], requestBody: {{content: {{application/json: {{schema: {schema}}}}}}}}}"
        );
        let (tool, _) = tool("post", "/things", &operation, "{}");
        assert_eq!(
            Vec::from_iter(tool["inputSchema"]["properties"].as_object().unwrap().keys()),
            arguments,
            "{schema}"
        );
    }
}

#[test]
fn the_best_media_type_is_sent() {
    let cases = [
        (
            &["application/xml", "application/x-www-form-urlencoded", "application/json"][..],
            "application/json",
        ),
        (
            &["application/json-patch+json", "application/merge-patch+json"],
            "application/merge-patch+json",
        ),
        (&["multipart/form-data", "*/*"], "application/json"),
        (
            &["multipart/form-data", "application/x-www-form-urlencoded"],
            "application/x-www-form-urlencoded",
        ),
    ];
    for (offered, sent) in cases {
        let content: Value = offered
            .iter()
            .map(|it| (*it, json!({"schema": {"properties": {"a": {"type": "string"}}}})))
            .collect();
        let (tool, _) = tool(
            "post",
            "/things",
            &json!({"requestBody": {"content": content}}).to_string(),
            "{}",
        );
        assert_eq!(tool["request"]["body"]["mediaType"], sent);
    }
}

#[test]
fn a_body_goes_only_as_a_media_type_that_can_carry_it() {
    let case = |media_type: &str, schema: &str| {
        let body = format!("{{content: {{{media_type}: {{schema: {schema}}}}}}}");
        Case::things(&format!("paths: {{/things: {{put: {{requestBody: {body}}}}}}}"), "")
    };
    let shown = |media_type, schema| {
        case(media_type, schema).tool("put_things")["inputSchema"]["properties"]["body"].take()
    };
    assert_eq!(shown("text/plain", "{type: integer}"), json!({"type": "integer"}));
    assert_eq!(shown("image/png", "{properties: {title: {}}}")["contentEncoding"], "base64");
    for media_type in ["multipart/form-data", "application/x-www-form-urlencoded", "text/xml"] {
        assert!(case(media_type, "{type: array}").refusal().starts_with("error[unsupported]"));
    }
}

#[test]
fn credentials_are_no_arguments_and_the_safest_is_the_api_key() {
    let rest = "
security: [{inQuery: []}, {oauth: [read]}, {app: [], user: []}]
components:
  securitySchemes:
    inQuery: {type: apiKey, in: query, name: key}
    app: {type: apiKey, in: header, name: X-App}
    user: {type: http, scheme: Basic}
    oauth: {type: oauth2, flows: {clientCredentials: {tokenUrl: /token}}}
";
    let parameters = "{parameters: [{name: key, in: query}, {name: x-app, in: header}, {name: Accept, in: header}]}";
    let (tool, case) = tool("get", "/things", parameters, rest);
    assert_eq!(tool["inputSchema"]["properties"], json!({}));
    assert_eq!(
        tool["request"]["credentials"],
        json!([["oauth"], ["oauth_client"], ["inQuery"], ["app", "user"]])
    );
    let expected = "
app: {type: header, name: X-App, env: ACME_API_KEY_APP}
inQuery: {type: query, name: key, env: ACME_API_KEY_IN_QUERY}
oauth: {type: bearer, env: ACME_API_KEY}
oauth_client: {type: oauth2, tokenUrl: /token, scopes: [read], clientIdEnv: ACME_CLIENT_ID, env: ACME_CLIENT_SECRET}
user: {type: basic, env: ACME_API_KEY_USER}
";
    assert_eq!(case.json("catalogue.json")["credentials"], yaml(expected));
    assert_eq!(
        self::tool("get", "/things", "{security: []}", rest).0["request"]["credentials"],
        Value::Null
    );
}

#[test]
fn oauth_clients_share_variables_only_if_they_share_an_issuer() {
    for (token_url, endings) in [("/token", ["", ""]), ("/other", ["_ADMIN", "_SHOP"])] {
        let rest = format!(
            "
security: [{{admin: [all]}}, {{shop: []}}]
components:
  securitySchemes:
    admin: {{type: oauth2, flows: {{clientCredentials: {{tokenUrl: /token}}}}}}
    shop: {{type: oauth2, flows: {{clientCredentials: {{tokenUrl: {token_url}}}}}}}
"
        );
        let (tool, case) = tool("get", "/things", "{}", &rest);
        assert_eq!(tool["request"]["scopes"], json!({"admin_client": ["all"]}));
        let credentials = case.json("catalogue.json")["credentials"].take();
        for (name, ending) in ["admin_client", "shop_client"].into_iter().zip(endings) {
            assert_eq!(credentials[name]["clientIdEnv"], format!("ACME_CLIENT_ID{ending}"));
            assert_eq!(credentials[name]["env"], format!("ACME_CLIENT_SECRET{ending}"));
        }
    }
}

#[test]
fn mutual_tls_leaves_a_request_the_rest_of_its_requirement() {
    let schemes = "components: {securitySchemes: {tls: {type: mutualTLS}, key: {type: http, scheme: bearer}}}";
    for (security, expected) in [("tls: []", Value::Null), ("tls: [], key: []", json!([["key"]]))] {
        let (tool, _) = tool("get", "/things", &format!("{{security: [{{{security}}}]}}"), schemes);
        assert_eq!(tool["request"]["credentials"], expected);
    }
}

#[test]
fn no_two_schemes_read_one_variable() {
    let rest = "
security: [{main: []}, {appId: []}, {app_id: []}, {file: []}]
components:
  securitySchemes:
    main: {type: http, scheme: bearer}
    appId: {type: apiKey, in: header, name: X-App}
    app_id: {type: apiKey, in: query, name: app}
    file: {type: apiKey, in: cookie, name: f}
";
    let credentials =
        tool("get", "/things", "{}", rest).1.json("catalogue.json")["credentials"].take();
    let variables = ["main", "appId", "app_id", "file"].map(|name| &credentials[name]["env"]);
    let expected = ["", "_APP_ID_CAMEL", "_APP_ID_SNAKE", "_FILE_SCHEME"];
    assert_eq!(json!(variables), json!(expected.map(|end| format!("ACME_API_KEY{end}"))));
}

#[test]
fn what_an_operation_is_sent_with_depends_on_no_selection() {
    let spec = "
paths: {/things: {get: {}, put: {security: [{key: []}]}}}
components: {securitySchemes: {key: {type: http, scheme: bearer}}}";
    for config in ["", "exclude.methods = ['put']"] {
        assert_eq!(
            Case::things(spec, config).tool("get_things")["request"]["credentials"],
            Value::Null
        );
    }
}

#[test]
fn a_scheme_that_the_config_declares_goes_only_where_the_spec_names_it() {
    let spec = "
paths: {/things: {get: {security: [{key: []}]}, put: {security: [{admin: []}]}, post: {}}}
components: {securitySchemes: {key: {type: http, scheme: bearer}}}";
    let case = Case::things(spec, "[credentials.admin]\ntype = 'header'\nname = 'X-Admin'");
    let sent_with = |name| case.tool(name)["request"]["credentials"].take();
    assert_eq!(sent_with("get_things"), json!([["key"]]));
    assert_eq!(sent_with("put_things"), json!([["admin"]]));
    assert_eq!(sent_with("post_things"), Value::Null);
}

#[test]
fn an_operation_keeps_its_own_server() {
    let server = |own: &str| {
        let operation = format!("{{servers: [{{url: '{own}'}}]}}");
        tool("get", "/things", &operation, "{servers: [{url: /v1}, {url: 'https://a.example'}]}").0
            ["request"]["server"]
            .take()
    };
    assert_eq!(server("https://uploads.example/"), "https://uploads.example");
    assert_eq!(server("https://a.example"), Value::Null);
}
