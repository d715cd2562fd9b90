//! A running server: its start, its requests and chores, a reload of its settings, and its stop.

use std::fs::File;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use devvm_local::{Context, Failure, Result, file};
use tokio::net::TcpListener;
use tokio::sync::{Mutex, watch};

use crate::app::{Registry, chores};
use crate::blocking::blocking;
use crate::ca::Certificates;
use crate::http;
use crate::masters::MasterWatch;
use crate::settings::{Settings, reloads};

/// How long a stopping server tries to record its stop. Without that, the other servers notice
/// that its heartbeat has ended.
const LAST_WRITE: Duration = Duration::from_secs(1);
/// How long a stopping server waits for identity providers, whose answers may hold the only valid
/// refresh tokens.
const LAST_REFRESH: Duration = Duration::from_secs(5);

/// So that a folder which cannot be written does not flood the log.
const AFTER_FAILED_REQUEST: Duration = Duration::from_secs(30);

pub struct Listeners {
    pub api: Vec<TcpListener>,
    pub metrics: Option<TcpListener>,
}

impl Listeners {
    pub async fn bind(settings: &Settings) -> Result<Self> {
        let mut api = Vec::new();
        for address in &settings.listen.0 {
            api.push(listen(*address, "listen").await?);
        }
        let metrics = match settings.metrics_listen {
            Some(address) => Some(listen(address, "metrics_listen").await?),
            None => None,
        };
        Ok(Self { api, metrics })
    }
}

pub struct Server {
    registry: Arc<Registry>,
    certificates: watch::Sender<Certificates>,
    master_watch: Arc<MasterWatch>,
    /// Held during a reload, since a signal and a command may ask for one at once.
    reloading: Mutex<()>,
    _serving_lock: File,
}

impl Server {
    /// Takes the folder for this server, and records that it runs.
    pub async fn start(registry: Arc<Registry>, master_watch: MasterWatch) -> Result<Self> {
        let folder = registry.folder();
        let certificates = Certificates::new(&registry.authorities(), &registry.settings())?;
        let certificates = watch::Sender::new(certificates);
        let serving_lock = file::try_lock(&folder.serving_lock())?.ok_or_else(|| {
            Failure::new("this folder is being served or moved already")
                .hint("each server needs its own")
        })?;
        check_as_a_reload_would(&registry).await?;
        reloads::note_loaded(folder, &registry.settings(), None);
        registry.reconciler.heartbeat.beat().await?;
        chores::follow_ca(&registry, &certificates).await?;
        registry.vms.leases.resume().await?;
        registry.identity.sign_ins.resume().await?;
        registry.end_vms_of_ended_credentials().await?;
        master_watch.learn(&registry.reconciler).await;
        // This does not stop the server: the master may start later, and `/healthz` tells the
        // truth.
        if let Err(refusal) = registry.fleet.health().await {
            tracing::error!(
                cause = refusal.for_the_log(),
                hint = refusal.hint,
                "at start-up"
            );
        }
        Ok(Self {
            registry,
            certificates,
            master_watch: Arc::new(master_watch),
            reloading: Mutex::default(),
            _serving_lock: serving_lock,
        })
    }

    /// Answers requests and does the chores, until `stop` completes.
    pub async fn run(&self, listeners: Listeners, stop: impl Future<Output = ()>) -> Result<()> {
        let Listeners { api, metrics } = listeners;
        let url = &self.registry.settings().url;
        for listener in &api {
            tracing::info!(address = %listener.local_addr()?, %url, "listening");
        }
        let certificates = self.certificates.subscribe();
        tokio::select! {
            () = http::serve(api, metrics, certificates, self.registry.clone(), stop) => {}
            failure = chores::run(&self.registry, &self.certificates, &self.master_watch) => return Err(failure),
            () = self.reload_on_request() => {}
        }
        let _ = tokio::time::timeout(
            LAST_REFRESH,
            self.registry.identity.sign_ins.finish_rechecks(),
        )
        .await;
        let _ = tokio::time::timeout(LAST_WRITE, self.registry.reconciler.heartbeat.stop()).await;
        Ok(())
    }

    /// Reads server.toml again, takes all of it or none, and logs which.
    pub async fn reload(&self) {
        let _turn = self.reloading.lock().await;
        let outcome = self.try_reload().await;
        let in_force = self.registry.settings();
        reloads::note_loaded(self.registry.folder(), &in_force, outcome.as_ref().err());
        match outcome {
            Ok(()) => tracing::info!("reloaded server.toml"),
            Err(failure) => {
                let cause = failure.to_string();
                tracing::error!(
                    cause,
                    hint = failure.next_step(),
                    "the old settings stay in force"
                );
            }
        }
    }

    /// Never returns.
    async fn reload_on_request(&self) {
        loop {
            self.registry.clock.sleep(reloads::LOOK_EVERY).await;
            if let Err(failure) =
                reloads::answer_request(self.registry.folder(), self.reload()).await
            {
                tracing::error!(
                    cause = failure.to_string(),
                    "cannot take a request to reload"
                );
                tokio::time::sleep(AFTER_FAILED_REQUEST).await;
            }
        }
    }

    async fn try_reload(&self) -> Result<()> {
        let folder = self.registry.folder().clone();
        let old = self.registry.settings();
        let authorities = self.registry.authorities();
        let (new, certificates) = blocking(move || {
            let new = Settings::load(&folder)?;
            check_needs_no_restart(&old, &new)?;
            let certificates = Certificates::new(&authorities, &new)?;
            Ok((new, certificates))
        })
        .await?;
        self.registry.check_settings(&new).await?;
        self.registry.adopt(new);
        self.certificates.send_replace(certificates);
        self.master_watch.learn(&self.registry.reconciler).await;
        Ok(())
    }
}

/// A restart must be no way around a refused reload. But a server whose settings have served before
/// starts without its master, which may merely be down.
async fn check_as_a_reload_would(registry: &Registry) -> Result<()> {
    let (folder, settings) = (registry.folder(), registry.settings());
    let checked = match reloads::have_changed(folder, &settings)? {
        true => registry.check_settings(&settings).await,
        false => Ok(registry.fleet.check_strands_nobody(&settings).await?),
    };
    checked.context(format_args!(
        "{} cannot be used",
        folder.settings().display()
    ))
}

fn check_needs_no_restart(old: &Settings, new: &Settings) -> Result<()> {
    let changes = [
        ("`listen`", old.listen != new.listen),
        ("`metrics_listen`", old.metrics_listen != new.metrics_listen),
        ("`database`", old.database != new.database),
        ("`name` in [salt]", old.salt.name != new.salt.name),
    ];
    match changes.into_iter().find(|(_, has_changed)| *has_changed) {
        Some((setting, _)) => {
            Err(Failure::new(format_args!("{setting} has changed")).hint("restart the server"))
        }
        None => Ok(()),
    }
}

async fn listen(address: SocketAddr, setting: &str) -> Result<TcpListener> {
    TcpListener::bind(address).await.map_err(|error| {
        Failure::new(format_args!("cannot listen on {address}"))
            .cause(error)
            .hint(format_args!(
                "stop what uses that port, such as salt-api, or change `{setting}` in server.toml"
            ))
    })
}
