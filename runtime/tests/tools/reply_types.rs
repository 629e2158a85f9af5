//! Generated reply types, and the client's calls that return them.

use toolmill_runtime::prelude::*;
use toolmill_runtime::typed::{FromJson, ToJson};
use toolmill_runtime::{CallError, Client};

use crate::support::*;

reply_object! {
    pub struct Note {
        #[required]
        pub id: String,
        pub state: Option<State>,
        pub words: Option<Integer>,
        pub parts: Option<Vec<Part>>,
        #[undeclared]
        pub extra: Map<Value>,
    }
}
reply_choice! { pub enum State { Open = "open", Done = "done", } }
reply_choice! { pub enum Picture { Picture = "picture", } }
reply_one_of! { pub enum Part { Link(Link), Image(Image), Note(Box<Note>), } }
reply_object! {
    pub struct Link { #[required] pub url: String, #[undeclared] pub extra: Map<Value>, }
}
reply_object! {
    pub struct Image {
        #[required]
        pub kind: Picture,
        pub url: Option<String>,
        #[undeclared]
        pub extra: Map<Value>,
    }
}

reply_object! {
    pub struct Page { #[required] pub notes: Vec<Note>, #[undeclared] pub extra: Map<Value>, }
}

impl Returns for CreateNote {
    type Reply = Note;
}
impl Returns for DeleteNote {
    type Reply = Option<Note>;
}
impl Returns for GetJob {
    type Reply = Bytes;
}
impl Returns for ListNotes {
    type Reply = Vec<Note>;
}
impl Paged for ListNotes {
    type Item = Note;
}

fn client(stand_in: &StandIn) -> Client {
    stand_in.behind(&NOTES).build().unwrap().client()
}

#[track_caller]
fn round_trip<T: FromJson + ToJson>(sent: Value) -> T {
    let read = T::from_json(&sent).unwrap();
    assert_eq!(read.to_json().unwrap(), sent);
    read
}

#[test]
fn what_the_spec_lacks_is_kept() {
    let note: Note = round_trip(json!({"id": "n1", "state": "lost", "words": null, "new": [1]}));
    assert_eq!(note.state, Some(State::Unrecognized("lost".to_owned())));
    assert_eq!((note.words, &note.extra["new"]), (None, &json!([1])));

    let mut note: Note = round_trip(json!({"id": "n1", "words": "[toolmill:redacted]"}));
    assert_eq!(note.words, None);
    note.words = Some(3);
    assert_eq!(json!(note), json!({"id": "n1", "words": 3}));
}

#[tokio::test]
async fn null_for_a_list_reads_as_an_empty_one() {
    assert_eq!(round_trip::<Page>(json!({"notes": null})).notes, []);
    assert_eq!(round_trip::<Page>(json!({"notes": []})).notes, []);
    assert_eq!(client(&StandIn::answering(ok("null"))).run(&ListNotes::new()).await.unwrap(), []);
    assert_eq!(
        Note::from_json(&json!({"id": null})).unwrap_err().to_string(),
        "`id`: expected a string"
    );
}

#[test]
fn a_union_picks_the_variant_that_declares_most() {
    assert!(matches!(round_trip(json!({"url": "u", "new": 1})), Part::Link(_)));
    assert!(matches!(round_trip(json!({"url": "u", "kind": "picture", "new": 1})), Part::Image(_)));
    assert!(matches!(round_trip(json!({"id": "n1", "state": "lost"})), Part::Note(_)));
    assert!(matches!(round_trip(json!({"kind": "film"})), Part::Unrecognized(_)));

    let nest = |inner, _| json!({"id": "n", "url": "u", "parts": [inner]});
    assert!(matches!(round_trip((0..40).fold(json!(1), nest)), Part::Link(_) | Part::Note(_)));
}

#[tokio::test]
async fn a_call_returns_the_operations_own_type() {
    let stand_in = StandIn::scripted(|turn| match turn {
        0 => ok(r#"{"id": "n1", "state": "open"}"#),
        1 => response(204, &[], ""),
        _ => response(200, &[("content-type", "application/zip")], &b"PK\xff"[..]),
    });
    let client = client(&stand_in);
    // A hand-written tool's future has to be `Send`.
    let calls = tokio::spawn(async move {
        assert_eq!(client.run(&CreateNote::new().text("hi")).await?.state, Some(State::Open));
        assert_eq!(client.run(&DeleteNote::new("n1")).await?, None);
        client.run(&GetJob::new("j1")).await
    });
    assert_eq!(calls.await.unwrap().unwrap(), &b"PK\xff"[..]);
}

#[tokio::test]
async fn a_reply_that_breaks_its_schema_names_the_path_and_holds_the_body() {
    let sent = r#"[{"id":"n1"},{"id":"n2","words":"many"}]"#;
    let error = client(&StandIn::answering(ok(sent))).run(&ListNotes::new()).await.unwrap_err();
    assert_holds(&error.to_string(), "at `[1].words`: expected an integer");
    assert!(
        matches!(error, CallError::Reply { path, body, .. } if path == "[1].words" && body == sent)
    );
}

/// Three pages of two notes. The API fails on page `broken`.
fn pages(broken: usize) -> StandIn {
    StandIn::scripted(move |page| {
        let notes = json!([{"id": format!("{page}a")}, {"id": format!("{page}b")}]);
        let link = format!("</notes?cursor={}>; rel=\"next\"", page + 1);
        let headers = [("content-type", "application/json"), ("link", &link)];
        let status = if page == broken { 500 } else { 200 };
        response(status, &headers[..if page < 2 { 2 } else { 1 }], notes.to_string())
    })
}

#[tokio::test]
async fn items_come_from_as_many_pages_as_are_needed() {
    let ids = |notes: Vec<Note>| Vec::from_iter(notes.into_iter().map(|note| note.id));
    let all = client(&pages(9)).items(&ListNotes::new()).all().await.unwrap();
    assert_eq!(ids(all), ["0a", "0b", "1a", "1b", "2a", "2b"]);

    let stand_in = pages(9);
    let first = client(&stand_in).items(&ListNotes::new()).first(4).await.unwrap();
    assert_eq!(ids(first), ["0a", "0b", "1a", "1b"]);
    assert_eq!(stand_in.requests(), ["GET /notes", "GET /notes?cursor=1"]);
}

#[tokio::test]
async fn a_list_that_fails_midway_ends_with_the_error() {
    let mut items = client(&pages(1)).items(&ListNotes::new());
    assert_eq!(items.next().await.unwrap().unwrap().id, "0a");
    assert_eq!(items.next().await.unwrap().unwrap().id, "0b");
    assert_eq!(items.next().await.unwrap_err().status().unwrap(), 500);
}
