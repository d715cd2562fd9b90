//! What a running server does by itself, and how often. Each chore is a task of its own, so one
//! that is slow or stuck holds up no other.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use devvm_local::{Failure, Result};
use devvm_protocol::{Code, Digest};
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::registry::Registry;
use crate::blocking::blocking;
use crate::ca::Certificates;
use crate::masters::{BEAT_EVERY, MasterWatch, MissingKeys};
use crate::model::Actor;
use crate::store::Scope;

const SECOND: Duration = Duration::from_secs(1);
/// A chore that has failed rests no longer than this.
const RETRY_AFTER: Duration = Duration::from_secs(5);

/// Runs the chores until it is dropped. It returns only if the server must stop: another server
/// has taken this master's name, or a chore has panicked.
pub async fn run(
    registry: &Arc<Registry>,
    certificates: &watch::Sender<Certificates>,
    master_watch: &Arc<MasterWatch>,
) -> Failure {
    let mut tasks = JoinSet::new();
    tasks.spawn(send_heartbeats(registry.clone()));
    tasks.spawn(log_stopped_chores(registry.clone()));
    for chore in Chore::all(master_watch) {
        tasks.spawn(chore.repeat(registry.clone(), certificates.clone()));
    }
    match tasks.join_next().await.expect("there are tasks") {
        Ok(failure) => failure,
        Err(panic) => Failure::new("a chore has crashed").cause(panic),
    }
}

async fn send_heartbeats(registry: Arc<Registry>) -> Failure {
    loop {
        registry.clock.sleep(BEAT_EVERY.unsigned_abs()).await;
        let beat = registry.reconciler.heartbeat.beat();
        match registry
            .fleet
            .chores
            .watch("record its heartbeat", beat)
            .await
        {
            Ok(()) => {}
            Err(refusal) if refusal.code == Code::IdTaken => return refusal.into(),
            Err(refusal) => {
                let cause = refusal.for_the_log();
                tracing::error!(cause, "cannot record its heartbeat; trying again");
            }
        }
    }
}

/// A chore that hangs cannot say so itself.
async fn log_stopped_chores(registry: Arc<Registry>) -> Failure {
    let mut logged = HashSet::new();
    loop {
        registry.clock.sleep(SECOND).await;
        for (chore, has_stopped) in registry.fleet.chores.all() {
            if has_stopped && logged.insert(chore) {
                tracing::error!(chore, "a chore has stopped");
            } else if !has_stopped && logged.remove(chore) {
                tracing::info!(chore, "a chore runs again");
            }
        }
    }
}

enum Chore {
    ApplyOwedKeys,
    HonourHolds,
    RotateAesKey,
    CheckLeases,
    RecheckPeople,
    /// With the digest of the settings whose rules it has followed.
    LapsePastGrace(Option<Digest>),
    FollowDrift(MissingKeys),
    SweepPendingKeys,
    FindMasters,
    FollowMasterSettings(Arc<MasterWatch>),
    RenewCertificates,
    FollowCa,
    NoteHealth,
    CheckAllHealth,
    Trim,
}

impl Chore {
    fn all(master_watch: &Arc<MasterWatch>) -> [Self; 15] {
        [
            Self::ApplyOwedKeys,
            Self::HonourHolds,
            Self::RotateAesKey,
            Self::CheckLeases,
            Self::RecheckPeople,
            Self::LapsePastGrace(None),
            Self::FollowDrift(MissingKeys::default()),
            Self::SweepPendingKeys,
            Self::FindMasters,
            Self::FollowMasterSettings(master_watch.clone()),
            Self::RenewCertificates,
            Self::FollowCa,
            Self::NoteHealth,
            Self::CheckAllHealth,
            Self::Trim,
        ]
    }

