//! What a running server does by itself, and how often. Each chore is a task of its own, so one
//! that is slow or stuck holds up no other.

use std::sync::Arc;
use std::time::{Duration, Instant};

use devvm_local::{Failure, Result};
use devvm_protocol::Code;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::authority::Certificates;
use crate::blocking::blocking;
use crate::master_watch::MasterWatch;
use crate::registry::reconciler::{BEAT_EVERY, Drift};
use crate::registry::{Actor, Registry};

const SECOND: Duration = Duration::from_secs(1);

/// Runs the chores until it is dropped. It returns only if the server must stop: another server
/// has taken this master's name, or a chore has panicked.
pub async fn run(
    registry: &Arc<Registry>,
    certificates: &watch::Sender<Certificates>,
    master_watch: &Arc<MasterWatch>,
) -> Failure {
    let mut tasks = JoinSet::new();
    tasks.spawn(send_heartbeats(registry.clone()));
    for chore in Chore::all(master_watch) {
        tasks.spawn(chore.repeat(registry.clone(), certificates.clone()));
    }
    match tasks.join_next().await.expect("there are tasks") {
        Ok(failure) => failure,
        Err(panic) => Failure::new("a chore has stopped").cause(panic),
    }
}

async fn send_heartbeats(registry: Arc<Registry>) -> Failure {
    loop {
        sleep(BEAT_EVERY.unsigned_abs()).await;
        match registry.reconciler.heartbeat.beat().await {
            Err(refusal) if refusal.code == Code::IdTaken => return refusal.into(),
            // Any other failure shows in `/healthz`.
            _ => {}
        }
    }
}

enum Chore {
    ApplyOwedKeys,
    HonourHolds,
    RotateAesKey,
    CheckLeases,
    /// With what the last look found.
    FollowDrift(Box<Drift>),
    SweepPendingKeys,
    FindMasters,
    FollowMasterSettings(Arc<MasterWatch>),
    RenewCertificates,
    TrimAuditTrail,
}

impl Chore {
    fn all(master_watch: &Arc<MasterWatch>) -> [Self; 10] {
        [
            Self::ApplyOwedKeys,
            Self::HonourHolds,
            Self::RotateAesKey,
            Self::CheckLeases,
            Self::FollowDrift(Box::default()),
            Self::SweepPendingKeys,
            Self::FindMasters,
            Self::FollowMasterSettings(master_watch.clone()),
            Self::RenewCertificates,
            Self::TrimAuditTrail,
        ]
    }

    /// Never returns. A failure is logged when it starts or changes, not each time.
    async fn repeat(
        mut self,
        registry: Arc<Registry>,
        certificates: watch::Sender<Certificates>,
    ) -> Failure {
        if let Self::ApplyOwedKeys = self {
            // What a crash left owed should not wait. A failure is met again, and logged, below.
            let _ = self.run_once(&registry, &certificates).await;
        }
        let what = self.description();
        let mut last_failure = None;
        let mut took = Duration::ZERO;
        loop {
            sleep(self.rest(&registry, took)).await;
            let started = Instant::now();
            let outcome = self.run_once(&registry, &certificates).await;
            took = started.elapsed();

            let failure = outcome.err().map(|failure| failure.to_string());
            match &failure {
                _ if failure == last_failure => {}
                Some(cause) => tracing::error!(cause, "cannot {what}; trying again"),
                None => tracing::info!("can {what} again"),
            }
            last_failure = failure;
        }
    }

    async fn run_once(
        &mut self,
        registry: &Registry,
        certificates: &watch::Sender<Certificates>,
    ) -> Result<()> {
        let server = &Actor::server();
        match self {
            Self::ApplyOwedKeys => registry.lifecycle.apply_owed(server).await?,
            Self::HonourHolds => registry.lifecycle.honour_holds(server).await?,
            Self::RotateAesKey => registry.reconciler.rotate_if_due().await?,
            Self::CheckLeases => registry.lifecycle.check_leases(server).await?,
            Self::FollowDrift(last_look) => {
                registry.lifecycle.follow_drift(server, last_look).await?
            }
            Self::SweepPendingKeys => registry.reconciler.sweep_pending().await?,
            Self::FindMasters => registry.reconciler.addresses.search_again().await?,
            Self::FollowMasterSettings(watch) => watch.learn_if_restarted(registry).await?,
            Self::RenewCertificates => renew_if_stale(registry, certificates.clone()).await?,
            Self::TrimAuditTrail => registry.audit.trim().await?,
        }
        Ok(())
    }

    /// The pause before the next turn, given how long the last one took.
    fn rest(&self, registry: &Registry, took: Duration) -> Duration {
        let settings = registry.settings();
        match self {
            // With several masters, most keys are owed because another server has just answered.
            Self::ApplyOwedKeys if settings.database.is_shared() => SECOND / 4,
            Self::ApplyOwedKeys
            | Self::RotateAesKey
            | Self::CheckLeases
            | Self::FollowMasterSettings(_) => SECOND,
            Self::HonourHolds => SECOND / 4,
            Self::FollowDrift(_) | Self::SweepPendingKeys => match &settings.salt.api {
                // Through salt-api, each look is a job on the master.
                Some(api) => api.poll_every.0.unsigned_abs(),
                // These grow with the fleet, so they get a twentieth of the time at most.
                None => (took * 20).clamp(SECOND, 60 * SECOND),
            },
            Self::FindMasters if registry.reconciler.addresses.has_any() => {
                settings.salt.discover_every.0.unsigned_abs()
            }
            Self::FindMasters | Self::RenewCertificates => 2 * SECOND,
            Self::TrimAuditTrail => 60 * SECOND,
        }
    }

    /// Completes "cannot …" in the log.
    fn description(&self) -> &'static str {
        match self {
            Self::ApplyOwedKeys => "finish owed work",
            Self::HonourHolds => "honour held calls",
            Self::RotateAesKey => "rotate the AES key",
            Self::CheckLeases => "check the leases",
            Self::FollowDrift(_) => "check for drift",
            Self::SweepPendingKeys => "sweep the pending keys",
            Self::FindMasters => "find the masters",
            Self::FollowMasterSettings(_) => "follow the master's settings",
            Self::RenewCertificates => "renew the certificates",
            Self::TrimAuditTrail => "trim the audit trail",
        }
    }
}

async fn renew_if_stale(
    registry: &Registry,
    certificates: watch::Sender<Certificates>,
) -> Result<()> {
    let folder = registry.folder().clone();
    let settings = registry.settings();
    blocking(move || {
        let in_use = certificates.borrow().clone();
        if in_use.is_stale(&settings) {
            certificates.send_replace(Certificates::new(&folder, &settings)?);
            tracing::info!("renewed the certificates");
        }
        Ok(())
    })
    .await
}
