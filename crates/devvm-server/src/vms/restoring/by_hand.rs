//! Following what the operator does on the master by hand.
//!
//! `salt-key` always wins: a key that it deletes or rejects is never put back unasked.

use devvm_protocol::{Code, VmId};

use super::restore::Restores;
use crate::audit::{Action, AuditEntry};
use crate::masters::MissingKeys;
use crate::model::{Actor, Result, VmRecord};
use crate::store::PAGE;

impl Restores {
    /// `earlier` is what the calls before have found, and this one adds to it.
    pub async fn follow_drift(&self, actor: &Actor, earlier: &mut MissingKeys) -> Result<()> {
        let changes = self.reconciler.judge_drift(actor, earlier).await?;
        for id in &changes.taken_off {
            self.follow_removal(actor, id).await?;
        }
        for page in changes.accepted.chunks(PAGE) {
            // Most of these ids are not ours, which takes no lock to see.
            let records = self.store.read_for_chore().await?.vms_by_id(page).await?;
            for record in records.iter().filter(|it| !it.is_active() && !it.is_owed()) {
                self.follow_acceptance(actor, &record.vm.id).await?;
            }
        }
        Ok(())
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
            self.transitions
                .lapse_by_master(&mut writer, actor, id, status)
                .await?;
        }
        writer.commit().await?;
        self.transitions.apply(actor, &lock).await?;
        Ok(())
    }

    /// A key that is back on the master, by `salt-key -a` or from a backup, must not be there
    /// without a lease. So a lapsed VM becomes active, if `vm restore` could make it so. Any other
    /// key is taken off again.
    async fn follow_acceptance(&self, actor: &Actor, id: &VmId) -> Result<()> {
        let is_inactive = |record: &VmRecord| !record.is_active();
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
        let mut reader = self.store.read().await?;
        let may_return = self.check_may_return(&mut reader, &record).await;
        drop(reader);
        match may_return {
            Ok(()) => return self.restore_locked(actor, &lock).await,
            Err(refusal) if refusal.code == Code::DatabaseFailed => return Err(refusal),
            Err(_) => {}
        }
        let mut writer = self.store.write().await?;
        writer.owe_to_masters(id).await?;
        let entry =
            AuditEntry::of_vm(Action::KeyReturned, &record.vm).detail("it is taken off again");
        entry.record(&mut writer, actor, self.clock.now()).await?;
        writer.commit().await?;
        self.transitions.apply(actor, &lock).await?;
        Ok(())
    }

    /// `None` while this master is still owed a change to the VM. A difference is then no drift.
    async fn applied_record(&self, id: &VmId) -> Result<Option<VmRecord>> {
        let record = self.store.read().await?.vm(id).await?;
        Ok(record.filter(|record| !record.is_owed()))
    }
}
