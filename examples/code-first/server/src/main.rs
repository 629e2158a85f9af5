//! `helpdesk` serves REST, `/mcp` and `/metrics` on loopback, and prints its audit trail.

use std::error::Error;

use tokio::net::TcpListener;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let app = helpdesk::app(|line| println!("{line}"))?;
    let listener = TcpListener::bind("127.0.0.1:7879").await?;
    eprintln!("The help desk is at http://{}/mcp", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
