//! `devvm-server serve`

use std::net::SocketAddr;
use std::sync::Arc;

use devvm_local::{Failure, Result, file};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::authority::Presented;
use crate::registry::Registry;
use crate::settings::Settings;
use crate::{chores, http};

#[derive(clap::Args)]
pub struct Args {
    /// How to write the log, which goes to standard error
    #[arg(long, value_enum, env = "DEVVM_LOG_FORMAT", default_value = "text", ignore_case = true)]
    log_format: LogFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub async fn run(registry: &Arc<Registry>, args: &Args) -> Result<()> {
    start_log(args.log_format);
    // The usual 1024 would let that many idle connections shut everyone out.
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).ok();
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let mut hangup = signal(SignalKind::hangup())?;

    let (folder, settings) = (registry.folder(), registry.settings());
    let (new_tls, tls) = watch::channel(Presented::new(folder, &settings)?);
    let listener = listen(settings.listen, "listen").await?;
    let metrics = match settings.metrics_listen {
        Some(address) => Some(listen(address, "metrics_listen").await?),
        None => None,
    };
    let _serving = file::try_lock(&folder.serving_lock())?.ok_or_else(|| {
        Failure::new("this folder is being served or moved already")
            .hint("each server needs its own")
    })?;
    registry.report_in().await?;
    registry.resume_leases().await?;
    if registry.check_rotation().await.is_ok_and(|possible| !possible) {
        tracing::warn!(
            "[salt] lacks `cachedir` or `master_id`, so removals neither purge the master's cache \
             nor rotate its AES key"
        );
    }
    // This does not stop the server: the master may start later, and `/healthz` tells the truth.
    if let Err(refusal) = registry.health().await {
        tracing::error!(cause = refusal.detail, hint = refusal.hint, "at start-up");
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
            match reload(registry, &new_tls).await {
                Ok(()) => tracing::info!("reloaded server.toml"),
                Err(failure) => {
                    let (cause, hint) = (failure.to_string(), failure.next_step());
                    tracing::error!(cause, hint, "the old settings stay in force");
                }
            }
        }
    };
    tracing::info!(address = %listener.local_addr()?, url = %settings.url, "listening");
    tokio::select! {
        () = http::serve(listener, metrics, tls, registry.clone(), stop) => {}
        () = reloads => {}
        refusal = chores::run(registry, &new_tls) => return Err(refusal.into()),
    }
    // If the database is away, the others notice by its silence.
    let _ = tokio::time::timeout(std::time::Duration::from_secs(1), registry.report_out()).await;
    Ok(())
}

fn start_log(format: LogFormat) {
    let layer = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    // Only our own lines: the AWS libraries would log key ids at each search.
    let log = tracing_subscriber::registry()
        .with(Targets::new().with_target("devvm_server", Level::INFO));
    match format {
        LogFormat::Text => log.with(layer).init(),
        LogFormat::Json => log.with(layer.json().flatten_event(true).with_span_list(false)).init(),
    }
}

async fn listen(address: SocketAddr, setting: &str) -> Result<TcpListener> {
    TcpListener::bind(address).await.map_err(|error| {
        Failure::new(format_args!("cannot listen on {address}")).cause(error).hint(format_args!(
            "stop what uses that port, such as salt-api, or change `{setting}` in server.toml"
        ))
    })
}

/// Takes the whole file or none of it.
async fn reload(registry: &Registry, tls: &watch::Sender<Presented>) -> Result<()> {
    let settings = Settings::load(registry.folder())?;
    let fixed =
        |it: &Settings| (it.listen, it.metrics_listen, it.database.clone(), it.salt.name.clone());
    if fixed(&settings) != fixed(&registry.settings()) {
        return Err(Failure::new("`listen`, `metrics_listen`, `database` or `name` has changed")
            .hint("restart the server"));
    }
    let certificates = Presented::new(registry.folder(), &settings)?;
    registry.replace_settings(settings).await?;
    tls.send_replace(certificates);
    Ok(())
}
