//! A server as an OAuth resource, against an issuer on loopback.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Json;
use axum::response::IntoResponse;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use serde_json::{Value, json};
use toolmill_runtime::Expose;
use toolmill_runtime::gate::{Access, Gate, OAuth};
use toolmill_runtime::mount::Mount;

use crate::support::*;

const RESOURCE: &str = "https://mcp.example/mcp";

struct Key(&'static str, rcgen::KeyPair);

impl Key {
    fn new(id: &'static str) -> Self {
        Self(id, rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap())
    }

    fn public(&self) -> Value {
        let (x, y) = self.1.public_key_raw()[1..].split_at(32);
        let [x, y] = [x, y].map(|coordinate| BASE64_URL_SAFE_NO_PAD.encode(coordinate));
        json!({"kty": "EC", "crv": "P-256", "kid": self.0, "x": x, "y": y})
    }

    fn sign(&self, claims: &Value) -> String {
        let header = Header { kid: Some(self.0.into()), ..Header::new(Algorithm::ES256) };
        let key = EncodingKey::from_ec_der(&self.1.serialize_der());
        jsonwebtoken::encode(&header, claims, &key).unwrap()
    }
}

struct World {
    key: Key,
    published: Arc<Mutex<Value>>,
    issuer: Scripted,
    api: Scripted,
    mount: Mount,
}

impl World {
    async fn new() -> Self {
        Self::exposing(Expose::List).await
    }

    async fn exposing(expose: Expose) -> Self {
        let key = Key::new("first");
        let published = Arc::new(Mutex::new(json!({"keys": [{"kty": "novel"}, key.public()]})));
        let keys = published.clone();
        let issuer = Scripted::start(move |seen, _| match seen.uri().path() {
            "/.well-known/openid-configuration" => {
                let host = seen.headers()["host"].to_str().unwrap();
                Json(json!({"jwks_uri": format!("http://{host}/keys")})).into_response()
            }
            "/keys" => Json(keys.lock().unwrap().clone()).into_response(),
            _ => status(404).into_response(),
        })
        .await;
        let api = Scripted::agreeable().await;
        let oauth = OAuth::new(&issuer.url, RESOURCE).read_scope("read").write_scope("write");
        let server =
            notes(api.upstream().credential("KEY", SECRET)).expose(expose).build().unwrap();
        let mount = server.mount(Gate::new(Access::oauth(oauth).unwrap(), Gate::LOOPBACK)).unwrap();
        Self { key, published, issuer, api, mount }
    }

    /// Good claims, with `changes`; null takes a claim out.
    fn claims(&self, changes: Value) -> Value {
        let expiry = get_current_timestamp() + 600;
        let mut claims =
            json!({"iss": self.issuer.url, "aud": RESOURCE, "exp": expiry, "scope": "read write"});
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        claims
    }

    async fn call(&self, tool: &str, token: &str) -> Answer {
        call(&self.mount, tool, &[("authorization", &format!("Bearer {token}"))]).await
    }
}

#[tokio::test]
async fn a_caller_with_no_token_is_led_to_the_issuer() {
    let World { mount, issuer, .. } = World::new().await;
    let path = "/.well-known/oauth-protected-resource/mcp";
    let refused = call(&mount, "read_note", &[]).await;
    let challenge =
        format!(r#"Bearer resource_metadata="https://mcp.example{path}", scope="read write""#);
    assert_eq!(
        (refused.status, &refused.headers["www-authenticate"]),
        (status(401), &challenge.parse().unwrap())
    );
    assert_eq!(ask(&mount, "GET /mcp/tools.json", &[], Value::Null).await.status, 401);
    let metadata = ask(&mount, &format!("GET {path}"), &[], Value::Null).await.json;
    assert_eq!(metadata["resource"], RESOURCE);
    assert_eq!(metadata["authorization_servers"], json!([issuer.url]));
}

#[tokio::test]
async fn a_good_token_calls_with_the_servers_credential_and_is_not_passed_on() {
    let world = World::new().await;
    let token = world.key.sign(
        &world.claims(json!({"aud": ["other", RESOURCE], "nbf": 1.5, "exp": 9_999_999_999.5})),
    );
    assert!(world.call("write_note", &token).await.text().contains("fine"));
    assert_eq!(world.api.header("x-notes-key"), [SECRET]);
    assert!(!format!("{:?}", world.api.seen()).contains(&token));
}

#[tokio::test]
async fn a_bad_token_is_refused_with_the_reason() {
    let world = World::new().await;
    let now = get_current_timestamp();
    let with = |changes| world.key.sign(&world.claims(changes));
    let good = world.claims(json!({}));
    let symmetric = jsonwebtoken::encode(&Header::default(), &good, &EncodingKey::from_secret(b""));
    for (token, reason) in [
        (with(json!({"exp": now - 60})), "has expired"),
        (with(json!({"nbf": now + 60})), "not valid yet"),
        (with(json!({"nbf": now as f64 + 60.5})), "not valid yet"),
        (with(json!({"aud": "https://other.example"})), "another audience"),
        (with(json!({"iss": "https://other.example"})), "another issuer"),
        (with(json!({"aud": null})), "lacks"),
        (with(json!({"exp": null})), "lacks"),
        (with(json!({"aud": 7})), "lacks"),
        (with(json!({"nbf": "later"})), "malformed"),
        (Key::new("first").sign(&good), "not signed"),
        (symmetric.unwrap(), "not signed"),
        (
            format!("eyJhbGciOiJub25lIn0.{}.", with(json!({})).split('.').nth(1).unwrap()),
            "not signed",
        ),
        ("opaque".to_owned(), "no JWT"),
    ] {
        let answer = world.call("read_note", &token).await;
        assert!(
            answer.status == 401 && answer.json.to_string().contains(reason),
            "{reason}: {}",
            answer.json
        );
    }
    assert!(world.api.seen().is_empty());
}

#[tokio::test]
async fn scopes_limit_a_caller_to_reads() {
    let world = World::new().await;
    let reader = world.key.sign(&world.claims(json!({"scope": null, "scp": ["read"]})));
    let refused = world.call("write_note", &reader).await;
    let challenge = refused.headers["www-authenticate"].to_str().unwrap();
    assert_eq!(refused.status, 403);
    assert!(challenge.contains(r#"scope="read write", error="insufficient_scope""#), "{challenge}");
    assert!(world.call("read_note", &reader).await.text().contains("fine"));
    let stranger = world.key.sign(&world.claims(json!({"scope": "reader"})));
    assert_eq!(world.call("read_note", &stranger).await.status, 403);
    assert_eq!(world.api.targets(), ["GET /note"]);
}

#[tokio::test]
async fn a_write_through_another_tool_is_challenged_too() {
    let world = World::exposing(Expose::Search).await;
    let reader = format!("Bearer {}", world.key.sign(&world.claims(json!({"scope": "read"}))));
    for (through, tool, expected) in [
        ("call_write_tool", "write_note", 403),
        ("call_read_tool", "write_note", 403),
        ("call_read_tool", "read_note", 200),
    ] {
        let params = json!({"name": through, "arguments": {"name": tool}});
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let answer = ask(&world.mount, "POST /mcp", &[("authorization", &reader)], body).await;
        assert_eq!(answer.status, expected, "{through} {tool}");
    }
    assert_eq!(world.api.targets(), ["GET /note"]);
}

#[tokio::test]
async fn keys_are_kept_and_a_new_one_is_fetched_without_flooding_the_issuer() {
    let world = World::new().await;
    let next = Key::new("second");
    let [old, new] = [&world.key, &next].map(|key| key.sign(&world.claims(json!({}))));
    for (token, expected) in [(&old, 200), (&old, 200), (&new, 401), (&new, 401)] {
        assert_eq!(world.call("read_note", token).await.status, expected);
    }
    assert_eq!(world.issuer.targets().iter().filter(|target| *target == "GET /keys").count(), 1);
    *world.published.lock().unwrap() = json!({"keys": [next.public()]});
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(11)).await;
    tokio::time::resume();
    assert_eq!(world.call("read_note", &new).await.status, 200);
    assert_eq!(world.call("read_note", &old).await.status, 401);
}

#[test]
fn an_issuer_over_plain_http_is_refused() {
    let error = Access::oauth(OAuth::new("http://issuer.invalid", RESOURCE)).unwrap_err();
    assert!(error.to_string().contains("must start with https://"));
}
