//! The generated server as users run it: as a process on either transport, and embedded.

#![cfg(unix)]

mod client_config;
mod command_line;
mod docs;
mod embedded;
mod faults;
mod replicas;
mod scripts;
mod stdio;
mod support;
mod transports;
mod uploads;
