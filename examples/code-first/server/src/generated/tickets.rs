// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The `tickets` toolset.
//!
//! Open, list, merge and delete tickets.

use toolmill_runtime::prelude::*;

object! {
    /// Open a ticket.
    ///
    /// `POST /tickets`
    pub struct CreateTicket {
        #[required]
        pub title: String,
    }
}

impl Operation for CreateTicket {
    const TOOL: Tool = Tool {
        name: "create_ticket",
        effect: Effect::Write,
        toolsets: &["tickets"],
        definition: include_str!("catalogue/create_ticket.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json("application/json").required().field("title", &self.title);
        Request::new("POST", "/tickets").body(body)
    }
}

object! {
    /// Delete a ticket.
    ///
    /// `DELETE /tickets/{id}`
    pub struct DeleteTicket {
        #[path]
        pub id: i64,
    }
}

impl Operation for DeleteTicket {
    const TOOL: Tool = Tool {
        name: "delete_ticket",
        effect: Effect::Destroy,
        toolsets: &["tickets"],
        definition: include_str!("catalogue/delete_ticket.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("DELETE", "/tickets/{id}").path("id", &self.id)
    }
}

object! {
    /// List the tickets, oldest first.
    ///
    /// `GET /tickets`
    pub struct ListTickets {}
}

impl Operation for ListTickets {
    const TOOL: Tool = Tool {
        name: "list_tickets",
        effect: Effect::Read,
        toolsets: &["tickets"],
        definition: include_str!("catalogue/list_tickets.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("GET", "/tickets")
    }
}

object! {
    /// Merge one ticket into another.
    ///
    /// `POST /tickets/merge`
    pub struct MergeTickets {
        /// The ticket that is deleted.
        #[required]
        pub duplicate: i64,
        /// The ticket that stays.
        #[required]
        pub keep: i64,
    }
}

impl Operation for MergeTickets {
    const TOOL: Tool = Tool {
        name: "merge_tickets",
        effect: Effect::Destroy,
        toolsets: &["tickets"],
        definition: include_str!("catalogue/merge_tickets.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json("application/json")
            .required()
            .field("duplicate", &self.duplicate)
            .field("keep", &self.keep);
        Request::new("POST", "/tickets/merge").body(body)
    }
}

pub(super) const TOOLS: &[Tool] = &[
    CreateTicket::TOOL,
    DeleteTicket::TOOL,
    ListTickets::TOOL,
    MergeTickets::TOOL,
];
