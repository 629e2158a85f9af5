// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The types of the API's replies, which `Client::run` and `Client::items` return.
//!
//! They are compiled only with this crate's feature `replies`.

// A crate that doesn't use reply types needn't declare the feature.
#![allow(unexpected_cfgs, clippy::module_inception)]

#[cfg(feature = "replies")]
pub mod schemas;
#[cfg(feature = "replies")]
pub mod tickets;
