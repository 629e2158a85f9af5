//! What `client-config` prints. ci/agents/run gives it to the real agents.

use serde_json::{Value, json};

use crate::command_line::run;
use crate::support::*;

/// Returns the set-up and its notes.
async fn setup(arguments: &str, variables: &[(&str, &str)]) -> (String, String) {
    let arguments: Vec<_> = ["client-config"].into_iter().chain(arguments.split(' ')).collect();
    let (status, setup, notes) = run(&arguments, variables).await;
    assert_eq!(status, 0, "{notes}");
    (setup, notes)
}

/// Returns the toolbox's entry in a set-up that is JSON.
async fn entry(arguments: &str, variables: &[(&str, &str)]) -> Value {
    let setup: Value = serde_json::from_str(&setup(arguments, variables).await.0).unwrap();
    let servers = ["mcpServers", "servers", "mcp"].iter().find_map(|key| setup.get(key));
    servers.unwrap()["toolbox"].clone()
}

#[tokio::test]
async fn settings_are_repeated_as_flags_and_secrets_are_passed_on_by_name() {
    let header = format!("X-Auth-Token: {KEY}");
    let variables = [
        ("TOOLBOX_API_KEY", KEY),
        ("TOOLBOX_MCP_HEADER", &header),
        ("TOOLBOX_MCP_TOOLSETS", "files"),
        ("TOOLBOX_MCP_READ_ONLY", "false"),
    ];
    let ca_file = std::path::absolute("ca.pem").unwrap();
    let expected = json!({
        "command": std::fs::canonicalize(env!("CARGO_BIN_EXE_toolbox-mcp")).unwrap(),
        "args": ["--toolsets", "files", "--ca-file", ca_file],
        "env": {
            "TOOLBOX_API_KEY": "${env:TOOLBOX_API_KEY}",
            "TOOLBOX_MCP_HEADER": "${env:TOOLBOX_MCP_HEADER}",
        },
    });
    assert_eq!(entry("cursor --ca-file ca.pem", &variables).await, expected);

    let (codex, _) = setup("codex", &[("TOOLBOX_API_KEY_FILE", "/run/key")]).await;
    assert!(codex.ends_with("\nenv_vars = [\"TOOLBOX_API_KEY_FILE\"]\n"), "{codex}");
}

#[tokio::test]
async fn without_a_client_each_has_a_heading_and_values_stay_text() {
    let (all, _) = setup("--header X-A:$(b)\"", &[("TOOLBOX_API_KEY", KEY)]).await;
    let headings = all.lines().filter(|line| line.starts_with("# ") && !line.starts_with("#  "));
    assert_eq!(headings.count(), 7);
    assert!(all.contains(" --header 'X-A:$(b)\"'\n") && !all.contains("--env"), "{all}");
    assert!(all.contains(r#"args = ["--header","X-A:$(b)\""]"#), "{all}");
}

#[tokio::test]
async fn only_a_client_that_cannot_be_asked_relies_on_its_own_prompt() {
    let confirm = [("TOOLBOX_MCP_DESTRUCTIVE", "confirm")];
    for (arguments, variables, relies) in [
        ("gemini-cli", &[][..], true),
        ("opencode --expose search", &[], true),
        ("claude-desktop", &[], true),
        ("claude-code", &[], false),
        ("codex", &[], false),
        ("cursor", &[], false),
        ("vscode", &[], false),
        ("gemini-cli --destructive confirm", &[], false),
        ("gemini-cli", &confirm, false),
        ("gemini-cli --destructive deny", &[], false),
        ("gemini-cli --read-only", &[], false),
    ] {
        let (setup, notes) = setup(arguments, variables).await;
        let words: Vec<_> = setup.split(|c: char| c.is_whitespace() || "\",".contains(c)).collect();
        let words: Vec<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
        assert_eq!(
            words.windows(2).any(|pair| pair == ["--destructive", "allow"]),
            relies,
            "{setup}"
        );
        assert_eq!(notes.contains("own prompt"), relies, "{arguments}: {notes}");
        assert!(!setup.contains("trust"), "{setup}");
    }
}

#[tokio::test]
async fn opencode_prompts_for_every_tool_but_the_harmless_ones() {
    for (mode, harmless, destructive) in [
        ("list", "toolbox_create_paste", "toolbox_cancel_job"),
        ("search", "toolbox_call_write_tool", "toolbox_call_destructive_tool"),
    ] {
        let (text, _) = setup(&format!("opencode --expose {mode}"), &[]).await;
        let rules = &serde_json::from_str::<Value>(&text).unwrap()["permission"];
        assert!(rules["toolbox_*"] == "ask" && rules[harmless] == "allow", "{rules}");
        assert!(rules.get(destructive).is_none(), "{rules}");
        assert!(text.find("\"ask\"") < text.rfind("\"allow\""), "the last rule that matches wins");
    }
    for (arguments, guards_secrets) in [("opencode", true), ("opencode --allow reveal_*", false)] {
        let command = entry(arguments, &[]).await["command"].to_string();
        assert_eq!(command.ends_with(r#""--confirm","reveal_secret"]"#), guards_secrets);
    }
}

#[tokio::test]
async fn over_http_it_gives_a_reachable_url_and_names_the_token() {
    let secret = [("TOOLBOX_MCP_SECRET", KEY)];
    for (flags, variables, expected) in [
        (
            "--http 0.0.0.0:90",
            &[][..],
            "http://127.0.0.1:90/mcp --header 'Authorization: Bearer ${TOOLBOX_API_KEY}'",
        ),
        ("--http [::]:90 --no-auth", &[], "'http://[::1]:90/mcp'"),
        (
            "--http 80 --public-url https://mcp.example.com/mcp",
            &secret,
            "https://mcp.example.com/mcp --header 'Authorization: Bearer ${TOOLBOX_MCP_SECRET}'",
        ),
    ] {
        let (command, _) = setup(&format!("claude-code {flags}"), variables).await;
        assert_eq!(command, format!("claude mcp add --transport http toolbox {expected}\n"));
    }
    let vscode = entry("vscode --http 9000", &[]).await;
    assert_eq!([&vscode["type"], &vscode["url"]], ["http", "http://127.0.0.1:9000/mcp"]);
}

#[tokio::test]
async fn claude_desktop_gets_a_connector_only_where_one_can_work() {
    let local = entry("claude-desktop --http 8080 --no-auth --read-only", &[]).await;
    assert_eq!(local["args"], json!(["--read-only"]));
    assert_eq!(local["env"], json!({"TOOLBOX_API_KEY": ""}));

    let public = "claude-desktop --public-url https://mcp.example.com/mcp";
    let relayed = entry(public, &[]).await;
    let header = "X-API-Key:${TOOLBOX_API_KEY}";
    assert_eq!(
        relayed["args"],
        json!(["-y", "mcp-remote", "https://mcp.example.com/mcp", "--header", header])
    );
    let (url, _) = setup(&format!("{public} --oauth-issuer https://login.example.com"), &[]).await;
    assert_eq!(url, "https://mcp.example.com/mcp\n");
}
