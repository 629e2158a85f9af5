//! Each tenant's tickets, in memory.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};

use crate::Ticket;

pub type Store = Arc<Mutex<HashMap<HeaderValue, Table>>>;

#[derive(Default)]
pub struct Table {
    pub by_id: BTreeMap<i64, Ticket>,
    pub last_id: i64,
}

/// The tickets of the tenant that a request names.
pub struct Tickets {
    store: Store,
    tenant: HeaderValue,
}

impl Tickets {
    pub fn with<T>(self, work: impl FnOnce(&mut Table) -> T) -> T {
        let mut tables = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        work(tables.entry(self.tenant).or_default())
    }
}

impl FromRequestParts<Store> for Tickets {
    type Rejection = StatusCode;

    async fn from_request_parts(request: &mut Parts, store: &Store) -> Result<Self, StatusCode> {
        let tenant = request.headers.get("x-tenant").ok_or(StatusCode::BAD_REQUEST)?.clone();
        Ok(Self { store: store.clone(), tenant })
    }
}
