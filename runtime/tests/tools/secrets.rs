//! Sealed secrets, and redaction in every format.

use base64::prelude::{BASE64_STANDARD, Engine};
use toolmill_runtime::prelude::*;
use toolmill_runtime::upstream::Caller;
use toolmill_runtime::{Builder, Client, Destructive, HandWritten, Server};

use crate::support::*;

const SECRET: &str = "Zk7\"hunter2/Qw9";

fn vault(stand_in: &StandIn) -> Builder {
    let tools = [
        json!({"name": "peek", "effect": "read"}),
        json!({"name": "described", "effect": "read", "reply": {
            "shape": {"vars": [{"key": "string", "value": "string"}], "token": "string"},
            "secrets": ["vars.value"],
        }}),
        json!({"name": "store", "inputSchema": {
            "type": "object", "properties": {"short": {"type": "string", "maxLength": 3}},
        }}),
    ];
    stand_in.careful(api_of(tools, &[]))
}

fn leaking() -> StandIn {
    StandIn::answering(ok(json!({"password": SECRET})))
}

async fn sealed(server: &Server) -> String {
    call(server, "peek", json!({})).await.json()["password"].as_str().unwrap().to_owned()
}

fn is_sealed(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with("[toolmill:secret:"))
}

#[tokio::test]
async fn the_catalogue_decides_for_described_fields_and_names_for_the_others() {
    let reply = json!({
        "vars": [{"key": "DSN", "value": "pw-8Hq2xLm"}, {"key": "MODE", "value": "production"}],
        "token": "a word of the text", "accessToken": SECRET, "next_token": "c2", "secret": null,
        "stage": "production", "url": "postgres://app:pw-8Hq2xLm@db",
        "config": json!({"api_key": SECRET}).to_string(),
    });
    let server = vault(&StandIn::answering(ok(&reply))).build().unwrap();
    let said = call(&server, "described", json!({})).await;
    let shown = said.json();
    assert!(is_sealed(&shown["vars"][1]["value"]) && is_sealed(&shown["accessToken"]));
    assert!(!said.text().contains("hunter2") && !said.text().contains("8Hq2xLm"), "{said:?}");
    for harmless in ["token", "next_token", "secret", "stage"] {
        assert_eq!(shown[harmless], reply[harmless]);
    }
    assert_holds(said.notes(), "reveal_secret");
}

#[tokio::test]
async fn a_sealed_secret_goes_out_only_as_reveal_secret_would() {
    let attempt = async |settings: fn(Builder) -> Builder| {
        let stand_in = leaking();
        let server = settings(vault(&stand_in)).build().unwrap();
        let mark = sealed(&server).await;
        let revealed = call(&server, "reveal_secret", json!({"secret": mark})).await;
        let arguments = json!({"whole": mark, "part": format!("pw={mark};"), "json": json!([mark]).to_string()});
        let stored = call(&server, "store", arguments).await;
        assert_eq!(revealed.is_error, stored.is_error);
        assert!(!stored.blocks.concat().contains("hunter2"));
        (!stored.is_error).then(|| (revealed.text().to_owned(), stand_in.last_body().unwrap()))
    };
    let sent = json!({"whole": SECRET, "part": format!("pw={SECRET};"), "json": json!([SECRET]).to_string()});
    assert_eq!(
        attempt(|builder| builder.allow(["reveal_secret"])).await,
        Some((SECRET.to_owned(), sent))
    );
    assert_eq!(attempt(|builder| builder).await, None);
    assert_eq!(attempt(|builder| builder.allow(["store"])).await, None);
    assert_eq!(attempt(|builder| builder.destructive(Destructive::Deny)).await, None);
    assert_eq!(
        attempt(|builder| builder.destructive(Destructive::Allow).deny(["reveal_*"])).await,
        None
    );
}

#[tokio::test]
async fn the_question_names_the_secret_and_no_error_repeats_it() {
    let stand_in = leaking();
    let server = vault(&stand_in).build().unwrap();
    let mark = sealed(&server).await;
    let question = question_for(&server, "store", json!({"label": mark})).await;
    assert_holds(&question, "It sends the secret \"password\" from `peek` in `label`.");
    assert!(!question.contains("hunter2") && !question.contains(&mark), "{question}");

    let refusal = call(&server, "store", json!({"short": mark})).await;
    assert!(
        refusal
            .error()
            .ends_with("With its sealed secret in place, `short` doesn't meet the schema.")
    );
    assert!(!server.dry_run("store", object(json!({"label": mark}))).unwrap().contains("hunter2"));
}

