//! The service's own authentication, which knows nothing of MCP.

use axum::Extension;
use axum::extract::Request;
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Viewer,
    Editor,
}

#[derive(Clone, Copy)]
pub struct User {
    pub id: &'static str,
    pub tenant: &'static str,
    pub role: Role,
}

/// In this example a user's id is also their token. A real service would verify one.
const USERS: &[User] = &[
    User { id: "acme-viewer", tenant: "acme", role: Role::Viewer },
    User { id: "acme-editor", tenant: "acme", role: Role::Editor },
    User { id: "globex-editor", tenant: "globex", role: Role::Editor },
];

/// Puts the request's [`User`] among its extensions.
pub async fn authenticate(mut request: Request, next: Next) -> Result<Response, StatusCode> {
    let header = request.headers().get(AUTHORIZATION);
    let token = header.and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    let user = USERS.iter().find(|user| Some(user.id) == token).ok_or(StatusCode::UNAUTHORIZED)?;
    request.extensions_mut().insert(*user);
    Ok(next.run(request).await)
}

/// Applies a user's role and tenant to a REST request.
pub async fn guard_rest(
    Extension(user): Extension<User>,
    mut request: Request,
    next: Next,
) -> Result<Response, StatusCode> {
    if user.role == Role::Viewer && !request.method().is_safe() {
        return Err(StatusCode::FORBIDDEN);
    }
    request.headers_mut().insert("x-tenant", HeaderValue::from_static(user.tenant));
    Ok(next.run(request).await)
}
