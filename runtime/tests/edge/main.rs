//! The runtime's outward side: reaching an API, and being reached over HTTP.

mod access;
mod certificates;
mod credentials;
mod issuers;
mod limits;
mod oauth;
mod proxies;
mod redirects;
mod requests;
mod resilience;
mod support;
mod tls;
mod tokens;
mod writes;
