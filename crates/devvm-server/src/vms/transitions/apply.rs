//! Having the master follow a change that has been committed.

use devvm_protocol::VmId;
use devvm_protocol::message::Vm;

use super::states::Transitions;
use crate::masters::{Applied, IdLock};
use crate::model::{Actor, Result};

impl Transitions {
    pub(in crate::vms) async fn lock_and_apply(&self, actor: &Actor, id: &VmId) -> Result<()> {
        let lock = self.reconciler.lock(id).await?;
        self.apply(actor, &lock).await?;
        Ok(())
    }

    /// Has the master follow, and lapses each VM whose key it refuses. Returns the VMs as they are
    /// afterwards.
    pub(in crate::vms) async fn apply(&self, actor: &Actor, lock: &IdLock<'_>) -> Result<Vec<Vm>> {
        let mut vms = Vec::new();
        let mut any_has_changed = false;
        for outcome in self.reconciler.apply(lock).await? {
            match outcome {
                Applied::Matches(vm) => vms.push(*vm),
                Applied::Outdated => any_has_changed = true,
                Applied::KeyRefused(id, status) => {
                    let mut writer = self.store.write().await?;
                    self.lapse_by_master(&mut writer, actor, &id, status)
                        .await?;
                    writer.commit().await?;
                    any_has_changed = true;
                }
            }
        }
        if !any_has_changed {
            return Ok(vms);
        }
        let records = self.store.read().await?.vms_by_id(lock.ids()).await?;
        Ok(records.into_iter().map(|record| record.vm).collect())
    }

    /// This is how an existing VM gets its pillar once the operator has turned that on.
    pub(in crate::vms) async fn refresh_pillar(&self, id: &VmId) -> Result<()> {
        if !self.policy.settings().salt.gives_pillar() {
            return Ok(());
        }
        let lock = self.reconciler.lock(id).await?;
        self.reconciler.write_pillar(&lock, id).await
    }
}
