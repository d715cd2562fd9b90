//! The HTTPS side: accept, parse, authenticate, call the registry, render.

mod envelope;
mod extract;
mod listener;
mod metrics;
mod openapi;
mod page;
mod routes;

use std::sync::Arc;

use tokio::net::TcpListener;
use tokio::sync::watch;

use crate::authority::Certificates;
use crate::registry::Registry;

pub async fn serve(
    listener: TcpListener,
    for_metrics: Option<TcpListener>,
    tls: watch::Receiver<Certificates>,
    registry: Arc<Registry>,
    stop: impl Future<Output = ()>,
) {
    let requests = metrics::RequestMetrics::new();
    if let Some(listener) = for_metrics {
        let router = metrics::router(registry.clone(), requests.clone(), tls.clone());
        tokio::spawn(listener::serve(listener, None, router, std::future::pending()));
    }
    listener::serve(listener, Some(tls), routes::router(registry, requests), stop).await;
}
