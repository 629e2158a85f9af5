//! The runtime's outward side: reaching an API, and being reached over HTTP.

mod access;
mod credentials;
mod network;
mod oauth;
mod redirects;
mod resilience;
mod support;
