//! Which redirects are followed, and what goes along.

use std::convert::Infallible;

use axum::response::IntoResponse;
use serde_json::json;
use toolmill_runtime::upstream::{Error, RedirectRefusal, Upstream};

use crate::support::*;

async fn moved(code: u16, location: String) -> Scripted {
    Scripted::start(
        move |_, n| if n == 0 { redirect(code, &location) } else { "here".into_response() },
    )
    .await
}

#[tokio::test]
async fn the_credential_follows_within_the_origin() {
    for (code, method) in [(301, "GET"), (303, "GET"), (307, "POST"), (308, "DELETE")] {
        let api = moved(code, "new#top".into()).await;
        let reply = send(&connect(api.upstream()), &format!("{method} /a/old")).await.unwrap();
        assert_eq!(reply.body(), "here");
        assert_eq!(api.targets()[1], format!("{method} /a/new"));
        assert_eq!(api.header("authorization")[1], format!("Bearer {SECRET}"));
    }
}

#[tokio::test]
async fn a_get_leaves_the_origin_without_anything_of_ours() {
    let other = Scripted::agreeable().await;
    let url = other.url.clone();
    let api = Scripted::start(move |seen, _| redirect(302, &format!("{url}{}", seen.uri()))).await;
    let upstream = api.upstream().header("x-tenant".parse().unwrap(), "ours".parse().unwrap());
    for scheme in [json!({"type": "bearer"}), json!({"type": "query", "name": "key"})] {
        let reply = send(&connect_with(upstream.clone(), scheme), "GET /file?v=2").await;
        assert_eq!(reply.unwrap().body(), "fine");
    }
    assert_eq!(other.targets(), ["GET /file?v=2", "GET /file?v=2"]);
    assert_eq!([other.header("authorization"), other.header("x-tenant")], [["-", "-"]; 2]);
}

#[tokio::test]
async fn a_redirect_that_is_not_followed_gives_its_location() {
    let other = Scripted::agreeable().await;
    for (code, line, location, reason) in [
        (301, "POST /", "/new".to_owned(), "into a GET"),
        (302, "DELETE /", "/new".to_owned(), "into a GET"),
        (307, "POST /", format!("{}/new", other.url), "another origin"),
        (302, "GET /", format!("{}/new/{SECRET}", other.url), "take a credential"),
        (302, "GET /", "mailto:/new".to_owned(), "no HTTP URL"),
    ] {
        let api = moved(code, location).await;
        let error = send(&connect(api.upstream()), line).await.unwrap_err().to_string();
        assert!(
            error.contains("/new") && error.contains(reason) && !error.contains(SECRET),
            "{error}"
        );
        assert_eq!(api.seen().len(), 1);
    }
    assert!(other.seen().is_empty());
}

#[tokio::test]
async fn a_loop_ends() {
    let api = Scripted::start(|_, _| redirect(302, "/again")).await;
    let error = send(&connect(api.upstream()), "GET /").await.unwrap_err();
    assert!(error.to_string().contains("too many redirects") && api.seen().len() == 6);
}

/// No socket is opened here: the "network" is a function that always redirects.
#[tokio::test]
async fn neither_a_public_api_nor_one_in_this_process_redirects_to_loopback() {
    let service =
        tower::service_fn(async |_| Ok::<_, Infallible>(redirect(302, "http://127.0.0.1/")));
    for (upstream, expected) in [
        (Upstream::through(service), RedirectRefusal::PrivateNetwork),
        (Upstream::in_process(service), RedirectRefusal::OtherOrigin),
    ] {
        let outcome = send(&connect(upstream.base_url("https://api.invalid")), "GET /").await;
        assert!(matches!(outcome, Err(Error::Redirect { reason, .. }) if reason == expected));
    }
}
