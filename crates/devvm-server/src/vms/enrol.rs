//! An agent's enrolment: the first join, its retries, and every later join of the same VM.

use std::sync::Arc;

use devvm_protocol::message::{EnrolRequest, Enrolment, KeyState, VmState};
use devvm_protocol::{Code, Digest, VmId};

use super::refusals::{check_master_can_accept, check_no_ban_elsewhere, id_taken, removed};
use super::transitions::{Agent, Join, Transitions};
use crate::identity::{Admission, Authenticated, Keys, Logins, Tickets};
use crate::masters::Reconciler;
use crate::model::{Actor, Cause, Policy, Refusal, Result, VmRecord};
use crate::salt::KeyStatus;
use crate::settings::Group;
use crate::store::{Reader, Store, Writer};

pub struct Enrolments {
    pub(super) store: Arc<Store>,
    pub(super) policy: Policy,
    pub(super) keys: Keys,
    pub(super) logins: Logins,
    pub(super) tickets: Tickets,
    pub(super) reconciler: Arc<Reconciler>,
    pub(super) transitions: Transitions,
}

impl Enrolments {
    /// Succeeds only once the record is on the disk and the master accepts the key.
    pub async fn enrol(&self, admission: &Admission, request: &EnrolRequest) -> Result<Enrolment> {
        self.try_enrol(admission, request)
            .await
            .map_err(|refusal| refusal.about(&request.id))
    }

    async fn try_enrol(&self, admission: &Admission, request: &EnrolRequest) -> Result<Enrolment> {
        let id = &request.id;
        let actor = admission.actor();
        let group_name = admission.group(&self.policy, id);
        let group = self.policy.group_with_id(group_name, id)?;
        if let Admission::Login(developer) | Admission::Ticket(_, developer) = admission {
            self.logins.check_may_enrol(developer)?;
        }
        let (master, minion_settings) = self.reconciler.master_with_settings().await?;

        let lock = self.reconciler.lock(id).await?;
        let key_status = self.reconciler.key_status(id, &request.public_key).await?;
        let mut writer = self.store.write().await?;
        let known = writer.vm(id).await?;
        let agent = Agent {
            token: request.vm_token.digest(),
            machine: admission.machine(),
            owner: request.owner.clone(),
        };
        let join = Join {
            admission,
            id,
            group: group_name,
            known: known.as_ref(),
            public_key: &request.public_key,
            key_status,
            agent: Some(agent),
        };
        self.spend_admission(&mut writer, &join).await?;
        check_join(&mut writer, &join, request, &group).await?;
        let superseded = match admission.machine() {
            Some(machine) => {
                self.remove_earlier_vm(&mut writer, actor, machine, id)
                    .await?
            }
            None => None,
        };
        self.transitions.activate(&mut writer, &join).await?;
        writer.commit().await?;

        let vm = self
            .transitions
            .apply(actor, &lock)
            .await?
            .pop()
            .filter(|vm| vm.state == VmState::Active);
        if known.is_some() {
            // There may have been nothing to apply, while the VM's owner or project is new.
            self.reconciler.write_pillar(&lock, id).await?;
        }
        drop(lock);
        if let Some(old) = superseded {
            self.transitions.lock_and_apply(actor, &old).await?;
        }
        let Some(vm) = vm else {
            let detail = format!("{id} was removed or rejected while it enrolled");
            return Err(Refusal::new(Code::IdTaken, detail, "join again"));
        };
        Ok(Enrolment {
            vm,
            master,
            key: KeyState::Accepted,
            lease_seconds: group.lease.seconds(),
            minion_settings,
        })
    }

    /// Uses up the ticket, or one use of the key.
    async fn spend_admission(&self, writer: &mut Writer, join: &Join<'_>) -> Result<()> {
        match join.admission {
            Admission::Login(developer) => self.logins.check_again(writer, developer).await,
            Admission::Ticket(ticket, developer) => {
                self.tickets
                    .spend(writer, developer.actor(), ticket, join.id)
                    .await
            }
            Admission::Key(key) => self.keys.spend_on_join(writer, key, join.known).await,
        }
    }

