//! A small API in the generated shape, a folder, and a recording server.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::to_bytes;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use rmcp::model::CallToolResult;
use toolmill_runtime::prelude::*;
use toolmill_runtime::upstream::{Caller, Upstream};
use toolmill_runtime::{Builder, Server};

object! { pub struct PutBlob { #[required] pub body: Binary, } }
object! { pub struct Attach { #[required] pub photos: Vec<Binary>, } }
object! { pub struct Commit { #[required] pub files: Vec<Value>, } }
object! { pub struct Fetch { pub watch: Option<bool>, } }

macro_rules! operation {
    ($type:ident, $name:literal, $effect:ident, $definition:literal, $request:expr) => {
        impl Operation for $type {
            const TOOL: Tool = Tool {
                name: $name,
                effect: Effect::$effect,
                definition: $definition,
                ..Tool::of::<Self>()
            };

            fn request(&self) -> Request {
                let request: fn(&Self) -> Request = $request;
                request(self)
            }
        }
    };
}

operation!(
    PutBlob,
    "put_blob",
    Write,
    r#"{"request": {"arguments": {"body": {"in": "body"}}, "body": {"format": "binary", "mediaType": "*/*"}},
        "inputSchema": {"properties": {"body": {"type": "string", "contentEncoding": "base64"}}}}"#,
    |args| Request::new("PUT", "/blob").body(Body::binary("*/*").content(&args.body))
);
operation!(
    Attach,
    "attach",
    Write,
    r#"{"request": {"arguments": {"photos": {"in": "field"}}, "body": {"format": "multipart",
            "mediaType": "multipart/form-data", "encodings": {"photos": {"file": "application/octet-stream"}}}},
        "inputSchema": {"properties": {"photos": {"type": "array", "items": {"type": "string", "contentEncoding": "base64"}}}}}"#,
    |args| {
        let body =
            Body::multipart("multipart/form-data").file("photos", "application/octet-stream");
        Request::new("POST", "/photos").body(body.field("photos", &args.photos))
    }
);
operation!(
    Commit,
    "commit",
    Write,
    r##"{"inputSchema": {"properties": {"files": {"type": "array", "items": {"$ref": "#/$defs/File"}}},
        "$defs": {"File": {"properties": {"path": {"type": "string"},
            "content": {"anyOf": [{"type": "null"}, {"type": "string", "contentEncoding": "base64"}]}}}}}}"##,
    |args| Request::new("POST", "/commits")
        .body(Body::json("application/json").content(&args.files))
);
operation!(
    Fetch,
    "fetch",
    Read,
    r#"{"redact": ["email"], "inputSchema": {"properties": {"watch": {"type": "boolean"}}}}"#,
    |args| Request::new("GET", "/thing").query("watch", &args.watch)
);

static API: Api = Api {
    catalogue: r#"{"name": "depot"}"#,
    modules: &[&[Attach::TOOL, Commit::TOOL, Fetch::TOOL, PutBlob::TOOL]],
    schemas: &[],
    shapes: &[],
};

/// A folder with a file beside it, and an API that records each whole request.
pub struct Depot {
    pub folder: PathBuf,
    pub url: String,
    seen: Arc<Mutex<Vec<http::Request<Bytes>>>>,
    _parent: tempfile::TempDir,
}

impl Depot {
    pub async fn answering<R: IntoResponse>(
        reply: impl Fn() -> R + Clone + Send + Sync + 'static,
    ) -> Self {
        let seen = Arc::<Mutex<Vec<_>>>::default();
        let log = seen.clone();
        let router =
            Router::new().fallback(async move |request: axum::extract::Request| -> Response {
                let (head, body) = request.into_parts();
                if let Ok(body) = to_bytes(body, usize::MAX).await {
                    log.lock().unwrap().push(http::Request::from_parts(head, body));
                }
                reply().into_response()
            });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(async { axum::serve(listener, router).await });

        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("files");
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(parent.path().join("private.txt"), "private").unwrap();
        Self { folder, url, seen, _parent: parent }
    }

    pub fn without_folder(&self) -> Builder {
        Server::builder(&API).upstream(Upstream::default().base_url(&self.url).retries(0))
    }

    pub fn server(&self) -> Server {
        self.without_folder().files(&self.folder).build().unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.folder.join(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.folder.join(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        std::fs::read_dir(&self.folder).unwrap().count()
    }

    pub fn requests(&self) -> Vec<http::Request<Bytes>> {
        self.seen.lock().unwrap().clone()
    }
}

/// Returns a server whose API is a router in this process, so that a test can pause the clock.
pub fn in_process(router: Router) -> Server {
    Server::builder(&API).upstream(Upstream::in_process(router)).build().unwrap()
}

/// Returns bytes that are no text.
pub fn noise(length: usize) -> Vec<u8> {
    (0..length).map(|position| (position * 7 % 251) as u8).collect()
}

pub async fn result(server: &Server, name: &str, arguments: Value) -> CallToolResult {
    server.call_tool(name, serde_json::from_value(arguments).unwrap(), &Caller::default()).await
}

/// Returns the text of a result's blocks, as an error if it is one.
pub async fn call(server: &Server, name: &str, arguments: Value) -> Result<Vec<String>, String> {
    let result = result(server, name, arguments).await;
    let blocks = result.content.iter().filter_map(|block| Some(block.as_text()?.text.clone()));
    if result.is_error == Some(true) { Err(blocks.collect()) } else { Ok(blocks.collect()) }
}

#[track_caller]
pub fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text:?}");
}
