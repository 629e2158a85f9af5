//! The server against a stand-in for Render that checks each request against Render's spec.

mod command_line;
mod generated;
mod hand_written;
mod spec;
mod stand_in;
