//! The removal of one VM, by each of those who may: the machine, the owner, a lead, the guest, and the
//! operator in the page.

use devvm_protocol::message::Removal;
use devvm_protocol::{MachineToken, VmId};

use crate::identity::{EnrolledVm, Owner, Proof, Visitor, not_your_vm};
use crate::model::{Actor, Cause, Reason, Result, VmRecord, known_vm};
use crate::store::MachineRecord;
use crate::vms::lifecycle::Lifecycle;

const UNKNOWN: Removal = Removal {
    id: None,
    known: false,
};

impl Lifecycle {
    /// The token is all the proof that this needs. It also voids the machine's tickets. A machine
    /// that is unknown never had a VM, which counts as success.
    pub async fn destroy_machine(&self, caller: &Actor, token: &MachineToken) -> Result<Removal> {
        let machine_id = token.digest();
        let mut writer = self.store.write().await?;
        let Some(machine) = writer.machine(machine_id).await? else {
            return Ok(UNKNOWN);
        };
        let actor = caller.known_as(&machine);
        let destroyed_at = machine.destroyed_at.or(Some(self.clock.now()));
        let record = writer.vm_of_machine(machine_id).await?;
        let has_active_vm = record.as_ref().is_some_and(VmRecord::is_active);
        let machine = MachineRecord {
            destroyed_at,
            may_have_unknown_vm: machine.may_have_unknown_vm && !has_active_vm,
            ..machine
        };
        writer.save_machine(&machine).await?;
        if let Some(record) = &record {
            let reason = Cause::MachineDestroyed.worded("its machine was destroyed");
            self.mark_removed(&mut writer, &actor, record, &reason)
                .await?;
        }
        // This also finds the VM of an earlier try, whose key may still be on the master.
        let owed = writer.owed_vms_of_machine(machine_id).await?;
        writer.commit().await?;

        for id in &owed {
            self.lock_and_apply(&actor, id)
                .await
                .map_err(|refusal| refusal.of(&actor))?;
        }
        // Any key without a record may be this machine's, so its host must keep the removal queued.
        if machine.may_have_unknown_vm && self.has_keys_without_record(&machine.group).await? {
            return Ok(UNKNOWN);
        }
        let id = record
            .map(|record| record.vm.id)
            .or(owed.into_iter().next());
        Ok(Removal { id, known: true })
    }

    /// For the VM's owner, or a lead of its group.
    pub async fn remove_by_login(&self, owner: &Owner, id: &VmId) -> Result<Removal> {
        let removal = self.remove(owner.actor(), id, |record| reason_of_login(owner, record));
        removal.await.map_err(|refusal| refusal.about(id))
    }

    pub async fn remove_in_page(&self, visitor: &Visitor, id: &VmId) -> Result<Removal> {
        let judge = |record: &VmRecord| {
            visitor.check_may_act_on(record)?;
            match visitor {
                Visitor::Operator(_) => Ok(by_the_operator()),
                Visitor::Developer(owner) => reason_of_login(owner, record),
            }
        };
        let removal = self.remove(visitor.actor(), id, judge);
        removal.await.map_err(|refusal| refusal.about(id))
    }

    pub async fn leave(&self, guest: &EnrolledVm) -> Result<Removal> {
        let reason = Cause::Left.worded("it left with `devvm-agent leave`");
        self.remove(guest.actor(), &guest.record().vm.id, |_| Ok(reason))
            .await
    }

    /// `judge` sees the record under the write lock, and gives the reason or refuses.
    pub(in crate::vms) async fn remove(
        &self,
        actor: &Actor,
        id: &VmId,
        judge: impl FnOnce(&VmRecord) -> Result<Reason>,
    ) -> Result<Removal> {
        let mut writer = self.store.write().await?;
        let record = known_vm(&mut writer, id).await?;
        let reason = judge(&record)?;
        self.mark_removed(&mut writer, actor, &record, &reason)
            .await?;
        writer.commit().await?;
        self.lock_and_apply(actor, id).await?;
        if reason.cause.is_by_force() {
            let ids = std::slice::from_ref(id);
            self.reconciler.check_all_have_dropped(ids).await?;
        }
        Ok(Removal {
            id: Some(record.vm.id),
            known: true,
        })
    }
}

pub(in crate::vms) fn by_the_operator() -> Reason {
    Cause::RemovedByOperator.worded("the operator removed it")
}

fn reason_of_login(owner: &Owner, record: &VmRecord) -> Result<Reason> {
    if owner.owns(record) {
        return Ok(Cause::RemovedByOwner.worded("its owner removed it"));
    }
    if !owner.leads(record) {
        return Err(not_your_vm(record));
    }
    let lead = &owner.login().owner;
    Ok(Cause::RemovedByOperator.worded(format_args!("{lead}, a lead of its group, removed it")))
}
