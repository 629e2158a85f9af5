//! Prints the service's OpenAPI description.

use utoipa::OpenApi;

fn main() -> serde_json::Result<()> {
    println!("{}", helpdesk_api::Description::openapi().to_pretty_json()?);
    Ok(())
}
