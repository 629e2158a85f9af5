//! What `search_tools` finds beyond names, and what it shows in code mode.

use toolmill_runtime::prelude::*;
use toolmill_runtime::{Expose, Server};

use crate::support::*;

fn tickets() -> &'static Api {
    let tool = |name: &str, title: &str, method: &str, path: &str, rest: Value| {
        let effect = if method == "GET" { "read" } else { "write" };
        let request = json!({"method": method, "path": path});
        let usual = json!({"name": name, "title": title, "description": title, "effect": effect, "request": request});
        overlaid(usual, rest)
    };
    let input = |required: &[&str], properties: Value| json!({"inputSchema": {"type": "object", "required": required, "properties": properties}});
    let text = json!({"type": "string"});
    let number = json!({"type": "integer"});
    let state = json!({"type": "string", "enum": ["open", "shut", "in progress"]});
    let list = json!({
        "paging": {"argument": "page", "items": "data", "style": "page", "first": 1},
        "reply": {"shape": {"data": [{"id": "integer", "title": "string", "votes": "integer"}]}},
    });
    let key = json!({"type": "string", "description": "An SSH key."});
    let file = json!({"type": "string", "description": "The bytes, in base64."});
    let owner =
        json!({"type": "object", "required": ["id"], "properties": {"id": number, "name": text}});
    let tools = [
        tool(
            "list_tickets",
            "List tickets",
            "GET",
            "/tickets",
            overlaid(input(&[], json!({"page": number, "state": state})), list),
        ),
        tool(
            "create_ticket",
            "Create a ticket",
            "POST",
            "/tickets",
            input(
                &["title"],
                json!({"title": text, "closed": {"type": "boolean"}, "file": file, "owners": {"type": "array", "items": owner}}),
            ),
        ),
        tool(
            "edit_ticket",
            "Edit a ticket",
            "PATCH",
            "/tickets/{id}",
            input(&["id"], json!({"id": number, "state": text})),
        ),
        tool(
            "create_ticket_review",
            "Create a review of a ticket",
            "POST",
            "/tickets/{id}/reviews",
            json!({}),
        ),
        tool("create_key", "Create a public key", "POST", "/keys", input(&[], json!({"key": key}))),
        tool(
            "get_signing_key_ssh",
            "Get the SSH signing key",
            "GET",
            "/signing-key.ssh",
            json!({}),
        ),
        tool(
            "op_17",
            "Get the plan",
            "GET",
            "/plan",
            json!({"reply": {"shape": {"quota": "integer"}}}),
        ),
    ];
    api_of(tools, &[])
}

fn server(api: &'static Api, expose: Expose) -> Server {
    // No script is run here.
    StandIn::new().behind(api).expose(expose).script_engine("unused").build().unwrap()
}

async fn search(expose: Expose, query: Value) -> String {
    call(&server(tickets(), expose), "search_tools", json!({"query": query}))
        .await
        .text()
        .to_owned()
}

#[tokio::test]
async fn arguments_and_replies_find_a_tool() {
    for (query, best) in [
        ("close ticket", "edit_ticket"),
        ("approve ticket", "create_ticket_review"),
        ("add ssh key", "create_key"),
        ("shut", "list_tickets"),
        ("quota", "op_17"),
    ] {
        let hits = search(Expose::Search, json!(query)).await;
        assert_eq!(hits.split(' ').next(), Some(best), "{query}");
    }
}

#[tokio::test]
async fn several_queries_are_answered_in_order() {
    let hits = search(Expose::Search, json!(["quota", "zebra"])).await;
    let expected = "# quota\nop_17 [read] Get the plan\n\n\
                    # zebra\n(No tool matches. Try other keywords, or list a toolset.)";
    assert_eq!(hits, expected);
}

#[tokio::test]
async fn in_code_mode_the_best_hit_comes_with_its_signature_once() {
    let hits =
        search(Expose::Code, json!(["list_tickets", "create_ticket", "plan", "list_tickets"]))
            .await;
    let expected = [
        r#"list_tickets.all({state?:open|shut|"in progress"})->{id,title,votes:int}[]"#,
        "create_ticket({title,file?:base64,closed?:bool,owners?:{id:int,…}[]}) [write]",
        "op_17({})->{quota:int} Get the plan",
        "list_tickets",
    ];
    assert_eq!(hits, expected.join("\n\n"));
}

#[tokio::test]
async fn code_mode_lists_a_script_tool_for_each_effect_that_is_on() {
    let names = listed_names(&server(tickets(), Expose::Code)).await;
    assert_eq!(
        names[..4],
        ["search_tools", "describe_tools", "run_read_script", "run_write_script"]
    );
    assert!(!names.contains(&"run_destructive_script".to_owned()));
}

#[tokio::test]
async fn no_description_is_over_4096_characters() {
    // Short words take few tokens, so the limit on those isn't the first to be reached.
    let tool = |number: usize| {
        let name = format!("{}_remote_secret_number_{number}", ["delete", "create"][number % 2]);
        json!({"name": name, "description": "Delete."})
    };
    for count in [100, 130] {
        let api = api_of((0..count).map(tool), &[]);
        let tools = listed(&server(api, Expose::Search)).await;
        let descriptions: Vec<_> =
            tools.iter().map(|tool| tool["description"].as_str().unwrap()).collect();
        assert!(descriptions.iter().all(|description| description.len() <= 4_096));
        assert_eq!(descriptions.concat().matches("_number").count(), count);
    }
}
