use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use toolmill_runtime::{CallError, Client, Effect, HandWritten, Patience, Status};

use crate::lookup;
use crate::replies::schemas::Deploy;
use crate::replies::schemas::DeployStatus::{
    BuildFailed, Canceled, Deactivated, Live, PreDeployFailed, UpdateFailed,
};
use crate::services::RetrieveDeploy;

pub fn tool() -> HandWritten {
    HandWritten::new("render_wait_for_deploy", "services", Effect::Read, run)
        .title("Wait for a deploy")
}

/// Wait until a deploy has ended, and get it. A deploy that failed is an error.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WaitForDeploy {
    /// The service's id or name.
    service: String,
    /// The default is the service's latest deploy.
    deploy_id: Option<String>,
    /// How long to wait at most. The default is 45.
    #[schemars(range(min = 1, max = 1_800))]
    seconds: Option<u64>,
}

async fn run(client: Client, args: WaitForDeploy) -> Result<Deploy, CallError> {
    let service = lookup::service(&client, &args.service).await?;
    let id = match args.deploy_id {
        Some(id) => id,
        None => match lookup::latest_deploy(&client, &service).await? {
            Some(deploy) => deploy.id,
            None => return Err(CallError::new(format!("{} has no deploys.", service.name))),
        },
    };
    let status = |deploy: &Deploy| match &deploy.status {
        Some(Live | Deactivated | Canceled | BuildFailed | PreDeployFailed | UpdateFailed) => {
            Status::Done
        }
        Some(other) => Status::Pending(other.to_string()),
        None => Status::Pending("no status".to_owned()),
    };
    let patience = Patience::up_to(Duration::from_secs(args.seconds.unwrap_or(45)));
    let deploy = client.poll(&RetrieveDeploy::new(&service.id, &id), patience, status).await?;
    if let Some(failure @ (BuildFailed | PreDeployFailed | UpdateFailed)) = &deploy.status {
        return Err(CallError::new(format!(
            "Deploy {id} of {} ended as {failure}. render_recent_logs may say why.",
            service.name
        )));
    }
    Ok(deploy)
}