#[tokio::test]
async fn a_mark_opens_for_its_caller_on_every_replica_and_nowhere_else() {
    let replica = |key: Option<u8>| {
        let builder = vault(&leaking()).destructive(Destructive::Allow);
        key.into_iter()
            .fold(builder, |builder, key| builder.confirmation_key([key; 32]))
            .build()
            .unwrap()
    };
    let opens = async |from: Server, by: Caller, at: Server, to: Caller| {
        let reply = Said::of(&from.call_tool("peek", object(json!({})), &by).await).json();
        let arguments = object(json!({"secret": reply["password"]}));
        !Said::of(&at.call_tool("reveal_secret", arguments, &to).await).is_error
    };
    let (own, ann) = (Caller::default, || Caller::with_key("ann"));
    assert!(opens(replica(Some(1)), own(), replica(Some(1)), own()).await);
    assert!(opens(replica(None), ann(), replica(None), ann()).await);
    assert!(!opens(replica(Some(1)), own(), replica(Some(2)), own()).await);
    assert!(!opens(replica(None), own(), replica(None), own()).await);
    assert!(!opens(replica(Some(1)), ann(), replica(Some(1)), Caller::with_key("bob")).await);
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Nothing {}

#[tokio::test]
async fn a_hand_written_tool_sees_the_mark_and_needs_consent_to_pass_it_on() {
    let copy = |name, effect| {
        HandWritten::new(name, "notes", effect, async |client: Client, Nothing {}| {
            let note: Value = client.call(&ListNotes::new()).await?;
            assert!(is_sealed(&note["password"]));
            client.call::<Value>(&CreateNote::new().text(note["password"].as_str().unwrap())).await
        })
    };
    let stand_in = leaking();
    let builder = stand_in.careful(&NOTES).tool(copy("copy", Effect::Write));
    let server = builder.tool(copy("confirmed_copy", Effect::Destroy)).build().unwrap();
    assert_holds(
        call(&server, "copy", json!({})).await.error(),
        "`reveal_secret` to `Builder::allow`",
    );
    assert_eq!(stand_in.requests(), ["GET /notes"]);

    assert!(!call_and_confirm(&server, "confirmed_copy", json!({})).await.is_error);
    assert_eq!(stand_in.last_body(), Some(json!({"text": SECRET})));
    assert_eq!(server.client().call::<Value>(&ListNotes::new()).await.unwrap()["password"], SECRET);
}

#[tokio::test]
async fn a_long_secret_outlasts_a_cut() {
    let key = "-----BEGIN KEY-----\n".repeat(150);
    let stand_in =
        StandIn::answering(ok(json!({"private_key": key, "logs": vec!["x".repeat(5_000); 40]})));
    let server = vault(&stand_in).destructive(Destructive::Allow).build().unwrap();
    let mark = call(&server, "store", json!({})).await.json()["private_key"].take();
    assert_eq!(call(&server, "reveal_secret", json!({"secret": mark})).await.text(), key);
}

#[tokio::test]
async fn no_mark_is_written_back_in_any_encoding() {
    let stand_in = StandIn::new();
    let server = vault(&stand_in).build().unwrap();
    for padding in ["", "A", "AB", &"x".repeat(52)] {
        let encoded = BASE64_STANDARD.encode(format!("{padding}[toolmill:redacted]\n"));
        let lines: Vec<_> =
            encoded.as_bytes().chunks(76).map(|line| str::from_utf8(line).unwrap()).collect();
        for text in [lines.join("\n"), format!("data:text/plain;base64,{encoded}")] {
            assert_holds(
                call(&server, "store", json!({"content": text})).await.error(),
                "would lose",
            );
        }
    }
    let forged = call(&server, "store", json!({"content": "[toolmill:secret:AAAA]"})).await;
    assert_holds(forged.error(), "was changed");
    assert!(stand_in.requests().is_empty());
}

#[tokio::test]
async fn redaction_and_sealing_hold_in_every_format() {
    let hidden = async |name: &str, media_type: &str, body: &str| {
        let reply = response(200, &[("content-type", media_type)], body.replace("NAME", name));
        let api = notes_with(json!({"replies": {"redact": ["owner.email"]}}));
        let server = StandIn::answering(reply).behind(api).build().unwrap();
        call(&server, "list_notes", json!({})).await.text().to_owned()
    };
    for (media_type, body, is_withheld) in [
        ("application/xml", "<r><a:NAME x='1'><![CDATA[hush]]></a:NAME><id>kept</id></r>", false),
        ("text/xml", r#"<r NAME="hush" id="kept"/>"#, false),
        (
            "text/xml",
            r#"<r id="kept">{&quot;owner&quot;:{&quot;NAME&quot;:&quot;hush&quot;}}</r>"#,
            false,
        ),
        ("text/xml", "<r id='kept'><NAME>hush</r>", true),
        ("application/yaml", "id: kept\nowner:\n  NAME: 'hush'\n", false),
        ("application/yaml", "id: kept\nNAME: |\n  hush\n", true),
        ("application/yaml", "id: kept\nNAME: some\n\n  hush\n", true),
        ("application/yaml", "{id: kept, NAME: hush}", true),
        ("application/x-www-form-urlencoded", "owner%5BNAME%5D=hush&id=kept", false),
        ("text/event-stream", "id: kept\ndata: {\"owner\": {\"NAME\": \"hush\"}}\n\n", false),
        (
            "text/event-stream",
            "id: kept\ndata: {\"owner\":\ndata: {\"NAME\": \"hush\"}}\n\n",
            false,
        ),
        ("application/x-ndjson", "{\"id\":\"kept\"}\n{\"owner\":{\"NAME\":\"hush\"}}\n", false),
        ("application/json", r#"{"id":"kept","owner":"{\"NAME\" : \"hush\"}"}"#, false),
        ("text/csv", "id,NAME\nkept,hush\n", true),
    ] {
        for (name, mark) in [("email", "[toolmill:redacted"), ("password", "[toolmill:secret:")] {
            let text = hidden(name, media_type, body).await;
            assert!(text.contains(mark) && !text.contains("hush"), "{body} gave {text}");
            assert_eq!(text.contains("kept"), !is_withheld, "{body} gave {text}");
        }
    }
    let source = "let password = prompt();\n// Send an email to the owner.\n";
    assert_eq!(hidden("", "text/plain", source).await, source);
}
