use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::text::Algorithm;
use super::{Problem, Store, created};

#[derive(Clone, Serialize)]
pub struct Job {
    id: u64,
    task: Task,
    status: Status,
    result: Value,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Task {
    CountPrimes {
        below: u32,
    },
    HashFile {
        file_id: u64,
        #[serde(default)]
        algorithm: Algorithm,
    },
    Sleep {
        seconds: f64,
    },
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Running,
    Succeeded,
    Failed,
    Cancelled,
}

#[derive(Deserialize)]
pub struct Filter {
    status: Option<Status>,
}

pub async fn list(State(store): State<Store>, Query(filter): Query<Filter>) -> Json<Vec<Job>> {
    let mut jobs = store.jobs.all();
    jobs.retain(|job| filter.status.is_none_or(|status| status == job.status));
    Json(jobs)
}

#[derive(Deserialize)]
pub struct Start {
    task: Task,
}

pub async fn start(State(store): State<Store>, Json(Start { task }): Json<Start>) -> Response {
    let job =
        store.jobs.insert(|id| Job { id, task, status: Status::Running, result: Value::Null });
    let id = job.id;
    tokio::spawn(async move {
        match run(task, &store).await {
            Ok(result) => end(&store, id, Status::Succeeded, result),
            Err(Problem(_, why)) => end(&store, id, Status::Failed, why.into()),
        }
    });
    created(StatusCode::ACCEPTED, "jobs", id, job)
}

pub async fn get(State(store): State<Store>, Path(id): Path<u64>) -> Result<Json<Job>, Problem> {
    store.jobs.get(id).map(Json)
}

pub async fn cancel(State(store): State<Store>, Path(id): Path<u64>) -> Result<Json<Job>, Problem> {
    end(&store, id, Status::Cancelled, Value::Null).map(Json)
}

fn end(store: &Store, id: u64, status: Status, result: Value) -> Result<Job, Problem> {
    store.jobs.update(id, |job| {
        if job.status != Status::Running {
            return Err(Problem(StatusCode::CONFLICT, "the job has already ended".into()));
        }
        (job.status, job.result) = (status, result);
        Ok(())
    })
}

async fn run(task: Task, store: &Store) -> Result<Value, Problem> {
    match task {
        Task::CountPrimes { below: 10_000_001.. } => Err(Problem::invalid("the bound is too high")),
        Task::CountPrimes { below } => {
            let is_prime = |n: &u32| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
            let counting = tokio::task::spawn_blocking(move || (2..below).filter(is_prime).count());
            Ok(json!({"primes": counting.await.map_err(Problem::invalid)?}))
        }
        Task::HashFile { file_id, algorithm } => {
            Ok(algorithm.digest(&store.files.get(file_id)?.content))
        }
        Task::Sleep { seconds } => {
            tokio::time::sleep(Duration::try_from_secs_f64(seconds).map_err(Problem::invalid)?)
                .await;
            Ok(json!({"slept": seconds}))
        }
    }
}
