//! The masters of this registry. Each has a server beside it, which reports in while it runs.

use devvm_protocol::Code;
use jiff::SignedDuration;

use super::audit::Subject;
use super::{Refusal, Registry, Result};
use crate::store::MasterRecord;

pub const REPORT_EVERY: SignedDuration = SignedDuration::from_secs(10);
const SILENCE: SignedDuration = SignedDuration::from_secs(45);

impl Registry {
    /// Two servers under one name would each take the other's keys for written, and then for deleted.
    pub async fn report_in(&self) -> Result<()> {
        let (settings, place) = (self.settings(), self.place());
        let write = async {
            let mut tx = self.store.write().await?;
            let own = tx
                .masters()
                .await?
                .into_iter()
                .find(|master| master.name == settings.salt.name.as_str());
            if let Some(MasterRecord { name, place: Some(other), .. }) =
                own.filter(|own| settings.database.is_shared() && self.is_served(own))
                && other != place
            {
                return Err(Refusal::new(
                    Code::DatabaseFailed,
                    format_args!("the master {name} already has a server, at {other}"),
                    format_args!(
                        "give this master its own `name` under [salt]; if that server is gone, wait {SILENCE:#}"
                    ),
                ));
            }
            tx.report_in(Some(&place), self.now()).await?;
            Ok(tx.commit().await?)
        };
        let outcome = write.await;
        self.cannot_write.store(outcome.is_err(), std::sync::atomic::Ordering::Relaxed);
        outcome
    }

    /// Also how a master comes to be known before its server has ever run.
    pub async fn report_out(&self) -> Result<()> {
        let mut tx = self.store.write().await?;
        tx.report_in(None, self.now()).await?;
        Ok(tx.commit().await?)
    }

    pub async fn masters(&self) -> Result<Vec<MasterRecord>> {
        Ok(self.store.read().await?.masters().await?)
    }

    pub fn is_served(&self, master: &MasterRecord) -> bool {
        master.place.is_some() && self.now().duration_since(master.seen_at) < SILENCE
    }

    pub async fn forget_master(&self, name: &str) -> Result<()> {
        let mut tx = self.store.write().await?;
        let refuse = |why: &str, hint| {
            Refusal::new(Code::InvalidRequest, format_args!("the master {name} {why}"), hint)
        };
        match tx.masters().await?.iter().find(|master| master.name == name) {
            None => return Err(refuse("is unknown", "`devvm-server master list` shows the names")),
            Some(master)
                if self.is_served(master) || name == self.settings().salt.name.as_str() =>
            {
                return Err(refuse(
                    "is this one, or its server runs",
                    "stop that server, and run this beside another",
                ));
            }
            Some(_) => tx.forget_master(name).await?,
        }
        self.note(&mut tx, "forget_master", Subject::Master, Some(name)).await?;
        Ok(tx.commit().await?)
    }

    fn place(&self) -> String {
        let folder = std::fs::canonicalize(self.folder.path()).unwrap_or_default();
        format!("{}:{}", rustix::system::uname().nodename().to_string_lossy(), folder.display())
    }
}
