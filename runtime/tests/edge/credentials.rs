//! Each scheme's place on the wire, and that a secret shows nowhere else.

use axum::Json;
use axum::response::IntoResponse;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use toolmill_runtime::upstream::{Caller, Upstream};

use crate::support::*;

const ESCAPED_SECRET: &str = "planted%2Fsecret%2B0123456789";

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
            let values = seen.headers().values().map(|it| it.to_str().unwrap());
            let echo = format!("{} {}", seen.uri(), values.collect::<Vec<_>>().join(" "));
            ([("x-echo", echo.clone())], json!([echo]).to_string().replace('/', "\\/"))
        })
        .await;
        let upstream = api.upstream().credential("KEY", SECRET);
        let connection = connect_with(upstream.clone(), scheme);
        let (definition, mut request) = operation("GET /a?sid=mine&b=1");
        request.headers_mut().insert("cookie", "sid=mine; theme=dark".parse().unwrap());
        let preview = connection.preview(&definition, &request, &Caller::default());
        let reply = connection.send(&definition, request, &Caller::default()).await.unwrap();

        assert_eq!(if header.is_empty() { api.targets() } else { api.header(header) }, [expected]);
        assert!(serde_json::from_slice::<Value>(reply.body()).is_ok());
        assert!(
            preview.contains("redacted") && format!("{reply:?}").contains("[toolmill:redacted]")
        );
        let shown = format!("{reply:?} {preview} {upstream:?} {connection:?}");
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
        let shown = format!("{upstream:?} {preview} {:?}", send(&connection, "GET /").await);
        assert!(
            !shown.contains("planted") && api.header(name).ends_with(&[value.into()]),
            "{shown}"
        );
    }
}

#[tokio::test]
async fn a_short_secret_does_not_corrupt_good_replies() {
    let api = Scripted::start(|_, n| (status([200, 401][n]), "a test run")).await;
    let catalogue = catalogue(json!({"key": {"type": "bearer", "env": "KEY"}}));
    let connection = api.upstream().credential("KEY", "test").connect(&catalogue).unwrap();
    assert_eq!(send(&connection, "GET /").await.unwrap().body(), "a test run");
    assert_eq!(send(&connection, "GET /").await.unwrap().body(), "a [toolmill:redacted] run");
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
    let (api, caller, mut hints) = (Scripted::agreeable().await, Caller::default(), Vec::new());
    for set in [&["APP"][..], &["APP", "TOKEN"], &["APP", "KEY", "TOKEN"]] {
        let upstream = set.iter().fold(api.upstream(), |it, name| it.credential(*name, *name));
        let connection = upstream.connect(&catalogue).unwrap();
        connection.send(&definition, request.clone(), &caller).await.unwrap();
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
        connect(api.upstream()).send(&definition, request.clone(), &caller).await.unwrap();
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
    connect(fixed).send(&definition, request, &Caller::default()).await.unwrap();
    assert_eq!(api.targets(), ["GET //localhost/a"]);
    assert_eq!(api.header("x-tenant"), ["ours"]);
    assert_eq!(api.header("host"), [api.url.trim_start_matches("http://")]);
}

#[test]
fn wrong_settings_are_refused_without_showing_a_secret() {
    let catalogue = catalogue(json!({"key": {"type": "bearer", "env": "KEY"}}));
    let at = |url| Upstream::default().base_url(url);
    for (upstream, expected) in [
        (Upstream::default(), "pass --base-url, or set DEMO_MCP_BASE_URL"),
        (at("localhost:8080"), "must start with http://"),
        (at("http://me:planted@localhost"), "can't hold a user or a password"),
        (at("http://localhost?key=planted"), "can't have a query"),
        (at("http://localhost").credential("KEY", "planted\nx"), "KEY holds a line break"),
        (at("http://localhost").credential("KYE", "planted"), "KYE is none of this API's"),
        (at("http://localhost").proxy("socks5://me:planted@localhost"), "starts with http://"),
        (at("http://localhost").ca_file("Cargo.toml"), "holds no PEM certificate"),
    ] {
        let error = upstream.connect(&catalogue).unwrap_err().to_string();
        assert!(error.contains(expected) && !error.contains("planted"), "{error}");
    }
}

fn client_credentials(api: &Scripted) -> toolmill_runtime::upstream::Connection {
    let scheme =
        json!({"type": "oauth2", "tokenUrl": "/token", "clientIdEnv": "ID", "scopes": ["a", "b"]});
    connect_with(api.upstream().credential("ID", "me"), scheme)
}

/// Sells `bought-N`, echoes the token of any other request, and takes all but `revoked`.
async fn token_seller(lifetime: u64, revoked: &'static str) -> Scripted {
    Scripted::start(move |seen, n| {
        let sent = seen.headers()["authorization"].to_str().unwrap().to_owned();
        match seen.uri().path() {
            "/token" => {
                Json(json!({"access_token": format!("bought-{n}"), "expires_in": lifetime}))
                    .into_response()
            }
            _ => (status(if sent.ends_with(revoked) { 401 } else { 200 }), sent).into_response(),
        }
    })
    .await
}

#[tokio::test]
async fn calls_that_start_together_buy_one_token() {
    let api = token_seller(3600, "none").await;
    let connection = client_credentials(&api);
    let (first, _) = tokio::join!(send(&connection, "GET /a"), send(&connection, "GET /a"));
    assert_eq!(first.unwrap().body(), "Bearer [toolmill:redacted]");
    assert_eq!(api.targets(), ["POST /token", "GET /a", "GET /a"]);
    assert_eq!(api.seen()[0].body(), "grant_type=client_credentials&scope=a%20b");
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("me:{ESCAPED_SECRET}")));
    assert_eq!(api.header("authorization"), [&basic, "Bearer bought-0", "Bearer bought-0"]);
}

#[tokio::test]
async fn a_token_that_ran_out_or_was_revoked_is_replaced() {
    for (lifetime, revoked, calls) in [(0, "none", 2), (3600, "bought-0", 1)] {
        let api = token_seller(lifetime, revoked).await;
        let connection = client_credentials(&api);
        for _ in 0..calls {
            assert_eq!(send(&connection, "POST /a").await.unwrap().status(), 200);
        }
        assert_eq!(api.targets(), ["POST /token", "POST /a", "POST /token", "POST /a"]);
        assert_eq!(api.header("authorization")[3], "Bearer bought-2");
    }
}

#[tokio::test]
async fn a_refused_client_is_told_why_and_no_call_is_made() {
    let refusal = json!({"error": "invalid_client", "error_description": format!("not {SECRET}")});
    let api = Scripted::start(move |_, _| (status(401), Json(refusal.clone()))).await;
    let error = send(&client_credentials(&api), "POST /a").await.unwrap_err().to_string();
    assert!(error.contains("invalid_client: not [toolmill:redacted]"), "{error}");
    assert_eq!(api.targets(), ["POST /token", "POST /token"]);
    assert!(str::from_utf8(api.seen()[1].body()).unwrap().contains("&client_id=me&client_secret="));
}
