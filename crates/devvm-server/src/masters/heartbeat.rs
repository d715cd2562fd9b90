//! Which masters share this registry. Each has one server, which writes a heartbeat while it runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use devvm_protocol::Code;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::audit::{Action, AuditEntry};
use crate::clock::Clock;
use crate::model::{Operator, Policy, Refusal, Result};
use crate::salt::ROTATION_LIMIT;
use crate::settings::{Folder, Settings};
use crate::store::{MasterRecord, Reader, Store, Writer};

pub const BEAT_EVERY: SignedDuration = SignedDuration::from_secs(10);
/// After this long without a heartbeat, a server is taken to have crashed.
const LONGEST_SILENCE: SignedDuration = SignedDuration::from_secs(45);

pub struct Heartbeat {
    store: Arc<Store>,
    policy: Policy,
    clock: Clock,
    /// This server's host name and folder.
    location: String,
    last_one_failed: AtomicBool,
}

#[derive(Serialize)]
pub struct MasterStatus {
    #[serde(flatten)]
    pub master: MasterRecord,
    /// Whether the master's server runs.
    pub served: bool,
    /// Whether the master should have made a new AES key long ago.
    pub rotation_is_overdue: bool,
}

impl MasterStatus {
    fn of(master: MasterRecord, now: Timestamp) -> Self {
        // A heartbeat in the future was written before the clock was set back.
        let silence = now.duration_since(master.seen_at).abs();
        let is_overdue = |since| now.duration_since(since) > ROTATION_LIMIT;
        Self {
            served: master.running && silence < LONGEST_SILENCE,
            rotation_is_overdue: master.awaited_since.is_some_and(is_overdue),
            master,
        }
    }
}

/// The other masters whose servers run, by their heartbeats.
pub(crate) async fn other_running_masters(
    store: &Store,
    settings: &Settings,
    now: Timestamp,
) -> Result<Vec<String>> {
    if !settings.database.is_shared() {
        return Ok(Vec::new());
    }
    let masters = store.read().await?.masters().await?.into_iter();
    let running = (masters.map(|it| MasterStatus::of(it, now)))
        .filter(|it| it.served && it.master.name != settings.salt.name.as_str());
    Ok(running.map(|it| it.master.name).collect())
}

impl Heartbeat {
    pub(super) fn new(store: &Arc<Store>, policy: &Policy, clock: &Clock, folder: &Folder) -> Self {
        let host = rustix::system::uname()
            .nodename()
            .to_string_lossy()
            .into_owned();
        let path = std::fs::canonicalize(folder.path()).unwrap_or_default();
        Self {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            location: format!("{host}:{}", path.display()),
            last_one_failed: false.into(),
        }
    }

    /// Records that this server runs. If another server has this master's name, the code is
    /// `IdTaken`.
    pub async fn beat(&self) -> Result<()> {
        let outcome = self.record(true).await;
        self.last_one_failed
            .store(outcome.is_err(), Ordering::Relaxed);
        outcome
    }

    /// Records that this server does not run. It also makes a new master known before its first
    /// start.
    pub async fn stop(&self) -> Result<()> {
        self.record(false).await
    }

    pub async fn forget_master(&self, operator: &Operator, name: &str) -> Result<()> {
        loop {
            let mut writer = self.store.write().await?;
            self.check_can_forget(&mut writer, name).await?;
            if writer.forget_some_of_master(name).await? {
                let entry = AuditEntry::new(Action::ForgetMaster).detail(name);
                entry
                    .record(&mut writer, operator.actor(), self.clock.now())
                    .await?;
                return Ok(writer.commit().await?);
            }
            writer.commit_batch().await?;
        }
    }

    async fn check_can_forget(&self, reader: &mut Reader, name: &str) -> Result<()> {
        let refuse = |why: &str, hint| {
            Refusal::new(
                Code::InvalidRequest,
                format_args!("the master {name} {why}"),
                hint,
            )
        };
        let masters = self.masters(reader).await?;
        let Some(status) = masters.iter().find(|status| status.master.name == name) else {
            return Err(refuse(
                "is unknown",
                "`devvm-server master list` shows the names",
            ));
        };
        if status.served {
            let hint = "stop it first; after a crash, wait a minute";
            return Err(refuse("is in use: its server runs", hint));
        }
        Ok(())
    }

    pub(crate) async fn masters(&self, reader: &mut Reader) -> Result<Vec<MasterStatus>> {
        let now = self.clock.now();
        let status = |master| MasterStatus::of(master, now);
        Ok(reader.masters().await?.into_iter().map(status).collect())
    }

    /// The heartbeat is the one regular write, so it shows whether the database takes writes.
    pub(crate) async fn check_can_write(&self) -> Result<()> {
        if self.last_one_failed.load(Ordering::Relaxed) {
            self.beat().await?;
        }
        Ok(())
    }

    /// In a copy of the registry no server runs yet, and the others may start anywhere.
    pub(crate) async fn reset_in_copy(&self, copy: &mut Writer) -> Result<()> {
        copy.forget_locations().await?;
        Ok(copy
            .save_heartbeat(&self.location, false, self.clock.now())
            .await?)
    }

    async fn record(&self, running: bool) -> Result<()> {
        let mut writer = self.store.write().await?;
        self.check_name_is_ours(&mut writer).await?;
        writer
            .save_heartbeat(&self.location, running, self.clock.now())
            .await?;
        while writer.owe_next_vms().await? {
            writer.commit_batch().await?;
            writer = self.store.write().await?;
        }
        Ok(writer.commit().await?)
    }

    /// If two servers used one name, each would take the keys that the other wrote for its own,
    /// miss them on its master, and lapse their VMs. So a name stays with its location.
    async fn check_name_is_ours(&self, reader: &mut Reader) -> Result<()> {
        let settings = self.policy.settings();
        if !settings.database.is_shared() {
            return Ok(());
        }
        let name = settings.salt.name.as_str();
        match reader.server_location().await? {
            Some(other) if other != self.location => Err(Refusal::new(
                Code::IdTaken,
                format_args!("the master {name} already has a server, at {other}"),
                format_args!(
                    "give this master its own `name` under [salt]; or, if this server replaces that \
                     one, run `devvm-server master forget {name}`"
                ),
            )),
            _ => Ok(()),
        }
    }
}
