//! Turns an OpenAPI description into a typed Rust MCP server.
