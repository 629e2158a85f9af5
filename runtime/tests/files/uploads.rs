//! `text:`, `file:` and streamed uploads.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures_util::stream;
use serde::de::IgnoredAny;
use toolmill_runtime::gate::{Access, Gate};
use toolmill_runtime::prelude::*;
use toolmill_runtime::upstream::Upload;

use crate::support::*;

#[tokio::test]
async fn files_go_out_whole_under_their_names_and_types() {
    let depot = Depot::answering(|| "{}").await;
    let content = noise(3_000_000);
    depot.write("plan.pdf", &content);
    depot.write("empty.csv", "");
    let server = depot.server();
    call(&server, "put_blob", json!({"body": "file:plan.pdf"})).await.unwrap();
    let absolute = format!("file://{}/empty.csv", depot.folder.display());
    call(&server, "attach", json!({"photos": ["file:plan.pdf", absolute, "text:grüß"]}))
        .await
        .unwrap();

    let [blob, form] = &depot.requests()[..] else { panic!() };
    assert!(*blob.body() == content);
    assert_eq!(blob.headers()["content-type"], "application/pdf");
    assert_eq!(form.headers()["content-length"], form.body().len().to_string());
    for part in [
        [
            b"filename=\"plan.pdf\"\r\nContent-Type: application/pdf\r\n\r\n",
            &content[..],
            b"\r\n--",
        ]
        .concat(),
        b"filename=\"empty.csv\"\r\nContent-Type: text/csv\r\n\r\n\r\n--".to_vec(),
        "\r\n\r\ngrüß\r\n--".into(),
    ] {
        assert!(form.body().windows(part.len()).any(|window| window == part));
    }
}

#[tokio::test]
async fn base64_at_any_depth_takes_text_and_files() {
    let depot = Depot::answering(|| "{}").await;
    depot.write("a.txt", "from disk");
    let files = json!([{"path": "file:kept", "content": "file:a.txt"}, {"content": "text:typed"}, {"content": "_-8"}]);
    let sent = json!([{"path": "file:kept", "content": "ZnJvbSBkaXNr"}, {"content": "dHlwZWQ="}, {"content": "_-8"}]);
    for files in [files.clone(), files.to_string().into()] {
        call(&depot.server(), "commit", json!({"files": files})).await.unwrap();
        assert_eq!(
            serde_json::from_slice::<Value>(depot.requests().last().unwrap().body()).unwrap(),
            sent
        );
    }
}

#[tokio::test]
async fn what_is_no_base64_or_outside_the_folder_is_refused() {
    let depot = Depot::answering(|| "{}").await;
    depot.write("saved.json", r#"{"email":"[toolmill:redacted]"}"#);
    let server = depot.server();
    let outside = format!("file:{}", depot.folder.with_file_name("private.txt").display());
    let mut refusals = vec![
        ("/opt/dist/server", "looks like a path"),
        ("dist/app.zip", "looks like a path"),
        ("hello, world", "Write `text:`"),
        ("file:missing.txt", "can't be the file `missing.txt`"),
        ("file:.", "not a regular file"),
        ("file:../private.txt", "outside"),
        (&outside, "outside"),
        ("file:saved.json", "holds a `[toolmill:…]` mark"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("..", depot.folder.join("link")).unwrap();
        refusals.push(("file:link/private.txt", "outside"));
    }
    for (value, expected) in refusals {
        assert_holds(
            &call(&server, "put_blob", json!({"body": value})).await.unwrap_err(),
            expected,
        );
    }
    let without = depot.without_folder().build().unwrap();
    assert_holds(
        &call(&without, "put_blob", json!({"body": "file:a"})).await.unwrap_err(),
        "touches no files",
    );
    assert!(depot.requests().is_empty());

    let jpeg = BASE64_STANDARD.encode([&b"\xff\xd8\xff\xe0"[..], &noise(50)].concat());
    call(&server, "put_blob", json!({"body": jpeg})).await.unwrap();
    let mounted = server.mount(Gate::new(Access::open(), Gate::LOOPBACK));
    assert_holds(&mounted.unwrap_err().to_string(), "Builder::files");
}

#[tokio::test]
async fn the_typed_client_streams_an_upload_of_the_stated_length_or_none() {
    let depot = Depot::answering(|| "{}").await;
    let client = depot.without_folder().build_client().unwrap();
    let send = async |length| {
        let chunks = || stream::iter(["one ", "two"].map(|chunk| Ok(Bytes::from(chunk))));
        let upload = Upload::new("a.txt", length, chunks);
        client
            .with_upload(&upload)
            .call::<IgnoredAny>(&PutBlob::new().body(upload.placeholder()))
            .await
    };
    for wrong in [4, 9] {
        assert_holds(&send(wrong).await.unwrap_err().to_string(), "length");
    }
    send(7).await.unwrap();
    assert_eq!(Vec::from_iter(depot.requests().iter().map(http::Request::body)), ["one two"]);
}
