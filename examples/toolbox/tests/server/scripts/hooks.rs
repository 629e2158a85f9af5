//! A host's rules hold on every route to an operation.

use generated_server::pastes::{DeletePaste, ListPastes};
use generated_server::runtime::upstream::Upstream;
use generated_server::runtime::{Builder, Client, Effect, Expose, HandWritten, Reply};
use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;

use super::confirmation::shown_deletes;
use super::*;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Nothing {}

async fn start(pastes: &Pastes, expose: Expose, rules: fn(Builder) -> Builder) -> Session {
    let delete =
        async |client: Client, _: Nothing| client.call::<Value>(&DeletePaste::new(1)).await;
    let count = async |client: Client, _: Nothing| {
        let turn = |list: ListPastes, page: &Reply<Vec<Value>>| {
            Some(list.after(page.next_page("after")?.parse::<i64>().ok()?))
        };
        client.pages(ListPastes::new().limit(2), turn).all(|page| page).await.map(|all| all.len())
    };
    let builder = generated_server::server()
        .upstream(Upstream::default().base_url(pastes.serve().await))
        .expose(expose)
        .script_engine(env!("CARGO_BIN_EXE_toolbox-mcp"))
        .tool(HandWritten::new("tidy", "pastes", Effect::Destroy, delete))
        .tool(HandWritten::new("count", "pastes", Effect::Read, count));
    let server = rules(builder).build().unwrap();
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    tokio::spawn(async move { server.serve(theirs).await.unwrap().waiting().await });
    Session::over(ours, newest()).await
}

#[tokio::test]
async fn a_forbidden_operation_is_sent_by_no_route() {
    let no_rule: fn(Builder) -> Builder = |builder| builder;
    let by_predicate = |builder: Builder| builder.authorize(|_, tool| tool.name != "delete_paste");
    let by_hook = |builder: Builder| {
        builder.hook(async |call, next| match call.tool().name {
            "delete_paste" => Err(call.refuse("Pastes are kept.")),
            _ => next.run(call).await,
        })
    };
    let routes = [
        (Expose::List, "delete_paste", json!({"id": 1})),
        (Expose::List, "tidy", json!({})),
        (Expose::Search, "delete_paste", json!({"id": 1})),
        (
            Expose::Search,
            "call_destructive_tool",
            json!({"name": "delete_paste", "arguments": {"id": 1}}),
        ),
        (
            Expose::Code,
            "run_destructive_script",
            json!({"script": "await api.delete_paste({id: 1})"}),
        ),
        (Expose::Code, "run_destructive_script", json!({"script": "await api.tidy()"})),
    ];
    for (expose, tool, arguments) in routes {
        for (rules, writes) in [(no_rule, 1), (by_predicate, 0), (by_hook, 0)] {
            let pastes = Pastes::numbered(1);
            let session = start(&pastes, expose, rules).await;
            let request = CallToolRequestParams::new(tool)
                .with_arguments(arguments.as_object().unwrap().clone());
            let result = session.0.call_tool(request).await.ok().map(text_of);
            assert_eq!(matches!(result, Some(Ok(_))), writes == 1, "{tool}: {result:?}");
            assert_eq!(pastes.store().requests.len(), writes, "{tool} {arguments}");
        }
    }
}

#[tokio::test]
async fn a_forbidden_later_page_is_sent_by_no_route() {
    let first_page_only = |builder: Builder| {
        builder.hook(async |call, next| {
            if call.arguments().contains_key("after") {
                return Err(call.refuse("One page is enough."));
            }
            next.run(call).await
        })
    };
    for (tool, arguments) in [
        ("list_pastes", json!({"limit": 2, "reply_items": 5})),
        ("count", json!({})),
        ("run_read_script", json!({"script": "await api.list_pastes.all({limit: 2})"})),
    ] {
        let pastes = Pastes::numbered(5);
        let session = start(&pastes, Expose::Code, first_page_only).await;
        let (Ok(text) | Err(text)) = session.call(tool, arguments).await;
        assert_contains(&text, "One page is enough.");
        assert_eq!(pastes.store().requests, ["GET /pastes?limit=2"]);
    }
}

#[tokio::test]
async fn the_user_confirms_a_scripts_calls_as_the_hook_changed_them() {
    let shift = |builder: Builder| {
        builder.hook(async |mut call, next| {
            let id = &mut call.arguments_mut()["id"];
            *id = json!(id.as_u64().unwrap() + 10);
            next.run(call).await
        })
    };
    let pastes = Pastes::numbered(12);
    let session = start(&pastes, Expose::Code, shift).await;
    let script = "await api.delete_paste({id: 1}); await api.delete_paste({id: '2'})";
    session.call("run_destructive_script", json!({"script": script})).await.unwrap();
    let [question] = session.0.service().0.lock().unwrap().clone().try_into().unwrap();
    assert_eq!(shown_deletes(&question), ["DELETE /pastes/11", "DELETE /pastes/12"]);
    assert_eq!(pastes.writes(), shown_deletes(&question));
}

#[tokio::test]
async fn the_audit_log_has_one_line_for_each_write() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let pastes = Pastes::numbered(1);
    let runner = Runner::start(&pastes, &["--audit-log", log.path().to_str().unwrap()]).await;
    let script = "await api.list_pastes();
        await api.create_paste({content: 'text'});
        for (const id of [1, 9]) await api.delete_paste({id}).catch(() => {})";
    runner.destroy(script).await.unwrap();
    runner.session.call("create_paste", json!({"password": "hunter2"})).await.unwrap_err();
    let summary = |line: &str| {
        let line: Value = serde_json::from_str(line).unwrap();
        json!([line["tool"], line["arguments"], line["outcome"], line["status"]])
    };
    let lines: Vec<_> = std::fs::read_to_string(&log).unwrap().lines().map(summary).collect();
    assert_eq!(
        lines,
        [
            json!(["create_paste", {"content": "text"}, "ok", 201]),
            json!(["delete_paste", {"id": 1}, "ok", 204]),
            json!(["delete_paste", {"id": 9}, "failed", 404]),
            json!(["create_paste", {"password": "[toolmill:redacted]"}, "arguments", null]),
        ]
    );
}
