use schemars::JsonSchema;
use serde::Deserialize;
use toolmill_runtime::{CallError, Client, Effect, HandWritten};

use crate::lookup;

pub fn tool() -> HandWritten {
    HandWritten::new("render_recent_logs", "logs", Effect::Read, run).title("Recent logs")
}

/// Read a service's latest log lines, the newest first.
#[derive(Deserialize, JsonSchema)]
struct RecentLogs {
    /// The service's id or name.
    service: String,
    /// How far back to look. The default is 60.
    #[schemars(range(min = 1, max = 43_200))]
    minutes: Option<u32>,
    /// The most lines. The default is 50.
    #[schemars(range(min = 1, max = 1_000))]
    lines: Option<usize>,
    /// Only this level, such as `error`.
    level: Option<String>,
    /// Only `app`, `request` or `build` logs.
    r#type: Option<String>,
    /// Only lines with this text.
    text: Option<String>,
}

async fn run(client: Client, args: RecentLogs) -> Result<String, CallError> {
    let minutes = args.minutes.unwrap_or(60);
    let most = args.lines.unwrap_or(50);
    let service = lookup::service(&client, &args.service).await?;
    let mut query = lookup::logs_of(&service, minutes);
    query.level = args.level.map(|level| vec![level]);
    query.r#type = args.r#type.map(|kind| vec![kind]);
    query.text = args.text.map(|text| vec![text]);

    // One line more than was asked for tells whether there are more.
    let mut lines = lookup::log_lines(&client, query, most + 1).await?;
    let count = match lines.len() {
        0 => "no lines".to_owned(),
        count if count > most => format!("the newest {most} lines, and there are more"),
        count => format!("all {count} lines, the newest first"),
    };
    lines.truncate(most);
    lines.insert(0, format!("{} ({}), last {minutes} minutes: {count}.", service.name, service.id));
    Ok(lines.join("\n"))
}
