use axum::Json;
use axum::body::Bytes;
use axum::extract::{Multipart, Path, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use super::{Problem, Store, created};

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct File {
    id: u64,
    name: String,
    note: Option<String>,
    media_type: String,
    size: usize,
    #[serde(skip)]
    pub content: Bytes,
}

pub async fn list(State(store): State<Store>) -> Json<Vec<File>> {
    Json(store.files.all())
}

pub async fn upload(State(store): State<Store>, mut form: Multipart) -> Result<Response, Problem> {
    let (mut note, mut file) = (None, None);
    while let Some(field) = form.next_field().await.map_err(Problem::invalid)? {
        let name = field.file_name().unwrap_or("unnamed").to_owned();
        let media_type = field.content_type().unwrap_or("application/octet-stream").to_owned();
        match field.name() {
            Some("note") => note = Some(field.text().await.map_err(Problem::invalid)?),
            Some("file") => {
                file = Some((name, media_type, field.bytes().await.map_err(Problem::invalid)?))
            }
            _ => {}
        }
    }
    let (name, media_type, content) = file.ok_or_else(|| Problem::invalid("`file` is missing"))?;
    let size = content.len();
    let file = store.files.insert(|id| File { id, name, note, media_type, size, content });
    Ok(created(StatusCode::CREATED, "files", file.id, file))
}

pub async fn download(
    State(store): State<Store>,
    Path(id): Path<u64>,
) -> Result<Response, Problem> {
    let file = store.files.get(id)?;
    Ok(([(CONTENT_TYPE, file.media_type)], file.content).into_response())
}

pub async fn delete(
    State(store): State<Store>,
    Path(id): Path<u64>,
) -> Result<StatusCode, Problem> {
    store.files.remove(id)
}
