//! Who may call a mounted server, and what of theirs reaches the API.

use axum::routing::get;
use axum::{Extension, Router};
use http::HeaderMap;
use serde_json::Value;
use toolmill_runtime::Server;
use toolmill_runtime::gate::{Access, Gate};
use toolmill_runtime::mount::Mount;
use toolmill_runtime::prelude::Api;
use toolmill_runtime::upstream::{SetupError, Upstream};

use crate::support::*;

fn mounted(upstream: Upstream, access: Access) -> Result<Mount, SetupError> {
    notes(upstream).build().unwrap().mount(Gate::new(access, Gate::LOOPBACK))
}

#[tokio::test]
async fn each_callers_key_is_forwarded_for_that_call_alone() {
    let api = Scripted::start(|seen, _| (status(401), format!("{:?}", seen.headers()))).await;
    let mount = mounted(api.upstream(), Access::forward_keys()).unwrap();
    let first = call(&mount, "read_note", &[("x-api-key", "first-key")]).await;
    call(&mount, "read_note", &[("authorization", "bearer second-key")]).await;
    let keyless = call(&mount, "read_note", &[]).await;
    assert_eq!(api.header("x-notes-key"), ["first-key", "second-key", "-"]);
    assert_eq!(api.header("authorization"), ["-", "-", "-"]);
    assert!(first.text().contains("[toolmill:redacted]") && !first.text().contains("first-key"));
    assert!(keyless.text().contains("X-API-Key"), "{}", keyless.text());
    let manifest = ask(&mount, "GET /mcp/tools.json", &[], Value::Null).await;
    assert_eq!(manifest.json["tools"][0]["name"], "read_note");
}

#[tokio::test]
async fn keys_are_not_forwarded_by_a_server_that_holds_one_or_serves_two_hosts() {
    static OTHER: Api =
        Api { catalogue: r#"{"name": "other"}"#, modules: &[], schemas: &[], shapes: &[] };
    let api = Scripted::agreeable().await;
    let other = Scripted::agreeable().await;
    let by_header = api.upstream().header("x-auth-token".parse().unwrap(), SECRET.parse().unwrap());
    for upstream in [api.upstream().credential("KEY", SECRET), by_header] {
        let refused = mounted(upstream, Access::forward_keys());
        assert!(matches!(refused, Err(SetupError::UnguardedCredential)));
    }
    let both = notes(api.upstream()).merge(Server::builder(&OTHER).upstream(other.upstream()));
    let refused = both.build().unwrap().mount(Gate::new(Access::forward_keys(), Gate::LOOPBACK));
    assert!(matches!(refused, Err(SetupError::SeveralHosts)));
}

#[tokio::test]
async fn a_shared_secret_guards_tools_and_manifest_and_goes_no_further() {
    const SHARED: &str = "a-shared-secret-of-some-length";
    let api = Scripted::agreeable().await;
    let upstream = api.upstream().credential("KEY", SECRET);
    assert!(mounted(upstream.clone(), Access::shared_secret("")).is_err());
    let mount = mounted(upstream, Access::shared_secret(SHARED)).unwrap();
    let bearer = format!("Bearer {SHARED}");
    for (header, expected) in [
        (("x-other", SHARED), 401),
        (("x-api-key", &SHARED[1..]), 401),
        (("x-api-key", SHARED), 200),
        (("authorization", &bearer), 200),
    ] {
        assert_eq!(call(&mount, "read_note", &[header]).await.status, expected);
        let manifest = ask(&mount, "GET /mcp/tools.json", &[header], Value::Null).await;
        assert_eq!(manifest.status, expected);
    }
    assert_eq!(api.header("x-notes-key"), [SECRET, SECRET]);
    assert!(!format!("{:?} {mount:?}", api.seen()).contains(SHARED));
}

#[tokio::test]
async fn host_and_origin_are_checked() {
    let api = Scripted::agreeable().await;
    let gate = Gate::new(Access::open(), ["localhost", "mcp.example:8443"]);
    let server = notes(api.upstream()).build().unwrap();
    let mount = server.mount(gate.origins(["https://app.example/"])).unwrap();
    for (header, expected) in [
        (("host", "LOCALHOST"), 200),
        (("host", "mcp.example:8443"), 200),
        (("host", "mcp.example"), 403),
        (("host", "localhost.example"), 403),
        (("origin", "http://localhost:8080"), 200),
        (("origin", "https://app.example"), 200),
        (("origin", "http://localhost:3000"), 403),
        (("origin", "null"), 403),
    ] {
        assert_eq!(call(&mount, "read_note", &[header]).await.status, expected, "{header:?}");
        let manifest = ask(&mount, "GET /tools.json", &[header], Value::Null).await;
        assert_eq!(manifest.status, expected);
    }
    let asked =
        [("origin", "https://app.example"), ("access-control-request-headers", "x-api-key")];
    let preflight = ask(&mount, "OPTIONS /mcp", &asked, Value::Null).await;
    assert_eq!(preflight.headers["access-control-allow-origin"], "https://app.example");
    assert_eq!(preflight.headers["access-control-allow-headers"], "x-api-key");
    for hosts in [&[][..], &["https://mcp.example"]] {
        assert!(server.mount(Gate::new(Access::open(), hosts.iter().copied())).is_err());
    }
    let anywhere = server.mount(Gate::new(Access::open(), ["*"])).unwrap();
    assert_eq!(call(&anywhere, "read_note", &[("host", "any.example")]).await.status, 200);
}

#[tokio::test]
async fn the_hook_and_the_trace_reach_an_api_in_this_process_and_nothing_else_does() {
    #[derive(Clone)]
    struct Host(String);
    const TRACE: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

    let note = async |Extension(Host(host)), headers: HeaderMap| {
        let sent = ["x-tenant", "traceparent", "cookie"].map(|name| headers.get(name));
        format!(
            "{host} {}",
            sent.map(|sent| sent.map_or("-", |value| value.to_str().unwrap())).join(" ")
        )
    };
    let api = Router::new().nest("/api", Router::new().route("/note", get(note)));
    let gate = Gate::new(Access::open(), Gate::LOOPBACK).forward(|request, forwarded| {
        forwarded.headers.insert("x-tenant", request.headers["x-tenant"].clone());
        forwarded.extensions.insert(Host(request.headers["host"].to_str().unwrap().into()));
    });
    let server = notes(Upstream::in_process(api).base_url("/api")).build().unwrap();
    let mount = server.mount(gate).unwrap();
    for (trace, passed_on) in [(TRACE, TRACE), ("not a trace", "-")] {
        let headers = [("x-tenant", "acme"), ("traceparent", trace), ("cookie", "a=b")];
        let text = call(&mount, "read_note", &headers).await.text();
        assert!(text.contains(&format!("localhost:8080 acme {passed_on} -")), "{text}");
    }
}

#[tokio::test]
async fn a_request_over_the_limit_is_refused() {
    let mount = mounted(Scripted::agreeable().await.upstream(), Access::open()).unwrap();
    assert_eq!(call(&mount.max_request_bytes(10), "read_note", &[]).await.status, 413);
}
