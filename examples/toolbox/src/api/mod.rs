//! The REST API of spec/openapi.yaml. It keeps everything in memory, and knows nothing of MCP.

mod files;
mod jobs;
mod pastes;
mod text;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{AUTHORIZATION, LOCATION};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

pub fn router(key: Option<String>) -> Router {
    Router::new()
        .route("/hash", post(text::hash))
        .route("/encode", post(text::encode))
        .route("/decode", post(text::decode))
        .route("/uuids", get(text::uuids))
        .route("/pastes", get(pastes::list).post(pastes::create))
        .route("/pastes/{id}", get(pastes::get).patch(pastes::update).delete(pastes::delete))
        .route("/pastes/{id}/text", get(pastes::text))
        .route("/files", get(files::list).post(files::upload))
        .route("/files/{id}", get(files::download).delete(files::delete))
        .route("/jobs", get(jobs::list).post(jobs::start))
        .route("/jobs/{id}", get(jobs::get))
        .route("/jobs/{id}/cancel", post(jobs::cancel))
        .layer(from_fn_with_state(key, require_key))
        .with_state(Store::default())
}

async fn require_key(State(key): State<Option<String>>, request: Request, next: Next) -> Response {
    let given = request.headers().get(AUTHORIZATION).map(Sha256::digest);
    if key.is_some_and(|key| given != Some(Sha256::digest(format!("Bearer {key}")))) {
        return Problem(StatusCode::UNAUTHORIZED, "wrong or missing key".into()).into_response();
    }
    next.run(request).await
}

#[derive(Clone, Default)]
struct Store {
    pastes: Table<pastes::Paste>,
    files: Table<files::File>,
    jobs: Table<jobs::Job>,
}

/// Rows by id. Ids count up from 1, and are never used again.
struct Table<T>(Arc<Mutex<(u64, BTreeMap<u64, T>)>>);

impl<T: Clone> Table<T> {
    fn insert(&self, row: impl FnOnce(u64) -> T) -> T {
        let (last_id, rows) = &mut *self.lock();
        *last_id += 1;
        rows.entry(*last_id).or_insert(row(*last_id)).clone()
    }

    fn all(&self) -> Vec<T> {
        self.lock().1.values().cloned().collect()
    }

    fn get(&self, id: u64) -> Result<T, Problem> {
        self.update(id, |_| Ok(()))
    }

    fn update(
        &self,
        id: u64,
        change: impl FnOnce(&mut T) -> Result<(), Problem>,
    ) -> Result<T, Problem> {
        let (_, rows) = &mut *self.lock();
        let row = rows.get_mut(&id).ok_or_else(|| Problem::not_found(id))?;
        change(row).map(|()| row.clone())
    }

    fn remove(&self, id: u64) -> Result<StatusCode, Problem> {
        self.lock().1.remove(&id).map(|_| StatusCode::NO_CONTENT).ok_or(Problem::not_found(id))
    }

    fn lock(&self) -> MutexGuard<'_, (u64, BTreeMap<u64, T>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Clone for Table<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

struct Problem(StatusCode, String);

impl Problem {
    fn not_found(id: u64) -> Self {
        Self(StatusCode::NOT_FOUND, format!("nothing here has the id {id}"))
    }

    fn invalid(why: impl ToString) -> Self {
        Self(StatusCode::UNPROCESSABLE_ENTITY, why.to_string())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.0, Json(json!({"error": self.1}))).into_response()
    }
}

fn created(status: StatusCode, collection: &str, id: u64, body: impl Serialize) -> Response {
    (status, [(LOCATION, format!("/v1/{collection}/{id}"))], Json(body)).into_response()
}
