//! Search mode.

use toolmill_runtime::prelude::*;
use toolmill_runtime::{Expose, Server};

use crate::support::*;

fn searching(api: &'static Api) -> Server {
    StandIn::new().behind(api).expose(Expose::Search).build().unwrap()
}

async fn overview(api: &'static Api) -> String {
    listed(&searching(api)).await[0]["description"].as_str().unwrap().to_owned()
}

fn library() -> &'static Api {
    let tool = |line: &str| {
        let [name, method, path, title] = line.trim().splitn(4, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}");
        };
        let keywords = if name == "create_loan" { json!(["borrow"]) } else { json!([]) };
        let request = json!({"method": method, "path": path});
        json!({"name": name, "title": title, "description": title, "request": request, "keywords": keywords})
    };
    let tools = "list_book_reviews GET /books/{id}/reviews List a book's reviews
        post_review POST /books/{id}/reviews Write a review
        retrieve_book GET /books/{id} Retrieve a book
        get_books GET /books Get all books
        add_book POST /books Add a book
        patch_book PATCH /books/{id} Patch a book
        destroy_book DELETE /books/{id} Destroy a book
        delete_book_cover DELETE /books/{id}/cover Delete a book's cover
        create_loan POST /loans Create a loan
        cancel_hold POST /holds/{id}/cancel Cancel a hold
        list_holds GET /holds List holds
        list_bookshelves GET /bookshelves List bookshelves
        get_configuration GET /configuration Get the configuration";
    api_of(tools.lines().map(tool), &[])
}

#[tokio::test]
async fn keywords_find_the_plain_tool_first() {
    let server = searching(library());
    for (query, best) in [
        ("list books", "get_books"),
        ("get book details", "retrieve_book"),
        ("create book", "add_book"),
        ("edit book", "patch_book"),
        ("delete book", "destroy_book"),
        ("remove cover from book", "delete_book_cover"),
        ("add review to book", "post_review"),
        ("borrowing", "create_loan"),
        ("stop hold", "cancel_hold"),
        ("book shelves", "list_bookshelves"),
        ("show config", "get_configuration"),
        ("list reveiws", "list_book_reviews"),
        ("listHolds", "list_holds"),
    ] {
        let hits = call(&server, "search_tools", json!({"query": query})).await;
        assert_eq!(hits.text().split(' ').next(), Some(best), "{query}");
    }
    let none = call(&server, "search_tools", json!({"query": "zebra"})).await;
    assert_holds(none.text(), "No tool matches");
}

#[tokio::test]
async fn hits_are_one_a_line_and_a_toolset_can_be_listed() {
    let server = searching(&NOTES);
    let search = async |arguments| call(&server, "search_tools", arguments).await;
    assert_eq!(
        search(json!({"query": "remove note", "limit": "1"})).await.text(),
        "delete_note [destructive] Delete a note. Needs: id"
    );
    assert_eq!(
        search(json!({"toolset": "jobs"})).await.text(),
        "get_job [read] Get a job. Needs: id"
    );
    assert_eq!(search(json!({})).await.text(), "jobs (1 on)\nnotes (3 on): Short texts.");
    assert_holds(search(json!({"toolset": "job"})).await.error(), "The nearest: `jobs`");
}

#[tokio::test]
async fn what_is_off_is_no_hit_but_is_mentioned() {
    let server =
        StandIn::new().behind(&NOTES).expose(Expose::Search).read_only(true).build().unwrap();
    assert_eq!(listed_names(&server).await, ["search_tools", "describe_tools", "call_read_tool"]);
    let hits = call(&server, "search_tools", json!({"query": "delete note"})).await;
    assert!(
        hits.text().starts_with("list_notes [read] List notes\n(`delete_note` is off."),
        "{hits:?}"
    );
}

