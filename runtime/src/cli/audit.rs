//! `--audit-log`: a line of JSON for each call that does more than read.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::{Builder, CallError, Effect, Next, Outcome, ToolCall};

/// Adds the hook that appends to the file at `path`, which only its owner can read if it is new.
pub fn log_to(builder: Builder, path: &Path) -> io::Result<Builder> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = Arc::new(options.append(true).create(true).open(path)?);
    Ok(builder.hook(move |call, next| record(file.clone(), call, next)))
}

async fn record(file: Arc<File>, call: ToolCall, next: Next) -> Result<Outcome, CallError> {
    let effect = call.effect();
    if effect == Effect::Read {
        return next.run(call).await;
    }
    let started = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let fields = json!({
        "time": started.as_millis() as f64 / 1000.0,
        "caller": call.caller().id(),
        "tool": call.tool().name,
        "effect": effect,
        "arguments": call.redacted_arguments(),
        "outcome": "cancelled",
    });
    let mut line = Line { file, fields };
    let result = next.run(call).await;
    // An error's message may repeat an argument, so only its kind is kept.
    let (outcome, status) = match &result {
        Ok(outcome) => ("ok", Some(outcome.status())),
        Err(error) => (error.kind(), error.status()),
    };
    line.fields["outcome"] = outcome.into();
    line.fields["status"] = status.map(|status| status.as_u16()).into();
    if let Err(CallError::Unconfirmed(_)) = result {
        line.fields = Value::Null;
    }
    result
}

/// Is written when it is dropped, so that a cancelled call has its line too.
struct Line {
    file: Arc<File>,
    /// Null if there is nothing to write.
    fields: Value,
}

impl Drop for Line {
    fn drop(&mut self) {
        // One write in append mode keeps the lines of concurrent calls and processes apart.
        if !self.fields.is_null()
            && let Err(error) = (&*self.file).write_all(format!("{}\n", self.fields).as_bytes())
        {
            tracing::error!(target: "toolmill", %error, "the audit log can't be written");
        }
    }
}
