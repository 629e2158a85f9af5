use schemars::JsonSchema;
use serde::Deserialize;
use toolmill_runtime::{CallError, Client, Effect, HandWritten};

use crate::lookup;
use crate::replies::schemas::Service;

pub fn tool() -> HandWritten {
    HandWritten::new("render_find_service", "services", Effect::Read, run).title("Find a service")
}

/// Get a service, with its id, by approximate name. If that is unclear, lists the nearest ones.
#[derive(Deserialize, JsonSchema)]
struct FindService {
    /// The name, or some of its words.
    #[schemars(length(min = 1))]
    name: String,
}

async fn run(client: Client, args: FindService) -> Result<Service, CallError> {
    lookup::service(&client, &args.name).await
}
