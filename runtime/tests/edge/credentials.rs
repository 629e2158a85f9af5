//! Each scheme's place on the wire, and that a secret shows nowhere else.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use toolmill_runtime::upstream::{Caller, Upstream};

use crate::support::*;

pub const ESCAPED_SECRET: &str = "planted%2Fsecret%2B0123456789";

fn bearer() -> Value {
    json!({"type": "bearer"})
}

fn schemes() -> [(Value, &'static str, String); 5] {
    let basic = BASE64_STANDARD.encode(format!("{SECRET}:"));
    let prefixed = json!({"type": "header", "name": "X-Token", "prefix": "token "});
    [
        (json!({"type": "bearer"}), "authorization", format!("Bearer {SECRET}")),
        (json!({"type": "basic"}), "authorization", format!("Basic {basic}")),
        (prefixed, "x-token", format!("token {SECRET}")),
        (json!({"type": "cookie", "name": "sid"}), "cookie", format!("theme=dark; sid={SECRET}")),
        (json!({"type": "query", "name": "sid"}), "", format!("GET /a?b=1&sid={ESCAPED_SECRET}")),
    ]
}

#[tokio::test]
async fn each_scheme_is_sent_in_its_place_and_shown_nowhere() {
    for (scheme, header, expected) in schemes() {
        let api = Scripted::start(|seen, _| {
            let values = seen.headers().values().map(|value| value.to_str().unwrap());
            let echo = format!("{} {}", seen.uri(), values.collect::<Vec<_>>().join(" "));
            ([("x-echo", echo.clone())], json!([echo]).to_string().replace('/', "\\/"))
        })
        .await;
        let upstream = api.upstream().credential("KEY", SECRET);
        let connection = connect_with(upstream.clone(), scheme.clone());
        let (definition, mut request) = operation("GET /a?sid=mine&b=1");
        request.headers_mut().insert("cookie", "sid=mine; theme=dark".parse().unwrap());
        let preview = connection.preview(&definition, &request, &Caller::default());
        let reply =
            connection.fetch(&definition, request, &Caller::default(), &mut 0).await.unwrap();

        assert_eq!(if header.is_empty() { api.targets() } else { api.header(header) }, [expected]);
        let text = shown(notes_with(upstream.clone(), scheme)).await;
        assert!(serde_json::from_str::<Value>(&text).is_ok());
        assert!(preview.contains("redacted") && text.contains("[toolmill:redacted]"));
        let head = reply.into_parts().0;
        let shown = format!("{text} {head:?} {preview} {upstream:?} {connection:?}");
        assert!(!shown.contains("planted") && !shown.contains("cGxhbnRlZ"), "{shown}");
    }
}

#[tokio::test]
async fn a_fixed_header_that_is_named_like_a_credential_is_guarded_as_one() {
    let api = Scripted::start(|_, _| "planted-value").await;
    for (name, value) in [
        ("x-auth-token", "planted-value"),
        ("authorization", "Token planted-value"),
        ("cookie", "sid=planted-value; a=b"),
    ] {
        let upstream = api.upstream().header(name.parse().unwrap(), value.parse().unwrap());
        let connection = upstream.clone().connect(&catalogue(json!({}))).unwrap();
        let (definition, request) = operation("GET /");
        let preview = connection.preview(&definition, &request, &Caller::default());
        let shown = format!(
            "{upstream:?} {preview} {}",
            shown(notes_with(upstream.clone(), bearer())).await
        );
        assert!(
            !shown.contains("planted") && api.header(name).ends_with(&[value.into()]),
            "{shown}"
        );
    }
}

#[tokio::test]
async fn a_short_secret_does_not_corrupt_good_replies() {
    let api = Scripted::start(|_, n| (status([200, 401][n]), "a test run")).await;
    let upstream = api.upstream().credential("KEY", "test");
    assert_eq!(shown(notes_with(upstream.clone(), bearer())).await, "a test run");
    assert!(shown(notes_with(upstream, bearer())).await.contains("a [toolmill:redacted] run"));
}

#[tokio::test]
async fn the_first_complete_alternative_is_sent_and_a_hint_names_what_is_missing() {
    let catalogue = catalogue(json!({
        "app": {"type": "header", "name": "X-App", "env": "APP"},
        "key": {"type": "header", "name": "X-Key", "env": "KEY"},
        "token": {"type": "bearer", "env": "TOKEN"},
    }));
    let (mut definition, request) = operation("GET /");
    definition.request.credentials =
        serde_json::from_value(json!([[], ["app", "key"], ["token"]])).unwrap();
    let api = Scripted::agreeable().await;
    let caller = Caller::default();
    let mut hints = Vec::new();
    for set in [&["APP"][..], &["APP", "TOKEN"], &["APP", "KEY", "TOKEN"]] {
        let upstream =
            set.iter().fold(api.upstream(), |upstream, name| upstream.credential(*name, *name));
        let connection = upstream.connect(&catalogue).unwrap();
        connection.fetch(&definition, request.clone(), &caller, &mut 0).await.unwrap();
        hints.extend(connection.credential_hint(&definition, &caller));
    }
    assert_eq!(api.header("x-app"), ["-", "-", "APP"]);
    assert_eq!(api.header("x-key"), ["-", "-", "KEY"]);
    assert_eq!(api.header("authorization"), ["-", "Bearer TOKEN", "-"]);
    assert_eq!(hints, ["No credential was sent: set KEY, or TOKEN for the server."]);
}

#[tokio::test]
async fn an_operation_that_takes_no_credential_gets_none() {
    let api = Scripted::agreeable().await;
    let (mut definition, request) = operation("GET /");
    definition.request.credentials.clear();
    for caller in [Caller::default(), Caller::with_key("mine")] {
        connect(api.upstream()).fetch(&definition, request.clone(), &caller, &mut 0).await.unwrap();
    }
    assert_eq!(api.header("authorization"), ["-", "-"]);
    let schemeless = api.upstream().connect(&catalogue(json!({}))).unwrap();
    let hint = schemeless.credential_hint(&definition, &Caller::with_key("mine")).unwrap();
    assert!(hint.contains("not passed on"));
}

#[tokio::test]
async fn arguments_move_neither_the_host_nor_a_fixed_header() {
    let api = Scripted::agreeable().await;
    let fixed = api.upstream().header("x-tenant".parse().unwrap(), "ours".parse().unwrap());
    let (definition, mut request) = operation("GET //localhost/a");
    request.headers_mut().insert("x-tenant", "theirs".parse().unwrap());
    request.headers_mut().insert("host", "localhost".parse().unwrap());
    connect(fixed).fetch(&definition, request, &Caller::default(), &mut 0).await.unwrap();
    assert_eq!(api.targets(), ["GET //localhost/a"]);
    assert_eq!(api.header("x-tenant"), ["ours"]);
    assert_eq!(api.header("host"), [api.url.trim_start_matches("http://")]);
}

#[test]
fn wrong_settings_are_refused_without_showing_a_secret() {
    let catalogue = catalogue(json!({"key": {"type": "bearer", "env": "KEY"}}));
    let at = |url| Upstream::default().base_url(url);
    for (upstream, expected) in [
        (Upstream::default(), "call `Upstream::base_url`"),
        (at("localhost:8080"), "must start with http://"),
        (at("http://me:planted@localhost"), "can't hold a user or a password"),
        (at("http://localhost?key=planted"), "can't have a query"),
        (at("http://localhost").credential("KEY", "planted\nx"), "KEY holds a line break"),
        (at("http://localhost").credential("KYE", "planted"), "KYE is none of this API's"),
        (at("http://localhost").proxy("ftp://me:planted@localhost"), "starts with http://"),
        (at("http://localhost").ca_file("Cargo.toml"), "holds no PEM certificate"),
    ] {
        let error = upstream.connect(&catalogue).unwrap_err().to_string();
        assert!(error.contains(expected) && !error.contains("planted"), "{error}");
    }
}
