//! The fleet page: read-only HTML, with all its assets in this program.

mod chart;
mod fleet;
mod layout;
mod vm;

use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, RawQuery, State};
use axum::http::header::{self, HeaderValue};
use axum::http::request::Parts;
use axum::middleware::map_response;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use cookie::{Cookie, SameSite};
use devvm_protocol::message::SIGN_IN_PATH;
use devvm_protocol::{Code, PageToken, VmId};

pub use self::layout::refusal;
use super::caller::Caller;
use super::extract::{Segment, Shared};
use crate::registry::access::{SESSION_LIFE, Viewer, not_signed_in};
use crate::registry::{Refusal, Registry, Result};

/// With this prefix, a browser takes it only from this very host, over TLS.
const COOKIE: &str = "__Host-devvm";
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

/// The `Set-Cookie` for a session, or for its end.
pub fn session_cookie(session: Option<&PageToken>) -> [(header::HeaderName, HeaderValue); 1] {
    let life = cookie::time::Duration::seconds(session.map_or(0, |_| SESSION_LIFE.as_secs()));
    let cookie = Cookie::build((COOKIE, session.map_or("", PageToken::expose)));
    let cookie = cookie
        .path("/")
        .secure(true)
        .http_only(true)
        .same_site(SameSite::Lax)
        .max_age(life);
    [(
        header::SET_COOKIE,
        cookie.to_string().parse().expect("a token is plain text"),
    )]
}

struct Session(Viewer, PageToken);

impl FromRequestParts<Arc<Registry>> for Session {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, registry: &Arc<Registry>) -> Result<Self> {
        let lines = parts
            .headers
            .get_all(header::COOKIE)
            .iter()
            .filter_map(|line| line.to_str().ok());
        let ours = lines
            .flat_map(Cookie::split_parse)
            .flatten()
            .find(|cookie| cookie.name() == COOKIE);
        let token = ours.and_then(|cookie| cookie.value().parse().ok());
        let token = token.ok_or_else(|| not_signed_in("you are not signed in"))?;
        let caller = Caller::of(parts);
        let viewer = registry.access.viewer(caller.actor(), &token).await?;
        Ok(Self(caller.proved(viewer), token))
    }
}

async fn fleet(
    State(registry): Shared,
    Session(viewer, _): Session,
    RawQuery(query): RawQuery,
) -> Result<Html<String>> {
    let search = serde_urlencoded::from_str(&query.unwrap_or_default()).map_err(|error| {
        Refusal::new(
            Code::InvalidRequest,
            error,
            "start again from the list of VMs",
        )
    })?;
    let fleet = registry.reports.fleet(&viewer, &search).await?;
    Ok(Html(
        layout::page("VMs", Some(&viewer), fleet::render(&fleet, &search)).into_string(),
    ))
}

async fn vm(
    State(registry): Shared,
    Session(viewer, _): Session,
    Segment(id): Segment<VmId>,
) -> Result<Html<String>> {
    let history = registry.reports.vm_history(&viewer, &id).await?;
    Ok(Html(
        layout::page(id.as_str(), Some(&viewer), vm::render(&history)).into_string(),
    ))
}

async fn sign_out(State(registry): Shared, Session(viewer, token): Session) -> Result<Response> {
    registry.access.sign_out(&viewer, &token).await?;
    Ok((session_cookie(None), Redirect::to("/")).into_response())
}
