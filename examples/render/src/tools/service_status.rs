use futures_util::future::join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolmill_runtime::{CallError, Client, Effect, HandWritten};

use crate::lookup;

pub fn tool() -> HandWritten {
    HandWritten::new("render_service_status", "services", Effect::Read, run).title("Service status")
}

/// See whether a service is healthy: its state, latest deploy and last hour's error logs.
#[derive(Deserialize, JsonSchema)]
struct ServiceStatus {
    /// The service's id or name.
    service: String,
}

async fn run(client: Client, args: ServiceStatus) -> Result<Value, CallError> {
    let service = lookup::service(&client, &args.service).await?;
    let errors = lookup::logs_of(&service, 60).level(["error".to_owned()]);
    let (deploy, errors) =
        join(lookup::latest_deploy(&client, &service), lookup::log_lines(&client, errors, 20))
            .await;
    Ok(json!({"service": service, "latestDeploy": part(deploy), "recentErrors": part(errors)}))
}

/// A part that can't be read says so. It neither hides the others nor passes for good news.
fn part(outcome: Result<impl Serialize, CallError>) -> Value {
    outcome.map_or_else(|error| json!({"unavailable": error.to_string()}), |part| json!(part))
}
