//! A help desk for several tenants. It trusts `X-Tenant`, so authentication must stand before it.
//!
//! This crate doesn't depend on the generated code, so it can print its description even while a
//! change keeps that code from compiling.

mod store;

use axum::extract::Path;
use axum::http::StatusCode;
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use utoipa::{OpenApi, ToSchema};

use self::store::{Store, Tickets};

#[derive(OpenApi)]
#[openapi(
    info(title = "Help desk"),
    paths(list_tickets, create_ticket, merge_tickets, delete_ticket)
)]
pub struct Description;

pub fn router() -> Router {
    Router::new()
        .route("/tickets", get(list_tickets).post(create_ticket))
        .route("/tickets/merge", post(merge_tickets))
        .route("/tickets/{id}", delete(delete_ticket))
        .with_state(Store::default())
}

#[derive(Clone, Serialize, ToSchema)]
struct Ticket {
    id: i64,
    title: String,
    /// How many times it was reported.
    reports: i64,
}

#[derive(Deserialize, ToSchema)]
struct NewTicket {
    title: String,
}

#[derive(Deserialize, ToSchema)]
struct Merge {
    /// The ticket that stays.
    keep: i64,
    /// The ticket that is deleted.
    duplicate: i64,
}

/// List the tickets, oldest first.
#[utoipa::path(get, path = "/tickets", tag = "tickets", responses((status = OK, body = [Ticket])))]
async fn list_tickets(tickets: Tickets) -> Json<Vec<Ticket>> {
    Json(tickets.with(|tickets| tickets.by_id.values().cloned().collect()))
}

/// Open a ticket.
#[utoipa::path(
    post, path = "/tickets", tag = "tickets", request_body = NewTicket,
    responses((status = OK, body = Ticket)),
)]
async fn create_ticket(tickets: Tickets, Json(new): Json<NewTicket>) -> Json<Ticket> {
    tickets.with(|tickets| {
        tickets.last_id += 1;
        let ticket = Ticket { id: tickets.last_id, title: new.title, reports: 1 };
        tickets.by_id.insert(ticket.id, ticket.clone());
        Json(ticket)
    })
}

/// Merge one ticket into another.
#[utoipa::path(
    post, path = "/tickets/merge", tag = "tickets", request_body = Merge,
    responses((status = OK, body = Ticket), (status = NOT_FOUND)),
    extensions(("x-toolmill" = json!({"effect": "destroy"}))),
)]
async fn merge_tickets(
    tickets: Tickets,
    Json(merge): Json<Merge>,
) -> Result<Json<Ticket>, StatusCode> {
    let merged = tickets.with(|tickets| {
        let mut kept =
            tickets.by_id.get(&merge.keep).filter(|kept| kept.id != merge.duplicate)?.clone();
        kept.reports += tickets.by_id.remove(&merge.duplicate)?.reports;
        tickets.by_id.insert(kept.id, kept.clone());
        Some(kept)
    });
    merged.map(Json).ok_or(StatusCode::NOT_FOUND)
}

/// Delete a ticket.
#[utoipa::path(
    delete, path = "/tickets/{id}", tag = "tickets", params(("id" = i64, Path)),
    responses((status = NO_CONTENT), (status = NOT_FOUND)),
)]
async fn delete_ticket(tickets: Tickets, Path(id): Path<i64>) -> StatusCode {
    match tickets.with(|tickets| tickets.by_id.remove(&id)) {
        Some(_) => StatusCode::NO_CONTENT,
        None => StatusCode::NOT_FOUND,
    }
}
