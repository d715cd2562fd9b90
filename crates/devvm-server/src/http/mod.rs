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

use crate::authority::Presented;
use crate::registry::Registry;

pub async fn serve(
    listener: TcpListener,
    for_metrics: Option<TcpListener>,
    tls: watch::Receiver<Presented>,
    registry: Arc<Registry>,
    stop: impl Future<Output = ()>,
) {
    let traffic = metrics::Traffic::new();
    if let Some(listener) = for_metrics {
        let router = metrics::router(registry.clone(), traffic.clone(), tls.clone());
        tokio::spawn(listener::serve(listener, None, router, std::future::pending()));
    }
    listener::serve(listener, Some(tls), routes::router(registry, traffic), stop).await;
}
