//! The toolbox's MCP server as a stateless Cloudflare Worker, which forwards each caller's key.

mod endpoint;
mod platform;

use std::error::Error;
use std::sync::OnceLock;

use bytes::Bytes;
use generated_server::runtime::Server;
use generated_server::runtime::gate::{Access, Gate};
use generated_server::runtime::upstream::Upstream;
use http_body_util::Full;
use worker::{Context, Env, HttpRequest, event};

#[event(fetch)]
async fn fetch(
    request: HttpRequest,
    env: Env,
    _: Context,
) -> Result<http::Response<Full<Bytes>>, Box<dyn Error>> {
    // Kept for the isolate's life, so that a tool's schema is compiled once.
    static SET_UP: OnceLock<Result<(Server, Gate), String>> = OnceLock::new();

    let set_up = SET_UP.get_or_init(|| set_up(&env).map_err(|error| error.to_string()));
    let (server, gate) = set_up.as_ref().map_err(String::clone)?;
    Ok(endpoint::respond(server, gate, request).await.map(Full::new))
}

fn set_up(env: &Env) -> Result<(Server, Gate), Box<dyn Error>> {
    let variable = |name| env.var(name).map(|it| it.to_string()).or(Err(format!("set {name}")));
    let upstream = Upstream::through(tower::service_fn(platform::fetch))
        .base_url(variable("API_URL")?)
        // The platform abandons a cancelled request without dropping it, so a count would creep up.
        .max_in_flight(usize::MAX);
    let server = generated_server::server().upstream(upstream).clock(platform::clock()).build()?;
    let gate =
        Gate::new(Access::forward_keys(), variable("ALLOWED_HOSTS")?.split(',').map(str::trim));
    gate.check(server.connections())?;
    Ok((server, gate))
}
