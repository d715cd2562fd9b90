//! `devvm-server serve`

use std::sync::Arc;
use std::time::{Duration, Instant};

use devvm_local::{Failure, Result};
use rustls::ServerConfig;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

use crate::registry::{self, Drift, Registry};
use crate::salt::{Cache, KeyStore};
use crate::settings::Settings;
use crate::{authority, http};

pub async fn run(registry: &Arc<Registry>) -> Result<()> {
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false)
        .init();
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);

    let mut hangup = signal(SignalKind::hangup())?;

    let settings = registry.settings();
    let (new_tls, tls) = watch::channel(authority::tls(registry.folder(), &settings)?);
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
    registry.resume_leases().await?;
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
    let reloads = async {
        while hangup.recv().await.is_some() {
            match reload(registry, &settings, &new_tls) {
                Ok(()) => tracing::info!("reloaded server.toml"),
                Err(failure) => {
                    let (cause, hint) = (failure.to_string(), failure.next_step());
                    tracing::error!(?cause, hint, "the old settings stay in force");
                }
            }
        }
    };
    let mut suspects = Drift::default();
    let upkeep = async {
        tokio::join!(
            reloads,
            every(1, "finish owed work", async || registry.recover().await),
            every(1, "rotate the AES key", async || registry.rotate_if_due().await),
            every(1, "check the leases", async || registry.check_leases().await),
            every(1, "check for drift", async || registry.follow_drift(&mut suspects).await),
            every(2, "sweep the pending keys", async || registry.sweep_pending().await),
            every(60, "trim the audit trail", async || registry.trim_events().await),
        )
    };
    tracing::info!(address = %listener.local_addr()?, url = %settings.url, "listening");
    tokio::select! {
        () = http::serve(listener, tls, registry.clone(), stop) => {}
        _ = upkeep => {}
    }
    Ok(())
}

/// Takes the whole file or none of it.
fn reload(
    registry: &Registry,
    at_start: &Settings,
    tls: &watch::Sender<Arc<ServerConfig>>,
) -> Result<()> {
    let settings = Settings::load(registry.folder())?;
    if (settings.listen, &settings.database) != (at_start.listen, &at_start.database) {
        return Err(Failure::new("`listen` or `database` has changed").hint("restart the server"));
    }
    KeyStore::new(&settings.salt).check()?;
    tls.send_replace(authority::tls(registry.folder(), &settings)?);
    registry.replace_settings(settings);
    Ok(())
}

/// Repeats a chore for ever. A failure is logged when it starts or changes, not each time.
async fn every(seconds: u64, what: &str, mut chore: impl AsyncFnMut() -> registry::Result<()>) {
    let (mut failing, mut took) = (None, Duration::ZERO);
    loop {
        // A chore that grows with the fleet gets a twentieth of the time at most.
        let rest = (took * 20).min(Duration::from_secs(60));
        tokio::time::sleep(rest.max(Duration::from_secs(seconds))).await;
        let started = Instant::now();
        let cause = chore().await.err().map(|refusal| refusal.detail);
        took = started.elapsed();
        match &cause {
            _ if cause == failing => {}
            Some(cause) => tracing::error!(?cause, "cannot {what}; trying again"),
            None => tracing::info!("can {what} again"),
        }
        failing = cause;
    }
}
