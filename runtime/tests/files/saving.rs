//! `save_to`, and binary replies where there is no folder.

use std::io;

use axum::body::Body as ReplyBody;
use futures_util::{StreamExt, TryStreamExt, stream};
use toolmill_runtime::Expose;
use toolmill_runtime::prelude::*;

use crate::support::*;

#[tokio::test]
async fn a_reply_over_every_limit_is_saved_whole_and_over_nothing() {
    let content = bytes::Bytes::from(noise(17 << 20));
    let reply = content.clone();
    let depot =
        Depot::answering(move || ([("content-type", "application/zip")], reply.clone())).await;
    let server =
        depot.without_folder().files(&depot.folder).expose(Expose::Search).build().unwrap();
    let saved =
        call(&server, "call_read_tool", json!({"name": "fetch", "save_to": "out/main.zip"})).await;
    assert_eq!(
        saved.unwrap(),
        [r#"{"bytes":17825792,"path":"out/main.zip","type":"application/zip"}"#]
    );
    assert!(depot.read("out/main.zip") == content);

    for (path, expected) in [
        ("out/main.zip", "exists already"),
        ("../main.zip", "inside the folder"),
        ("new/", "name a file"),
    ] {
        assert_holds(
            &call(&server, "fetch", json!({"save_to": path})).await.unwrap_err(),
            expected,
        );
    }
    assert_eq!(depot.requests().len(), 1);
    assert_holds(&call(&server, "fetch", json!({})).await.unwrap_err(), "`save_to`");

    let streamed = server.client().download_stream(&Fetch::new()).await.unwrap().body;
    assert_eq!(
        streamed.try_fold(0, async |sum, chunk| Ok(sum + chunk.len())).await.unwrap(),
        content.len()
    );
}

#[tokio::test]
async fn a_failed_download_leaves_no_file() {
    let breaking = Depot::answering(|| {
        let pause = stream::once(tokio::task::yield_now()).map(|()| Err(io::Error::other("gone")));
        ReplyBody::from_stream(stream::iter([Ok(noise(2_000_000))]).chain(pause))
    });
    let missing = Depot::answering(|| (http::StatusCode::NOT_FOUND, "no such archive"));
    for depot in [breaking.await, missing.await] {
        call(&depot.server(), "fetch", json!({"save_to": "a/main.zip"})).await.unwrap_err();
        assert_eq!(depot.file_count(), 0);
    }
}

#[tokio::test]
async fn hidden_fields_stay_hidden_in_the_file_and_other_replies_keep_their_bytes() {
    let saved = async |media_type: &'static str, body: &'static str| {
        let depot = Depot::answering(move || ([("content-type", media_type)], body)).await;
        call(&depot.server(), "fetch", json!({"save_to": "reply"})).await.unwrap();
        String::from_utf8(depot.read("reply")).unwrap()
    };
    for media_type in ["application/json", "application/octet-stream", "application/x-ndjson"] {
        let text = saved(media_type, r#"{"email": "hush", "password": "hush"}"#).await;
        assert!(
            text.starts_with(r#"{"email":"[toolmill:redacted]","password":"[toolmill:secret:"#),
            "{text}"
        );
    }
    assert_eq!(saved("application/json", "{\n  \"id\": 1.10\n}\n").await, "{\n  \"id\": 1.10\n}\n");
}

#[tokio::test]
async fn without_a_folder_a_small_file_is_attached_and_a_large_one_explained() {
    let blocks = async |media_type: &'static str, length| {
        let depot = Depot::answering(move || ([("content-type", media_type)], noise(length))).await;
        json!(result(&depot.without_folder().build().unwrap(), "fetch", json!({})).await.content)
    };
    let pdf = blocks("application/pdf", 3).await;
    assert_eq!(
        (&pdf[1]["resource"]["blob"], &pdf[1]["resource"]["mimeType"]),
        (&json!("AAcO"), &json!("application/pdf"))
    );
    assert_eq!(blocks("audio/mpeg", 3).await[1]["type"], "audio");
    let large = blocks("application/pdf", 300_000).await;
    assert!(large[1].is_null());
    assert_holds(large[0]["text"].as_str().unwrap(), "too large to attach");
}
