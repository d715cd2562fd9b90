//! Making a VM active by a join.

use devvm_protocol::message::VmState;
use devvm_protocol::{Digest, GroupName, Label, PublicKey, VmId};

use super::states::Transitions;
use crate::audit::{Action, AuditEntry};
use crate::identity::{Admission, Authenticated, Validity};
use crate::model::{Cause, Ownership, Result, VmRecord};
use crate::salt::KeyStatus;
use crate::store::{Reader, Writer};
use crate::vms::refusals::{is_kept_from, kept_for_its_person};

/// A VM that is to be active, once every check of its id and key has passed.
pub(in crate::vms) struct Join<'a> {
    pub admission: &'a Admission,
    pub id: &'a VmId,
    pub group: &'a GroupName,
    /// The record, if the VM has joined before.
    pub known: Option<&'a VmRecord>,
    pub public_key: &'a PublicKey,
    /// What this server's master holds under the id now.
    pub key_status: KeyStatus,
    /// Absent if the VM comes by the hook.
    pub agent: Option<Agent>,
}

/// What an agent adds to a join.
pub(in crate::vms) struct Agent {
    pub token: Digest,
    /// The machine of its ticket.
    pub machine: Option<Digest>,
    /// The name that came with its service key.
    pub owner: Option<Label>,
}

impl Transitions {
    /// The one way in, for an agent and for the hook, for a new VM and for one that returns.
    pub(in crate::vms) async fn activate(
        &self,
        writer: &mut Writer,
        join: &Join<'_>,
    ) -> Result<()> {
        let ownership = self.ownership(writer, join).await?;
        if let Some(known) = join
            .known
            .filter(|known| known.vm.state != VmState::Removed)
            && is_kept_from(known, &ownership)
        {
            return Err(kept_for_its_person(&known.vm));
        }
        if !join.known.is_some_and(VmRecord::is_active) {
            join.admission
                .check_may_add_a_vm(&self.policy.settings(), self.clock.now())?;
            self.check_quotas(writer, join.group, &ownership).await?;
        }
        let entry = match join.known {
            Some(known) => self.update_known(writer, join, known, ownership).await?,
            None => self.insert_new(writer, join, ownership).await?,
        };
        entry
            .record(writer, join.admission.actor(), self.clock.now())
            .await?;
        self.start_lease(writer, join.id).await?;
        Ok(())
    }

    async fn insert_new(
        &self,
        writer: &mut Writer,
        join: &Join<'_>,
        ownership: Ownership,
    ) -> Result<AuditEntry> {
        let key = join.public_key.clone();
        let mut new = VmRecord::new(join.id, join.group, key, ownership, self.clock.now());
        let mut entry = AuditEntry::of_vm(Action::Enrol, &new.vm);
        match &join.agent {
            Some(agent) => {
                new.token = Some(agent.token);
                new.vm.machine_id = agent.machine;
            }
            None => entry = entry.detail("by the hook"),
        }
        writer.insert_vm(&new).await?;
        writer.owe_to_masters(join.id).await?;
        Ok(entry)
    }

    async fn update_known(
        &self,
        writer: &mut Writer,
        join: &Join<'_>,
        known: &VmRecord,
        ownership: Ownership,
    ) -> Result<AuditEntry> {
        let id = join.id;
        if known.public_key != *join.public_key {
            // The hook has taken an id back. A master that is behind may still hold its old key.
            writer.remember_former_key(id, &known.public_key).await?;
            writer.set_public_key(id, join.public_key).await?;
        }
        if let Some(agent) = &join.agent {
            writer.set_token(id, agent.token).await?;
            if let Some(machine) = agent.machine {
                writer.set_machine(id, machine).await?;
            }
        }
        writer.set_ownership(id, &ownership).await?;
        // The VM has joined with a good credential before the revocation of its last one got to it.
        writer.delete_ending(id, Cause::Revoked).await?;

        let is_settled_here = known.is_active() && join.key_status == KeyStatus::Accepted;
        if known.is_active() && !known.is_owed() && join.key_status == KeyStatus::Absent {
            self.reconciler.note_missing(id);
        }
        // Other masters cannot be seen from here, and their pillar may be out of date.
        let may_have_other_masters = self.policy.settings().database.is_shared();
        if !is_settled_here || may_have_other_masters {
            writer.set_active(id).await?;
            writer.owe_to_masters(id).await?;
        }

        let vm = ownership.given(&known.vm);
        let entry = AuditEntry::of_vm(Action::Rejoin, &vm);
        Ok(match &vm.cause {
            Some(cause) => entry.detail(format_args!("it had lapsed: {cause}")),
            None if ownership.credential != known.credential => {
                entry.detail("with another login or key")
            }
            None if !is_settled_here => entry.detail("the master did not have its key"),
            None => entry,
        })
    }

    /// Whom the VM belongs to after this join.
    async fn ownership(&self, reader: &mut Reader, join: &Join<'_>) -> Result<Ownership> {
        let by_admission = match join.admission {
            Admission::Ticket(_, developer) => return Ok(developer.ownership()),
            Admission::Login(developer) => developer.ownership(),
            Admission::Key(key) => {
                let given = join.agent.as_ref().and_then(|agent| agent.owner.clone());
                let earlier = join.known.map(|known| known.vm.owner.clone());
                key.ownership(given.or(earlier))
            }
        };
        // Only a ticket takes a VM away from its login, unless that login is no longer valid.
        if let Some(id) = join.known.and_then(|known| known.credential.login_id())
            && let Some(login) = reader.login(id).await?
            && Validity::of(&login, &self.policy.settings()) == Validity::Valid
        {
            return Ok(Ownership::of_login(&login));
        }
        Ok(by_admission)
    }
}
