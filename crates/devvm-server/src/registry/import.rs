//! Adopting the keys that the master accepted before it had this server.

use devvm_protocol::{Code, GroupName, VmId};

use super::audit::Subject;
use super::{Refusal, Registry, Result};
use crate::salt::parse_key;
use crate::store::{Ownership, Sponsor, VmRecord};

impl Registry {
    /// The accepted ids that fit a group, or the one named, and have no record.
    pub async fn importable(&self, only: Option<&GroupName>) -> Result<Vec<(VmId, GroupName)>> {
        only.map(|name| self.group(name)).transpose()?;
        let (settings, survey) = (self.settings(), self.on_master(|master| master.survey()).await?);
        let mut tx = self.store.read().await?;
        let mut found = Vec::new();
        for id in survey.accepted.difference(&survey.rejected) {
            let fitting = settings.groups.iter().find(|(_, group)| group.prefix == id.prefix());
            if let Some((name, _)) =
                fitting.filter(|(name, _)| only.is_none_or(|only| only == *name))
                && tx.vm(id).await?.is_none()
            {
                found.push((id.clone(), name.clone()));
            }
        }
        found.sort();
        Ok(found)
    }

    /// The VM has no agent, and so no lease. No quota applies, since its key is there already.
    pub async fn import(&self, id: &VmId, group: &GroupName) -> Result<()> {
        let lock = self.lock(id).await?;
        let key = self.look(id).await?.accepted.as_deref().and_then(parse_key).ok_or_else(|| {
            let detail = format!("the key of {id} is gone, or is no RSA key of 2048 to 8192 bits in Salt's own form");
            Refusal::new(Code::InvalidPublicKey, detail, "leave that one to `salt-key`")
        })?;
        let mut tx = self.store.write().await?;
        if tx.vm(id).await?.is_some() {
            return Ok(());
        }
        let holder = Ownership {
            sponsor: Sponsor::Nobody,
            owner: "imported".parse().expect("it is a name"),
        };
        let new = VmRecord::new(id, group, key, holder, self.clock.now());
        tx.insert_vm(&new).await?;
        tx.owe_to_masters(id).await?;
        self.note(&mut tx, "import", Subject::Vm(&new.vm), None).await?;
        tx.commit().await?;
        self.apply_locked(&lock).await.map(drop)
    }
}
