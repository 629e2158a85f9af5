//! What a host serves beside the API's tools.

use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};
use toolmill_runtime::prelude::{Effect, Value, json};
use toolmill_runtime::{Caller, HandWritten};

use crate::support::{NOTES, Session, StandIn, assert_holds, listed_names};

struct Handbook;

type Context = RequestContext<RoleServer>;

fn parsed<T: serde::de::DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

impl ServerHandler for Handbook {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_prompts().enable_resources();
        ServerConfig::new(capabilities.enable_tools().build()).with_instructions("Be brief.")
    }

    async fn get_prompt(
        &self,
        _: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let message = json!({"role": "user", "content": {"type": "text", "text": "Triage."}});
        Ok(parsed::<GetPromptResult>(json!({"messages": [message]})).into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        assert!(context.extensions.get::<Caller>().is_some());
        Ok(parsed(json!({"resources": [{"uri": "book://rules", "name": "rules"}]})))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = |name, is_read| json!({"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": is_read}});
        Ok(parsed(
            json!({"tools": [tool("look_up", true), tool("burn", false), tool("get_job", true)]}),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        Ok(CallToolResult::structured(json!({"got": request.arguments})).into())
    }
}

#[tokio::test]
async fn prompts_and_resources_are_served_beside_the_tools() {
    let server = StandIn::new().behind(&NOTES).handler(Handbook).version("4.5.6").build().unwrap();
    let (mut session, greeting) = Session::older(&server, "2025-11-25", json!({})).await;
    assert_eq!(greeting["capabilities"], json!({"prompts": {}, "resources": {}, "tools": {}}));
    assert_eq!(greeting["serverInfo"]["version"], "4.5.6");
    assert_holds(greeting["instructions"].as_str().unwrap(), "Be brief.");
    let prompt = session.request("prompts/get", json!({"name": "triage"})).await;
    assert_eq!(prompt["result"]["messages"][0]["content"]["text"], "Triage.");
    let resources = session.request("resources/list", json!({})).await;
    assert_eq!(resources["result"]["resources"][0]["uri"], "book://rules");
}

#[tokio::test]
async fn its_tools_pass_through_the_predicate_and_the_hooks() {
    let builder = StandIn::new().behind(&NOTES).handler(Handbook);
    let builder =
        builder.authorize(|_, tool| tool.effect == Effect::Read).hook(async |mut call, next| {
            match call.arguments_mut().insert("hooked".to_owned(), true.into()) {
                Some(_) => Err(call.refuse("That is the host's to say.")),
                None => next.run(call).await,
            }
        });
    let server = builder.build().unwrap();
    assert_eq!(listed_names(&server).await, ["get_job", "list_notes", "list_toolsets", "look_up"]);
    let mut session = Session::current(&server, json!({}));
    let mut call = async |params| session.request("tools/call", params).await;
    let found = call(json!({"name": "look_up"})).await;
    assert_eq!(found["result"]["structuredContent"], json!({"got": {"hooked": true}}));
    let refused = call(json!({"name": "look_up", "arguments": {"hooked": 1}})).await;
    assert_holds(&refused["result"]["content"].to_string(), "the host's to say");
    assert_eq!(call(json!({"name": "burn"})).await["error"]["code"], -32602);
}

#[tokio::test]
async fn a_hand_written_tool_returns_an_image() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Chart {}

    let blocks =
        || vec![ContentBlock::text("Notes by day"), ContentBlock::image("iVBORw==", "image/png")];
    let chart =
        HandWritten::with_content("chart", "notes", Effect::Read, move |_, _: Chart| async move {
            Ok(blocks())
        });
    let server = StandIn::new().behind(&NOTES).tool(chart).build().unwrap();
    assert_eq!(
        server.call_tool("chart", Default::default(), &Caller::default()).await.content,
        blocks()
    );
}
