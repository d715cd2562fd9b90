//! The checks and refusals that several ways in have in common.

use devvm_protocol::message::Vm;
use devvm_protocol::{Code, VmId};

use crate::model::{Ownership, Refusal, Result, VmRecord};
use crate::salt::KeyStatus;
use crate::store::Reader;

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
/// and removal.
pub fn is_kept_from(record: &VmRecord, new: &Ownership) -> bool {
    record.person_id.is_some() && !new.verified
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
