//! Removal, by each of the four who may: the machine, the owner, the guest and the operator.

use devvm_protocol::message::{Removal, Vm, VmState};
use devvm_protocol::{Code, MachineToken, VmId};

use super::audit::{self, Subject};
use super::{EnrolledVm, Owner, Refusal, Registry, Result};
use crate::store::{Cause, MachineRecord, Reason, VmRecord, Writer};

impl Registry {
    /// Also voids the machine's tickets. A machine that is unknown never had a VM, which is success.
    pub async fn destroy_machine(&self, token: &MachineToken) -> Result<Removal> {
        let id = token.digest();
        let mut tx = self.store.write().await?;
        let Some(machine) = tx.machine(id).await? else {
            return Ok(Removal { id: None, known: false });
        };
        audit::called_by_machine(&machine);
        let destroyed_at = machine.destroyed_at.or(Some(self.clock.now()));
        tx.save_machine(&MachineRecord { destroyed_at, ..machine }).await?;
        let vm = tx.vm_of_machine(id).await?.map(|record| record.vm);
        if let Some(vm) = &vm {
            self.mark_removed(
                &mut tx,
                vm,
                &Cause::MachineDestroyed.worded("its machine was destroyed"),
            )
            .await?;
        }
        // This also finds the VM of an earlier try, whose key may still be on the master.
        let owed = tx.owed_vms_of_machine(id).await?;
        tx.commit().await?;
        for id in &owed {
            self.apply(id).await?;
        }
        Ok(Removal { id: vm.map(|vm| vm.id).or(owed.into_iter().next()), known: true })
    }

    pub async fn remove_own(&self, owner: &Owner, id: &VmId) -> Result<Removal> {
        self.remove(id, Cause::RemovedByOwner.worded("its owner removed it"), |record| {
            owner.check_owns(record)
        })
        .await
    }

    pub async fn leave(&self, guest: &EnrolledVm) -> Result<Removal> {
        self.remove(
            &guest.record().vm.id,
            Cause::Left.worded("it left with `devvm-agent leave`"),
            |_| Ok(()),
        )
        .await
    }

    pub async fn remove_as_operator(&self, id: &VmId) -> Result<Removal> {
        self.remove(id, Cause::RemovedByOperator.worded("the operator removed it"), |_| Ok(()))
            .await
    }

    pub(super) async fn remove(
        &self,
        id: &VmId,
        reason: Reason,
        allow: impl FnOnce(&VmRecord) -> Result<()>,
    ) -> Result<Removal> {
        audit::concerns(id);
        let mut tx = self.store.write().await?;
        let record = tx.vm(id).await?.ok_or_else(|| unknown_vm(id))?;
        allow(&record)?;
        self.mark_removed(&mut tx, &record.vm, &reason).await?;
        tx.commit().await?;
        self.apply(id).await?;
        Ok(Removal { id: Some(record.vm.id), known: true })
    }

    /// The caller commits, and then applies.
    pub(super) async fn mark_removed(
        &self,
        tx: &mut Writer,
        vm: &Vm,
        reason: &Reason,
    ) -> Result<()> {
        if vm.state != VmState::Removed {
            tx.set_inactive(&vm.id, reason).await?;
            tx.owe_to_masters(&vm.id).await?;
            self.note(tx, "remove", Subject::Vm(vm), Some(&reason.sentence)).await?;
        }
        Ok(())
    }
}

pub(super) fn unknown_vm(id: &VmId) -> Refusal {
    Refusal::new(
        Code::UnknownVm,
        format_args!("this server has no record of {id}, and it touches no other keys"),
        "check the id with `devvm list` or `devvm-server vm list`",
    )
}

pub(super) fn removed(vm: &Vm) -> Refusal {
    Refusal::new(
        Code::VmRemoved,
        format_args!("{} is removed for good: {}", vm.id, vm.cause.as_deref().unwrap_or_default()),
        "run `vagrant up` or `devvm-agent join`, which enrols it under a new id",
    )
}
