// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The schemas that the spec gives a name, as replies have them.

use toolmill_runtime::prelude::*;

reply_object! {
    /// The schema `Ticket`.
    pub struct Ticket {
        #[required]
        pub id: i64,
        /// How many times it was reported.
        #[required]
        pub reports: i64,
        #[required]
        pub title: String,
        #[undeclared]
        pub extra: Map<Value>,
    }
}
