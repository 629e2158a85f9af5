//! Flags, their environment variables, and the subcommands.

use serde_json::{Value, json};

use crate::support::*;

/// Returns the exit status, stdout and stderr.
pub async fn run(args: &[&str], variables: &[(&str, &str)]) -> (i32, String, String) {
    let output = program().args(args).envs(variables.iter().copied()).output().await.unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!out.contains(KEY) && !err.contains(KEY), "{out}{err}");
    (output.status.code().unwrap(), out, err)
}

async fn tool_names(args: &[&str], variables: &[(&str, &str)]) -> Vec<Value> {
    let (_, out, err) = run(args, variables).await;
    let manifest: Value = serde_json::from_str(&out).expect(&err);
    manifest["tools"].as_array().unwrap().iter().map(|tool| tool["name"].clone()).collect()
}

#[tokio::test]
async fn a_flag_and_its_variable_narrow_the_tools_alike() {
    let variables = [("TOOLBOX_MCP_TOOLSETS", "files, jobs,"), ("TOOLBOX_MCP_READ_ONLY", "1")];
    let by_variables = tool_names(&["manifest"], &variables).await;
    assert!(by_variables.len() == 4 && by_variables.contains(&json!("get_job")));
    assert_eq!(
        tool_names(&["--toolsets", "files,jobs", "manifest", "--read-only"], &[]).await,
        by_variables
    );
    assert_eq!(
        tool_names(&["manifest", "--toolsets", "files"], &variables).await.len(),
        2,
        "a flag wins"
    );
    let harmless = [
        ("TOOLBOX_MCP_TOOLSETS", ""),
        ("TOOLBOX_MCP_READ_ONLY", "false"),
        ("TOOLBOX_MCP_PORT", "tcp://service:80"),
        ("KUBERNETES_SERVICE_HOST", "cluster"),
    ];
    assert_eq!(tool_names(&["manifest"], &harmless).await.len(), 18);
}

#[tokio::test]
async fn a_wrong_setting_stops_start_up_and_says_why() {
    let header = format!("X-Auth-Token: {KEY}");
    let key = ("TOOLBOX_API_KEY", KEY);
    for (args, variables, expected) in [
        (&[][..], &[("TOOLBOX_MCP_READONLY", "1")][..], "did you mean TOOLBOX_MCP_READ_ONLY?"),
        (&["--toolsets", "paste"], &[], "`pastes`"),
        (&["--timeout", "0"], &[], "above 0"),
        (&["--http", "localhost"], &[], "expected HOST:PORT"),
        (&["--header", &header], &[], "set TOOLBOX_MCP_HEADER instead"),
        (&[], &[("TOOLBOX_MCP_HEADER", KEY)], "'Name: value'"),
        (&[], &[("TOOLBOX_API_KEY_FILE", "no-such-file")], "no-such-file, which can't be read"),
        (&["--http", "0"], &[key], "set TOOLBOX_MCP_SECRET"),
        (&["--http", "0"], &[("TOOLBOX_MCP_HEADER", &header)], "must authenticate"),
        (&["--http", "0"], &[("TOOLBOX_MCP_SECRET", "short")], "at least 16 characters"),
        (&["--http", "0", "--no-auth"], &[("TOOLBOX_MCP_SECRET", KEY)], "choose one"),
        (&["--http", "0", "--oauth-write-scope", "w"], &[], "needs --oauth-issuer"),
        (&["call", "get_job", "[1]"], &[], "must be a JSON object"),
    ] {
        let (status, _, err) = run(args, variables).await;
        assert!(status == 2 && err.contains(expected), "{args:?} {variables:?}: {status} {err}");
    }
}

#[tokio::test]
async fn call_prints_the_reply_alone_and_reads_its_key_from_a_file_as_people_save_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("\u{feff}{KEY}\r\n")).unwrap();
    let url = toolbox().await;
    let variables =
        [("TOOLBOX_API_KEY_FILE", file.path().to_str().unwrap()), ("TOOLBOX_MCP_BASE_URL", &url)];
    let (status, out, err) =
        run(&["call", "create_paste", r#"{"content": "a"}"#], &variables).await;
    assert_eq!((status, &serde_json::from_str::<Value>(&out).unwrap()["id"]), (0, &json!(1)));
    assert!(err.contains("/v1/pastes/1"), "{err}");

    let (_, out, _) = run(&["call", "delete_paste", r#"{"id": 1}"#, "--dry-run"], &variables).await;
    assert!(out.starts_with(&format!("DELETE {url}/pastes/1\n")), "{out}");
    assert!(out.contains("\nauthorization: Bearer [redacted]"), "{out}");
    let (status, out, err) = run(&["call", "delete_paste", r#"{"id": 1}"#], &variables).await;
    assert!(status == 1 && out.is_empty() && err.contains("--destructive allow"), "{err}");
    assert_eq!(run(&["call", "get_paste_text", r#"{"id": 1}"#], &variables).await.1, "a\n");
}

#[tokio::test]
async fn a_server_that_holds_a_key_serves_http_behind_a_secret_or_when_told_to() {
    const SECRET: &str = "what-the-callers-must-send";
    let api = toolbox().await;
    for (guard, wrong_key_gets) in
        [(("TOOLBOX_MCP_SECRET", SECRET), 401), (("TOOLBOX_MCP_NO_AUTH", "1"), 200)]
    {
        let mut command = program();
        command.args(["--base-url", &api]).envs([("TOOLBOX_API_KEY", KEY), guard]);
        let (_server, url) = Process::listening(&mut command, "0").await;
        let client = Session::over_http(&url, SECRET, newest()).await;
        assert_eq!(client.json("list_files", json!({})).await, json!([]));
        let request = bare_call(&url, "wrong", "list_files", json!({})).try_into().unwrap();
        assert_eq!(http_client().execute(request).await.unwrap().status(), wrong_key_gets);
    }
}

#[tokio::test]
async fn help_names_the_variables_and_has_examples() {
    let (status, out, _) = run(&["--help"], &[("TOOLBOX_MCP_HEADER", KEY)]).await;
    let expected =
        ["TOOLBOX_MCP_BASE_URL", "TOOLBOX_API_KEY", "Examples:", "files, jobs, pastes, text"];
    assert!(status == 0 && expected.iter().all(|text| out.contains(text)), "{out}");
    let key = out.lines().find(|line| line.contains("TOOLBOX_API_KEY")).unwrap();
    assert!(key.ends_with("The API's bearer token"), "{key}");
}

#[tokio::test]
async fn globs_allow_confirm_and_deny_single_tools() {
    let url = toolbox().await;
    let variables = [
        ("TOOLBOX_API_KEY", KEY),
        ("TOOLBOX_MCP_BASE_URL", &url),
        ("TOOLBOX_MCP_DENY", "get_job, *_file,"),
    ];
    for (tool, expected) in [
        ("delete_paste", "404"),
        ("cancel_job", "404"),
        ("get_paste", "needs the user's confirmation"),
        ("delete_file", "take it out of `--deny`"),
    ] {
        let flags =
            ["--allow", "delete_*,get_*", "--allow", "cancel_job", "--confirm", "get_paste"];
        let (_, _, err) =
            run(&[&flags[..], &["call", tool, r#"{"id": 1}"#]].concat(), &variables).await;
        assert!(err.contains(expected), "{tool}: {err}");
    }
}
