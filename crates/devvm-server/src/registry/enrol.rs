//! Enrolment: the first join, its retries, and every later join of the same VM.

use devvm_protocol::message::{EnrolRequest, Enrolment, KeyState, Vm, VmState};
use devvm_protocol::{Code, Digest, GroupName, Label, VmId};

use super::audit::{self, Subject};
use super::{Admission, Refusal, Registry, Result};
use crate::salt::KeyStatus;
use crate::settings::Group;
use crate::store::{Cause, Ownership, Reader, VmRecord, Writer};

impl Registry {
    /// Succeeds only once the record is on the disk and the master accepts the key.
    pub async fn enrol(&self, admission: &Admission, request: EnrolRequest) -> Result<Enrolment> {
        let (id, group) = (&request.id, admission.group());
        audit::concerns(id);
        let Group { lease, .. } = self.group_of(id, group)?;
        let master = self.master().await?;

        let lock = self.lock(id).await?;
        let standing = self.standing(id, &request.public_key).await?;
        let mut tx = self.store.write().await?;
        let known = tx.vm(id).await?;
        let machine = self.spend(&mut tx, admission, id, known.as_ref()).await?;
        match &known {
            Some(known) => {
                check_same_vm(known, group, machine, &request)?;
                check_no_ban_elsewhere(&mut tx, id).await?;
            }
            None => check_id_is_free(standing, &request)?,
        }
        let token = request.vm_token.digest();
        if let Some(other) = tx.vm_by_token(token).await?.filter(|other| other.vm.id != *id) {
            let detail = format!("that VM token belongs to {}", other.vm.id);
            return Err(Refusal::new(Code::IdTaken, detail, "draw a new token with each new id"));
        }
        check_master_can_accept(id, standing)?;
        let replaced = match machine {
            Some(machine) => self.vacate(&mut tx, machine, id).await?,
            None => None,
        };
        let holder = self.holder(&mut tx, admission, known.as_ref(), request.owner.clone()).await?;
        if known.as_ref().is_none_or(|known| known.vm.state != VmState::Active) {
            self.check_quotas(&mut tx, group, &holder).await?;
        }
        match &known {
            Some(known) => {
                tx.set_token(id, token).await?;
                self.rejoin(&mut tx, known, &holder, machine, standing).await?;
            }
            None => {
                let mut new =
                    VmRecord::new(id, group, request.public_key.clone(), holder, self.clock.now());
                (new.token, new.vm.machine_id) = (Some(token), machine);
                tx.insert_vm(&new).await?;
                tx.owe_to_masters(id).await?;
                self.note(&mut tx, "enrol", Subject::Vm(&new.vm), None).await?;
            }
        }
        self.start_lease(&mut tx, id).await?;
        tx.commit().await?;

        let vm = self.apply_locked(&lock).await?;
        if let Some(vm) = vm.as_ref().filter(|vm| known.is_some() && vm.state == VmState::Active) {
            // Its owner or project may be new.
            self.write_pillar(&lock, vm).await?;
        }
        drop(lock);
        if let Some(old) = replaced {
            self.apply(&old).await?;
        }
        match vm.filter(|vm| vm.state == VmState::Active) {
            Some(vm) => Ok(Enrolment {
                vm,
                master,
                key: KeyState::Accepted,
                lease_seconds: lease.seconds(),
            }),
            None => Err(Refusal::new(
                Code::IdTaken,
                format_args!("{id} was removed or rejected while it enrolled"),
                "join again",
            )),
        }
    }

    /// Uses up the admission, and returns the machine that it is for. A retry spends nothing more.
    async fn spend(
        &self,
        tx: &mut Writer,
        admission: &Admission,
        id: &VmId,
        known: Option<&VmRecord>,
    ) -> Result<Option<Digest>> {
        let ticket = match admission {
            Admission::Key(holder) => {
                let again = known.is_some_and(|vm| vm.sponsor.key_id() == Some(&holder.key().id));
                return self.use_key(tx, holder, !again).await.map(|()| None);
            }
            Admission::Login(_) => return Ok(None),
            Admission::Ticket(ticket, _) => self.live_ticket(tx, ticket.digest).await?.0,
        };
        match ticket.spent_by {
            Some(other) if other != *id => Err(Refusal::new(
                Code::TicketSpent,
                format_args!("the ticket is spent: it already enrolled {other}"),
                "a ticket serves one guest; run `vagrant up` or `devvm up` for this one",
            )),
            _ => Ok(tx.spend_ticket(ticket.digest, id).await.map(|()| Some(ticket.machine))?),
        }
    }

    /// One machine has one id: a guest that comes with a new one has lost the old one for good.
    async fn vacate(&self, tx: &mut Writer, machine: Digest, new: &VmId) -> Result<Option<VmId>> {
        let Some(old) = tx.vm_of_machine(machine).await?.filter(|old| old.vm.id != *new) else {
            return Ok(None);
        };
        self.mark_removed(
            tx,
            &old.vm,
            &Cause::Superseded.worded(format!("its machine enrolled again, as {new}")),
        )
        .await?;
        Ok(Some(old.vm.id))
    }

