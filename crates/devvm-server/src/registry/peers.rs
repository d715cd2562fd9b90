//! The masters of this registry. Each has a server beside it, which reports in while it runs.

use std::sync::atomic::Ordering;

use devvm_protocol::Code;
use jiff::SignedDuration;

use super::audit::Subject;
use super::{Refusal, Registry, Result};
use crate::store::MasterRecord;

pub const REPORT_EVERY: SignedDuration = SignedDuration::from_secs(10);
const SILENCE: SignedDuration = SignedDuration::from_secs(45);

impl Registry {
    pub async fn report_in(&self) -> Result<()> {
        let outcome = self.report(true).await;
        self.cannot_write.store(outcome.is_err(), Ordering::Relaxed);
        outcome
    }

    /// Also how a master comes to be known before its server has ever run.
    pub async fn report_out(&self) -> Result<()> {
        self.report(false).await
    }

    /// Two servers under one name would each take the other's keys for written, and then for deleted.
    /// So a name stays with its place, and the refusal is `IdTaken`.
    async fn report(&self, running: bool) -> Result<()> {
        let (settings, place) = (self.settings(), self.place());
        let mut tx = self.store.write().await?;
        let name = settings.salt.name.as_str();
        let own = tx.masters().await?.into_iter().find(|master| master.name == name);
        let elsewhere = own.and_then(|own| own.location).filter(|other| *other != place);
        if let Some(other) = elsewhere.filter(|_| settings.database.is_shared()) {
            return Err(Refusal::new(
                Code::IdTaken,
                format_args!("the master {name} already has a server, at {other}"),
                format_args!(
                    "give this master its own `name` under [salt]; or, if this server replaces that one, \
                     run `devvm-server master forget {name}`"
                ),
            ));
        }
        tx.save_heartbeat(&place, running, self.now()).await?;
        Ok(tx.commit().await?)
    }

    pub async fn masters(&self) -> Result<Vec<MasterRecord>> {
        Ok(self.store.read().await?.masters().await?)
    }

    pub fn is_served(&self, master: &MasterRecord) -> bool {
        master.running && self.now().duration_since(master.seen_at) < SILENCE
    }

    pub async fn forget_master(&self, name: &str) -> Result<()> {
        let mut tx = self.store.write().await?;
        let refuse = |why: &str, hint| {
            Refusal::new(Code::InvalidRequest, format_args!("the master {name} {why}"), hint)
        };
        match tx.masters().await?.iter().find(|master| master.name == name) {
            None => return Err(refuse("is unknown", "`devvm-server master list` shows the names")),
            Some(master) if self.is_served(master) => {
                return Err(refuse(
                    "is in use: its server runs",
                    "stop it first; after a crash, wait a minute",
                ));
            }
            Some(_) => tx.forget_master(name).await?,
        }
        self.note(&mut tx, "forget_master", Subject::Master, Some(name)).await?;
        Ok(tx.commit().await?)
    }

    pub(super) fn place(&self) -> String {
        let folder = std::fs::canonicalize(self.folder.path()).unwrap_or_default();
        format!("{}:{}", rustix::system::uname().nodename().to_string_lossy(), folder.display())
    }
}
