//! Machines on developers' hosts. A login that shows a machine's token owns that machine's VM, if
//! both are in the same group. Only a person's VM is kept from a typed name.

use devvm_local::terminal;
use devvm_protocol::message::{TicketGrant, TicketRequest, Vm, VmState};
use devvm_protocol::{Code, Digest, GroupName, MachineToken};

use super::lifecycle::Lifecycle;
use super::refusals::{is_kept_from, kept_for_its_person};
use crate::audit::{Action, Entry};
use crate::identity::{Owner, Proof};
use crate::model::{Holder, Refusal, Result, VmRecord};
use crate::store::{MachineRecord, Writer};

impl Lifecycle {
    pub async fn issue_ticket(&self, owner: &Owner, request: TicketRequest) -> Result<TicketGrant> {
        let TicketRequest {
            machine_token,
            project,
            name,
        } = request;
        self.access.check_may_enrol(owner)?;
        let id = machine_token.digest();
        let group = owner.login().group.clone();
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
            && is_kept_from(record, &owner.ownership())
        {
            return Err(kept_for_its_person(&record.vm));
        }
        let vm = self.take_over(&mut writer, owner, found).await?;
        self.note_use(&mut writer, &owner.login().group, &owner.login().id)
            .await?;
        let pass = self.access.add_ticket(&mut writer, owner, id).await?;
        writer.commit().await?;

        let active = vm.as_ref().is_some_and(|vm| vm.state == VmState::Active);
        Ok(TicketGrant {
            pass,
            prefix,
            vm: vm.map(|vm| vm.id),
            active,
        })
    }

    /// Tokens that are unknown, or whose VMs `owner` cannot have, are passed over.
    pub async fn claim(&self, owner: &Owner, machines: &[MachineToken]) -> Result<()> {
        let mut writer = self.store.write().await?;
        let mut taken = Vec::new();
        for machine in machines {
            let found = match writer.vm_of_machine(machine.digest()).await? {
                // Its owner's list still shows it.
                None => writer.vm_taken_from_machine(machine.digest()).await?,
                found => found,
            };
            taken.extend(self.take_over(&mut writer, owner, found).await?);
        }
        writer.commit().await?;
        self.follow_new_owner(taken).await;
        Ok(())
    }

    /// Gives a person the VMs of the login that they had before, also those whose machines their
    /// host has no record of. A login that is no person's takes nothing.
    pub async fn take_along(&self, owner: &Owner, earlier: &Owner) -> Result<()> {
        let login = owner.login();
        if login.person_id.is_none() {
            return Ok(());
        }
        let mut writer = self.store.write().await?;
        let holder = Holder::Login(earlier.login().id.clone());
        let mut taken = Vec::new();
        for vm in writer.vms_of(&holder, &login.group).await? {
            let found = writer.vm(&vm.id).await?;
            taken.extend(self.take_over(&mut writer, owner, found).await?);
        }
        writer.commit().await?;
        self.follow_new_owner(taken).await;
        Ok(())
    }

    /// Lets `owner` go on seeing the removed VMs of a login that they have logged out of. Any other
    /// digest is passed over.
    pub async fn inherit(&self, owner: &Owner, ended_login: Digest) -> Result<()> {
        let heir = owner.login();
        let mut writer = self.store.write().await?;
        if let Some(ended) = writer.login_by_digest(ended_login).await?
            && ended.logged_out_at.is_some()
            && ended.group == heir.group
        {
            writer.pass_on_removed_vms(&ended.id, heir).await?;
        }
        Ok(writer.commit().await?)
    }

    /// Returns the VM, unless `owner` cannot have it.
    async fn take_over(
        &self,
        writer: &mut Writer,
        owner: &Owner,
        found: Option<VmRecord>,
    ) -> Result<Option<Vm>> {
        let login = owner.login();
        let Some(record) =
            found.filter(|record| record.vm.group == login.group && owner.may_enrol())
        else {
            return Ok(None);
        };
        if record.sponsor.login_id() == Some(&login.id) {
            return Ok(Some(record.vm));
        }
        let ownership = owner.ownership();
        if is_kept_from(&record, &ownership) {
            return Ok(None);
        }
        // A person's own VM moves to this login too, so that it outlives the revocation of their other.
        writer.set_ownership(&record.vm.id, &ownership).await?;
        let vm = ownership.given(&record.vm);
        if !owner.owns(&record) {
            let earlier = terminal::name(&record.vm.owner, record.vm.verified);
            Entry::of_vm(Action::TakeOver, &vm)
                .detail(format!("from {earlier}"))
                .record(writer, owner.actor(), self.clock.now())
                .await?;
        }
        Ok(Some(vm))
    }

    /// Has the pillar of these VMs name their new owner. If that fails, their next renewal does it.
    async fn follow_new_owner(&self, taken: impl IntoIterator<Item = Vm>) {
        for vm in taken {
            if let Err(refusal) = self.refresh_pillar(&vm.id).await {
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
