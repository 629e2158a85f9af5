//! What the hand-written tools look up.

use jiff::{SignedDuration, Timestamp};
use toolmill_runtime::{CallError, Client, Reply, find_by_name};

use crate::logs::ListLogs;
use crate::replies::logs::ListLogsReply;
use crate::replies::schemas::{Deploy, Service};
use crate::services::{ListDeploys, ListServices, RetrieveService};

/// The most lines that Render puts on a page of logs.
const PAGE: usize = 100;

/// Returns the service with this id, or the one that this name plainly means.
pub async fn service(client: &Client, wanted: &str) -> Result<Service, CallError> {
    if wanted.starts_with("srv-") || wanted.starts_with("crn-") {
        match client.run(&RetrieveService::new(wanted)).await {
            // A name may start like an id.
            Err(error) if error.status().is_some_and(|status| status == 400 || status == 404) => {}
            outcome => return outcome,
        }
    }
    let rows = client.items(&ListServices::new()).all().await?;
    let details = |service: &Service| format!("{}, {}", service.r#type, service.id);
    find_by_name(wanted, rows.into_iter().map(|row| row.service), |service| &service.name)
        .map_err(|miss| miss.detailed(details).into())
}

pub async fn latest_deploy(
    client: &Client,
    service: &Service,
) -> Result<Option<Deploy>, CallError> {
    let rows = client.run(&ListDeploys::new(&service.id).limit(1)).await?;
    Ok(rows.into_iter().find_map(|row| row.deploy))
}

/// Returns a query for what a service logged in the last minutes.
pub fn logs_of(service: &Service, minutes: u32) -> ListLogs {
    let start = Timestamp::now() - SignedDuration::from_mins(minutes.into());
    ListLogs::new()
        .resource([service.id.clone()])
        .owner_id(&service.owner_id)
        .start_time(format!("{start:.0}"))
}

/// Returns the last `count` lines that match, the newest first, so that a cut takes the oldest.
pub async fn log_lines(
    client: &Client,
    query: ListLogs,
    count: usize,
) -> Result<Vec<String>, CallError> {
    // Two arguments select the next page, which takes a closure.
    let turn = |query: ListLogs, page: &Reply<ListLogsReply>| {
        let ListLogsReply { has_more, next_start_time, next_end_time, .. } = &page.body;
        has_more.then(|| query.start_time(next_start_time).end_time(next_end_time))
    };
    let pages = client.pages(query.limit(count.min(PAGE) as i64), turn);
    let logs = pages.take(count, |page| page.logs).await?;
    let lines = logs.iter().map(|log| {
        let level = log.labels.iter().find(|label| label.name.as_str() == "level");
        let level = level.map_or("-", |label| &label.value);
        format!("{} {level} {}", log.timestamp, log.message.trim_end())
    });
    Ok(lines.collect())
}