#[tokio::test]
async fn the_list_names_every_tool_where_that_fits_and_else_the_toolsets() {
    assert_holds(
        &overview(&NOTES).await,
        "\njobs: get_job\nnotes: create_note delete_note list_notes",
    );

    let many = |count, toolsets: usize, prefix: &str| {
        let tool = |n| json!({"name": format!("{prefix}get_{n}"), "toolsets": [format!("area_{}", n % toolsets)]});
        api_of((0..count).map(tool), &[])
    };
    assert_holds(
        &overview(many(300, 2, "a_long_prefix_")).await,
        "Put a_long_prefix_get_ before each name",
    );
    assert_holds(&overview(many(900, 2, "")).await, "Toolsets:\narea_0 (450)\narea_1 (450)");
    let crowded = overview(many(900, 900, "")).await;
    assert!(crowded.ends_with(" more") && crowded.matches("area_").count() < 400, "{crowded}");
}

#[tokio::test]
async fn pinned_tools_stay_listed_and_an_api_keeps_a_name_that_the_server_would_use() {
    let tools = [json!({"name": "ping", "pinned": true}), json!({"name": "reveal_secret"})];
    let server = searching(api_of(tools, &[]));
    assert_eq!(
        listed_names(&server).await,
        ["ping", "search_tools", "describe_tools", "call_write_tool"]
    );
    assert_eq!(
        call(&server, "call_write_tool", json!({"name": "reveal_secret"})).await.json()["id"],
        "n1"
    );
}

#[tokio::test]
async fn each_caller_runs_its_own_effect_alone() {
    let server = searching(&NOTES);
    let job = json!({"name": "get_job", "arguments": r#"{"id": "j1"}"#, "reply_fields": ["id"]});
    assert_eq!(call(&server, "call_read_tool", job.clone()).await.text(), r#"{"id":"n1"}"#);
    assert_holds(
        call(&server, "call_write_tool", job).await.error(),
        "Run `get_job` with call_read_tool",
    );
}

#[tokio::test]
async fn a_wrong_call_comes_back_with_its_part_of_the_schema() {
    let wrong = json!({"name": "create_note", "arguments": {"text": ""}});
    let said = call(&searching(&NOTES), "call_write_tool", wrong).await;
    assert_holds(
        said.error(),
        r#"{"properties":{"text":{"minLength":1,"type":"string"}},"required":["text"]}"#,
    );
}

#[tokio::test]
async fn definitions_come_whole() {
    let said =
        call(&searching(&NOTES), "describe_tools", json!({"names": ["get_job", "get_jb"]})).await;
    let described = said.json();
    assert_eq!(described[0]["callWith"], "call_read_tool");
    assert_eq!(described[0]["inputSchema"]["required"], json!(["id"]));
    assert_holds(described[1]["error"].as_str().unwrap(), "`get_job`");
}

#[tokio::test]
async fn a_huge_schema_is_folded_and_opens_part_by_part() {
    let level = |inner: Value| {
        let properties = Value::from_iter((0..12).map(|n| (format!("f{n}"), inner.clone())));
        json!({"type": "object", "description": "Words. ".repeat(20), "properties": properties})
    };
    let list = json!({"type": "array", "items": {"$ref": "#/$defs/Deep"}});
    let root = json!({"type": "object", "properties": {"spec": list}});
    let leaf = json!({"anyOf": [{"type": "string", "maxLength": 7}, {"$ref": "#/$defs/Deep"}]});
    let api = api_of(
        [json!({"name": "apply", "inputSchema": root})],
        &[("Deep", level(level(level(leaf))))],
    );
    let server = searching(api);

    let mut name = "apply".to_owned();
    for _ in 0..4 {
        let said = call(&server, "describe_tools", json!({"names": [name]})).await;
        assert!(
            said.size() <= 48_000 && said.json().is_array() && !said.text().contains("[toolmill:")
        );
        if said.text().contains("maxLength") {
            return assert!(name.starts_with("apply.spec.f0"));
        }
        let (_, after) = said.text().split_once("Folded: describe_tools ").unwrap();
        name = after.split('"').next().unwrap().to_owned();
    }
    panic!("{name} never reached a leaf");
}
