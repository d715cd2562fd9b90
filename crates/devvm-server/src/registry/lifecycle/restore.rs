//! Writing VMs' keys again, after a master has lost them.

use devvm_protocol::VmId;
use devvm_protocol::message::VmState;

use super::Lifecycle;
use super::bulk::Job;
use super::refusals::{check_master_can_accept, check_no_ban_elsewhere, removed};
use crate::registry::access::{Operator, Proof};
use crate::registry::audit::{Action, Entry};
use crate::registry::reconciler::IdLock;
use crate::registry::{Actor, Refusal, Result};

impl Lifecycle {
    /// A VM that had lapsed also gets a new lease. Returns a refusal for each that has failed.
    pub async fn restore(&self, operator: &Operator, ids: &[VmId]) -> Result<Vec<Refusal>> {
        self.reconciler.master().await?;
        self.in_batches(operator.actor(), Job::Restore, ids).await
    }

    pub(super) async fn restore_locked(&self, actor: &Actor, lock: &IdLock<'_>) -> Result<()> {
        let on_master = self.reconciler.keys_of_all(lock).await?;
        let mut writer = self.store.write().await?;
        for (id, keys) in lock.ids().iter().zip(on_master) {
            let record = writer.vm(id).await?;
            let record = record.ok_or_else(|| Refusal::unknown_vm(id))?;
            if record.vm.state == VmState::Removed {
                return Err(removed(&record.vm));
            }
            check_master_can_accept(id, keys.status(&record.public_key))?;
            check_no_ban_elsewhere(&mut writer, id).await?;
            if !record.is_active() {
                writer.set_active(id).await?;
                self.start_lease(&mut writer, id).await?;
            }
            writer.owe_to_masters(id).await?;
            let entry = Entry::of_vm(Action::Restore, &record.vm);
            entry.record(&mut writer, actor, self.clock.now()).await?;
        }
        writer.commit_batch().await?;
        self.apply(actor, lock).await?;
        Ok(())
    }
}
