//! A workspace with 205 services, one of which has deploys and 250 lines of logs.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use jiff::Timestamp;
use render_mcp::runtime::Builder;
use render_mcp::runtime::upstream::{Caller, Upstream};
use serde_json::{Value, json};

use crate::spec::{self, Call};

const KEY: &str = "key-for-the-stand-in";
/// The id of `billing-api`, which is on the third page.
pub const BILLING: &str = "srv-200";

#[derive(Clone)]
pub struct Render(Arc<Mutex<State>>);

struct State {
    started: Timestamp,
    /// What the deploy goes through, a step for each look at it. The last one stays.
    statuses: Vec<&'static str>,
    forbidden: Option<&'static str>,
    calls: Vec<Call>,
    violations: Vec<String>,
}

impl Render {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(State {
            started: Timestamp::now(),
            statuses: vec!["live"],
            forbidden: None,
            calls: Vec::new(),
            violations: Vec::new(),
        })))
    }

    pub fn deploying(self, statuses: &[&'static str]) -> Self {
        self.0.lock().unwrap().statuses = statuses.to_vec();
        self
    }

    pub fn forbidding(self, operation: &'static str) -> Self {
        self.0.lock().unwrap().forbidden = Some(operation);
        self
    }

    pub fn calls(&self, operation: &str) -> Vec<Call> {
        let state = self.0.lock().unwrap();
        state.calls.iter().filter(|call| call.operation == operation).cloned().collect()
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Result<String, String> {
        self.call_with(|server| server, tool, arguments).await
    }

    /// The result's text, as an error if it is one. It panics if a request broke the spec.
    pub async fn call_with(
        &self,
        set_up: impl FnOnce(Builder) -> Builder,
        tool: &str,
        arguments: Value,
    ) -> Result<String, String> {
        let render = self.clone();
        let api = tower::service_fn(move |request| render.clone().respond(request));
        let server = render_mcp::server()
            .upstream(Upstream::in_process(api).credential("RENDER_API_KEY", KEY))
            .variable("RENDER_WORKSPACE_ID", "tea-1");
        let server = set_up(server).build().unwrap();
        let arguments = serde_json::from_value(arguments).unwrap();
        let result = server.call_tool(tool, arguments, &Caller::default()).await;

        assert_eq!(self.0.lock().unwrap().violations, [""; 0]);
        let text = result.content[0].as_text().unwrap().text.clone();
        if result.is_error == Some(true) { Err(text) } else { Ok(text) }
    }

    async fn respond(
        self,
        request: Request<Full<Bytes>>,
    ) -> Result<Response<Full<Bytes>>, Infallible> {
        let (head, body) = request.into_parts();
        let request = Request::from_parts(head, body.collect().await?.to_bytes().to_vec());
        let state = &mut *self.0.lock().unwrap();
        let (status, body) = match spec::read(&request) {
            _ if request.headers()["authorization"] != format!("Bearer {KEY}") => {
                (401, json!({"message": "unauthorized"}))
            }
            Ok(call) => state.answer(call),
            Err(violation) => {
                state.violations.push(violation);
                (400, Value::Null)
            }
        };
        let response =
            Response::builder().status(status).header("content-type", "application/json");
        Ok(response.body(body.to_string().into()).unwrap())
    }
}

impl State {
    fn answer(&mut self, call: Call) -> (u16, Value) {
        self.calls.push(call.clone());
        let asked = &call.parameters;
        let limit = asked["limit"].as_u64().unwrap_or(20) as usize;
        let deploy = json!({"id": "dep-1", "status": self.statuses[0]});
        let found = match call.operation.as_str() {
            operation if self.forbidden == Some(operation) => {
                return (403, json!({"message": "not for this key"}));
            }
            "create-service" => return (201, json!({"service": {"id": "crn-1"}})),
            "list-services" => {
                let after = services().position(|it| it["id"] == asked["cursor"]);
                let page = services().skip(after.map_or(0, |index| index + 1)).take(limit);
                Some(page.map(|it| json!({"cursor": it["id"], "service": it})).collect())
            }
            "retrieve-service" => services().find(|it| it["id"] == asked["serviceId"]),
            "list-deploys" if asked["serviceId"] == BILLING => Some(json!([{"deploy": deploy}])),
            "list-deploys" => Some(json!([])),
            "retrieve-deploy" if asked["deployId"] == "dep-1" => {
                if self.statuses.len() > 1 {
                    self.statuses.remove(0);
                }
                Some(deploy)
            }
            "list-logs" => Some(self.logs(asked, limit)),
            _ => None,
        };
        found.map_or((404, json!({"message": "not found"})), |body| (200, body))
    }

    /// Line n is 10 n + 5 seconds old, and every hundredth is an error.
    fn logs(&self, asked: &Value, limit: usize) -> Value {
        let time = |name: &str| asked[name].as_str().map(|it| it.parse::<Timestamp>().unwrap());
        let (start, end) = (time("startTime").unwrap(), time("endTime").unwrap_or(self.started));
        let matching = (0..250).filter_map(|n| {
            let at = self.started - Duration::from_secs(10 * n + 5);
            let level = if n % 100 == 0 { "error" } else { "info" };
            let is_asked = asked["resource"] == json!([BILLING])
                && (start..end).contains(&at)
                && asked.get("level").is_none_or(|levels| levels[0] == level);
            let labels = json!([{"name": "level", "value": level}]);
            let (id, message) = (n.to_string(), format!("line {n}"));
            is_asked.then(|| {
                json!({"id": id, "timestamp": at.to_string(), "message": message, "labels": labels})
            })
        });
        let mut logs: Vec<_> = matching.collect();
        let has_more = logs.len() > limit;
        logs.truncate(limit);
        json!({
            "hasMore": has_more,
            "nextStartTime": start.to_string(),
            "nextEndTime": logs.last().map_or(json!(end.to_string()), |it| it["timestamp"].clone()),
            "logs": logs,
        })
    }
}

fn services() -> impl Iterator<Item = Value> {
    let last = ["billing-api", "billing-worker", "web", "web", "srv-proxy"].map(str::to_owned);
    (0..200).map(|n| format!("shop-{n}")).chain(last).enumerate().map(|(n, name)| {
        json!({
            "id": format!("srv-{n}"),
            "name": name,
            "type": "web_service",
            "ownerId": "tea-1",
            "suspended": "not_suspended",
            "suspenders": [],
            "slug": name,
            "autoDeploy": "yes",
            "notifyOnFail": "default",
            "rootDir": "",
            "serviceDetails": {},
            "dashboardUrl": "https://dashboard.example",
            "createdAt": "2026-01-01T00:00:00Z",
            "updatedAt": "2026-01-01T00:00:00Z",
        })
    })
}

#[track_caller]
pub fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
