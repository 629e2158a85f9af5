//! Checks a request against the spec as it was fetched, with no help from the generator.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use http::Request;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

static SPEC: LazyLock<Value> =
    LazyLock::new(|| include_str!("../../spec/openapi.json").parse().unwrap());

/// A request as the spec reads it.
#[derive(Clone, Debug)]
pub struct Call {
    pub operation: String,
    /// Those of the path and the query, by name.
    pub parameters: Value,
    pub body: Value,
}

pub fn read(request: &Request<Vec<u8>>) -> Result<Call, String> {
    let path = request.uri().path().strip_prefix("/v1").ok_or("the path is outside /v1")?;
    let method = request.method().as_str().to_lowercase();
    let routes = SPEC["paths"].as_object().unwrap().iter();
    let (item, mut given) = routes
        .filter(|(_, item)| item[&method].is_object())
        .filter_map(|(template, item)| Some((item, path_values(template, path)?)))
        .min_by_key(|(_, values)| values.len())
        .ok_or_else(|| format!("no operation is {method} {path}"))?;
    let operation = &item[&method];
    for (name, value) in url::form_urlencoded::parse(request.uri().query().unwrap_or("").as_bytes())
    {
        given.entry(name.into_owned()).or_default().push(value.into_owned());
    }

    let mut parameters = json!({});
    let declared = [item, operation].into_iter().filter_map(|it| it["parameters"].as_array());
    for parameter in declared.flatten().map(inlined) {
        let name = parameter["name"].as_str().unwrap();
        match given.remove(name) {
            Some(texts) => parameters[name] = parameter_value(&parameter, &texts)?,
            None if parameter["required"] == true => return Err(format!("{name} is missing")),
            None => {}
        }
    }
    if let Some(name) = given.keys().next() {
        return Err(format!("there is no parameter {name}"));
    }
    let body = body(request, &inlined(&operation["requestBody"]))?;
    Ok(Call { operation: operation["operationId"].as_str().unwrap().to_owned(), parameters, body })
}

fn path_values(template: &str, path: &str) -> Option<BTreeMap<String, Vec<String>>> {
    let mut values = BTreeMap::new();
    for (part, segment) in template.split('/').zip(path.split('/')) {
        if part.starts_with('{') {
            let value = percent_decode_str(segment).decode_utf8().ok()?.into_owned();
            values.insert(part.trim_matches(['{', '}']).to_owned(), vec![value]);
        } else if part != segment {
            return None;
        }
    }
    (template.split('/').count() == path.split('/').count()).then_some(values)
}

fn parameter_value(parameter: &Value, texts: &[String]) -> Result<Value, String> {
    let schema = &parameter["schema"];
    let value = match (schema["type"].as_str(), texts) {
        (Some("array"), [text]) if parameter["explode"] == false => text.split(',').collect(),
        (Some("array"), texts) if parameter["explode"] != false => json!(texts),
        (Some("string"), [text]) => json!(text),
        (_, [text]) => text.parse().map_err(|_| format!("{text} is no {}", schema["type"]))?,
        _ => return Err(format!("{} is repeated", parameter["name"])),
    };
    check(schema, &value).map(|()| value)
}

fn body(request: &Request<Vec<u8>>, declared: &Value) -> Result<Value, String> {
    if request.body().is_empty() && declared["required"] != true {
        return Ok(Value::Null);
    }
    let media_type = request.headers().get("content-type").and_then(|it| it.to_str().ok());
    let schema = declared["content"].get(media_type.unwrap_or_default());
    let schema = &schema.ok_or_else(|| format!("it takes no body of {media_type:?}"))?["schema"];
    let body = serde_json::from_slice(request.body()).map_err(|error| error.to_string())?;
    check(schema, &body).map(|()| body)
}

/// Draft 4 is the nearest to OpenAPI 3.0's schemas, and it asserts formats.
fn check(schema: &Value, value: &Value) -> Result<(), String> {
    jsonschema::draft4::validate(schema, value).map_err(|error| error.to_string())
}

/// With references replaced, and `oneOf` read as Render reads it: its branches overlap.
fn inlined(value: &Value) -> Value {
    if let Some(reference) = value["$ref"].as_str() {
        let pointer = percent_decode_str(&reference[1..]).decode_utf8().unwrap();
        return inlined(SPEC.pointer(&pointer).unwrap());
    }
    match value {
        Value::Array(items) => items.iter().map(inlined).collect(),
        Value::Object(entries) => {
            entries.iter().map(|(key, it)| (key.replace("oneOf", "anyOf"), inlined(it))).collect()
        }
        other => other.clone(),
    }
}

#[test]
fn it_refuses_what_the_spec_does() {
    let get = |uri: &str| read(&Request::get(uri).body(Vec::new()).unwrap());
    assert_eq!(get("/v1/services?limit=5").unwrap().parameters, json!({"limit": 5}));
    for wrong in [
        "/v1/servers",
        "/v1/services?limit=101",
        "/v1/services?page=2",
        "/v1/services?name=a&name=b",
        "/v1/logs?ownerId=tea-1",
        "/v1/logs?ownerId=tea-1&resource=srv-1&startTime=yesterday",
    ] {
        assert!(get(wrong).is_err(), "{wrong}");
    }
    let nameless = Request::post("/v1/services")
        .header("content-type", "application/json")
        .body(br#"{"type": "cron_job", "ownerId": "tea-1"}"#.to_vec());
    assert!(read(&nameless.unwrap()).unwrap_err().contains("name"));
}
