//! Hands the skeleton of an object to `openapiv3`, which knows what OpenAPI allows in it.
//!
//! Only the keys that decide a request go in: schemas are read apart, and sloppiness in the rest
//! must stop nothing.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::load::Node;
use crate::refusal::{Code, Refusal};

pub fn parameter(node: &Node, location: &str) -> Result<openapiv3::Parameter, Refusal> {
    let mut skeleton = json!({"in": location, "schema": {"$ref": ""}});
    copy_text(node, &["name", "style"], &mut skeleton);
    for key in ["required", "explode", "allowReserved"] {
        if let Some(flag) = node.flag(key) {
            skeleton[key] = flag.into();
        }
    }
    // Generators write one location's default style on every parameter.
    if let (Some(skeleton), Some("simple" | "form" | "cookie")) =
        (skeleton.as_object_mut(), node.text("style").as_deref())
    {
        skeleton.remove("style");
    }
    read(node, "parameter", skeleton)
}

/// Swagger 2.0's schemes come back as their equals in 3.0.
pub fn security_scheme(node: &Node) -> Result<openapiv3::SecurityScheme, Refusal> {
    let mut skeleton = json!({"flows": {}, "openIdConnectUrl": ""});
    copy_text(node, &["type", "scheme", "in", "name"], &mut skeleton);
    if skeleton["type"] == "mutualTLS" {
        return Err(node.refuse(Code::Unsupported, "a client certificate is no part of a request"));
    }
    if skeleton["type"] == "basic" {
        skeleton = json!({"type": "http", "scheme": "basic"});
    }
    let in_swagger = node.text("flow").filter(|flow| flow == "application").map(|_| node.clone());
    let flow = node.find(&["flows", "clientCredentials"]).or(in_swagger);
    if let Some(token_url) = flow.and_then(|flow| flow.text("tokenUrl")) {
        skeleton["flows"] = json!({"clientCredentials": {"tokenUrl": token_url, "scopes": {}}});
    }
    read(node, "security scheme", skeleton)
}

pub fn server(node: &Node) -> Result<openapiv3::Server, Refusal> {
    let mut skeleton = json!({"url": node.text("url").unwrap_or_default(), "variables": {}});
    for (name, variable) in node.map("variables")? {
        let first_choice = || variable.list("enum").ok()?.first()?.scalar();
        if let Some(default) =
            variable.find(&["default"]).and_then(|default| default.scalar()).or_else(first_choice)
        {
            skeleton["variables"][name] = json!({"default": default});
        }
    }
    read(node, "server", skeleton)
}

fn copy_text(node: &Node, keys: &[&str], skeleton: &mut Value) {
    for key in keys {
        if let Some(text) = node.text(key) {
            skeleton[key] = text.into();
        }
    }
}

fn read<T: DeserializeOwned>(node: &Node, what: &str, skeleton: Value) -> Result<T, Refusal> {
    serde_json::from_value(skeleton).map_err(|error| {
        node.refuse(Code::InvalidSpec, format!("this {what} can't be read: {error}"))
    })
}
