//! OAuth's client credentials grant.

use axum::Json;
use axum::response::IntoResponse;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::credentials::ESCAPED_SECRET;
use crate::support::*;

fn client_credentials(api: &Scripted) -> toolmill_runtime::upstream::Connection {
    let scheme =
        json!({"type": "oauth2", "tokenUrl": "/token", "clientIdEnv": "ID", "scopes": ["a", "b"]});
    connect_with(api.upstream().credential("ID", "me").clock(hasty().0), scheme)
}

/// Issues `issued-N`, echoes the token of any other request, and takes all but `revoked`.
async fn token_issuer(lifetime: u64, revoked: &'static str) -> Scripted {
    Scripted::start(move |seen, n| {
        let sent = seen.headers()["authorization"].to_str().unwrap().to_owned();
        match seen.uri().path() {
            "/token" => {
                Json(json!({"access_token": format!("issued-{n}"), "expires_in": lifetime}))
                    .into_response()
            }
            _ => (status(if sent.ends_with(revoked) { 401 } else { 200 }), [("x-echo", sent)])
                .into_response(),
        }
    })
    .await
}

#[tokio::test]
async fn calls_that_start_together_fetch_one_token() {
    let api = token_issuer(3600, "none").await;
    let connection = client_credentials(&api);
    let (first, _) = tokio::join!(send(&connection, "GET /a"), send(&connection, "GET /a"));
    assert_eq!(first.unwrap().headers()["x-echo"], "Bearer [toolmill:redacted]");
    assert_eq!(api.targets(), ["POST /token", "GET /a", "GET /a"]);
    assert_eq!(api.seen()[0].body(), "grant_type=client_credentials&scope=a%20b");
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("me:{ESCAPED_SECRET}")));
    assert_eq!(api.header("authorization"), [&basic, "Bearer issued-0", "Bearer issued-0"]);
}

#[tokio::test]
async fn a_token_that_ran_out_or_was_revoked_is_replaced() {
    for (lifetime, revoked, calls) in [(0, "none", 2), (3600, "issued-0", 1)] {
        let api = token_issuer(lifetime, revoked).await;
        let connection = client_credentials(&api);
        for _ in 0..calls {
            assert_eq!(send(&connection, "POST /a").await.unwrap().status(), 200);
        }
        assert_eq!(api.targets(), ["POST /token", "POST /a", "POST /token", "POST /a"]);
        assert_eq!(api.header("authorization")[3], "Bearer issued-2");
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

#[tokio::test]
async fn a_token_is_for_the_audience_of_the_settings_or_else_of_the_config() {
    let api = token_issuer(3600, "none").await;
    let scheme =
        json!({"type": "oauth2", "tokenUrl": "/token", "clientIdEnv": "ID", "audience": "a/b"});
    let upstream = api.upstream().credential("ID", "me");
    for upstream in [upstream.clone(), upstream.token_audience("c&d")] {
        send(&connect_with(upstream, scheme.clone()), "GET /").await.unwrap();
    }
    assert_eq!(api.seen()[0].body(), "grant_type=client_credentials&audience=a%2Fb");
    assert_eq!(api.seen()[2].body(), "grant_type=client_credentials&audience=c%26d");
}

#[tokio::test]
async fn calls_that_wait_for_a_token_share_its_failure_and_a_later_one_tries_again() {
    let api = Scripted::start(|_, _| status(403)).await;
    let connection = client_credentials(&api);
    let (first, second) = tokio::join!(send(&connection, "GET /a"), send(&connection, "GET /a"));
    assert_eq!((first.unwrap_err(), api.seen().len()), (second.unwrap_err(), 1));
    assert!(send(&connection, "GET /a").await.is_err() && api.seen().len() == 2);
}

#[tokio::test]
async fn a_token_has_only_the_scopes_of_the_tools_that_are_on() {
    let scopes = ["configured", "read", "write"];
    let scheme =
        json!({"type": "oauth2", "tokenUrl": "/token", "clientIdEnv": "ID", "scopes": scopes});
    for (read_only, expected) in [(false, "configured%20read%20write"), (true, "configured%20read")]
    {
        let api = token_issuer(3600, "none").await;
        let upstream = api.upstream().credential("ID", "me").credential("KEY", SECRET);
        shown(notes_with(upstream, scheme.clone()).read_only(read_only)).await;
        assert_eq!(
            api.seen()[0].body(),
            &format!("grant_type=client_credentials&scope={expected}")
        );
    }
}

#[tokio::test]
async fn a_token_request_names_its_sender_and_is_retried() {
    let token = json!({"access_token": "issued"});
    let api =
        Scripted::start(move |_, n| (status([503, 429, 200, 200][n]), Json(token.clone()))).await;
    send(&client_credentials(&api), "POST /a").await.unwrap();
    assert_eq!(api.targets(), ["POST /token", "POST /token", "POST /token", "POST /a"]);
    assert!(api.header("user-agent").iter().all(|agent| agent.starts_with("toolmill/")));
}
