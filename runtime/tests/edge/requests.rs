//! Where a request goes, and what it asks for.

use std::convert::Infallible;

use bytes::Bytes;
use serde_json::json;
use toolmill_runtime::upstream::{Caller, Upstream};

use crate::support::*;

#[tokio::test]
async fn the_base_url_replaces_every_server() {
    let echo = tower::service_fn(async |request: http::Request<_>| {
        Ok::<_, Infallible>(http::Response::new(request.uri().to_string()))
    });
    let mut catalogue = catalogue(json!({}));
    catalogue.server = Some("https://api.invalid/v1".into());
    for (base_url, own_server, expected) in [
        (None, None, "https://api.invalid/v1/a?b"),
        (None, Some("https://files.invalid/"), "https://files.invalid/a?b"),
        (None, Some("/v2"), "https://api.invalid/v2/a?b"),
        (
            Some("http://test.invalid/x/"),
            Some("https://files.invalid"),
            "http://test.invalid/x/a?b",
        ),
    ] {
        let upstream = base_url.into_iter().fold(Upstream::through(echo), Upstream::base_url);
        let (mut definition, request) = operation("GET /a?b");
        definition.request.server = own_server.map(str::to_owned);
        let connection = upstream.connect(&catalogue).unwrap();
        let reply =
            connection.fetch(&definition, request, &Caller::default(), &mut 0).await.unwrap();
        assert_eq!(reply.body(), &Bytes::from(expected));
    }
}

#[tokio::test]
async fn accept_asks_for_what_the_operation_declares_and_for_json_where_it_can() {
    let api = Scripted::agreeable().await;
    for (declared, expected) in [
        (&[][..], "application/json"),
        (&["*/*"], "application/json"),
        (&["application/xml", "application/json"], "application/json"),
        (&["text/html", "application/vnd.api+json; v=2"], "application/vnd.api+json; v=2"),
        (&["text/csv", "application/pdf"], "text/csv, application/pdf"),
    ] {
        let (mut definition, request) = operation("GET /");
        definition.reply.media_types = declared.iter().map(|&name| name.into()).collect();
        connect(api.upstream())
            .fetch(&definition, request, &Caller::default(), &mut 0)
            .await
            .unwrap();
        assert_eq!(api.header("accept").pop().unwrap(), format!("{expected}, */*;q=0.8"));
    }
}
