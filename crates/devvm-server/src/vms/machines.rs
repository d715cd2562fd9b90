//! Machines on developers' hosts. A login that shows a machine's token owns that machine's VM, if
//! both are in the same group. Only a person's VM is kept from a typed name.

use std::sync::Arc;

use devvm_local::terminal;
use devvm_protocol::message::{Removal, TicketGrant, TicketRequest, Vm, VmState};
use devvm_protocol::{Code, Digest, GroupName, MachineToken};

use super::refusals::{is_kept_from, kept_for_its_person};
use super::restoring::Imports;
use super::transitions::Transitions;
use crate::audit::{Action, AuditEntry};
use crate::clock::Clock;
use crate::identity::{Authenticated, Developer, Logins, Tickets};
use crate::model::{Actor, Cause, MachineRecord, OwnerId, Policy, Refusal, Result, VmRecord};
use crate::store::{Store, Writer};

const UNKNOWN: Removal = Removal {
    id: None,
    known: false,
};

pub struct Machines {
    pub(super) store: Arc<Store>,
    pub(super) policy: Policy,
    pub(super) clock: Clock,
    pub(super) logins: Logins,
    pub(super) tickets: Tickets,
    pub(super) transitions: Transitions,
    pub(super) imports: Imports,
}

impl Machines {
    pub async fn issue_ticket(
        &self,
        developer: &Developer,
        request: TicketRequest,
    ) -> Result<TicketGrant> {
        let TicketRequest {
            machine_token,
            project,
            name,
        } = request;
        self.logins.check_may_enrol(developer)?;
        let id = machine_token.digest();
        let group = developer.login().group.clone();
        let prefix = self.policy.group(&group)?.prefix;

        let mut writer = self.store.write().await?;
        let known = writer.machine(id).await?;
        if let Some(known) = &known {
            check_can_come_up(known, &group)?;
        }
        writer
            .save_machine(&MachineRecord {
                id,
                group,
                project,
                name,
                ticketed_at: Some(self.clock.now()),
                destroyed_at: None,
                may_have_unknown_vm: known.is_some_and(|it| it.may_have_unknown_vm),
            })
            .await?;
        let found = writer.vm_of_machine(id).await?;
        if let Some(record) = &found
            && is_kept_from(record, &developer.ownership())
        {
            return Err(kept_for_its_person(&record.vm));
        }
        if !found.as_ref().is_some_and(VmRecord::is_active) {
            developer.check_may_add_a_vm(&self.policy.settings(), self.clock.now())?;
        }
        let vm = self.take_over(&mut writer, developer, found).await?;
        self.transitions
            .note_use(&mut writer, &developer.login().group, &developer.login().id)
            .await?;
        let pass = self.tickets.issue(&mut writer, developer, id).await?;
        writer.commit().await?;

        let active = vm.as_ref().is_some_and(|vm| vm.state == VmState::Active);
        Ok(TicketGrant {
            pass,
            prefix,
            vm: vm.map(|vm| vm.id),
            active,
        })
    }

    /// The token is all the proof that this needs. It also voids the machine's tickets. A machine
    /// that is unknown never had a VM, which counts as success.
    pub async fn destroy(&self, caller: &Actor, token: &MachineToken) -> Result<Removal> {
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
            self.transitions
                .mark_removed(&mut writer, &actor, record, &reason)
                .await?;
        }
        // This also finds the VM of an earlier try, whose key may still be on the master.
        let owed = writer.owed_vms_of_machine(machine_id).await?;
        writer.commit().await?;

