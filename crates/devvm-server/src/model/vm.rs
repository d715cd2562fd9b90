//! A VM as the database has it.

use devvm_protocol::message::{Vm, VmState};
use devvm_protocol::{Digest, GroupName, Label, PublicKey, VmId};
use jiff::Timestamp;

use super::cause::Cause;
use super::credential::Credential;
use super::login::LoginRecord;
use super::login_origin::is_verified;
use super::owner_id::OwnerId;
use super::person::PersonId;

#[derive(Debug, Clone)]
pub struct VmRecord {
    pub vm: Vm,
    pub public_key: PublicKey,
    pub token: Option<Digest>,
    pub credential: Credential,
    pub person_id: Option<PersonId>,
    /// Why the VM is not active.
    pub cause: Option<Cause>,
    /// The key that it had before the hook took its id back, if this master may still hold that.
    pub former_key: Option<PublicKey>,
    /// The changes since this server's master was last made to match it.
    pub owed: i64,
    /// Whether the VM's key has been taken off this master, and not been wanted there since.
    pub key_is_off: bool,
}

/// Whom a VM belongs to.
pub struct Ownership {
    pub credential: Credential,
    pub person_id: Option<PersonId>,
    pub owner: Label,
    pub verified: bool,
    pub computer: Option<Label>,
}

impl Ownership {
    pub fn of_login(login: &LoginRecord) -> Self {
        Self {
            credential: Credential::Login(login.id.clone()),
            person_id: login.person_id.clone(),
            owner: login.owner.clone(),
            verified: login.is_verified(),
            computer: login.computer.clone(),
        }
    }

    pub fn imported(owner: Label) -> Self {
        Self {
            credential: Credential::None,
            person_id: None,
            owner,
            verified: is_verified(false, None),
            computer: None,
        }
    }

    pub fn owner_id(&self) -> Option<OwnerId> {
        OwnerId::of(self.person_id.as_ref(), &self.credential)
    }

    /// `vm`, as it is shown once it has this owner.
    pub fn given(&self, vm: &Vm) -> Vm {
        Vm {
            owner: self.owner.clone(),
            verified: self.verified,
            computer: self.computer.clone(),
            ..vm.clone()
        }
    }
}

impl VmRecord {
    /// An active VM that has no agent or machine, and has yet to be seen.
    pub fn new(
        id: &VmId,
        group: &GroupName,
        key: PublicKey,
        ownership: Ownership,
        now: Timestamp,
    ) -> Self {
        let Ownership {
            credential,
            person_id,
            owner,
            verified,
            computer,
        } = ownership;
        let vm = Vm {
            id: id.clone(),
            group: group.clone(),
            state: VmState::Active,
            owner,
            verified,
            computer,
            project: None,
            name: None,
            machine_id: None,
            created_at: now,
            seen_at: None,
            has_agent: false,
            cause: None,
        };
        Self {
            vm,
            public_key: key,
            token: None,
            credential,
            person_id,
            cause: None,
            former_key: None,
            owed: 0,
            key_is_off: false,
        }
    }

    /// Absent if the VM joined directly with a shared key, or was imported.
    pub fn owner_id(&self) -> Option<OwnerId> {
        OwnerId::of(self.person_id.as_ref(), &self.credential)
    }

    pub fn is_active(&self) -> bool {
        self.vm.state == VmState::Active
    }

    /// Whether this server's master has yet to be made to match it.
    pub fn is_owed(&self) -> bool {
        self.owed > 0
    }

    /// Whether the VM's id can never be used again. Some Vagrantfiles keep their id from one
    /// machine to the next, so the hook may take back an id that it removed itself.
    pub fn is_removed_for_good(&self) -> bool {
        self.vm.state == VmState::Removed && self.cause != Some(Cause::Unregistered)
    }
}
