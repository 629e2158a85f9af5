//! How lists are paged, by the spec and by the config.

use serde_json::{Map, Value, json};

use crate::{Case, THINGS, yaml};

/// Expands the shorthand of paging.yaml.
fn schema(short: &Value) -> Value {
    match short {
        Value::String(name) if name == "things" => {
            json!({"type": "array", "items": {"properties": {"id": {"type": "string"}}}})
        }
        Value::String(name) => json!({"type": name}),
        Value::Object(fields) if !fields.contains_key("type") => {
            let fields = fields.iter().map(|(name, field)| (name.clone(), schema(field)));
            json!({"properties": Map::from_iter(fields)})
        }
        whole => whole.clone(),
    }
}

fn responses(case: &Value) -> Value {
    let headers = case["headers"].as_array().into_iter().flatten();
    let headers =
        Map::from_iter(headers.map(|name| (name.as_str().unwrap().to_owned(), json!({}))));
    let content = json!({"application/json": {"schema": schema(&case["reply"])}});
    json!({"200": {"headers": headers, "content": content}})
}

fn project(method: &str, operation: Value, config: &str) -> Case {
    let spec = json!({"openapi": "3.1.0", "paths": {"/things": {method: operation}}});
    Case::new(&spec.to_string(), &format!("{config}\n{THINGS}"))
}

#[test]
fn each_style_is_found_and_the_config_corrects_it() {
    let mut wrong = Vec::new();
    for case in yaml(include_str!("paging.yaml")).as_array().unwrap() {
        let query = case["query"].as_object().unwrap().iter();
        let parameters = query
            .map(|(name, short)| json!({"name": name, "in": "query", "schema": schema(short)}));
        let parameters = Value::from_iter(parameters);
        let operation =
            json!({"operationId": "list", "parameters": parameters, "responses": responses(case)});
        let config = case["config"].as_str().map(|paging| format!("tools.list.paging = {paging}"));
        let project = project("get", operation, &config.unwrap_or_default());
        match case["refusal"].as_str() {
            Some(complaint) if project.refusal().contains(complaint) => {}
            Some(_) => wrong.push(format!("{case}\n  got {}", project.refusal())),
            None if project.tool("list")["paging"] == case["paging"] => {}
            None => wrong.push(format!("{case}\n  got {}", project.tool("list")["paging"])),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_lookup_by_post_is_paged_through_its_body_and_a_write_never() {
    let body = schema(&yaml("{page: {cursor: string, size: integer}}"));
    let reply = yaml("{reply: {data: things, next_cursor: string}}");
    let post = |name: &str, config: &str| {
        let body = json!({"content": {"application/json": {"schema": body}}});
        let operation =
            json!({"operationId": name, "requestBody": body, "responses": responses(&reply)});
        project("post", operation, config)
    };
    let paging = post("search", "").tool("search")["paging"].take();
    assert_eq!([&paging["argument"], &paging["size"]], ["page.cursor", "page.size"]);
    assert_eq!(post("create", "").tool("create")["paging"], Value::Null);
    assert!(post("create", "tools.create.paging = {}").refusal().contains("only a read is paged"));
}
