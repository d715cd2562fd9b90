//! Accepting connections, with a deadline on slow clients and a clean stop.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::{Extension, Router};
use futures_util::future::select_all;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_rustls::TlsAcceptor;
use tower_layer::Layer;

use crate::ca::Certificates;

/// For the handshake and the first request together, and for each later request.
pub const REQUEST_TIME: Duration = Duration::from_secs(10);
/// Ends a client that stops reading its answers, and is ample for the download of an agent.
const CONNECTION_TIME: Duration = Duration::from_secs(600);
/// For the requests that are under way at a stop.
const GRACE: Duration = Duration::from_secs(5);

/// The other end of a connection.
#[derive(Clone)]
pub struct Peer {
    pub address: IpAddr,
    deadline: Arc<Mutex<Instant>>,
}

impl Peer {
    /// When the body of the current request must have arrived. It is at least a second away, so a
    /// body that is already here is always read.
    pub fn deadline(&self) -> Instant {
        let set = *self.deadline.lock().unwrap_or_else(PoisonError::into_inner);
        set.max(Instant::now() + Duration::from_secs(1))
    }

    pub fn was_answered(&self) {
        *self.deadline.lock().unwrap_or_else(PoisonError::into_inner) =
            Instant::now() + REQUEST_TIME;
    }
}

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

pub async fn serve(
    listeners: Vec<TcpListener>,
    tls: Option<watch::Receiver<Certificates>>,
    router: Router,
    stop: impl Future<Output = ()>,
) {
    let connections = GracefulShutdown::new();
    let mut stop = std::pin::pin!(stop);
    loop {
        let next = select_all(listeners.iter().map(|listener| Box::pin(listener.accept())));
        let accepted = tokio::select! {
            (accepted, ..) = next => accepted,
            () = &mut stop => break,
        };
        let (stream, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                // Most likely no descriptor is free, until some connection meets its deadline.
                tracing::error!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(200)).await;
                continue;
            }
        };
        let deadline = Instant::now() + REQUEST_TIME;
        let peer = Peer {
            address: peer.ip().to_canonical(),
            deadline: Arc::new(deadline.into()),
        };
        let service = Extension(peer).layer(router.clone());
        let acceptor = tls
            .as_ref()
            .map(|tls| TlsAcceptor::from(tls.borrow().config.clone()));
        let watcher = connections.watcher();
        tokio::spawn(async move {
            stream.set_nodelay(true).ok()?;
            let stream: Box<dyn Stream> = match acceptor {
                Some(acceptor) => Box::new(
                    timeout_at(deadline, acceptor.accept(stream))
                        .await
                        .ok()?
                        .ok()?,
                ),
                None => Box::new(stream),
            };
            let connection = http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(deadline.saturating_duration_since(Instant::now()))
                .max_buf_size(32 * 1024)
                .serve_connection(TokioIo::new(stream), TowerToHyperService::new(service));
            timeout(CONNECTION_TIME, watcher.watch(connection))
                .await
                .ok()?
                .ok()
        });
    }
    drop(listeners);
    if timeout(GRACE, connections.shutdown()).await.is_err() {
        tracing::warn!("closed connections that were still open after {GRACE:?}");
    }
}
