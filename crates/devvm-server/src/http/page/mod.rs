//! The fleet page: plain HTML, with all its assets in this program.

mod actions;
mod attention;
mod causes;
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
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::middleware::map_response;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use devvm_protocol::message::SIGN_IN_PATH;
use devvm_protocol::{Code, VmId};

pub use self::layout::refusal;
use self::query_string::{Changed, Query, list_link};
use self::session::PageSession;
pub use self::session::session_cookie;
use super::extract::{Segment, Shared};
use crate::app::Registry;
use crate::fleet::TrailSearch;
use crate::model::{Refusal, Result};
use crate::store::Search;

const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; \
                      img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// Marks an answer as one for a browser, so that a refusal is a page too.
#[derive(Clone)]
pub struct ForBrowser {
    /// The link back to the list of VMs, with the search that the request came from.
    pub list: String,
}

pub fn router() -> Router<Arc<Registry>> {
    let asset =
        |kind, text: &'static str| get(async move || ([(header::CONTENT_TYPE, kind)], text));
    Router::new()
        .route("/", get(fleet))
        .route("/search", get(search))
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
        .route_layer(map_response(
            async |search: Result<Query<Search>>, response| {
                for_browser(response, &search.map(|Query(it)| it).unwrap_or_default())
            },
        ))
}

/// The answer to an address that no route takes, if it was a browser that asked.
pub fn not_found(headers: &HeaderMap) -> Option<Response> {
    let accepted = headers.get(header::ACCEPT)?.to_str().ok()?;
    let hint = "check the address, or start again from the list of VMs";
    let refusal = Refusal::new(Code::NoSuchRoute, "nothing is at this address", hint);
    (accepted.contains("text/html"))
        .then(|| for_browser(refusal.into_response(), &Search::default()))
}

fn for_browser(mut response: Response, search: &Search) -> Response {
    let list = list_link(search);
    response.extensions_mut().insert(ForBrowser { list });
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
    Query(search): Query<Search>,
    Query(Changed { changed }): Query<Changed>,
) -> Result<Html<String>> {
    let fleet = registry.fleet.fleet(&visitor, &search).await?;
    let changed = match changed {
        Some(id) => registry.fleet.vm_to_act_on(&visitor, &id).await.ok(),
        None => None,
    };
    let content = fleet::render(&fleet, &search, changed.as_ref());
    Ok(Html(
        layout::page("VMs", Some(&visitor), content).into_string(),
    ))
}

/// The form comes here, since a browser would not load the address that it already shows again.
async fn search(Query(search): Query<Search>) -> Redirect {
    Redirect::to(&list_link(&search))
}

async fn vm(
    State(registry): Shared,
    PageSession { visitor, .. }: PageSession,
    Segment(id): Segment<VmId>,
    Query(search): Query<Search>,
) -> Result<Html<String>> {
    let shown = registry.fleet.one_vm(&visitor, &id).await?;
    let may_restore = registry.vms.restores.check_may_restore(&visitor, &id).await;
    let content = vm::render(&shown, may_restore, &search);
    Ok(Html(
        layout::page(id.as_str(), Some(&visitor), content).into_string(),
    ))
}

async fn trail(
    State(registry): Shared,
    PageSession { visitor, .. }: PageSession,
    Query(search): Query<TrailSearch>,
) -> Result<Html<String>> {
    let events = registry.fleet.trail(&visitor, &search).await?;
    let content = trail::render(&events, &search, &visitor);
    Ok(Html(
        layout::page("Audit trail", Some(&visitor), content).into_string(),
    ))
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
