//! Roles, tenants, an audit trail and metrics, for every route to an operation.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::http::HeaderName;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use toolmill_runtime::gate::{Access, Gate};
use toolmill_runtime::{Builder, Caller, Effect};

use crate::auth::{Role, User};

/// The number of calls, by tool and outcome.
pub type Metrics = Arc<Mutex<BTreeMap<String, u64>>>;

pub fn gate() -> Gate {
    Gate::new(Access::open(), Gate::LOOPBACK).identify(|request, caller| {
        let user = request.extensions.get::<User>()?;
        Some(caller.with_id(user.id).with_extension(*user))
    })
}

pub fn apply(
    server: Builder,
    metrics: Metrics,
    audit: impl Fn(Value) + Send + Sync + 'static,
) -> Builder {
    let user = |caller: &Caller| caller.extension::<User>().copied();
    let audit = Arc::new(audit);
    server
        .authorize(move |caller, tool| {
            user(caller)
                .is_some_and(|user| user.role == Role::Editor || tool.effect == Effect::Read)
        })
        .supply_header(HeaderName::from_static("x-tenant"), move |caller| {
            Some(user(caller)?.tenant)
        })
        .hook(move |call, next| {
            let (metrics, audit) = (metrics.clone(), audit.clone());
            async move {
                let result = next.run(call.clone()).await;
                let outcome = result.as_ref().map_or_else(|error| error.kind(), |_| "ok");
                let tool = call.tool().name;
                *metrics.lock().await.entry(format!("{tool} {outcome}")).or_default() += 1;
                if call.effect() != Effect::Read {
                    let (caller, arguments) = (call.caller().id(), call.redacted_arguments());
                    audit(json!([caller, tool, arguments, outcome]));
                }
                result
            }
        })
}
