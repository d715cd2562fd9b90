//! Lapsing, removing, restoring and importing a VM.

use std::sync::Arc;

use devvm_protocol::message::{BANNED, VmState};
use devvm_protocol::{GroupName, LoginId, VmId};
use jiff::Timestamp;

use crate::audit::{Action, AuditEntry};
use crate::clock::Clock;
use crate::masters::Reconciler;
use crate::model::{Actor, Cause, Policy, Reason, Result, VmRecord};
use crate::salt::KeyStatus;
use crate::store::{Store, Writer, lease_clock};

#[derive(Clone)]
pub struct Transitions {
    pub(in crate::vms) store: Arc<Store>,
    pub(in crate::vms) policy: Policy,
    pub(in crate::vms) clock: Clock,
    pub(in crate::vms) reconciler: Arc<Reconciler>,
}

impl Transitions {
    /// Has the masters accept the VM's key again. A VM that had lapsed also gets a new lease. `status`
    /// is that of its key on this server's master.
    pub(in crate::vms) async fn restore(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        record: &VmRecord,
        status: KeyStatus,
    ) -> Result<()> {
        let id = &record.vm.id;
        let is_on_its_way = status == KeyStatus::Accepted || record.is_owed();
        if record.is_active() && is_on_its_way && !writer.is_lost_anywhere(id).await? {
            // Nothing is to restore, as after a second click, so this is no event.
            return Ok(writer.owe_to_masters(id).await?);
        }
        if !record.is_active() {
            writer.set_active(id).await?;
            let clock = lease_clock::read(writer, &self.clock).await?;
            writer.extend_lease(id, clock).await?;
        }
        writer.owe_to_masters(id).await?;
        let entry = AuditEntry::of_vm(Action::Restore, &record.vm);
        entry.record(writer, actor, self.clock.now()).await
    }

    /// Records a VM whose key this master accepts already.
    pub(in crate::vms) async fn import(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        new: &VmRecord,
    ) -> Result<()> {
        writer.insert_vm(new).await?;
        writer.owe_to_masters(&new.vm.id).await?;
        let entry = AuditEntry::of_vm(Action::Import, &new.vm);
        entry.record(writer, actor, new.vm.created_at).await
    }

    /// Returns the time at which the lease starts.
    pub(in crate::vms) async fn start_lease(
        &self,
        writer: &mut Writer,
        id: &VmId,
    ) -> Result<Timestamp> {
        let clock = lease_clock::read(writer, &self.clock).await?;
        writer.mark_renewed(id, clock).await?;
        Ok(clock.read_at)
    }

    /// In an ephemeral group, a login's idle time counts from here.
    pub(in crate::vms) async fn note_use(
        &self,
        writer: &mut Writer,
        name: &GroupName,
        login: &LoginId,
    ) -> Result<()> {
        if self
            .policy
            .settings()
            .groups
            .get(name)
            .is_some_and(|group| group.ephemeral)
        {
            let clock = lease_clock::read(writer, &self.clock).await?;
            writer.mark_used(login, clock.reading).await?;
        }
        Ok(())
    }

    /// Does nothing to a VM that is not active.
    pub(in crate::vms) async fn lapse(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        id: &VmId,
        reason: &Reason,
    ) -> Result<()> {
        lapse_at(writer, actor, id, reason, self.clock.now()).await
    }

    /// For a VM whose key this master does not accept.
    pub(in crate::vms) async fn lapse_by_master(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        id: &VmId,
        status: KeyStatus,
    ) -> Result<()> {
        let reason = match status {
            KeyStatus::Rejected => Cause::Banned.worded(BANNED),
            KeyStatus::AnotherIsAccepted => {
                Cause::KeyReplaced.worded("the master accepts another key under its id")
            }
            _ => Cause::KeyDeleted.worded("its key was deleted on the master"),
        };
        if reason.cause == Cause::Banned {
            // So that the other masters' servers refuse it too.
            writer.mark_banned(id).await?;
        }
        self.lapse(writer, actor, id, &reason).await
    }

    /// A VM that has lapsed already takes this cause too, since the others let it be restored.
    pub(in crate::vms) async fn mark_revoked(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        record: &VmRecord,
        reason: &Reason,
    ) -> Result<()> {
        if record.vm.state == VmState::Removed || record.cause == Some(Cause::Revoked) {
            return Ok(());
        }
        mark_lapsed(writer, actor, record, reason, self.clock.now()).await
    }

    /// Does nothing to a VM that is removed already, except that it makes the hook's removal final.
    pub(in crate::vms) async fn mark_removed(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        record: &VmRecord,
        reason: &Reason,
    ) -> Result<()> {
        if record.is_removed_for_good() || record.cause == Some(reason.cause) {
            return Ok(());
        }
        let vm = &record.vm;
        writer.set_inactive(&vm.id, reason).await?;
        writer.owe_removal_to_masters(&vm.id).await?;
        writer.delete_report(&vm.id).await?;
        if let Some(login) = record.credential.login_id() {
            self.note_use(writer, &vm.group, login).await?;
        }
        let entry = AuditEntry::of_vm(Action::Remove, vm).detail(&reason.sentence);
        entry.record(writer, actor, self.clock.now()).await
    }
}

/// `Transitions::lapse`, also for a registry that no server has opened yet.
pub(crate) async fn lapse_at(
    writer: &mut Writer,
    actor: &Actor,
    id: &VmId,
    reason: &Reason,
    now: Timestamp,
) -> Result<()> {
    match writer.vm(id).await?.filter(VmRecord::is_active) {
        Some(record) => mark_lapsed(writer, actor, &record, reason, now).await,
        None => Ok(()),
    }
}

async fn mark_lapsed(
    writer: &mut Writer,
    actor: &Actor,
    VmRecord { vm, .. }: &VmRecord,
    reason: &Reason,
    now: Timestamp,
) -> Result<()> {
    writer.set_inactive(&vm.id, reason).await?;
    writer.owe_removal_to_masters(&vm.id).await?;
    let entry = AuditEntry::of_vm(Action::Lapse, vm).detail(&reason.sentence);
    entry.record(writer, actor, now).await
}
