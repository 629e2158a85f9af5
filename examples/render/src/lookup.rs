//! What the hand-written tools look up. Replies are typed only as far as the tools read them.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use toolmill_runtime::{CallError, Client, Reply, find_by_name};

use crate::logs::ListLogs;
use crate::services::{ListDeploys, ListServices, RetrieveService};

/// The most that Render puts on a page.
const PAGE: usize = 100;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Service {
    pub id: String,
    pub name: String,
    pub r#type: String,
    pub owner_id: String,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Deserialize, Serialize)]
pub struct Deploy {
    pub id: String,
    #[serde(default)]
    pub status: String,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

/// The service with this id, or the one that this name plainly means.
pub async fn service(client: &Client, wanted: &str) -> Result<Service, CallError> {
    #[derive(Deserialize)]
    struct Row {
        service: Service,
        cursor: String,
    }

    if wanted.starts_with("srv-") || wanted.starts_with("crn-") {
        match client.call(&RetrieveService::new(wanted)).await {
            // A name may start like an id.
            Err(error) if error.status().is_some_and(|it| it == 400 || it == 404) => {}
            outcome => return outcome,
        }
    }
    let turn = |list: ListServices, page: &Reply<Vec<Row>>| {
        Some(list.cursor(&page.body.get(PAGE - 1)?.cursor))
    };
    let rows = client.pages(ListServices::new().limit(PAGE as i64), turn).all(|rows| rows).await?;
    find_by_name(wanted, rows.into_iter().map(|row| row.service), |service| &service.name)
        .map_err(|miss| miss.detailed(|it| format!("{}, {}", it.r#type, it.id)).into())
}

pub async fn latest_deploy(
    client: &Client,
    service: &Service,
) -> Result<Option<Deploy>, CallError> {
    #[derive(Deserialize)]
    struct Row {
        deploy: Deploy,
    }

    let rows: Vec<Row> = client.call(&ListDeploys::new(&service.id).limit(1)).await?;
    Ok(rows.into_iter().next().map(|row| row.deploy))
}

/// A query for what a service logged in the last minutes.
pub fn logs_of(service: &Service, minutes: u32) -> ListLogs {
    let start = Timestamp::now() - SignedDuration::from_mins(minutes.into());
    ListLogs::new()
        .resource([service.id.clone()])
        .owner_id(&service.owner_id)
        .start_time(format!("{start:.0}"))
}

/// The last `count` lines that match, the newest first, so that a cut takes the oldest.
pub async fn log_lines(
    client: &Client,
    query: ListLogs,
    count: usize,
) -> Result<Vec<String>, CallError> {
    let turn = |query: ListLogs, page: &Reply<LogPage>| {
        let LogPage { has_more, next_start_time, next_end_time, .. } = &page.body;
        has_more.then(|| query.start_time(next_start_time).end_time(next_end_time))
    };
    let pages = client.pages(query.limit(count.min(PAGE) as i64), turn);
    pages.take(count, |page| page.logs.into_iter().flatten().map(Log::into_line)).await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LogPage {
    logs: Option<Vec<Log>>,
    has_more: bool,
    next_start_time: String,
    next_end_time: String,
}

#[derive(Deserialize)]
struct Log {
    timestamp: String,
    message: String,
    labels: Vec<Label>,
}

#[derive(Deserialize)]
struct Label {
    name: String,
    value: String,
}

impl Log {
    fn into_line(self) -> String {
        let level = self.labels.iter().find(|label| label.name == "level");
        let level = level.map_or("-", |label| &label.value);
        format!("{} {level} {}", self.timestamp, self.message.trim_end())
    }
}
