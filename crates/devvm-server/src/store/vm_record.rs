//! A VM as the database has it.

use devvm_protocol::message::{Vm, VmState};
use devvm_protocol::{Digest, GroupName, KeyId, Label, LoginId, PublicKey, VmId};
use jiff::Timestamp;

use super::{Cause, LoginRecord};

#[derive(Debug, Clone)]
pub struct VmRecord {
    pub vm: Vm,
    pub public_key: PublicKey,
    pub token: Option<Digest>,
    pub sponsor: Sponsor,
    /// Why it is not active.
    pub cause: Option<Cause>,
    /// The key that it had before the hook took its id back, if this master may still hold that.
    pub former_key: Option<PublicKey>,
    /// The changes since this server's master was last made to match it.
    pub owed: i64,
    /// Whether its key has been taken off this master, and not been wanted there since.
    pub key_is_off: bool,
}

/// The credential that a VM depends on. Once that is revoked, the VM can no longer renew its lease.
#[derive(Debug, Clone, PartialEq)]
pub enum Sponsor {
    Login(LoginId),
    /// It joined with a service key, and belongs to no login.
    Key(KeyId),
    /// The operator imported it.
    Nobody,
}

impl Sponsor {
    pub fn login_id(&self) -> Option<&LoginId> {
        match self {
            Self::Login(id) => Some(id),
            Self::Key(_) | Self::Nobody => None,
        }
    }

    pub fn key_id(&self) -> Option<&KeyId> {
        match self {
            Self::Key(id) => Some(id),
            Self::Login(_) | Self::Nobody => None,
        }
    }
}

/// Whom a VM belongs to.
pub struct Ownership {
    pub sponsor: Sponsor,
    pub owner: Label,
}

impl Ownership {
    pub fn of_login(login: &LoginRecord) -> Self {
        Self {
            sponsor: Sponsor::Login(login.id.clone()),
            owner: login.owner.clone(),
        }
    }
}

impl VmRecord {
    /// An active VM that has no agent or machine.
    pub fn new(
        id: &VmId,
        group: &GroupName,
        key: PublicKey,
        ownership: Ownership,
        now: Timestamp,
    ) -> Self {
        let Ownership { sponsor, owner } = ownership;
        let vm = Vm {
            id: id.clone(),
            group: group.clone(),
            state: VmState::Active,
            owner,
            verified: false,
            project: None,
            name: None,
            machine_id: None,
            created_at: now,
            seen_at: now,
            has_agent: false,
            cause: None,
        };
        Self {
            vm,
            public_key: key,
            token: None,
            sponsor,
            cause: None,
            former_key: None,
            owed: 0,
            key_is_off: false,
        }
    }

    pub fn is_active(&self) -> bool {
        self.vm.state == VmState::Active
    }

    /// Whether this server's master has yet to be made to match it.
    pub fn is_owed(&self) -> bool {
        self.owed > 0
    }

    /// Whether its id can never be used again. Some Vagrantfiles keep their id from one machine to
    /// the next, so the hook may take back an id that it removed itself.
    pub fn is_removed_for_good(&self) -> bool {
        self.vm.state == VmState::Removed && self.cause != Some(Cause::Unregistered)
    }
}
