//! Finding an OAuth issuer's keys, and the signatures that they check.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use axum::extract::Request;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use toolmill_runtime::gate::{Access, Gate, OAuth};
use toolmill_runtime::upstream::Upstream;

const ISSUER: &str = "https://issuer.invalid";

fn signed() -> Value {
    serde_json::from_str(include_str!("signed_tokens.json")).unwrap()
}

fn token(algorithm: &str) -> String {
    signed()["tokens"][algorithm].as_str().unwrap().to_owned()
}

/// A gate whose network is `router`, so that no socket is opened.
fn gate(settings: OAuth, router: Router) -> Gate {
    let settings = settings.audience("mcp").network(Upstream::through(router));
    Gate::new(Access::oauth(settings).unwrap(), Gate::LOOPBACK)
}

fn gate_with_keys(keys: Router) -> Gate {
    gate(OAuth::new(ISSUER, "http://localhost").jwks_url(ISSUER), keys)
}

/// Returns the reason for refusing `token`, or `admitted`.
async fn verdict(gate: &Gate, token: &str) -> String {
    let request =
        Request::get("http://localhost").header("authorization", format!("Bearer {token}"));
    match gate.admit(&request.body(()).unwrap().into_parts().0).await {
        Ok(_) => "admitted".to_owned(),
        Err(refusal) => String::from_utf8_lossy(refusal.body()).into(),
    }
}

#[tokio::test]
async fn every_algorithm_admits_its_own_signature_and_no_other() {
    let gate = gate_with_keys(Router::new().fallback(Json(signed())));
    for algorithm in signed()["tokens"].as_object().unwrap().keys() {
        let token = token(algorithm);
        assert_eq!(verdict(&gate, &token).await, "admitted", "{algorithm}");
        let (header, rest) = token.split_once('.').unwrap();
        let forged = format!("{header}.{}", rest.replacen("eyJ", "eyK", 1));
        assert!(verdict(&gate, &forged).await.contains("not signed"), "{algorithm}");
    }
}

#[tokio::test]
async fn metadata_is_found_in_each_standard_place_and_must_be_the_issuers_own() {
    let issuer = format!("{ISSUER}/tenant");
    for place in [
        "/.well-known/oauth-authorization-server/tenant",
        "/.well-known/openid-configuration/tenant",
        "/tenant/.well-known/openid-configuration",
    ] {
        // The token names the issuer without its path, which shows once its signature has passed.
        for (named, expected) in [(&*issuer, "from another issuer"), (ISSUER, "out of reach")] {
            let metadata = json!({"issuer": named, "jwks_uri": format!("{ISSUER}/keys")});
            let router =
                Router::new().route(place, get(Json(metadata))).route("/keys", get(Json(signed())));
            let gate = gate(OAuth::new(&issuer, "http://localhost"), router);
            let verdict = verdict(&gate, &token("EdDSA")).await;
            assert!(verdict.contains(expected), "{place}: {verdict}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn callers_who_disconnect_neither_repeat_nor_stop_a_fetch_of_keys() {
    let fetches = Arc::new(AtomicUsize::new(0));
    let count = fetches.clone();
    let gate = gate_with_keys(Router::new().fallback(async move || {
        count.fetch_add(1, Relaxed);
        tokio::time::sleep(Duration::from_secs(1)).await;
        Json(signed())
    }));
    let token = token("EdDSA");
    for _ in 0..5 {
        let patience = Duration::from_millis(100);
        assert!(tokio::time::timeout(patience, verdict(&gate, &token)).await.is_err());
    }
    assert_eq!(verdict(&gate, &token).await, "admitted");
    assert_eq!(fetches.load(Relaxed), 1);
}
