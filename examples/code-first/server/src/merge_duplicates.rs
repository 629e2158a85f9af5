//! A hand-written tool. It names fields of the service, so renaming one stops it from compiling.

use schemars::JsonSchema;
use serde::Deserialize;
use toolmill_runtime::{CallError, Client, Effect, HandWritten};

use crate::generated::replies::schemas::Ticket;
use crate::generated::tickets::{ListTickets, MergeTickets};

pub fn tool() -> HandWritten {
    HandWritten::new("merge_duplicates", "tickets", Effect::Destroy, merge_duplicates)
}

/// Merge all tickets that have one title into the oldest of them.
#[derive(Deserialize, JsonSchema)]
struct MergeDuplicates {
    /// The title, exactly.
    title: String,
}

async fn merge_duplicates(client: Client, args: MergeDuplicates) -> Result<Ticket, CallError> {
    let tickets = client.run(&ListTickets::new()).await?;
    let mut same = tickets.into_iter().filter(|ticket| ticket.title == args.title);
    let mut oldest = same.next().ok_or_else(|| CallError::new("No ticket has that title."))?;
    for ticket in same {
        oldest = client.run(&MergeTickets::new().duplicate(ticket.id).keep(oldest.id)).await?;
    }
    Ok(oldest)
}
