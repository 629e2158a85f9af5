use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::LINK;
use axum::response::{AppendHeaders, IntoResponse, Response};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Problem, Store, created};

#[derive(Clone, Deserialize, Serialize)]
pub struct Paste {
    #[serde(default)]
    id: u64,
    content: String,
    title: Option<String>,
    #[serde(default = "plain_text")]
    language: String,
    #[serde(default)]
    labels: Vec<String>,
}

fn plain_text() -> String {
    "text".to_owned()
}

#[derive(Deserialize)]
pub struct Page {
    language: Option<String>,
    limit: Option<usize>,
    #[serde(default)]
    after: u64,
}

pub async fn list(State(store): State<Store>, Query(page): Query<Page>) -> impl IntoResponse {
    let limit = page.limit.unwrap_or(20).clamp(1, 100);
    let mut pastes = store.pastes.all();
    pastes.retain(|it| it.id > page.after && page.language.iter().all(|only| *only == it.language));
    let next = (pastes.len() > limit).then(|| {
        let language = page.language.iter().map(|it| utf8_percent_encode(it, NON_ALPHANUMERIC));
        let language: String = language.map(|it| format!("&language={it}")).collect();
        let after = pastes[limit - 1].id;
        (LINK, format!("</v1/pastes?after={after}&limit={limit}{language}>; rel=\"next\""))
    });
    pastes.truncate(limit);
    (AppendHeaders(next), Json(pastes))
}

pub async fn create(State(store): State<Store>, Json(paste): Json<Paste>) -> Response {
    let paste = store.pastes.insert(|id| Paste { id, ..paste });
    created(StatusCode::CREATED, "pastes", paste.id, paste)
}

pub async fn get(State(store): State<Store>, Path(id): Path<u64>) -> Result<Json<Paste>, Problem> {
    store.pastes.get(id).map(Json)
}

pub async fn text(State(store): State<Store>, Path(id): Path<u64>) -> Result<String, Problem> {
    Ok(store.pastes.get(id)?.content)
}

pub async fn update(
    State(store): State<Store>,
    Path(id): Path<u64>,
    Json(changes): Json<Map<String, Value>>,
) -> Result<Json<Paste>, Problem> {
    let patch = |paste: &mut Paste| {
        let mut patched = json!(paste);
        changes.into_iter().for_each(|(field, value)| patched[field] = value);
        *paste = Paste { id, ..serde_json::from_value(patched).map_err(Problem::invalid)? };
        Ok(())
    };
    store.pastes.update(id, patch).map(Json)
}

pub async fn delete(
    State(store): State<Store>,
    Path(id): Path<u64>,
) -> Result<StatusCode, Problem> {
    store.pastes.remove(id)
}
