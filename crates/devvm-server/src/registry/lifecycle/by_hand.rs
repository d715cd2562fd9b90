//! Following what the operator does on the master by hand, and `vm restore`.
//!
//! `salt-key` always wins: a key that it deletes or rejects is never put back unasked.

use devvm_protocol::VmId;
use devvm_protocol::message::VmState;

use super::Lifecycle;
use super::refusals::{check_master_can_accept, check_no_ban_elsewhere, removed};
use crate::registry::access::{Operator, Proof};
use crate::registry::audit::{Action, Entry};
use crate::registry::reconciler::{Drift, IdLock};
use crate::registry::{Actor, Refusal, Result};
use crate::store::VmRecord;

impl Lifecycle {
    /// `last_look` is what the call before found, and is replaced by what this one finds.
    pub async fn follow_drift(&self, actor: &Actor, last_look: &mut Drift) -> Result<()> {
        let changes = self.reconciler.judge_drift(actor, last_look).await?;
        for id in &changes.taken_off {
            self.follow_removal(actor, id).await?;
        }
        for id in &changes.accepted {
            self.follow_acceptance(actor, id).await?;
        }
        Ok(())
    }

    /// Writes a VM's key again, with a new lease if it had lapsed.
    pub async fn restore(&self, operator: &Operator, id: &VmId) -> Result<()> {
        self.reconciler.master().await?;
        let lock = self.reconciler.lock(id).await?;
        self.restore_locked(operator.actor(), &lock).await
    }

    /// Looks once more under the lock, since the VM may have rejoined meanwhile.
    async fn follow_removal(&self, actor: &Actor, id: &VmId) -> Result<()> {
        let lock = self.reconciler.lock(id).await?;
        let Some(record) = self.applied_record(id).await? else {
            return Ok(());
        };
        let status = self.reconciler.key_status(id, &record.public_key).await?;
        if status.is_accepted() {
            return Ok(());
        }
        let mut writer = self.store.write().await?;
        // The id's lock does not keep out another master's server, which may have let it rejoin.
        if writer.vm(id).await?.is_some_and(|record| !record.is_owed()) {
            self.lapse_by_master(&mut writer, actor, id, status).await?;
        }
        writer.commit().await?;
        self.apply(actor, &lock).await?;
        Ok(())
    }

    /// A key that is back on the master, by `salt-key -a` or from a backup, must not be there
    /// without a lease. So a lapsed VM becomes active, and a removed one's key is taken off again.
    async fn follow_acceptance(&self, actor: &Actor, id: &VmId) -> Result<()> {
        let is_inactive = |record: &VmRecord| !record.is_active();
        // Most of these ids are not ours, which takes no lock to see.
        if self.applied_record(id).await?.filter(is_inactive).is_none() {
            return Ok(());
        }
        let lock = self.reconciler.lock(id).await?;
        let Some(record) = self.applied_record(id).await?.filter(is_inactive) else {
            return Ok(());
        };
        if !self
            .reconciler
            .key_status(id, &record.public_key)
            .await?
            .is_accepted()
        {
            return Ok(());
        }
        if record.vm.state == VmState::Lapsed {
            return self.restore_locked(actor, &lock).await;
        }
        let mut writer = self.store.write().await?;
        writer.owe_to_masters(id).await?;
        let entry = Entry::of_vm(Action::KeyReturned, &record.vm).detail("it is taken off again");
        entry.record(&mut writer, actor, self.clock.now()).await?;
        writer.commit().await?;
        self.apply(actor, &lock).await?;
        Ok(())
    }

    async fn restore_locked(&self, actor: &Actor, lock: &IdLock<'_>) -> Result<()> {
        let id = lock.id();
        let keys = self.reconciler.keys(id).await?;
        let mut writer = self.store.write().await?;
        let record = writer
            .vm(id)
            .await?
            .ok_or_else(|| Refusal::unknown_vm(id))?;
        if record.vm.state == VmState::Removed {
            return Err(removed(&record.vm));
        }
        check_master_can_accept(id, keys.status(&record.public_key))?;
        check_no_ban_elsewhere(&mut writer, id).await?;
        writer.set_active(id).await?;
        writer.owe_to_masters(id).await?;
        if !record.is_active() {
            self.start_lease(&mut writer, id).await?;
        }
        let entry = Entry::of_vm(Action::Restore, &record.vm);
        entry.record(&mut writer, actor, self.clock.now()).await?;
        writer.commit().await?;
        self.apply(actor, lock).await?;
        Ok(())
    }

    /// `None` while this master is still owed a change to the VM. A difference is then no drift.
    async fn applied_record(&self, id: &VmId) -> Result<Option<VmRecord>> {
        let record = self.store.read().await?.vm(id).await?;
        Ok(record.filter(|record| !record.is_owed()))
    }
}
