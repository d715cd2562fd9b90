//! The routes. Each parses, calls and renders, and decides nothing.

mod admin;
mod guests;
mod hosts;
mod logins;
mod oidc;

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use utoipa::OpenApi;
use utoipa_axum::routes;

use super::extract::{Routes, Shared};
use super::openapi;
use crate::app::Registry;
use crate::model::{Refusal, Result};

/// The routes, and the OpenAPI document that describes them.
pub fn api() -> (Router<Arc<Registry>>, String) {
    let (router, document) = Routes::with_openapi(openapi::Start::openapi())
        .routes(routes!(health))
        .merge(logins::routes())
        .merge(oidc::routes())
        .merge(hosts::routes())
        .merge(guests::routes())
        .merge(admin::routes())
        .split_for_parts();
    (router, openapi::finish(document))
}

/// Whether a VM could enrol now, and no chore has stopped. Anyone may ask, so a failure's cause is
/// only in the log.
#[utoipa::path(get, path = "/healthz", responses((status = OK, body = str)))]
async fn health(State(registry): Shared) -> Result<&'static str> {
    registry
        .fleet
        .clone()
        .health_in_time()
        .await
        .map_err(|refusal| {
            let hint = "its log has the cause";
            Refusal::new(refusal.code, "the server cannot enrol VMs now", hint)
                .because(refusal.for_the_log())
        })?;
    registry.fleet.chores.check_none_has_stopped()?;
    Ok("ok\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_committed_document_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/openapi.json");
        let (_, document) = super::api();
        if std::env::var_os("DEVVM_WRITE_OPENAPI").is_some() {
            std::fs::write(path, &document).unwrap();
        }
        let is_current = std::fs::read_to_string(path).unwrap() == document;
        assert!(
            is_current,
            "run: DEVVM_WRITE_OPENAPI=1 cargo test --workspace openapi"
        );
    }
}
