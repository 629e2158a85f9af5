//! Files in and out, and replies that never end, against an API on loopback.

mod saving;
mod streams;
mod support;
mod uploads;
