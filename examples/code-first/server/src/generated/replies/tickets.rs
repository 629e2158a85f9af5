// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The replies of the `tickets` toolset.

use toolmill_runtime::prelude::*;

use super::super::tickets as arguments;
use super::schemas;

/// The reply to `create_ticket`.
pub type CreateTicketReply = schemas::Ticket;

impl Returns for arguments::CreateTicket {
    type Reply = CreateTicketReply;
}

/// The reply to `delete_ticket`.
pub type DeleteTicketReply = Value;

impl Returns for arguments::DeleteTicket {
    type Reply = DeleteTicketReply;
}

/// The reply to `list_tickets`.
pub type ListTicketsReply = Vec<schemas::Ticket>;

impl Returns for arguments::ListTickets {
    type Reply = ListTicketsReply;
}

/// The reply to `merge_tickets`.
pub type MergeTicketsReply = schemas::Ticket;

impl Returns for arguments::MergeTickets {
    type Reply = MergeTicketsReply;
}
