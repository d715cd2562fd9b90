//! The checks and refusals that several ways in have in common.

use devvm_protocol::message::Vm;
use devvm_protocol::{Code, VmId};

use crate::registry::{Refusal, Result};
use crate::salt::KeyStatus;
use crate::store::{Ownership, PersonKind, Reader, VmRecord};

pub fn check_master_can_accept(id: &VmId, status: KeyStatus) -> Result<()> {
    match status {
        KeyStatus::Rejected => Err(banned(id)),
        KeyStatus::AnotherIsAccepted => Err(id_taken(id)),
        _ => Ok(()),
    }
}

/// A ban on one master holds on all.
pub async fn check_no_ban_elsewhere(reader: &mut Reader, id: &VmId) -> Result<()> {
    if reader.is_banned_elsewhere(id).await? {
        return Err(banned(id));
    }
    Ok(())
}

/// A person's VM never passes to a typed name, which would put it out of reach of their suspension
/// and removal. An IAM person's is the exception, since devvm 0.1 lets a key take it over.
pub async fn is_kept_from(reader: &mut Reader, record: &VmRecord, new: &Ownership) -> Result<bool> {
    let Some(id) = record.person_id.as_ref().filter(|_| !new.verified) else {
        return Ok(false);
    };
    let person = reader.person(id).await?;
    Ok(person.is_some_and(|person| person.kind != PersonKind::Aws))
}

pub fn kept_for_its_person(Vm { id, owner, .. }: &Vm) -> Refusal {
    Refusal::new(
        Code::NotYourVm,
        format_args!("{id} belongs to {owner}, and a shared key cannot take it over"),
        "log in as that person; or destroy the machine, and make it anew",
    )
}

pub fn banned(id: &VmId) -> Refusal {
    Refusal::new(
        Code::KeyRejected,
        format_args!("{id} is banned: its key was rejected on the Salt master with `salt-key -r`"),
        format_args!("the master's operator can lift the ban with `salt-key -d {id}`"),
    )
}

pub fn id_taken(id: &VmId) -> Refusal {
    Refusal::new(
        Code::IdTaken,
        format_args!("another key already holds the id {id}"),
        "use another id: run `devvm-agent leave` in the guest, then join again",
    )
}

pub fn removed(vm: &Vm) -> Refusal {
    let cause = vm.cause.as_deref().unwrap_or_default();
    Refusal::new(
        Code::VmRemoved,
        format_args!("{} is removed for good: {cause}", vm.id),
        "run `vagrant up` or `devvm-agent join`, which enrols it under a new id",
    )
}
