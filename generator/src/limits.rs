//! How large a spec may be. Past a limit it is refused; below, time and memory are in proportion.

const MIB: usize = 1 << 20;

/// All of a spec's files together.
pub const SPEC_BYTES: usize = 256 * MIB;
/// Mappings and lists inside one another, in a file or in a tool's schema.
pub const DEPTH: usize = 120;
/// References in a row, from an operation to the innermost schema.
pub const REFERENCE_CHAIN: usize = 200;
/// A named schema above this size, with its own references inlined, is kept under `$defs`.
pub const INLINED_SCHEMA_BYTES: usize = 24 << 10;
/// So is one that nests deeper than this.
pub const INLINED_SCHEMA_DEPTH: usize = 40;
/// The schemas that are visited for the layout of one XML body.
pub const XML_SCHEMAS: usize = 100_000;

/// What a YAML file of `bytes` may grow to when its aliases are expanded.
pub fn expanded_bytes(bytes: usize) -> usize {
    4 * MIB + 20 * bytes
}

/// What merging and inlining may copy, for a spec of `bytes`.
pub fn copied_bytes(bytes: usize) -> usize {
    32 * MIB + 20 * bytes
}
