//! What a script can use, and what it is told when it goes wrong.

use generated_server::runtime::upstream::{Caller, Upstream};
use generated_server::runtime::{BuildError, Expose};

use super::*;

#[tokio::test]
async fn a_list_is_read_whole_or_as_far_as_it_is_used() {
    let pastes = Pastes::numbered(10_000);
    let runner = Runner::start(&pastes, &[]).await;
    let count =
        "return (await api.list_pastes.all({limit: 100})).filter(p => p.title == 'old').length";
    assert_eq!(runner.read(count).await.unwrap(), "3333");

    pastes.store().requests.clear();
    let first = "for await (const p of api.list_pastes.items()) if (p.title == 'old') return p.id";
    assert_eq!(runner.read(first).await.unwrap(), "3");
    assert_eq!(pastes.store().requests.len(), 1);
}

#[tokio::test]
async fn one_page_of_a_longer_list_is_called_that() {
    let runner = Runner::start(&Pastes::numbered(30), &[]).await;
    let one_page = runner.read("return (await api.list_pastes({})).length").await.unwrap();
    assert_eq!(one_page, "20\n`list_pastes` may have more pages. api.TOOL.all reads them all.");
    let by_hand = "await api.list_pastes({limit: 20}); \
                   return (await api.list_pastes({limit: 20, after: 20})).length";
    assert_eq!(runner.read(by_hand).await.unwrap(), "10");
}

#[tokio::test]
async fn a_large_integer_is_exact_or_refused() {
    let pastes = Pastes::default();
    pastes.store().titles.insert(9_007_199_254_740_993, "large".to_owned());
    let runner = Runner::start(&pastes, &[]).await;
    let script =
        "const [{id}] = await api.list_pastes({}); return [typeof id, await api.get_paste({id})]";
    let expected = r#"["bigint",{"id":9007199254740993,"title":"large"}]"#;
    assert_eq!(runner.read(script).await.unwrap(), expected);
    let rounded = runner.read("await api.get_paste({id: 9007199254740993})").await.unwrap_err();
    assert_contains(&rounded, "write a BigInt");
    assert_eq!(pastes.store().requests.len(), 2);
}

#[tokio::test]
async fn scripts_give_these_results() {
    let runner = Runner::start(&Pastes::numbered(3), &[]).await;
    let cases = [
        ("try { await api.get_paste({id: 9}) } catch (error) { return error.status }", "404"),
        ("return fromBase64(toBase64('Grüße 😀'))", "Grüße 😀"),
        ("return [...new TextEncoder().encode('é')]", "[195,169]"),
        ("return new TextDecoder().decode(Uint8Array.of(195, 169))", "é"),
        ("return [new Map([['a', 1n]]), new Set([2])]", r#"[{"a":1},[2]]"#),
        ("console.log('a', {b: 1}); await sleep(1); return 2", "2\nLog:\na {\"b\":1}"),
        ("console.log('only this')", "only this"),
        ("clearTimeout(setTimeout(() => console.log('late'), 60000)); return 1", "1"),
        ("1 + 1", "The script returned nothing. End it with `return`."),
        ("globalThis.kept = 1; return kept", "1"),
        (
            "return ['kept', 'fetch', 'std', 'sendToServer'].filter(name => name in globalThis)",
            "[]",
        ),
    ];
    for (script, expected) in cases {
        assert_eq!(runner.read(script).await.as_deref(), Ok(expected), "{script}");
    }
}

#[tokio::test]
async fn an_error_names_its_line_and_its_cause() {
    let runner = Runner::start(&Pastes::numbered(3), &[]).await;
    let cases: &[(&str, &[&str])] = &[
        ("\n\nawait api.get_paste({idd: 1})", &["Did you mean `id`?", "At line 3"]),
        ("await api.get_past({id: 1})", &["`get_paste`"]),
        (
            "const page = await api.list_pastes();\nawait api.get_paste({id: 1});\npage.items.map(f)",
            &["At line 3", "api.list_pastes returned {id: integer, title: string}[]"],
        ),
        ("return api.list_pastes().length", &["`await` is missing"]),
        ("return [1].map(async id => api.get_paste({id}))", &["Promise.all"]),
        ("api.get_paste({id: 9}); return 'fine'", &["404", "`await` is probably missing"]),
        ("return (await api.list_pastes.items()).length", &["for await"]),
        ("const ids: number[] = []", &["TypeScript"]),
        ("return [1].map((id: number) => id)", &["TypeScript"]),
        ("Buffer.from('a')", &["toBase64"]),
        ("await import('os')", &["could not load module"]),
        ("await new Promise(() => {})", &["nothing will resolve"]),
        ("await api.get_paste({id: NaN})", &["`id` is NaN"]),
        ("await api.get_paste(1)", &["one object of arguments"]),
        ("await api.get_paste.all({id: 1})", &["no list"]),
        ("await api.run_read_script({script: ''})", &["can't be called from a script"]),
        ("await api.create_paste({content: 'a'})", &["needs run_write_script"]),
        ("console.log('before'); throw 'text'", &["threw \"text\"", "Log:\nbefore"]),
    ];
    for (script, parts) in cases {
        let error = runner.read(script).await.unwrap_err();
        parts.iter().for_each(|part| assert_contains(&error, part));
    }
}

#[tokio::test]
async fn the_result_stays_within_the_budget_and_marks_its_cuts() {
    let runner = Runner::start(&Pastes::default(), &["--reply-budget", "2000"]).await;
    let script =
        "for (let n = 0; n < 9999; n++) console.log('line', n); return Array(9999).fill(1)";
    let result = runner.read(script).await.unwrap();
    assert!(result.len() <= 2_000, "{}", result.len());
    for part in ["line 0\n", "line 9998", "[toolmill:cut", "Return less"] {
        assert_contains(&result, part);
    }
}

#[tokio::test]
async fn a_host_needs_an_entry_point_or_another_executable() {
    let api = Router::new().fallback(async || Json(json!({"id": 7})));
    let builder = || {
        generated_server::server().expose(Expose::Code).upstream(Upstream::in_process(api.clone()))
    };
    let error = builder().build().unwrap_err();
    assert!(matches!(error, BuildError::NoScriptEngine));
    assert_contains(&error.to_string(), "script::init()");

    let server = builder().script_engine(env!("CARGO_BIN_EXE_toolbox-mcp")).build().unwrap();
    let arguments = json!({"script": "return (await api.get_paste({id: 7})).id"});
    let arguments = serde_json::from_value(arguments).unwrap();
    let result = server.call_tool("run_read_script", arguments, &Caller::default()).await;
    assert_eq!(text_of(result).unwrap(), "7");
}
