//! The fleet page: plain HTML, with all its assets in this program.

mod actions;
mod chart;
mod fleet;
mod layout;
mod session;
mod vm;

use std::sync::Arc;

use axum::Router;
use axum::extract::{RawQuery, State};
use axum::http::header;
use axum::middleware::map_response;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use devvm_protocol::message::SIGN_IN_PATH;
use devvm_protocol::{Code, VmId};

pub use self::layout::refusal;
pub use self::session::session_cookie;

use self::session::Session;
use super::extract::{Segment, Shared};
use crate::registry::{Refusal, Registry, Result};

const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; \
                      img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// Marks an answer as one for a browser, so that a refusal is a page too.
#[derive(Clone)]
pub struct ForBrowser;

pub fn router() -> Router<Arc<Registry>> {
    let asset =
        |kind, text: &'static str| get(async move || ([(header::CONTENT_TYPE, kind)], text));
    Router::new()
        .route("/", get(fleet))
        .route("/vms/{id}", get(vm))
        .route(
            "/vms/{id}/remove",
            get(actions::ask_to_remove).post(actions::remove),
        )
        .route(
            "/vms/{id}/restore",
            get(actions::ask_to_restore).post(actions::restore),
        )
        .route(
            SIGN_IN_PATH,
            get(async || Html(layout::signing_in().into_string())),
        )
        .route("/sign-out", post(sign_out))
        .route("/style.css", asset("text/css", include_str!("style.css")))
        .route(
            "/sign-in.js",
            asset("text/javascript", include_str!("sign-in.js")),
        )
        .route_layer(map_response(async |mut response: Response| {
            response.extensions_mut().insert(ForBrowser);
            let headers = [
                (header::CONTENT_SECURITY_POLICY, POLICY),
                (header::CACHE_CONTROL, "no-store"),
                (header::REFERRER_POLICY, "no-referrer"),
                (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            ];
            (headers, response)
        }))
}

async fn fleet(
    State(registry): Shared,
    Session { visitor, .. }: Session,
    RawQuery(query): RawQuery,
) -> Result<Html<String>> {
    let search = serde_urlencoded::from_str(&query.unwrap_or_default()).map_err(|error| {
        Refusal::new(
            Code::InvalidRequest,
            error,
            "start again from the list of VMs",
        )
    })?;
    let fleet = registry.reports.fleet(&visitor, &search).await?;
    Ok(Html(
        layout::page("VMs", Some(&visitor), fleet::render(&fleet, &search)).into_string(),
    ))
}

async fn vm(
    State(registry): Shared,
    Session { visitor, .. }: Session,
    Segment(id): Segment<VmId>,
) -> Result<Html<String>> {
    let history = registry.reports.vm_history(&visitor, &id).await?;
    Ok(Html(
        layout::page(id.as_str(), Some(&visitor), vm::render(&history)).into_string(),
    ))
}

async fn sign_out(
    State(registry): Shared,
    Session { visitor, token }: Session,
) -> Result<Response> {
    registry.access.sign_out(&visitor, &token).await?;
    Ok((session_cookie(None), Redirect::to("/")).into_response())
}
