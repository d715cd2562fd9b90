//! `devvm-server serve`

use std::sync::Arc;
use std::time::{Duration, Instant};

use devvm_local::{Failure, Result};
use rustls::ServerConfig;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

use crate::registry::{self, Drift, Registry};
use crate::settings::Settings;
use crate::{authority, http};

const SECOND: Duration = Duration::from_secs(1);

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
    if registry.check_rotation().await.is_ok_and(|possible| !possible) {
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
            match reload(registry, &settings, &new_tls).await {
                Ok(()) => tracing::info!("reloaded server.toml"),
                Err(failure) => {
                    let (cause, hint) = (failure.to_string(), failure.next_step());
                    tracing::error!(?cause, hint, "the old settings stay in force");
                }
            }
        }
    };
    let mut suspects = Drift::default();
    let fixed = |time: Duration| move |_| time;
    // A chore that grows with the fleet gets a twentieth of the time at most. Through salt-api, each
    // look is a job on the master.
    let polling = |took: Duration| match &registry.settings().salt.api {
        Some(api) => api.poll_every.0.unsigned_abs(),
        None => (took * 20).clamp(SECOND, 60 * SECOND),
    };
    let searching = |_| registry.settings().salt.discover_every.0.unsigned_abs();
    let upkeep = async {
        tokio::join!(
            reloads,
            every(fixed(SECOND / 4), "honour held calls", async || registry.honour_holds().await),
            every(fixed(SECOND), "finish owed work", async || registry.recover().await),
            every(fixed(SECOND), "rotate the AES key", async || registry.rotate_if_due().await),
            every(fixed(SECOND), "check the leases", async || registry.check_leases().await),
            every(polling, "check for drift", async || registry.follow_drift(&mut suspects).await),
            every(polling, "sweep the pending keys", async || registry.sweep_pending().await),
            every(searching, "find the masters", async || registry.find_masters_again().await),
            every(fixed(60 * SECOND), "trim the audit trail", async || registry
                .trim_events()
                .await),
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
async fn reload(
    registry: &Registry,
    at_start: &Settings,
    tls: &watch::Sender<Arc<ServerConfig>>,
) -> Result<()> {
    let settings = Settings::load(registry.folder())?;
    if (settings.listen, &settings.database) != (at_start.listen, &at_start.database) {
        return Err(Failure::new("`listen` or `database` has changed").hint("restart the server"));
    }
    let certificates = authority::tls(registry.folder(), &settings)?;
    registry.replace_settings(settings).await?;
    tls.send_replace(certificates);
    Ok(())
}

/// Repeats a chore for ever, with a rest that may depend on how long it took. A failure is logged when
/// it starts or changes, not each time.
async fn every(
    rest: impl Fn(Duration) -> Duration,
    what: &str,
    mut chore: impl AsyncFnMut() -> registry::Result<()>,
) {
    let (mut failing, mut took) = (None, Duration::ZERO);
    loop {
        tokio::time::sleep(rest(took)).await;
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
