//! `devvm-server serve`

use std::sync::Arc;
use std::time::Duration;

use devvm_local::{Failure, Result};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};

use crate::registry::{self, Registry};
use crate::salt::Cache;
use crate::{authority, http};

pub async fn run(registry: &Arc<Registry>) -> Result<()> {
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false)
        .init();
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);

    let settings = registry.settings();
    let tls = authority::tls(registry.folder(), &settings)?;
    let listener = TcpListener::bind(settings.listen).await.map_err(|error| {
        Failure::new(format_args!("cannot listen on {}", settings.listen))
            .cause(error)
            .hint("stop what uses that port, such as salt-api, or change `listen` in server.toml")
    })?;
    if Cache::new(&settings.salt).is_none() {
        tracing::warn!(
            "[salt] lacks `cachedir` or `master_id`, so removals neither purge the master's cache \
             nor rotate its AES key"
        );
    }
    // Neither stops the server: the master may start later, and `/healthz` tells the truth.
    for outcome in [registry.health().await, registry.recover().await] {
        if let Err(refusal) = outcome {
            tracing::error!(cause = ?refusal.detail, hint = refusal.hint, "at start-up");
        }
    }

    let stop = async {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("stopping");
    };
    let upkeep = async {
        tokio::join!(
            every(1, "finish owed work", async || registry.recover().await),
            every(1, "rotate the AES key", async || registry.rotate_if_due().await),
            every(2, "sweep the pending keys", async || registry.sweep_pending().await),
        )
    };
    tracing::info!(address = %listener.local_addr()?, url = %settings.url, "listening");
    tokio::select! {
        () = http::serve(listener, tls, registry.clone(), stop) => {}
        _ = upkeep => {}
    }
    Ok(())
}

/// Repeats a chore for ever. A failure is logged when it starts or changes, not each time.
async fn every(seconds: u64, what: &str, chore: impl AsyncFn() -> registry::Result<()>) {
    let mut failing = None;
    loop {
        tokio::time::sleep(Duration::from_secs(seconds)).await;
        let cause = chore().await.err().map(|refusal| refusal.detail);
        match &cause {
            _ if cause == failing => {}
            Some(cause) => tracing::error!(?cause, "cannot {what}; trying again"),
            None => tracing::info!("can {what} again"),
        }
        failing = cause;
    }
}
