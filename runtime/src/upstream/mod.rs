//! How a request reaches the API.
