//! Removal, by each of those who may: the machine, the owner, a lead, the guest and the operator.

use devvm_protocol::message::Removal;
use devvm_protocol::{MachineToken, VmId};

use super::Lifecycle;
use super::bulk::Job;
use crate::registry::access::{EnrolledVm, Operator, Owner, Proof, Visitor, not_your_vm};
use crate::registry::reconciler::IdLock;
use crate::registry::refusal::known_vm;
use crate::registry::{Actor, Refusal, Result};
use crate::store::{Cause, MachineRecord, Reason, Somebody, VmRecord};

impl Lifecycle {
    /// The token is all the proof that this needs. It also voids the machine's tickets. A machine
    /// that is unknown never had a VM, which counts as success.
    pub async fn destroy_machine(&self, caller: &Actor, token: &MachineToken) -> Result<Removal> {
        let machine_id = token.digest();
        let mut writer = self.store.write().await?;
        let Some(machine) = writer.machine(machine_id).await? else {
            return Ok(Removal {
                id: None,
                known: false,
            });
        };
        let actor = caller.known_as(&machine);
        let destroyed_at = machine.destroyed_at.or(Some(self.clock.now()));
        writer
            .save_machine(&MachineRecord {
                destroyed_at,
                ..machine
            })
            .await?;
        let record = writer.vm_of_machine(machine_id).await?;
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

    /// Returns a refusal for each that has failed.
    pub async fn remove_all(&self, operator: &Operator, ids: &[VmId]) -> Result<Vec<Refusal>> {
        let reason = by_the_operator();
        self.in_batches(operator.actor(), Job::Remove(&reason), ids)
            .await
    }

    /// Shuts them out, and then removes their VMs, so that none can join in between. Returns those
    /// VMs' ids, and a refusal for each that has failed.
    pub async fn remove_person(
        &self,
        operator: &Operator,
        somebody: &Somebody,
    ) -> Result<(Vec<VmId>, Vec<Refusal>)> {
        self.access.shut_out(operator, somebody).await?;
        let ids = self
            .store
            .read()
            .await?
            .vm_ids_of(&somebody.holder())
            .await?;
        let reason = Cause::RemovedByOperator.worded("the operator removed its owner");
        let refusals = self
            .in_batches(operator.actor(), Job::Remove(&reason), &ids)
            .await?;
        Ok((ids, refusals))
    }

    pub(super) async fn remove_locked(
        &self,
        actor: &Actor,
        lock: &IdLock<'_>,
        reason: &Reason,
    ) -> Result<()> {
        let mut writer = self.store.write().await?;
        for id in lock.ids() {
            let record = known_vm(&mut writer, id).await?;
            self.mark_removed(&mut writer, actor, &record, reason)
                .await?;
        }
        writer.commit_batch().await?;
        self.apply(actor, lock).await?;
        Ok(())
    }

    /// `judge` sees the record under the write lock, and gives the reason or refuses.
    pub(super) async fn remove(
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
        Ok(Removal {
            id: Some(record.vm.id),
            known: true,
        })
    }
}

fn by_the_operator() -> Reason {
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
