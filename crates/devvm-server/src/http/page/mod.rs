//! The fleet page: plain HTML, with all its assets in this program.

mod actions;
mod attention;
mod chart;
mod fleet;
mod layout;
mod query_string;
mod search_form;
mod session;
mod table;
mod trail;
mod versions;
mod vm;

use std::sync::Arc;

use axum::Router;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, header};
use axum::middleware::map_response;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use devvm_protocol::message::SIGN_IN_PATH;
use devvm_protocol::{Code, VmId};
use serde::Deserialize;

pub use self::layout::refusal;
use self::session::PageSession;
pub use self::session::session_cookie;
use super::extract::{QueryString, Segment, Shared};
use crate::app::Registry;
use crate::model::{Refusal, Result};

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
        .route("/audit", get(trail))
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
        .route(
            "/search.js",
            asset("text/javascript", include_str!("search.js")),
        )
        .route_layer(map_response(async |response| for_browser(response)))
}

/// The answer to an address that no route takes, if it was a browser that asked.
pub fn not_found(headers: &HeaderMap) -> Option<Response> {
    let accepted = headers.get(header::ACCEPT)?.to_str().ok()?;
    let hint = "check the address, or start again from the list of VMs";
    let refusal = Refusal::new(Code::NoSuchRoute, "nothing is at this address", hint);
    (accepted.contains("text/html")).then(|| for_browser(refusal.into_response()))
}

fn for_browser(mut response: Response) -> Response {
    response.extensions_mut().insert(ForBrowser);
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, response).into_response()
}

async fn fleet(
    State(registry): Shared,
    PageSession { visitor, .. }: PageSession,
    RawQuery(query): RawQuery,
) -> Result<Html<String>> {
    let search = query_string::parse(query)?;
    let fleet = registry.fleet.fleet(&visitor, &search).await?;
    let page = layout::page("VMs", Some(&visitor), fleet::render(&fleet, &search));
    Ok(Html(page.into_string()))
}

async fn vm(
    State(registry): Shared,
    PageSession { visitor, .. }: PageSession,
    Segment(id): Segment<VmId>,
    RawQuery(query): RawQuery,
) -> Result<Html<String>> {
    let search = query_string::parse(query)?;
    let shown = registry.fleet.one_vm(&visitor, &id).await?;
    let page = layout::page(id.as_str(), Some(&visitor), vm::render(&shown, &search));
    Ok(Html(page.into_string()))
}

#[derive(Deserialize)]
struct Before {
    before: Option<i64>,
}

async fn trail(
    State(registry): Shared,
    PageSession { visitor, .. }: PageSession,
    query: Result<QueryString<Before>>,
) -> Result<Html<String>> {
    let before = query.ok().and_then(|QueryString(it)| it.before);
    let events = registry.fleet.trail(&visitor, before).await?;
    let page = layout::page("Audit trail", Some(&visitor), trail::render(&events));
    Ok(Html(page.into_string()))
}

async fn sign_out(
    State(registry): Shared,
    PageSession { visitor, token }: PageSession,
) -> Result<Response> {
    registry
        .identity
        .page_sessions
        .sign_out(&visitor, &token)
        .await?;
    let page = layout::signed_out(visitor.open_command());
    Ok((session_cookie(None), Html(page.into_string())).into_response())
}
