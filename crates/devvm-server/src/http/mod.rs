//! The HTTPS side: accept, parse, authenticate, call the registry, render.

mod authenticate;
mod caller;
mod envelope;
mod extract;
mod failure_limit;
mod listener;
mod metrics;
mod openapi;
mod page;
mod problem;
mod routes;
mod version;

use std::sync::Arc;

use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Router, middleware};
use devvm_protocol::Code;
use tokio::net::TcpListener;
use tokio::sync::watch;

use self::envelope::Envelope;
use self::metrics::RequestMetrics;
use crate::app::Registry;
use crate::ca::Certificates;
use crate::model::Refusal;

pub async fn serve(
    listeners: Vec<TcpListener>,
    for_metrics: Option<TcpListener>,
    tls: watch::Receiver<Certificates>,
    registry: Arc<Registry>,
    stop: impl Future<Output = ()>,
) {
    let requests = RequestMetrics::new();
    if let Some(listener) = for_metrics {
        let router = metrics::router(registry.clone(), requests.clone(), tls.clone());
        tokio::spawn(listener::serve(
            vec![listener],
            None,
            router,
            std::future::pending(),
        ));
    }
    listener::serve(listeners, Some(tls), router(registry, requests), stop).await;
}

/// Every route and page. The tests check that their table of who may do what has each of them.
pub fn all_routes() -> Router<Arc<Registry>> {
    let (api, document) = routes::api();
    let describe = async move || ([(CONTENT_TYPE, "application/json")], document);
    api.route("/v1/openapi.json", get(move || describe.clone()()))
        .merge(page::router())
}

fn router(registry: Arc<Registry>, requests: RequestMetrics) -> Router {
    let no_route = async |headers: HeaderMap| {
        let hint = "check the address; if it is right, the server is older than this client";
        let refusal = Refusal::new(Code::NoSuchRoute, "this server has no such route", hint);
        page::not_found(&headers).unwrap_or_else(|| refusal.into_response())
    };
    let wrong_method = async |headers: HeaderMap| {
        let detail = "this route does not take that method";
        let refusal = Refusal::new(Code::WrongMethod, detail, "see `Allow`");
        page::not_found(&headers).unwrap_or_else(|| refusal.into_response())
    };
    all_routes()
        .fallback(no_route)
        .method_not_allowed_fallback(wrong_method)
        .layer(middleware::from_fn_with_state(
            Envelope::new(registry.clone(), requests),
            envelope::wrap,
        ))
        .with_state(registry)
}
