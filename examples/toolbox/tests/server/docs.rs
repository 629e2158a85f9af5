//! The snippets in docs/ that no example holds.

use std::net::SocketAddr;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::http::HeaderMap;
use generated_server::pastes::{CreatePaste, GetPasteText, ListPastes};
use generated_server::runtime::gate::{Access, Gate};
use generated_server::runtime::upstream::Upstream;
use generated_server::runtime::{CallError, find_by_name};
use http_body_util::BodyExt;
use serde_json::json;
use tower::ServiceExt;

use crate::support::{bare_call, bare_result};

#[tokio::test]
async fn calls_return_their_own_types() -> Result<(), CallError> {
    let api = Upstream::in_process(toolbox::app(None).unwrap());
    let client = generated_server::server().upstream(api).build().unwrap().client();

    let paste = client.run(&CreatePaste::new().content("text").title("Shopping")).await?;
    let text = client.run(&GetPasteText::new(1)).await?;
    let pastes = client.items(&ListPastes::new()).all().await?;

    assert_eq!((paste.title.as_deref(), text.as_str()), (Some("Shopping"), "text"));
    assert_eq!(pastes.iter().map(|listed| listed.id).collect::<Vec<_>>(), [paste.id]);
    Ok(())
}

#[tokio::test]
async fn a_name_is_found_across_pages() -> Result<(), CallError> {
    let api = Upstream::in_process(toolbox::app(None).unwrap());
    let client = generated_server::server().upstream(api).build().unwrap().client();
    for number in 1..=160 {
        client.run(&CreatePaste::new().content("text").title(format!("Note {number}"))).await?;
    }

    let pastes = client.items(&ListPastes::new()).all().await?;
    let paste = find_by_name("note 157", pastes, |paste| paste.title.as_deref().unwrap_or(""))?;

    assert_eq!(paste.id, 157);
    Ok(())
}

#[tokio::test]
async fn the_hook_copies_a_tenant_and_the_peer() {
    let gate = Gate::new(Access::open(), ["api.example.com"]).forward(|request, forwarded| {
        if let Some(tenant) = request.headers.get("x-tenant") {
            forwarded.headers.insert("x-tenant", tenant.clone());
        }
        if let Some(peer) = request.extensions.get::<ConnectInfo<SocketAddr>>() {
            forwarded.extensions.insert(*peer);
        }
    });

    let echo = async |ConnectInfo(peer): ConnectInfo<SocketAddr>, headers: HeaderMap| {
        format!("{peer} {:?}", headers["x-tenant"])
    };
    let api = Upstream::in_process(Router::new().fallback(echo));
    let mcp = generated_server::server().upstream(api).build().unwrap().mount(gate).unwrap();
    let mut request = bare_call("http://api.example.com/mcp", "", "get_paste", json!({"id": 1}));
    request.headers_mut().insert("x-tenant", "acme".parse().unwrap());
    request.extensions_mut().insert(ConnectInfo(SocketAddr::from(([127, 0, 0, 1], 9))));
    let reply = Router::new().nest_service("/mcp", mcp).oneshot(request).await.unwrap();
    let body = reply.into_body().collect().await.unwrap().to_bytes();
    assert_eq!(bare_result(&body).unwrap(), "127.0.0.1:9 \"acme\"");
}
