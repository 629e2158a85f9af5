//! The typed client, with polling and paging.

use std::time::Duration;

use serde::Deserialize;
use toolmill_runtime::clock::Clock;
use toolmill_runtime::prelude::*;
use toolmill_runtime::{CallError, Client, Patience, Reply, Status, find_by_name};

use crate::support::*;

#[derive(Debug, PartialEq, Deserialize)]
struct Note {
    id: String,
}

fn client(stand_in: &StandIn) -> Client {
    stand_in.behind(&NOTES).build().unwrap().client()
}

#[tokio::test]
async fn a_reply_reads_into_the_callers_type() {
    let stand_in = StandIn::scripted(|turn| match turn {
        0 | 1 => ok(r#"{"id": "n1", "more": 1}"#),
        2 => response(204, &[], ""),
        3 => response(200, &[], "plain"),
        _ => response(404, &[], "gone"),
    });
    let (client, list) = (client(&stand_in), ListNotes::new());
    assert_eq!(
        client.call::<Note>(&CreateNote::new().text("hi")).await.unwrap(),
        Note { id: "n1".into() }
    );
    assert!(matches!(
        client.call::<Vec<Note>>(&list).await,
        Err(CallError::Reply { tool: "list_notes", .. })
    ));
    client.call::<()>(&DeleteNote::new("n1")).await.unwrap();
    assert_eq!(client.call::<String>(&list).await.unwrap(), "plain");
    assert_eq!(
        client.download(&list).await.unwrap_err().status(),
        Some(http::StatusCode::NOT_FOUND)
    );
}

#[tokio::test]
async fn typed_arguments_are_validated_and_tied_to_their_api() {
    let stand_in = StandIn::new();
    let refusal = client(&stand_in).call::<Value>(&CreateNote::new().text("")).await.unwrap_err();
    assert_holds(&refusal.to_string(), "`text` must have at least 1 character");

    let namesake = stand_in.behind(api_of([json!({"name": "list_notes"})], &[])).build().unwrap();
    let refusal = namesake.client().call::<Value>(&ListNotes::new()).await.unwrap_err();
    assert_holds(&refusal.to_string(), "another API");
    assert!(stand_in.requests().is_empty());
}

#[tokio::test(start_paused = true)]
async fn polling_ends_with_the_work_or_at_the_deadline() {
    let stand_in = StandIn::scripted(ok);
    let (client, job) = (client(&stand_in), GetJob::new("j1"));
    let patience = Patience::up_to(Duration::from_secs(10)).every(Duration::from_secs(3));
    let until = |last| {
        move |step: &u32| {
            if *step == last { Status::Done } else { Status::Pending(format!("step {step}")) }
        }
    };

    assert_eq!(client.poll(&job, patience, until(2)).await.unwrap(), 2);
    let late = client.poll(&job, patience, until(99)).await.unwrap_err();
    assert_holds(&late.to_string(), "Still not finished after 10s (last status: step 6)");
}

fn by_link(list: ListNotes, page: &Reply<Vec<u32>>) -> Option<ListNotes> {
    Some(list.cursor(page.next_page("cursor")?))
}

#[tokio::test]
async fn paging_takes_only_the_pages_that_it_needs() {
    let pages = || {
        StandIn::scripted(|turn| {
            let link = if turn < 2 {
                format!("</notes?cursor=c%20{turn}>; rel=\"next\"")
            } else {
                String::new()
            };
            response(200, &[("link", &link)], json!([2 * turn, 2 * turn + 1]).to_string())
        })
    };
    let all = client(&pages()).pages(ListNotes::new(), by_link).all(|page| page).await;
    assert_eq!(all.unwrap(), [0, 1, 2, 3, 4, 5]);

    let stand_in = pages();
    let some = client(&stand_in).pages(ListNotes::new(), by_link).take(3, |page| page).await;
    assert_eq!(some.unwrap(), [0, 1, 2]);
    assert_eq!(stand_in.requests(), ["GET /notes", "GET /notes?cursor=c%200"]);
}

#[tokio::test]
async fn pages_that_go_round_are_an_error() {
    let stuck =
        StandIn::answering(response(200, &[("link", "</notes?cursor=c>; rel=next")], "[1]"));
    let error = client(&stuck).pages(ListNotes::new(), by_link).all(|page| page).await.unwrap_err();
    assert_eq!(error.to_string(), "The pages of `list_notes` repeat after 2.");
}

#[test]
fn a_name_is_found_only_where_it_is_plain() {
    let names = ["api", "API-10", "shop-web", "shop-worker", "MailQueue"];
    let find = |wanted| find_by_name(wanted, names, |name| name).map_err(|miss| miss.to_string());
    for (wanted, found) in
        [("api", "api"), ("api 10", "API-10"), ("web shop", "shop-web"), ("mail", "MailQueue")]
    {
        assert_eq!(find(wanted), Ok(found));
    }
    assert_eq!(find("shop").unwrap_err(), "`shop` could mean any of 2: `shop-web`, `shop-worker`.");
    assert_holds(&find("api-1").unwrap_err(), "The nearest: `API-10`");
    assert_holds(&find("shop-wroker").unwrap_err(), "The nearest: `shop-worker`");
    assert_holds(&find("").unwrap_err(), "Among the 5 are `api`");
}

#[tokio::test]
async fn text_reads_as_it_came_and_a_file_only_as_bytes() {
    let answering = |media_type, body: &'static [u8]| {
        let stand_in = StandIn::answering(response(200, &[("content-type", media_type)], body));
        stand_in.behind(&NOTES).build_client().unwrap()
    };
    let list = ListNotes::new();
    for text in ["42", "\"quoted\"", "{\"a\": 1}", "null", ""] {
        assert_eq!(
            answering("text/plain", text.as_bytes()).call::<String>(&list).await.unwrap(),
            text
        );
    }
    assert_eq!(answering("text/plain", b"42").call::<u8>(&list).await.unwrap(), 42);

    let pdf = answering("application/pdf", b"%PDF-1.7");
    assert_holds(&pdf.call::<String>(&list).await.unwrap_err().to_string(), "`Client::download`");
    pdf.call::<serde::de::IgnoredAny>(&list).await.unwrap();
    assert_eq!(pdf.download(&list).await.unwrap().body, "%PDF-1.7");

    let error =
        answering("application/json", br#"[{"id":"a"},{"id":2}]"#).call::<Vec<Note>>(&list).await;
    let Err(CallError::Reply { path, body, .. }) = error else { panic!("{error:?}") };
    assert_eq!((&*path, &*body), ("[1].id", r#"[{"id":"a"},{"id":2}]"#));
}

#[tokio::test]
async fn a_download_keeps_the_credential_that_a_call_masks() {
    let api = notes_with(json!({"credentials": {"key": {"type": "bearer", "env": "KEY"}}}));
    let mut builder = StandIn::answering(response(200, &[], "KEY=sk-9fJ2kLq8Zx")).behind(api);
    *builder.upstream_mut() = builder.upstream_mut().clone().credential("KEY", "sk-9fJ2kLq8Zx");
    let client = builder.build_client().unwrap();
    assert_eq!(client.download(&ListNotes::new()).await.unwrap().body, "KEY=sk-9fJ2kLq8Zx");
    assert_eq!(client.call::<String>(&ListNotes::new()).await.unwrap(), "KEY=[toolmill:redacted]");
}

#[tokio::test]
async fn the_upstreams_clock_times_polling_too() {
    let mut builder = StandIn::new().behind(&NOTES);
    let skips_hours = Clock::new(|duration| match duration.as_secs() {
        3_600.. => Box::pin(std::future::ready(())),
        _ => Box::pin(std::future::pending()),
    });
    *builder.upstream_mut() = builder.upstream_mut().clone().clock(skips_hours);
    let patience = Patience::up_to(Duration::from_secs(3_600));
    let pending = |_: &Value| Status::Pending("running".to_owned());
    let late = builder.build_client().unwrap().poll(&GetJob::new("j"), patience, pending).await;
    assert!(matches!(late, Err(CallError::Deadline { .. })));
}