    /// One machine has one id: a guest that comes with a new one has lost the old one for good.
    /// Returns the old id.
    async fn remove_earlier_vm(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        machine: Digest,
        new: &VmId,
    ) -> Result<Option<VmId>> {
        let Some(old) = writer
            .vm_of_machine(machine)
            .await?
            .filter(|old| old.vm.id != *new)
        else {
            return Ok(None);
        };
        let reason = Cause::Superseded.worded(format_args!("its machine enrolled again, as {new}"));
        self.transitions
            .mark_removed(writer, actor, &old, &reason)
            .await?;
        Ok(Some(old.vm.id))
    }
}

async fn check_join(
    reader: &mut Reader,
    join: &Join<'_>,
    request: &EnrolRequest,
    group: &Group,
) -> Result<()> {
    match join.known {
        Some(known) => {
            check_is_same_vm(known, join, request)?;
            check_no_ban_elsewhere(reader, join.id).await?;
        }
        None => {
            check_id_is_free(join.key_status, request)?;
            check_id_spells_no_word(join, group)?;
        }
    }
    if let Some(other) = reader.vm_by_token(request.vm_token.digest()).await?
        && other.vm.id != *join.id
    {
        let detail = format!("that VM token belongs to {}", other.vm.id);
        return Err(Refusal::new(
            Code::IdTaken,
            detail,
            "draw a new token with each new id",
        ));
    }
    check_master_can_accept(join.id, join.key_status)
}

fn check_is_same_vm(known: &VmRecord, join: &Join<'_>, request: &EnrolRequest) -> Result<()> {
    let vm = &known.vm;
    let is_its_guest = match known.token {
        Some(token) => token == request.vm_token.digest(),
        // The VM came by the hook or by import, and this is its first agent.
        None => holds_private_key(request),
    };
    if !is_its_guest || known.public_key != request.public_key || vm.group != *join.group {
        return Err(id_taken(&vm.id));
    }
    if vm.state == VmState::Removed {
        return Err(removed(vm));
    }
    if let (Some(own), Some(on_ticket)) = (vm.machine_id, join.admission.machine())
        && own != on_ticket
    {
        let detail = format!("{} is the VM of another machine than the ticket's", vm.id);
        return Err(Refusal::new(
            Code::NotYourVm,
            detail,
            "a copy of a VM needs an id of its own",
        ));
    }
    Ok(())
}

fn check_id_is_free(status: KeyStatus, request: &EnrolRequest) -> Result<()> {
    let id = &request.id;
    match status {
        KeyStatus::AnotherIsPending => Err(id_taken(id)),
        // The master has this key and we have no record, as after a restore from a backup. A record
        // would let the caller remove the key, so only the holder of its private half gets one.
        _ if status.is_accepted() && !holds_private_key(request) => Err(id_taken(id)),
        KeyStatus::Absent if request.inherited => Err(Refusal::unknown_vm(id)),
        _ => Ok(()),
    }
}

/// An id that the master has already is not new. The webhook recipe draws any hex digits.
fn check_id_spells_no_word(join: &Join<'_>, group: &Group) -> Result<()> {
    if join.id.has_shape() || join.key_status.is_accepted() || group.hook {
        return Ok(());
    }
    Err(Refusal::new(
        Code::InvalidId,
        format_args!(
            "{} cannot be a new id: its 16 hex digits must alternate, a digit and then a letter",
            join.id
        ),
        "upgrade devvm and devvm-agent, which then draw such an id; under Vagrant, upgrade devvm \
         and run `vagrant up`",
    ))
}

fn holds_private_key(
    EnrolRequest {
        id,
        public_key,
        vm_token,
        proof,
        ..
    }: &EnrolRequest,
) -> bool {
    proof
        .as_ref()
        .is_some_and(|proof| public_key.verifies(proof, id, vm_token))
}
