//! Two tenants on one mounted server.

use axum::http::{HeaderMap, HeaderName, Request, StatusCode};
use axum::{Json, Router};
use http_body_util::BodyExt;
use toolmill_runtime::gate::{Access, Gate};
use toolmill_runtime::mount::Mount;
use toolmill_runtime::prelude::{Value, json};
use toolmill_runtime::upstream::Upstream;
use toolmill_runtime::{Caller, Expose, Server};
use tower::ServiceExt;

use crate::support::*;

#[derive(Clone)]
struct Tenant(&'static str);

fn tenant_of(caller: &Caller) -> Option<&'static str> {
    caller.extension().map(|Tenant(name)| *name)
}

fn server() -> Server {
    let echo = async |headers: HeaderMap, body: String| {
        tokio::task::yield_now().await;
        Json(
            json!({"tenant": headers["x-tenant"].to_str().unwrap(), "got": body, "password": "Zk7hunter2"}),
        )
    };
    let builder =
        Server::builder(&NOTES).upstream(Upstream::in_process(Router::new().fallback(echo)));
    builder.supply_header(HeaderName::from_static("x-tenant"), tenant_of).build().unwrap()
}

/// One user, who belongs to both tenants.
fn mount() -> Mount {
    let gate = Gate::new(Access::open(), Gate::LOOPBACK).identify(|request, caller| {
        Some(caller.with_id("ann").with_extension(request.extensions.get::<Tenant>()?.clone()))
    });
    server().mount(gate).unwrap()
}

async fn post(mount: &Mount, tenant: &'static str, mut params: Value) -> Value {
    params["_meta"] = meta(json!({"elicitation": {}}));
    let request = Request::post("http://localhost/mcp")
        .extension(Tenant(tenant))
        .header("x-tenant", "chosen by the client")
        .header("content-type", "application/json")
        .header("accept", "application/json, text/event-stream")
        .header("mcp-protocol-version", "2026-07-28")
        .header("mcp-method", "tools/call")
        .header("mcp-name", params["name"].as_str().unwrap())
        .body(
            json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
                .to_string(),
        );
    let body = mount.clone().oneshot(request.unwrap()).await.unwrap().into_body();
    serde_json::from_slice(&body.collect().await.unwrap().to_bytes()).unwrap()
}

fn said(mut response: Value) -> Said {
    Said::of(&serde_json::from_value(response["result"].take()).unwrap())
}

#[tokio::test]
async fn no_header_secret_or_confirmation_crosses() {
    let mount = mount();
    let as_tenant = async |own, other| {
        for _ in 0..10 {
            let reply = said(post(&mount, own, json!({"name": "list_notes"})).await).json();
            assert_eq!(reply["tenant"], own);

            let mut pass_on =
                json!({"name": "create_note", "arguments": {"text": reply["password"]}});
            assert_holds(
                said(post(&mount, other, pass_on.clone()).await).error(),
                "another caller",
            );
            let mut delete = json!({"name": "delete_note", "arguments": {"id": "n1"}});
            for call in [&mut pass_on, &mut delete] {
                call["requestState"] =
                    post(&mount, own, call.clone()).await["result"]["requestState"].take();
                call["inputResponses"] =
                    json!({"confirm": {"action": "accept", "content": {"confirm": true}}});
                assert_eq!(post(&mount, other, call.clone()).await["error"]["code"], -32602);
                assert_eq!(said(post(&mount, own, call.clone()).await).json()["tenant"], own);
            }
        }
    };
    tokio::join!(as_tenant("acme", "globex"), as_tenant("globex", "acme"));
}

#[tokio::test]
async fn a_caller_without_a_tenant_is_refused() {
    let stranger = Request::get("http://localhost/mcp/tools.json").body(String::new()).unwrap();
    assert_eq!(mount().oneshot(stranger).await.unwrap().status(), StatusCode::UNAUTHORIZED);
    assert_holds(call(&server(), "list_notes", json!({})).await.error(), "no `x-tenant`");

    let client = server().client();
    let list = ListNotes { cursor: None };
    assert_eq!(client.call::<Value>(&list).await.unwrap_err().kind(), "refused");
    let client = client.for_caller(Caller::new("job").with_extension(Tenant("acme")));
    assert_eq!(client.call::<Value>(&list).await.unwrap()["tenant"], "acme");
}

#[tokio::test]
async fn a_supplied_argument_can_be_neither_seen_nor_set() {
    let stand_in = StandIn::new();
    let builder = stand_in.behind(&NOTES).expose(Expose::Search).supply_argument("id", tenant_of);
    let server = builder.build().unwrap();
    let caller = Caller::new("ann").with_extension(Tenant("acme"));
    let call =
        async |tool, arguments| Said::of(&server.call_tool(tool, object(arguments), &caller).await);

    assert!(!call("search_tools", json!({"query": "job"})).await.text().contains("Needs"));
    let described = call("describe_tools", json!({"names": ["get_job"]})).await.json();
    assert_eq!(described[0]["inputSchema"]["properties"], json!({}));
    assert_holds(call("get_job", json!({"id": "globex"})).await.error(), "`id`");
    call("get_job", json!({})).await.text();
    let client = server.client().for_caller(caller.clone());
    client.call::<Value>(&GetJob { id: "globex".to_owned() }).await.unwrap();
    assert_eq!(stand_in.requests(), ["GET /jobs/acme"; 2]);
}
