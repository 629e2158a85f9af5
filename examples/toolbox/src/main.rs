//! `toolbox [ADDR]` serves the REST API at `/v1` and MCP at `/mcp`. With `TOOLBOX_API_KEY` set,
//! both ask for that key.

use std::env;
use std::error::Error;

use tokio::net::TcpListener;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = env::args().nth(1).unwrap_or_else(|| "127.0.0.1:7878".to_owned());
    let key = env::var("TOOLBOX_API_KEY").ok().filter(|key| !key.is_empty());
    let app = toolbox::app(key)?;
    let listener = TcpListener::bind(address).await?;
    eprintln!(
        "The toolbox is at http://{0}/v1, and over MCP at http://{0}/mcp",
        listener.local_addr()?
    );
    Ok(axum::serve(listener, app).await?)
}