    /// Never returns. A failure is logged when it starts or changes, not each time.
    async fn repeat(
        mut self,
        registry: Arc<Registry>,
        certificates: watch::Sender<Certificates>,
    ) -> Failure {
        let what = self.description();
        let mut last_failure = None;
        let mut rest = match self {
            // What a crash left owed should not wait.
            Self::ApplyOwedKeys => Duration::ZERO,
            Self::Trim => SECOND,
            _ => self.rest(&registry, Duration::ZERO),
        };
        loop {
            registry.clock.sleep(rest).await;
            let started = Instant::now();
            let turn = self.run_once(&registry, &certificates);
            let outcome = registry.fleet.chores.watch(what, turn).await;
            rest = self.rest(&registry, started.elapsed());
            if outcome.is_err() {
                rest = rest.min(RETRY_AFTER);
            }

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
            Self::ApplyOwedKeys => registry.vms.transitions.apply_owed(server).await?,
            Self::HonourHolds => registry.vms.webhook.honour_holds(server).await?,
            Self::RotateAesKey => registry.reconciler.rotate_if_due().await.map(drop)?,
            Self::CheckLeases => registry.vms.leases.check(server).await?,
            Self::RecheckPeople => registry.vms.suspensions.recheck_people(server).await?,
            Self::LapsePastGrace(followed) => {
                let in_force = Some(registry.settings().digest());
                let are_new = *followed != in_force;
                registry.identity.sign_ins.expire_old(are_new).await?;
                if are_new {
                    registry.vms.suspensions.follow_rules(server).await?;
                    *followed = in_force;
                }
                registry.vms.suspensions.lapse_past_grace(server).await?;
            }
            Self::FollowDrift(earlier) => {
                registry.vms.restores.follow_drift(server, earlier).await?
            }
            Self::SweepPendingKeys => registry.reconciler.sweep_pending().await?,
            Self::FindMasters => registry.reconciler.addresses.search_again().await?,
            Self::FollowMasterSettings(watch) => {
                watch.learn_if_restarted(&registry.reconciler).await?
            }
            Self::RenewCertificates => renew_if_stale(registry, certificates.clone()).await?,
            Self::FollowCa => follow_ca(registry, certificates).await?,
            Self::NoteHealth => registry.fleet.note_due(&Scope::Everyone).await?,
            Self::CheckAllHealth => registry.fleet.note_other_changes().await?,
            Self::Trim => registry.trim().await?,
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
            | Self::CheckLeases
            | Self::RecheckPeople
            | Self::LapsePastGrace(_)
            | Self::FollowCa
            | Self::NoteHealth
            | Self::FollowMasterSettings(_) => SECOND,
            Self::HonourHolds => SECOND / 4,
            // Through salt-api, each look at a request that waits is a job on the master.
            Self::RotateAesKey => (took * 5).clamp(SECOND, 5 * SECOND),
            Self::FollowDrift(_) | Self::SweepPendingKeys => match &settings.salt.api {
                // Through salt-api, each look is a job on the master.
                Some(api) => api.poll_every.0.unsigned_abs(),
                // These chores grow with the fleet, so they get a twentieth of the time at most.
                None => (took * 20).clamp(SECOND, 60 * SECOND),
            },
            Self::FindMasters if registry.reconciler.addresses.has_any() => {
                settings.salt.discover_every.0.unsigned_abs()
            }
            Self::FindMasters | Self::RenewCertificates => 2 * SECOND,
            // This reads all VMs, so it gets a fiftieth of the time where the fleet is large.
            Self::CheckAllHealth => (took * 50).clamp(5 * SECOND, 60 * SECOND),
            // This reads whole tables, so it gets a hundredth of the time at most.
            Self::Trim => (took * 100).clamp(60 * SECOND, 600 * SECOND),
        }
    }

    /// Completes "cannot …" in the log.
    fn description(&self) -> &'static str {
        match self {
            Self::ApplyOwedKeys => "finish owed work",
            Self::HonourHolds => "honour held calls",
            Self::RotateAesKey => "rotate the AES key",
            Self::CheckLeases => "check the leases",
            Self::RecheckPeople => "check people's sign-ins",
            Self::LapsePastGrace(_) => "lapse suspended people's VMs",
            Self::FollowDrift(_) => "check for drift",
            Self::SweepPendingKeys => "sweep the pending keys",
            Self::FindMasters => "find the masters",
            Self::FollowMasterSettings(_) => "follow the master's settings",
            Self::RenewCertificates => "renew the certificates",
            Self::FollowCa => "follow the CA and the other servers",
            Self::NoteHealth => "note changes of health",
            Self::CheckAllHealth => "check the health of all VMs",
            Self::Trim => "trim old records",
        }
    }
}

async fn renew_if_stale(
    registry: &Registry,
    certificates: watch::Sender<Certificates>,
) -> Result<()> {
    let authorities = registry.authorities();
    let settings = registry.settings();
    blocking(move || {
        let in_use = certificates.borrow().clone();
        if in_use.is_stale(&settings) {
            certificates.send_replace(Certificates::new(&authorities, &settings)?);
            tracing::info!("renewed the certificates");
        }
        Ok(())
    })
    .await
}

/// Serves under the CAs that the registry names, and then notes there that this server does.
pub async fn follow_ca(
    registry: &Registry,
    certificates: &watch::Sender<Certificates>,
) -> Result<()> {
    registry.ca_rotation.catch_up().await?;
    let authorities = registry.authorities();
    let pins = authorities.pins();
    if certificates.borrow().pins != pins {
        let settings = registry.settings();
        let new = blocking(move || Certificates::new(&authorities, &settings)).await?;
        certificates.send_replace(new);
        tracing::info!(?pins, "serving under other CAs");
    }
    Ok(registry.ca_rotation.check_in(&pins).await?)
}