        for id in &owed {
            self.transitions
                .lock_and_apply(&actor, id)
                .await
                .map_err(|refusal| refusal.of(&actor))?;
        }
        // Any key without a record may be this machine's, so its host must keep the removal queued.
        if machine.may_have_unknown_vm
            && self.imports.has_keys_without_record(&machine.group).await?
        {
            return Ok(UNKNOWN);
        }
        let id = record
            .map(|record| record.vm.id)
            .or(owed.into_iter().next());
        Ok(Removal { id, known: true })
    }

    /// Tokens that are unknown, or whose VMs `developer` cannot have, are passed over.
    pub async fn claim(&self, developer: &Developer, machines: &[MachineToken]) -> Result<()> {
        let mut writer = self.store.write().await?;
        let mut taken = Vec::new();
        for machine in machines {
            let found = match writer.vm_of_machine(machine.digest()).await? {
                // A VM that an operator has removed is still in its owner's list.
                None => writer.vm_taken_from_machine(machine.digest()).await?,
                found => found,
            };
            taken.extend(self.take_over(&mut writer, developer, found).await?);
        }
        writer.commit().await?;
        self.follow_new_owner(taken).await;
        Ok(())
    }

    /// Gives a person the VMs of the login that they had before, also those whose machines their
    /// host has no record of. A login that is no person's takes nothing.
    pub async fn take_along(&self, developer: &Developer, earlier: &Developer) -> Result<()> {
        let login = developer.login();
        if login.person_id.is_none() {
            return Ok(());
        }
        let mut writer = self.store.write().await?;
        let owner_id = OwnerId::Login(earlier.login().id.clone());
        let mut taken = Vec::new();
        for vm in writer.vms_of(&owner_id, &login.group).await? {
            let found = writer.vm(&vm.id).await?;
            taken.extend(self.take_over(&mut writer, developer, found).await?);
        }
        writer.commit().await?;
        self.follow_new_owner(taken).await;
        Ok(())
    }

    /// Lets `developer` go on seeing the removed VMs of a login that they have logged out of. Any other
    /// digest is passed over.
    pub async fn inherit(&self, developer: &Developer, ended_login: Digest) -> Result<()> {
        let heir = developer.login();
        let mut writer = self.store.write().await?;
        if let Some(ended) = writer.login_by_digest(ended_login).await?
            && ended.logged_out_at.is_some()
            && ended.group == heir.group
        {
            writer.pass_on_removed_vms(&ended.id, heir).await?;
        }
        Ok(writer.commit().await?)
    }

    /// Returns the VM, unless `developer` cannot have it.
    async fn take_over(
        &self,
        writer: &mut Writer,
        developer: &Developer,
        found: Option<VmRecord>,
    ) -> Result<Option<Vm>> {
        let login = developer.login();
        let Some(record) =
            found.filter(|record| record.vm.group == login.group && developer.may_enrol())
        else {
            return Ok(None);
        };
        if record.credential.login_id() == Some(&login.id) {
            return Ok(Some(record.vm));
        }
        let ownership = developer.ownership();
        if is_kept_from(&record, &ownership) {
            return Ok(None);
        }
        // A person's own VM moves to this login too, so that it outlives the revocation of their other.
        writer.set_ownership(&record.vm.id, &ownership).await?;
        let vm = ownership.given(&record.vm);
        if !developer.owns(&record) {
            let earlier = terminal::name(&record.vm.owner, record.vm.verified);
            AuditEntry::of_vm(Action::TakeOver, &vm)
                .detail(format!("from {earlier}"))
                .record(writer, developer.actor(), self.clock.now())
                .await?;
        }
        Ok(Some(vm))
    }

    /// Has the pillar of these VMs name their new owner. If that fails, their next renewal does it.
    async fn follow_new_owner(&self, taken: impl IntoIterator<Item = Vm>) {
        for vm in taken {
            if let Err(refusal) = self.transitions.refresh_pillar(&vm.id).await {
                tracing::warn!(id = %vm.id, cause = refusal.for_the_log(), "cannot update its pillar");
            }
        }
    }
}

fn check_can_come_up(machine: &MachineRecord, group: &GroupName) -> Result<()> {
    if machine.group != *group {
        let detail = format!("that machine is in group {}, not {group}", machine.group);
        return Err(Refusal::new(
            Code::WrongGroup,
            detail,
            "log in to the machine's group",
        ));
    }
    if machine.destroyed_at.is_some() {
        let hint = "run `devvm up` again, which draws a new token";
        return Err(Refusal::new(
            Code::MachineDestroyed,
            "that machine was destroyed",
            hint,
        ));
    }
    Ok(())
}