    pub(super) async fn rejoin(
        &self,
        tx: &mut Writer,
        known: &VmRecord,
        holder: &Ownership,
        machine: Option<Digest>,
        standing: KeyStatus,
    ) -> Result<()> {
        let id = &known.vm.id;
        // The other masters cannot be seen from here, and their pillar may be out of date.
        let has_others = self.settings().database.is_shared();
        if known.vm.state != VmState::Active || standing != KeyStatus::Accepted || has_others {
            tx.set_active(id).await?;
            tx.owe_to_masters(id).await?;
        }
        if let Some(machine) = machine {
            tx.set_machine(id, machine).await?;
        }
        tx.set_ownership(id, holder).await?;
        let vm = Vm { owner: holder.owner.clone(), ..known.vm.clone() };
        let before = vm.cause.as_ref().map(|cause| format!("it had lapsed: {cause}"));
        self.note(tx, "rejoin", Subject::Vm(&vm), before.as_deref()).await
    }

    /// A VM that rejoins without a ticket stays with its login, unless that was revoked.
    pub(super) async fn holder(
        &self,
        tx: &mut Reader,
        admission: &Admission,
        known: Option<&VmRecord>,
        name: Option<Label>,
    ) -> Result<Ownership> {
        if !matches!(admission, Admission::Ticket(..))
            && let Some(login_id) = known.and_then(|known| known.sponsor.login_id())
            && let Some(login) = tx.login(login_id).await?
            && login.revoked_at.is_none()
            && !self.is_unmapped(&login)
        {
            return Ok(Ownership::of_login(&login));
        }
        Ok(match admission {
            Admission::Login(owner) | Admission::Ticket(_, owner) => owner.as_holder(),
            Admission::Key(key) => {
                key.as_holder(name.or_else(|| known.map(|known| known.vm.owner.clone())))
            }
        })
    }

    /// The group, if `id` is one of its ids.
    pub(super) fn group_of(&self, id: &VmId, name: &GroupName) -> Result<Group> {
        let group = self.group(name)?;
        if id.prefix() == group.prefix {
            return Ok(group);
        }
        Err(Refusal::new(
            Code::IdOutsideGroup,
            format_args!("{id} is not an id of group {name}"),
            format_args!("that group's ids are {} and 16 hex digits", group.prefix),
        ))
    }
}

fn check_same_vm(
    known: &VmRecord,
    group: &GroupName,
    machine: Option<Digest>,
    request: &EnrolRequest,
) -> Result<()> {
    let vm = &known.vm;
    // A VM without an agent has no token, so its first agent shows that it holds the private key.
    let is_its_guest =
        known.token.map_or_else(|| holds_key(request), |token| token == request.vm_token.digest());
    if !is_its_guest || known.public_key != request.public_key || vm.group != *group {
        return Err(id_taken(&vm.id));
    }
    if vm.state == VmState::Removed {
        return Err(super::removal::removed(vm));
    }
    if vm.machine_id.zip(machine).is_some_and(|(its, tickets)| its != tickets) {
        let detail = format!("{} is the VM of another machine than the ticket's", vm.id);
        return Err(Refusal::new(Code::NotYourVm, detail, "a copy of a VM needs an id of its own"));
    }
    Ok(())
}

fn check_id_is_free(standing: KeyStatus, request: &EnrolRequest) -> Result<()> {
    // A key that the master holds without a record here, as after a restore from a backup, is taken
    // on only for its true holder: a record is what would allow its removal.
    match standing {
        KeyStatus::AnotherIsPending => Err(id_taken(&request.id)),
        KeyStatus::Accepted | KeyStatus::Shadowed if !holds_key(request) => {
            Err(id_taken(&request.id))
        }
        KeyStatus::Absent if request.inherited => Err(super::removal::unknown_vm(&request.id)),
        _ => Ok(()),
    }
}

fn holds_key(EnrolRequest { id, public_key, vm_token, proof, .. }: &EnrolRequest) -> bool {
    proof.as_ref().is_some_and(|proof| public_key.verifies(proof, id, vm_token))
}

pub(super) async fn check_no_ban_elsewhere(tx: &mut Reader, id: &VmId) -> Result<()> {
    match tx.is_banned_elsewhere(id).await? {
        true => check_master_can_accept(id, KeyStatus::Rejected),
        false => Ok(()),
    }
}

pub(super) fn check_master_can_accept(id: &VmId, standing: KeyStatus) -> Result<()> {
    match standing {
        KeyStatus::Rejected => Err(Refusal::new(
            Code::KeyRejected,
            format_args!(
                "{id} is banned: its key was rejected on the Salt master with `salt-key -r`"
            ),
            format_args!("the master's operator can lift the ban with `salt-key -d {id}`"),
        )),
        KeyStatus::AnotherIsAccepted => Err(id_taken(id)),
        _ => Ok(()),
    }
}

pub(super) fn id_taken(id: &VmId) -> Refusal {
    Refusal::new(
        Code::IdTaken,
        format_args!("another key already holds the id {id}"),
        "use another id: run `devvm-agent leave` in the guest, then join again",
    )
}
