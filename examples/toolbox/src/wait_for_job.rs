//! A hand-written tool: what a model would otherwise spend a dozen turns on.

use std::time::Duration;

use generated_server::jobs::GetJob;
use generated_server::replies::schemas::{Job, JobStatus};
use generated_server::runtime::{CallError, Client, Effect, HandWritten, Patience, Status};
use schemars::JsonSchema;
use serde::Deserialize;

pub fn tool() -> HandWritten {
    HandWritten::new("wait_for_job", "jobs", Effect::Read, wait_for_job).title("Wait for a job")
}

/// Wait until a job has ended, and get its result. Use after start_job.
#[derive(Deserialize, JsonSchema)]
struct WaitForJob {
    /// The job's id.
    id: i64,
    /// How many seconds to wait at most. The default is 45.
    #[schemars(range(min = 1, max = 600))]
    seconds: Option<u64>,
}

async fn wait_for_job(client: Client, args: WaitForJob) -> Result<Job, CallError> {
    let patience = Patience::up_to(Duration::from_secs(args.seconds.unwrap_or(45)))
        .every(Duration::from_millis(250));
    let status = |job: &Job| match job.status {
        Some(JobStatus::Running) => Status::Pending("running".to_owned()),
        _ => Status::Done,
    };
    client.poll(&GetJob::new(args.id), patience, status).await
}
